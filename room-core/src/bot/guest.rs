//! A stranger asks to join, and the owner decides.

use std::num::NonZeroU16;

use jiff::SignedDuration;
use unicode_normalization::UnicodeNormalization;

use super::{Account, Sender};
use crate::access::Audience;
use crate::approval::{Approval, ApprovalKind, Ruling, Subject, Verdict, Wording};
use crate::room::Decision;
use crate::{ConversationId, Fact, Language, ParticipantId, Phrase, Place, Refusal, Role, Room, phrase};

const MAX_REQUESTS: usize = 20;
const MAX_NAME_CHARS: usize = 20;
/// How long a no stands.
pub(super) const COOLING: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Room {
    /// A free name from the first word of theirs.
    fn name_for(&self, sender: &Sender) -> ParticipantId {
        let first = sender.name.split_whitespace().next().unwrap_or_default();
        let plain = |word: &str| {
            let letters: String =
                word.nfkd().filter(char::is_ascii_alphanumeric).take(MAX_NAME_CHARS).collect();
            Some(letters).filter(|it| it.starts_with(char::is_alphabetic) && it.parse::<Role>().is_err())
        };
        let stem = plain(first)
            .or_else(|| plain(sender.username.as_deref()?))
            .filter(|it| !it.eq_ignore_ascii_case("tg"));
        let stem = stem.unwrap_or_else(|| "visitor".into());
        let is_asked_for = |id: &ParticipantId| {
            self.pending().any(|it| matches!(&it.proposal.subject, Subject::Guest { name, .. } if name == id))
        };
        let names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
        names
            .flat_map(|name| self.free_name(&name))
            .find(|id| !is_asked_for(id))
            .expect("numbers do not run out")
    }
}

fn asker(approval: &Approval) -> Option<Account> {
    if let Subject::Guest { account, .. } = approval.proposal.subject { Some(account) } else { None }
}

impl Decision<'_> {
    /// Gives the answer for the stranger.
    pub(super) fn ask_to_join(&mut self, sender: &Sender) -> Phrase {
        let (account, room) = (sender.account, &*self.room);
        if room.state.bot.declined.get(&account).is_some_and(|at| self.now < *at + COOLING) {
            return phrase!("join-declined");
        }
        if room.pending().any(|it| asker(it) == Some(account)) {
            return phrase!("join-asked");
        }
        if room.pending().filter_map(asker).count() >= MAX_REQUESTS {
            return phrase!("join-too-many");
        }
        let (name, limits) = (room.name_for(sender), &room.settings.limits);
        let request = phrase!(
            "join-request",
            who = format!("`{}`", sender.label().replace('`', "'")),
            account = account.0,
            name = &name,
            agents = Phrase::join(", ", room.settings.agents.keys()),
            daily = phrase!("replies", count = limits.guest_daily),
            days = limits.guest_days.map_or(0, |days| u32::from(days.get())),
        );
        let is_for_owners = room.decider(ApprovalKind::Guest) == Role::Owner;
        let place = Place::at(
            &ConversationId::general(),
            if is_for_owners { Audience::owners() } else { Audience::desk() },
        );
        let text = self.word(&request);
        self.propose(
            place,
            Subject::Guest { account, name, language: sender.language },
            Wording { text: &text, ..Wording::default() },
        );
        phrase!("join-asked")
    }

    pub(crate) fn decline(&mut self, account: Account, language: Option<Language>, is_rejected: bool) {
        if is_rejected {
            self.emit(Audience::internal(), Fact::Declined { account });
        }
        let words = phrase!("join-declined").say(language.unwrap_or(self.room.settings.language));
        self.tell(account.into(), &words.into());
    }

    /// Gives the answer for whoever accepted.
    pub(crate) fn accept(
        &mut self,
        by: &ParticipantId,
        request: &Approval,
        days: Option<NonZeroU16>,
    ) -> Result<Phrase, Refusal> {
        let Subject::Guest { account, name, .. } = &request.proposal.subject else {
            return Err(phrase!("not-a-guest-request", id = request.proposal.id).into());
        };
        if !self.room.is_unused(name) || self.room.state.bot.accounts.contains_key(account) {
            return Err(phrase!("join-outdated", id = request.proposal.id).into());
        }
        self.give_role(by, name, Role::Guest, days.map(|days| self.days_from_now(days)))?;
        self.link(name, *account, false);
        self.rule(request, Ruling::new(Verdict::Approved, Some(by)));
        let days = days.map_or(0, |days| u32::from(days.get()));
        self.tell((*account).into(), &phrase!("join-accepted", days = days).and(self.welcome(name)));
        Ok(phrase!("you-accepted", name = name, days = days).and(phrase!("guest-reads-along")))
    }
}
