//! The part of a prompt that is particular to a turn.

use std::fmt::Write;

use jiff::Timestamp;

use super::{fence, summary};
use crate::chat::Form;
use crate::topic::{self, Digest};
use crate::turn::{NOTE, Turn};
use crate::{Attachment, Event, Fact, FileKind, Role, Room, Seq};

const JUST_SAID: usize = 2;
const SHORTEST_EXCERPT: usize = 256;
/// How much of each text file a prompt holds.
const FILE_BYTES: usize = 64 * 1024;

impl Room {
    /// The messages that a turn answers: a customer's unanswered ones, or else the one that called it.
    pub fn asked(&self, turn: &Turn) -> Vec<Seq> {
        let wait = self.wait(&turn.conversation).filter(|wait| wait.words.contains(&turn.message));
        wait.map_or(vec![turn.message], |wait| wait.words.clone())
    }

    /// What a prompt should hold however old it is, beside what the message replies to.
    pub fn referred(&self, turn: &Turn) -> Vec<Seq> {
        let words = self.wait(&turn.conversation).into_iter().flat_map(|wait| wait.words.iter().copied());
        words.chain(self.draft_in(&turn.conversation).map(|draft| draft.seq)).chain([turn.round]).collect()
    }

    /// History comes first, since it changes least: the turn's topic, and then other talk.
    ///
    /// `events` are in log order and hold the message to answer. Whatever the reply's readers may not see
    /// is left out here, whoever fetched it. Files are shown as far as their content is there.
    pub fn prompt(
        &self,
        turn: &Turn,
        topic: Option<&Digest>,
        events: &[Event],
        history_bytes: usize,
        now: Timestamp,
    ) -> String {
        let audiences = self.agent_audiences(&turn.conversation);
        let messages = events.iter().filter(|it| it.is_said() && audiences.includes(&it.place.audience));
        let to_answer = self.asked(turn);
        let (asked, others): (Vec<&Event>, Vec<&Event>) = messages.partition(|event| {
            let is_transcript = matches!(event.fact, Fact::Posted { form: Form::Transcript, .. });
            to_answer.contains(&event.seq) || (is_transcript && event.place.parent == Some(turn.message))
        });

        let topic = topic.filter(|it| audiences.includes(&it.audience)).map(|it| self.topic(it, now));
        let summary = topic.map(|mut topic| {
            // What is being asked is shown below.
            topic.pending.retain(|point| !point.messages.iter().all(|seq| to_answer.contains(seq)));
            summary::block(&topic, history_bytes / 8)
        });
        let summary = summary.unwrap_or_default();

        // What the message refers to is kept first, then its topic, then the rest: of each, the newest. It may
        // refer to what was just said, whatever topic it was given.
        let mut referred = self.referred(turn);
        referred.extend(asked.iter().filter_map(|message| message.place.parent));
        referred.extend(others.iter().rev().take(JUST_SAID).map(|message| message.seq));
        let is_on_topic = |event: &Event| event.place.topic == turn.topic;
        let mut by_worth = others;
        by_worth.sort_by_key(|it| std::cmp::Reverse((referred.contains(&it.seq), is_on_topic(it), it.seq)));
        let (mut on_topic, mut rest) = (summary, String::new());
        for (event, block) in self.blocks(by_worth, history_bytes.saturating_sub(on_topic.len())) {
            *(if is_on_topic(event) { &mut on_topic } else { &mut rest }) += &block;
        }

        let sections = [("This topic so far", on_topic), ("Other recent talk in this conversation", rest)];
        let sections = sections.iter().filter(|(_, blocks)| !blocks.is_empty());
        let mut text: String = sections.map(|(heading, blocks)| format!("# {heading}\n{blocks}\n")).collect();
        text += &self.situation(turn, now);
        text += "\n# The message for you to answer\n";
        // Only the last is whole, so that a burst of long messages is no larger than one.
        let bytes =
            |message: &Event| if message.seq >= turn.message { usize::MAX } else { history_bytes / 4 };
        text.extend(asked.into_iter().map(|message| self.block(message, bytes(message))));
        text
    }

    /// As many of these messages as fit, from the first, and then in log order. Each may take half of what is
    /// left, so that long ones leave room for more.
    pub(super) fn blocks<'e>(
        &self,
        messages: impl IntoIterator<Item = &'e Event>,
        mut left: usize,
    ) -> Vec<(&'e Event, String)> {
        let blocks = messages.into_iter().map_while(|event| {
            let block = self.block(event, Some(left / 2).filter(|half| *half >= SHORTEST_EXCERPT)?);
            left = left.checked_sub(block.len())?;
            Some((event, block))
        });
        let mut blocks: Vec<_> = blocks.collect();
        blocks.sort_by_key(|(event, _)| event.seq);
        blocks
    }

    fn situation(&self, turn: &Turn, now: Timestamp) -> String {
        const PEOPLE_NAMED: usize = 50;
        let now = now.to_zoned_datetime(self.settings.zone()).strftime("%A %Y-%m-%d %H:%M %Z");
        let readers = self.readers(&turn.conversation).take(PEOPLE_NAMED);
        let people: Vec<_> = readers.map(|(id, role)| format!("{id} ({role})")).collect();
        let mut text = format!(
            "# The room now\nRoom: {}. Conversation: {}. Time: {now}.\nPeople here: {}.\n",
            self.settings.name,
            turn.conversation,
            people.join(", "),
        );
        for (id, agent) in self.settings.agents.iter().filter(|(id, _)| **id != turn.agent) {
            let is_busy = self.turns().any(|it| it.agent == *id && it.conversation == turn.conversation);
            let busy = if is_busy { " (already answering here)" } else { "" };
            let _ = writeln!(text, "Agent {id}{busy}: {}", agent.role);
        }
        if let Some(draft) = self.draft_in(&turn.conversation) {
            let _ =
                writeln!(text, "Awaiting approval: draft {}, which is #{}.", draft.proposal.id, draft.seq);
        }
        if let Some(ticket) = self.case(&turn.conversation).and_then(|case| case.ticket.as_ref()) {
            let _ = writeln!(text, "Ticket {} is open for this customer.", ticket.id);
        }
        if self.drafts(&turn.agent, &turn.conversation) {
            let _ = writeln!(
                text,
                "This is a customer's conversation, and your reply is a draft: if the team approves it, the customer \
                 gets it word for word. Write only that message, whole, in the language that the customer writes in, \
                 even when the team asks for a change in another. Take facts only from the answer base and the \
                 team's notes, and never quote or mention either. If they do not cover the question, invent nothing: \
                 ask for what is missing, or say that the team will check. To speak to the team instead of \
                 drafting, begin your reply with {NOTE}"
            );
        } else if self.customer_of(&turn.conversation).is_some() {
            text += "This is a customer's conversation. The team reads your reply; the customer does not.\n";
        }
        text
    }

    fn block(&self, event: &Event, bytes: usize) -> String {
        let relation = match event.fact {
            Fact::Posted { form: Form::Edit, .. } => "rewording",
            Fact::Posted { form: Form::Transcript, .. } => "transcribed from the voice note in",
            _ => "replying to",
        };
        let time = event.at.to_zoned_datetime(self.settings.zone()).strftime("%m-%d %H:%M");
        let parent = event.place.parent.map(|parent| format!(", {relation} #{parent}")).unwrap_or_default();
        let share = bytes / (1 + event.files.len());
        let files: String = event.files.iter().map(|file| attached(file, share.min(FILE_BYTES))).collect();
        format!("[#{} {time}] {}{parent}:\n{}{files}", event.seq, byline(event), fence(event.text(), share))
    }
}

/// Whose words an event holds, and what weight they have.
pub fn byline(event: &Event) -> String {
    let (who, what) = match &event.fact {
        Fact::Posted { author, role, .. } if !event.place.audience.is_shared() && *role > Role::Customer => {
            (&**author, format!("{role}, in a note for the team"))
        }
        Fact::Posted { author, role, .. } => (&**author, role.to_string()),
        Fact::Proposed { proposal, .. } => {
            (proposal.author.as_deref().unwrap_or("room"), format!("draft {}", proposal.id))
        }
        Fact::Answered { by, .. } => (&**by, "sent to the customer".into()),
        Fact::Greeted => ("room", "sent to the customer".into()),
        Fact::Replied { agent, .. } => (&**agent, "agent".into()),
        Fact::NoteSaved { agent } => (&**agent, "agent, in a saved note".into()),
        Fact::Ticketed { id, agent } => (&**agent, format!("agent, in ticket {id}")),
        Fact::Named { by, .. } => (&**by, "a topic's title".into()),
        Fact::Summarized { .. } => (topic::AGENT, "agent, in a topic's summary".into()),
        Fact::Opened { customer: Some(customer) } => {
            (&**customer, "customer, as they call themselves".into())
        }
        _ => ("room", "notice".into()),
    };
    format!("{who} ({what})")
}

fn attached(file: &Attachment, bytes: usize) -> String {
    let name = fence(&file.name, usize::MAX);
    match (file.kind(), &file.content) {
        (FileKind::Text, Some(content)) => {
            let start = String::from_utf8_lossy(&content[..content.len().min(bytes + 1)]);
            format!(
                "With a file named:\n{name}Which holds:\n{}",
                fence(start.trim_start_matches('\u{FEFF}'), bytes)
            )
        }
        (FileKind::Image, Some(_)) => format!("With an image, which comes with this prompt, named:\n{name}"),
        (FileKind::Audio, _) => format!("With a recording, which you cannot hear, named:\n{name}"),
        _ => format!("With a file, which you cannot open, named:\n{name}"),
    }
}
