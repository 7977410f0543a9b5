//! From a customer's message to the team's answer.

use jiff::{SignedDuration, Timestamp};

use super::{Handling, Wait};
use crate::access::Audience;
use crate::answers::Entry;
use crate::approval::{Approval, ApprovalKind, Subject, Wording};
use crate::chat::Form;
use crate::outbox::Parcel;
use crate::room::Decision;
use crate::topic::TopicId;
use crate::turn::{Call, Turn};
use crate::{
    Attachment, ConversationId, Fact, ParticipantId, Phrase, Place, Refusal, Role, Room, Seq, phrase,
    spelling,
};

/// Someone who never pauses gets a draft after this many pauses' time all the same.
const LONGEST_BURST: i32 = 10;
const MAX_TICKET_BYTES: usize = 2000;
const MAX_QUESTION_CHARS: usize = 200;

impl Room {
    pub(crate) fn draft_deadline(&self) -> Option<Timestamp> {
        self.state.desk.bursts.keys().filter_map(|id| self.draft_due(id)).min()
    }

    fn draft_due(&self, conversation: &ConversationId) -> Option<Timestamp> {
        let (first, last) =
            *self.state.desk.bursts.get(conversation).filter(|_| !self.is_unsettled(conversation))?;
        let pause = SignedDuration::from_secs(self.settings.desk.burst_seconds.into());
        Some((last + pause).min(first + pause * LONGEST_BURST))
    }

    /// For words to a customer that are in no round. If the team writes first, that opens a topic.
    fn place_of_answer(&self, conversation: &ConversationId, chosen: Option<TopicId>) -> Place {
        let topic = chosen.or(self.current_topic(conversation)).unwrap_or_else(|| self.next_topic());
        Place { topic: Some(topic), ..self.place_for_customer(conversation) }
    }

    /// Whoever may approve a draft may write to a customer, and nobody else.
    pub(crate) fn require_answering(&self, person: &ParticipantId) -> Result<(), Refusal> {
        self.role(person)?.require(self.decider(ApprovalKind::Draft), phrase!("to-answer-customers"))
    }

    /// The conversation of the customer named, or else the one that the command was given in.
    pub(crate) fn customer_conversation(
        &self,
        named: Option<&str>,
        here: &ConversationId,
    ) -> Result<ConversationId, Refusal> {
        let id = named.map_or(Ok(here.clone()), |name| name.trim_start_matches('@').parse())?;
        if self.customer_of(&id).is_some() {
            return Ok(id);
        }
        let waiting = self.state.desk.cases.keys().map(|id| &**id);
        let hint = spelling::nearest(&id, waiting).map(|meant| phrase!("did-you-mean", meant = meant));
        Err(match named {
            Some(_) => phrase!("unknown-customer", name = &id).and(hint).into(),
            None => phrase!("name-a-customer").into(),
        })
    }
}

impl Decision<'_> {
    /// A customer has written, so what was drafted before no longer fits.
    pub(crate) fn hear_customer(
        &mut self,
        customer: &ParticipantId,
        conversation: &ConversationId,
        form: Form,
    ) {
        self.void_drafts(customer, conversation, &phrase!("wrote-again", customer = customer));
        let desk = &self.room.settings.desk;
        let is_closed = !desk.hours.include(self.now.to_zoned_datetime(self.room.settings.zone()).datetime());
        let greeting = [desk.after_hours.as_deref().filter(|_| is_closed), desk.greeting.as_deref()];
        let greeting = greeting.into_iter().flatten().find(|text| !text.trim().is_empty()).map(str::to_owned);
        let is_first = self.room.case(conversation).is_some_and(|case| {
            case.wait.as_ref().is_some_and(|wait| wait.count == 1) && (is_closed || case.taken_by.is_none())
        });
        if let Some(greeting) = greeting.filter(|_| is_first && form == Form::Message) {
            let event = self.say(self.room.place_of_answer(conversation, None), Fact::Greeted, greeting);
            self.send_to_customer(conversation, event, Parcel::Plain);
        }
        self.draft_if_due(conversation);
    }

    pub(crate) fn draft_what_is_due(&mut self) {
        for conversation in self.room.state.desk.bursts.keys().cloned().collect::<Vec<_>>() {
            self.draft_if_due(&conversation);
        }
    }

    fn draft_if_due(&mut self, conversation: &ConversationId) {
        let is_due = self.room.draft_due(conversation).is_some_and(|due| due <= self.now);
        let Some(case) = self.room.case(conversation).filter(|_| is_due) else { return };
        let last = case.wait.as_ref().map(Wait::last);
        let agent = self
            .room
            .settings
            .route(Role::Customer)
            .filter(|_| case.taken_by.is_none() && self.room.draft_in(conversation).is_none());
        match agent.cloned().zip(self.room.customer_of(conversation).cloned()) {
            Some((agent, person)) => {
                let call = Call {
                    agent,
                    caller: person.clone(),
                    person,
                    role: Role::Customer,
                    depth: 1,
                    duty: None,
                };
                let topic = self.room.current_topic(conversation);
                self.call(Place { round: last, parent: last, topic, ..self.room.place(conversation) }, call);
            }
            None => drop(self.emit(Place::at(conversation, Audience::internal()), Fact::Unattended)),
        }
    }

    /// Follows every command: a customer's round that ended with no draft is the team's to answer.
    pub(crate) fn notice_unattended(&mut self) {
        let ended = self.events.iter().filter(|event| event.fact == Fact::RoundEnded).filter_map(|event| {
            let id = event.place.conversation.as_ref()?;
            let wait = self.room.wait(id)?;
            (event.place.round == Some(wait.last()) && self.room.draft_in(id).is_none()).then(|| id.clone())
        });
        for conversation in ended.collect::<Vec<_>>() {
            self.emit(Place::at(&conversation, Audience::internal()), Fact::Unattended);
        }
    }

    pub(crate) fn draft(&mut self, turn: &Turn, text: &str, sources: Vec<String>) {
        self.supersede(&turn.agent, |it| it.draft_for() == Some(&turn.conversation));
        let wait = self.room.wait(&turn.conversation);
        let (words, count) = wait.map(|wait| (wait.words.clone(), wait.count)).unwrap_or_default();
        // An event of their own, as headings can come from a customer's words, and must be erasable.
        let sources =
            (!sources.is_empty()).then(|| self.say(turn.place(), Fact::Sourced, sources.join("\n")));
        let wording = Wording { text, author: Some(&turn.agent), turn: Some(turn.id) };
        self.propose(turn.place(), Subject::Draft { words, count, sources, is_edited: false }, wording);
    }

    /// Ends the pending draft, and any that is being written.
    fn void_drafts(&mut self, by: &ParticipantId, conversation: &ConversationId, reason: &Phrase) {
        self.supersede(by, |it| it.draft_for() == Some(conversation));
        let drafter = self.room.settings.route(Role::Customer).cloned();
        self.stop_because(
            |_| reason.clone(),
            |turn| {
                turn.conversation == *conversation
                    && turn.duty.is_none()
                    && (turn.role == Role::Customer || Some(&turn.agent) == drafter.as_ref())
            },
        );
    }

    /// The entry that a corrected draft could become, if agents here use the answer base.
    pub(crate) fn lesson(&self, words: &[Seq], answer: &str) -> Result<Option<String>, Refusal> {
        if !self.room.settings.uses_answers() {
            return Ok(None);
        }
        let asked: Vec<_> = words.iter().map(|seq| self.read(*seq)).collect::<Result<_, _>>()?;
        // Of a burst, the last question, or else the most that they said at once.
        let question = asked
            .iter()
            .rfind(|it| it.text().contains('?'))
            .or(asked.iter().max_by_key(|it| it.text().len()));
        let asked: Vec<&str> =
            question.into_iter().flat_map(|event| event.text().split_whitespace()).collect();
        let heading: String = asked.join(" ").chars().take(MAX_QUESTION_CHARS).collect();
        let entry = Entry { heading, questions: Vec::new(), answer: answer.into() };
        Ok((!asked.is_empty()).then(|| entry.markdown().trim().into()))
    }

    pub(crate) fn send_draft(
        &mut self,
        by: &ParticipantId,
        draft: &Approval,
        text: &str,
        is_edited: bool,
        lesson: Option<String>,
    ) -> Phrase {
        let conversation = draft.place.conversation.clone().expect("a draft is in a conversation");
        let Place { round, topic, .. } = draft.place;
        let place = Place { round, topic, ..self.room.place_for_customer(&conversation) };
        self.answer(by, place, Some(is_edited), text, Vec::new());
        let offer = lesson.map(|text| {
            let wording = Wording { text: &text, ..Wording::default() };
            phrase!(
                "lesson-offered",
                id = self.propose(self.room.place(&conversation), Subject::Answer, wording)
            )
        });
        phrase!("you-approved-draft", id = draft.proposal.id, customer = &conversation).and(offer)
    }

    /// A person's own words to a customer.
    pub(crate) fn reply_to(
        &mut self,
        by: &ParticipantId,
        conversation: &ConversationId,
        text: &str,
        files: Vec<Attachment>,
        topic: Option<TopicId>,
    ) -> Result<Phrase, Refusal> {
        self.room.require_answering(by)?;
        if self.room.customer_of(conversation).is_none_or(|it| self.room.role(it) != Ok(Role::Customer)) {
            return Err(phrase!("no-longer-customer", name = conversation).into());
        }
        if let Some(loss) = files.iter().find_map(|file| file.lost) {
            return Err(phrase!("nothing-sent").and(Phrase::from(loss)).into());
        }
        self.show_unseen(conversation);
        self.answer(by, self.room.place_of_answer(conversation, topic), None, text, files);
        Ok(phrase!("you-replied", customer = conversation))
    }

    /// `is_edited` is set if the text is an approved draft's.
    fn answer(
        &mut self,
        by: &ParticipantId,
        place: Place,
        is_edited: Option<bool>,
        text: &str,
        files: Vec<Attachment>,
    ) {
        let conversation = place.conversation.clone().expect("an answer is in a conversation");
        self.void_drafts(by, &conversation, &phrase!("answered-meanwhile", by = by));
        let waited = self.room.wait(&conversation).map_or(self.now, |wait| wait.since);
        let fact = Fact::Answered { by: by.clone(), is_edited };
        let event = self.record(place, fact, Some(text.into()), files);
        let is_literal = is_edited.is_none() && self.origin.is_some();
        self.send_to_customer(&conversation, event, Parcel::Reply { waited, is_literal });
    }

    pub(crate) fn handle(&mut self, by: &ParticipantId, conversation: &ConversationId, how: Handling) {
        match how {
            Handling::Taken => self.void_drafts(by, conversation, &phrase!("taken-by", by = by)),
            Handling::Released => {}
            Handling::Closed => {
                self.show_unseen(conversation);
                self.void_drafts(by, conversation, &phrase!("closed-by", by = by));
                self.drop_parked(conversation);
            }
        }
        self.emit(self.room.place(conversation), Fact::Handled { by: by.clone(), how });
        self.draft_if_due(conversation);
    }

    /// Someone has turned out to be no customer, or is no longer one.
    pub(crate) fn stop_serving(&mut self, by: &ParticipantId, customer: &ParticipantId) {
        let conversation = &ConversationId::of(customer);
        if self.room.case(conversation).is_some() || self.room.draft_in(conversation).is_some() {
            self.handle(by, conversation, Handling::Closed);
        }
        self.stop(by, |turn| turn.conversation == *conversation);
        self.drop_parked(conversation);
    }

    /// A customer has one open ticket at most, to which later ones add.
    pub(crate) fn open_ticket(&mut self, turn: &Turn, text: String) -> Result<(), Refusal> {
        if !self.is_open(turn) || self.room.customer_of(&turn.conversation).is_none() {
            return Err(Refusal::Usage("Tickets are opened only in a customer's conversation.".into()));
        }
        if text.trim().is_empty() || text.len() > MAX_TICKET_BYTES {
            let problem = format!("No ticket was opened. Describe it in 1 to {MAX_TICKET_BYTES} bytes.");
            return Err(Refusal::Usage(problem.into()));
        }
        let open = self.room.case(&turn.conversation).and_then(|case| Some(case.ticket.as_ref()?.id));
        let id = open.unwrap_or(self.room.state.desk.last_ticket + 1);
        self.say(turn.place(), Fact::Ticketed { id, agent: turn.agent.clone() }, text);
        Ok(())
    }
}
