//! What a delivery looks like. The words of customers and guests are never read as Markdown, so they cannot
//! dress up as a speaker's name or a card.

mod card;

use room_core::access::Audience;
use room_core::api::Records;
use room_core::chat::Form;
use room_core::desk::Handling;
use room_core::outbox::{Delivery, Parcel};
use room_core::port::Query;
use room_core::turn::Turn;
use room_core::{
    Attachment, ConversationId, Event, Fact, NoticeKind, Phrase, Role, Room, Seq, Shelf, api, phrase,
};
use room_runtime::{Courier, Error};

use crate::api::{Button, FileKind};
use crate::text::Text;

const HISTORY_EVENTS: usize = 80;

pub(crate) struct Drawn {
    /// None at all if there is nothing left to say.
    pub parts: Vec<Part>,
    /// Set for an agent's reply.
    pub turn: Option<Seq>,
}

pub(crate) enum Part {
    Text(Text, Vec<Button>),
    /// One of the files of the delivery's event.
    File {
        index: usize,
        name: String,
        kind: FileKind,
    },
    Edit {
        message: String,
        text: Text,
    },
}

/// The room at one moment, with the events that drawing has asked for.
struct Pen<'a> {
    room: &'a Room,
    records: &'a Records,
}

pub(crate) async fn draw(courier: &Courier, delivery: &Delivery) -> Result<Drawn, Error> {
    let history = match (&delivery.order.parcel, &delivery.conversation) {
        (Parcel::History, Some(id)) => {
            let seen = courier.read(|room| room.agent_audiences(id));
            courier.events(Query::latest(seen, id.clone(), Shelf::Chat, HISTORY_EVENTS)).await?
        }
        _ => Vec::new(),
    };
    courier.view(|room, records| Pen { room, records }.delivery(delivery, &history)).await
}

pub(crate) fn preview(room: &Room, turn: &Turn, reply: &str) -> Text {
    let pen = Pen { room, records: &Records::default() };
    pen.about(Some(&turn.conversation), None)
        .then(speaker(&turn.agent))
        .markdown(reply.trim_end())
        .plain(" …")
}

fn speaker(name: &str) -> Text {
    let (first, rest) = name.split_at(name.ceil_char_boundary(1));
    Text::default().bold(&format!("{}{rest}:", first.to_uppercase())).plain(" ")
}

fn in_parts(text: Text) -> Vec<Part> {
    text.split().into_iter().map(|text| Part::Text(text, Vec::new())).collect()
}

impl Pen<'_> {
    fn delivery(&self, delivery: &Delivery, history: &[Event]) -> Drawn {
        let (order, conversation) = (&delivery.order, delivery.conversation.as_ref());
        let event = self.records.get(order.event);
        let parts = match &order.parcel {
            Parcel::Message => event.map(|event| with_files(self.message(event), &event.files)),
            Parcel::Reply { is_literal: true, .. } => {
                event.map(|event| with_files(Text::default().plain(event.text()), &event.files))
            }
            Parcel::Plain | Parcel::Receipt(_)
                if let Some(event) = event.filter(|it| it.fact == Fact::Noticed(NoticeKind::Info)) =>
            {
                Some(in_parts(Text::default().escaped_markdown(event.text())))
            }
            Parcel::Reply { .. } | Parcel::Plain | Parcel::Receipt(_) => {
                event.map(|event| with_files(Text::default().markdown(event.text()), &event.files))
            }
            Parcel::Card(_) => self.card(order.event),
            Parcel::Outcome { ruling, message, .. } => self
                .outcome(order.event, ruling)
                .map(|text| vec![Part::Edit { message: message.clone(), text }]),
            Parcel::Waiting => conversation.and_then(|id| self.waiting(id)).map(in_parts),
            Parcel::History => conversation.map(|id| in_parts(self.history(id, history))),
            Parcel::Gap => {
                let is_desk = order
                    .audience
                    .as_ref()
                    .is_some_and(|it| !(it.is_shared() || it.is_personal() || *it == Audience::team()));
                Some(in_parts(Text::default().italic(&self.say(if is_desk {
                    phrase!("gap-desk")
                } else {
                    phrase!("gap")
                }))))
            }
        };
        let turn = match (&order.parcel, event.map(|event| &event.fact)) {
            (Parcel::Message, Some(Fact::Replied { turn, .. } | Fact::Told { turn, .. })) => Some(*turn),
            _ => None,
        };
        Drawn { parts: parts.unwrap_or_default(), turn }
    }

    fn say(&self, phrase: Phrase) -> String {
        phrase.say(self.room.settings().language)
    }

    /// A customer's id, and how they call themselves.
    fn customer(&self, id: &ConversationId) -> String {
        self.room
            .customer_name(id, self.records)
            .map_or_else(|| id.to_string(), |name| format!("{id} ({name})"))
    }

    /// A line that says which customer this is about, if any, and what it is.
    fn about(&self, conversation: Option<&ConversationId>, label: Option<Phrase>) -> Text {
        let customer =
            conversation.filter(|id| self.room.customer_of(id).is_some()).map(|id| self.customer(id));
        let line: Vec<String> = customer.into_iter().chain(label.map(|label| self.say(label))).collect();
        if line.is_empty() { Text::default() } else { Text::default().italic(&line.join(" · ")).plain("\n") }
    }

    fn message(&self, event: &Event) -> Text {
        let conversation = event.place.conversation.as_ref();
        let is_desk = conversation.is_some_and(|id| self.room.customer_of(id).is_some());
        let about = |label| self.about(conversation, label);
        let note = is_desk.then(|| phrase!("label-note"));
        let text = match &event.fact {
            Fact::Posted { role: Role::Customer, .. } => about(None).quote(event.text()),
            Fact::Posted { author, role, form } => {
                let label = match form {
                    Form::Message => note,
                    Form::Edit => Some(phrase!("label-edited")),
                    Form::Transcript => Some(phrase!("label-transcript")),
                };
                let start = about(label).then(speaker(author));
                if *role == Role::Guest { start.plain(event.text()) } else { start.markdown(event.text()) }
            }
            Fact::Replied { agent, .. } => about(note).then(speaker(agent)).markdown(event.text()),
            Fact::Told { job, agent, .. } => {
                about(Some(phrase!("label-job", id = *job))).then(speaker(agent)).markdown(event.text())
            }
            Fact::Answered { by, .. } => {
                about(Some(phrase!("label-sent"))).then(speaker(by)).markdown(event.text())
            }
            Fact::Ticketed { id, agent } => {
                about(Some(phrase!("ticket-opened", id = *id, agent = agent))).plain(event.text())
            }
            Fact::Handled { by, how } => about(None).plain(&self.say(match how {
                Handling::Taken => phrase!("taken-by", by = by),
                Handling::Released => phrase!("released-by", by = by),
                Handling::Closed => phrase!("closed-by", by = by),
            })),
            Fact::Ended { agent, .. } => {
                about(None).plain(&self.say(phrase!("nothing-to-add", agent = agent)))
            }
            Fact::Noticed(NoticeKind::Job) => about(None).escaped_markdown(event.text()),
            _ => about(None).markdown(event.text()),
        };
        let lost = event.files.iter().filter(|file| file.lost.is_some());
        lost.fold(text, |text, file| text.plain("\n").plain(&self.file(file)))
    }

    fn file(&self, file: &Attachment) -> String {
        let lost = file.lost.map(|_| format!(" ({})", self.say(phrase!("file-not-kept"))));
        format!("📎 {}{}", file.name, lost.unwrap_or_default())
    }

    /// A customer's messages, as one quotation.
    fn words(&self, words: &[api::Event]) -> Text {
        let lines = words.iter().flat_map(|event| {
            let label = match &event.kind {
                api::Kind::Message { label: Some(label), .. } if label == "edited" => "✎ ",
                api::Kind::Message { label: Some(_), .. } => "🎤 ",
                _ => "",
            };
            let text =
                event.text.iter().filter(|text| !text.is_empty()).map(move |text| format!("{label}{text}"));
            event.files.iter().map(|file| self.file(file)).chain(text)
        });
        Text::default().quote(&lines.collect::<Vec<_>>().join("\n"))
    }

    /// A line for the messages that are left out, if any are.
    fn earlier(&self, count: usize) -> Text {
        let line =
            || Text::default().italic(&self.say(phrase!("earlier-messages", count = count))).plain("\n");
        if count == 0 { Text::default() } else { line() }
    }

    fn waiting(&self, id: &ConversationId) -> Option<Text> {
        let wait = self.room.wait(id)?;
        let title =
            Text::default().bold(&self.say(phrase!("is-waiting", customer = self.customer(id)))).plain("\n");
        let earlier = self.earlier((wait.count as usize).saturating_sub(wait.words.len()));
        let mut text = title.then(earlier).then(self.words(&self.records.words(&wait.words))).plain("\n");
        if let Some(by) = self.room.case(id).and_then(|case| case.taken_by.as_ref()) {
            text = text.plain(&self.say(phrase!("taken-by", by = by))).plain("\n");
        }
        if let Some(trouble) = wait.trouble.and_then(|seq| self.records.get(seq)) {
            text = text.markdown(trouble.text()).plain("\n");
        }
        Some(text.markdown(&self.say(phrase!("waiting-hint", customer = id))))
    }

    fn history(&self, id: &ConversationId, events: &[Event]) -> Text {
        let heading = Text::default().bold(&self.say(phrase!("history-of", customer = self.customer(id))));
        events.iter().fold(heading, |text, event| {
            let said = |who: &str| speaker(who).markdown(event.text());
            let (label, words) = match &event.fact {
                Fact::Posted { role: Role::Customer, .. } => {
                    (id.into(), self.words(api::Event::of(event).as_slice()))
                }
                Fact::Posted { author, .. } | Fact::Replied { agent: author, .. } => {
                    (phrase!("label-note"), said(author))
                }
                Fact::Answered { by, .. } => (phrase!("label-sent"), said(by)),
                Fact::Ticketed { id, agent } => {
                    (phrase!("ticket-opened", id = *id, agent = agent), Text::default().plain(event.text()))
                }
                _ => return text,
            };
            let time = self.room.settings().zone().to_datetime(event.at).strftime("%F %R");
            text.plain("\n").italic(&format!("{time} · {}", self.say(label))).plain("\n").then(words)
        })
    }
}

fn with_files(text: Text, files: &[Attachment]) -> Vec<Part> {
    let files = files.iter().enumerate().filter(|(_, file)| file.lost.is_none()).map(|(index, file)| {
        let kind = match file.media_type.as_str() {
            "image/png" | "image/jpeg" => FileKind::Photo,
            "audio/ogg" | "audio/opus" => FileKind::Voice,
            _ => FileKind::Document,
        };
        Part::File { index, name: file.name.clone(), kind }
    });
    in_parts(text).into_iter().chain(files).collect()
}
