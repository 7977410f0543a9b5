//! The buttons under a card.

use jiff::Timestamp;
use room_core::api::Approval;
use room_core::approval::{ApprovalId, ApprovalKind, Choice};
use room_core::bot::Account;
use room_core::{Command, Language, Phrase, Role, phrase};
use room_runtime::{Error, Names};

use crate::Context;
use crate::api::{Button, Press};

pub(crate) fn under(card: &Approval, language: Language) -> Vec<Button> {
    let yes =
        if card.kind == ApprovalKind::Draft { phrase!("button-send") } else { phrase!("button-approve") };
    let button =
        |verb, label: Phrase| Button { label: label.say(language), data: data(verb, card.id, card.at) };
    vec![button("approve", yes), button("reject", phrase!("button-reject"))]
}

/// The time is there because numbers start again with new data or a restored backup, while old cards stay in
/// the chat. One of those must not approve a text that it never showed.
fn data(verb: &str, id: ApprovalId, proposed: Timestamp) -> String {
    format!("{verb} {id} {}", proposed.as_millisecond())
}

/// The outcome is shown to the presser alone.
pub(crate) async fn press(context: &Context, press: Press, key: String) -> Result<(), Error> {
    let (command, language) = context.room.read(|room| {
        let by = room.person_of(Account(press.from.id));
        let command = by.filter(|by| room.role(by).is_ok_and(|role| role >= Role::Member));
        let command = command.ok_or(phrase!("card-not-yours")).and_then(|by| {
            let id = press.data.split(' ').nth(1).and_then(|id| id.parse().ok()).map(ApprovalId);
            let approval = id.and_then(|id| room.approval(id)).ok_or(phrase!("card-is-old"))?;
            let is = |verb| press.data == data(verb, approval.proposal.id, approval.at);
            let choice = match (is("approve"), is("reject")) {
                (true, _) => Choice::Approve(None),
                (_, true) => Choice::Reject,
                _ => return Err(phrase!("card-is-old")),
            };
            Ok(Command::Decide { by, approval: approval.proposal.id, choice })
        });
        (command, room.settings().language)
    });
    let refusal = match command {
        Ok(command) => match context.room.ask(command, Names { key: Some(key), ..Names::default() }).await {
            Ok(()) => None,
            Err(Error::Refused(refusal)) => Some(refusal.phrase()),
            Err(error) => return Err(error),
        },
        Err(refusal) => Some(refusal),
    };
    let (is_alert, text) =
        (refusal.is_some(), refusal.unwrap_or(phrase!("done")).say(language).replace('`', ""));
    // A press from before a restart can no longer be answered, and other updates need not wait to learn that.
    let api = context.api.clone();
    tokio::spawn(async move { api.answer(&press.id, &text, is_alert).await });
    Ok(())
}
