//! What a person's own chat is told of their jobs: all of one that they asked the bot for, and only the end of any
//! other. A landing is the team's news, and needs nothing here.

use super::{Order, Parcel};
use crate::access::Audience;
use crate::approval::{ApprovalKind, Proposal};
use crate::bot::{Chat, Window};
use crate::job::Duty;
use crate::room::Decision;
use crate::turn::Call;
use crate::{Event, Fact, NoticeKind, Room, Seq, phrase};

impl Room {
    /// Whether a command to the bot began this round of a job.
    pub fn is_followed(&self, round: Seq) -> bool {
        self.state.outbox.followed.contains(&round)
    }

    /// Whether only its author, and the owner, may know of this event about a job.
    pub(crate) fn is_private_to_job(&self, event: &Event) -> bool {
        let is_followed = event.place.round.is_some_and(|round| self.is_followed(round));
        event.place.audience.is_personal()
            && (is_followed || event.fact.job().is_some() || event.fact == Fact::Noticed(NoticeKind::Job))
    }
}

/// Whether a job's author would read this in a chat.
fn is_news(event: &Event) -> bool {
    let is_said = matches!(
        event.fact,
        Fact::Told { .. } | Fact::Noticed(NoticeKind::Job | NoticeKind::Limit | NoticeKind::Failure)
    );
    is_said && event.place.audience.is_personal()
}

impl Decision<'_> {
    /// Answers a command to the bot that began a job or an explanation. Gives the event that it answered with.
    pub(super) fn acknowledge(&mut self) -> Option<Seq> {
        let chat = self.origin.as_ref()?.answers;
        let command =
            self.events.iter().find(|it| matches!(it.fact, Fact::Commanded { .. } | Fact::Asked { .. }));
        let round = command?.seq;
        let events = || self.events.iter().filter(|it| it.place.round == Some(round));
        let answer = events().find(|it| it.fact == Fact::Noticed(NoticeKind::Info)).map(|it| it.seq);
        let receipt = events().find_map(|it| match &it.fact {
            Fact::Asked { job, .. } => Some(phrase!("job-received", id = *job)),
            Fact::Called(Call { agent, duty: Some(Duty::Explain(job)), .. }) => {
                Some(phrase!("job-looked-into", id = *job, agent = agent))
            }
            _ => None,
        })?;
        let event = answer.unwrap_or_else(|| self.notice(Audience::internal(), NoticeKind::Info, &receipt));
        self.queue_answer(chat, Parcel::Receipt(round), event);
        Some(event)
    }

    pub(super) fn relay_to_author(&mut self, event: &Event, windows: &[Window]) {
        let Some(round) = event.place.round.filter(|_| is_news(event)) else { return };
        if self.room.is_followed(round) || self.is_last_word(event) {
            let audience = &event.place.audience;
            for Window { chat, .. } in windows.iter().filter(|it| it.audiences.includes(audience)) {
                let (parcel, audience) = (Parcel::Message, Some(audience.clone()));
                self.queue_if_room(&event.place, Order { chat: *chat, parcel, event: event.seq, audience });
            }
        }
    }

    /// Whether a job ends with this. The parts of a plan do not count: the whole says what became of them.
    fn is_last_word(&self, event: &Event) -> bool {
        let ends = |it: &Event| matches!(&it.fact, Fact::Job(job) if job.stage.is_final() && job.ties.part_of.is_none());
        let later = self.events.iter().filter(|it| it.seq > event.seq && it.place.round == event.place.round);
        later.take_while(|it| !is_news(it)).any(ends)
    }

    /// An author who gets no card would not know why nothing happens. An appeal's receipt has said so.
    pub(super) fn tell_of_wait(&mut self, proposal: &Proposal, round: Option<Seq>, shown: &[Chat]) {
        let author = proposal.author.as_ref().and_then(|author| self.room.account_of(author)).map(Chat::from);
        if let Some((job, chat)) = proposal.subject.job().zip(author)
            && round.is_some_and(|round| self.room.is_followed(round))
            && !shown.contains(&chat)
            && proposal.subject.kind() != ApprovalKind::Appeal
        {
            self.tell(chat, &phrase!("job-awaits", id = job, approval = proposal.id));
        }
    }
}
