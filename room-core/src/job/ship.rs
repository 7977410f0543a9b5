//! Sending the room's branch to the remote, as one pull request.

use std::collections::BTreeMap;

use super::caption::{FEATURE_TRAILER, JOB_TRAILER, escape};
use crate::access::Audience;
use crate::approval::{Subject, Wording};
use crate::chore::Chore;
use crate::port::{Commit, Fault, Logged, Shipment, Shipped};
use crate::room::Decision;
use crate::text::{one_line, shorten};
use crate::{ConversationId, Language, NoticeKind, ParticipantId, Phrase, Place, Seq, phrase};

/// What came of a [`Chore::Ship`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shipping {
    Nothing,
    /// It holds [`unpushed`] commits, which the owner has not seen.
    Held(Shipment),
    /// With the branch that the room's still conflicts with, if any.
    Pushed(Commit, Shipped, Option<String>),
}

fn trailer<'a>(commit: &'a Logged, name: &str) -> Option<&'a str> {
    commit.message.trim_end().rsplit("\n\n").next()?.lines().find_map(|line| line.strip_prefix(name))
}

fn line(commit: &Logged) -> String {
    let subject = shorten(&one_line(commit.message.lines().next().unwrap_or_default()), 100);
    format!("- {} ({}, {})", escape(&subject), escape(&one_line(&commit.author)), commit.commit.short())
}

/// People's own commits that would reach the remote for the first time.
pub fn unpushed(shipment: &Shipment) -> impl Iterator<Item = &Logged> {
    let is_landing = |commit: &Logged| commit.is_rooms && trailer(commit, JOB_TRAILER).is_some();
    shipment.commits.iter().filter(move |commit| !commit.is_pushed && !is_landing(commit))
}

/// Its title and body. They are made from the commits alone, so they hold nothing that git does not.
pub fn pull_request(shipment: &Shipment, language: Language) -> (String, String) {
    let mut features = BTreeMap::<Option<&str>, Vec<String>>::new();
    for commit in &shipment.commits {
        features.entry(trailer(commit, FEATURE_TRAILER)).or_default().push(line(commit));
    }
    let other = phrase!("story-other").say(language);
    let rest = features.remove(&None).map(|lines| (Some(other.as_str()), lines));
    let features: Vec<_> =
        features.into_iter().chain(rest).map(|(name, lines)| (name.unwrap_or_default(), lines)).collect();
    let title = features.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let sections =
        features.iter().map(|(name, lines)| format!("## {}\n\n{}\n", escape(name), lines.join("\n")));
    (shorten(&title, 100), sections.collect::<Vec<_>>().join("\n"))
}

impl Decision<'_> {
    /// `round` is the command that waits to hear of it.
    pub(crate) fn owe_shipping(&mut self, seen: Option<Commit>, round: Option<Seq>) {
        // One that has not begun will take this landing along.
        if round.is_some() || seen.is_some() || self.room.shippings().count() < 2 {
            let place = Place { round, ..Place::at(&ConversationId::general(), Audience::team()) };
            self.owe(place, Chore::Ship { seen, round }, None);
        }
    }

    pub(crate) fn finish_shipping(&mut self, chore: Seq, result: Result<Shipping, Fault>) {
        let Some(Chore::Ship { round, .. }) =
            self.room.shippings().find(|it| it.id == chore).map(|it| it.chore.clone())
        else {
            return;
        };
        let place = Place { round, ..Place::at(&ConversationId::general(), Audience::team()) };
        let branch = self.room.settings.build.branch.clone();
        self.supersede(&ParticipantId::room(), |it| matches!(it.proposal.subject, Subject::Ship { .. }));
        match result {
            Ok(Shipping::Nothing) => {
                self.notice(place.clone(), NoticeKind::Job, &phrase!("ship-nothing", branch = branch));
            }
            Ok(Shipping::Held(shipment)) => {
                let lines = unpushed(&shipment).take(100).map(line).map(Phrase::from);
                let asks = phrase!("ship-unpushed", branch = branch, count = unpushed(&shipment).count());
                let text = self.word(&Phrase::join("\n", [asks].into_iter().chain(lines)));
                let owners = Place { audience: Audience::owners(), ..place.clone() };
                self.propose(
                    owners,
                    Subject::Ship { tip: shipment.tip },
                    Wording { text: &text, ..Wording::default() },
                );
            }
            Ok(Shipping::Pushed(commit, Shipped { pull_request }, lacking)) => {
                let request = match pull_request {
                    Ok(url) => phrase!("ship-pull-request", url = url),
                    Err(Fault(cause)) => phrase!("ship-no-pull-request").and(Phrase::from(cause)),
                };
                let said = phrase!("shipped", branch = branch, commit = commit.short());
                let said = said.and(lacking.map(|other| phrase!("ship-lacking", other = other))).and(request);
                self.notice(place.clone(), NoticeKind::Job, &said);
            }
            Err(Fault(cause)) => {
                self.notice(
                    place.clone(),
                    NoticeKind::Failure,
                    &phrase!("ship-failed").and(Phrase::from(cause)),
                );
            }
        }
        self.emit(Place { audience: Audience::internal(), ..place }, crate::Fact::ChoreEnded { chore });
    }
}
