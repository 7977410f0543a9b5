//! The [`World`] as the bot reaches it.

use room_core::approval::{ApprovalId, Choice};
use room_core::bot::{Account, Chat, Inbound, News, Refers, Sender};
use room_core::outbox::{Delivery, Parcel, Report};
use room_core::{Command, Event, Refusal, Seq};

use crate::world::{World, id};

pub const OWNER: i64 = 1;
/// Her name is `tg-2`.
pub const APPROVER: i64 = 2;

pub fn inbound(account: i64, text: &str) -> Inbound {
    let sender = Sender { account: Account(account), name: "Zoë Z".into(), username: None, language: None };
    Inbound {
        chat: Account(account).into(),
        sender,
        text: text.into(),
        files: vec![],
        refers: Refers::Nothing,
    }
}

impl World {
    /// With an owner and an approver on Telegram.
    pub fn with_bot(toml: &str) -> Self {
        let mut world = Self::new(toml);
        world.list(Some(OWNER), &[APPROVER]);
        world
    }

    pub fn desk(toml: &str) -> Self {
        Self::with_bot(&format!("profile = 'support'\n{toml}"))
    }

    pub fn list(&mut self, owner: Option<i64>, approvers: &[i64]) {
        let approvers = approvers.iter().copied().map(Account).collect();
        self.decide(Command::Bot(News::Listed { owner: owner.map(Account), approvers })).unwrap();
    }

    pub fn receive(&mut self, inbound: Inbound) -> Vec<Event> {
        self.decide(Command::Bot(News::Message(inbound))).unwrap()
    }

    pub fn text(&mut self, account: i64, text: &str) -> Vec<Event> {
        self.receive(inbound(account, text))
    }

    pub fn text_in(&mut self, group: i64, account: i64, text: &str) -> Vec<Event> {
        self.receive(Inbound { chat: Chat { id: group, thread: None }, ..inbound(account, text) })
    }

    /// A customer asks, and claude drafts.
    pub fn drafted(&mut self, account: i64, question: &str, draft: &str) -> Seq {
        self.text(account, question);
        self.reply("claude", draft);
        self.room.pending().last().unwrap().seq
    }

    pub fn approve(&mut self, by: &str, number: u32, text: Option<&str>) -> Result<Vec<Event>, Refusal> {
        let choice = Choice::Approve(text.map(Into::into));
        self.decide(Command::Decide { by: id(by), approval: ApprovalId(number), choice })
    }

    pub fn pending(&self) -> Vec<u32> {
        self.room.pending().map(|it| it.proposal.id.0).collect()
    }

    /// Starts to send a chat's next delivery.
    pub fn dispatch(&mut self, chat: i64) -> Option<Delivery> {
        let delivery = self.room.next_delivery(chat)?.clone();
        self.decide(Command::Dispatch { delivery: delivery.id }).unwrap();
        Some(delivery)
    }

    pub fn report(&mut self, delivery: &Delivery, report: Report) {
        self.decide(Command::Report { delivery: delivery.id, report }).unwrap();
    }

    /// Sends all that waits for a chat, and gives a line for each.
    pub fn deliver(&mut self, chat: i64) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(delivery) = self.dispatch(chat) {
            let text = self.log.iter().find(|it| it.seq == delivery.order.event).map_or("", Event::text);
            lines.push(match &delivery.order.parcel {
                Parcel::Message | Parcel::Plain | Parcel::Receipt(_) | Parcel::Reply { .. } => text.into(),
                Parcel::Card(id) => format!("card {id}: {text}"),
                Parcel::Outcome { approval, ruling, .. } => {
                    format!("card {approval} is {:?}", ruling.verdict)
                }
                Parcel::Waiting => format!("waiting: {}", delivery.conversation.as_ref().unwrap()),
                other => format!("{other:?}"),
            });
            self.report(&delivery, Report::Sent { message: delivery.id.to_string(), is_last: true });
        }
        lines
    }

    /// The one thing that waits for a chat.
    #[track_caller]
    pub fn told(&mut self, chat: i64) -> String {
        let mut lines = self.deliver(chat);
        assert_eq!(lines.len(), 1, "{lines:#?}");
        lines.remove(0)
    }

    pub fn inbox(&self) -> Vec<String> {
        let waiting = self.room.waiting(100, self.now).0;
        waiting
            .iter()
            .map(|it| format!("{}: {}", it.conversation, room_core::Phrase::from(&it.stage)))
            .collect()
    }
}

pub const NOTHING: [&str; 0] = [];
