//! Works off the outbox, with a task for each chat that has something to send or to show.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;

use room_core::bot::News;
use room_core::outbox::{Delivery, Parcel, Report, Status};
use room_core::{Command, Seq};
use room_runtime::{Error, Names};
use tokio::task::JoinSet;

use crate::api::{Fault, To};
use crate::draw::{Part, draw};
use crate::preview::{self, Previews};
use crate::{Backoff, Context};

pub(crate) async fn run(context: &Arc<Context>) -> Infallible {
    let (mut tasks, mut chats, mut commits) = (JoinSet::new(), HashMap::new(), context.room.commits());
    loop {
        let owed: HashSet<i64> = context.room.read(|room| {
            let queued =
                room.deliveries().filter(|it| it.status != Status::Parked).map(|it| it.order.chat.id);
            queued.chain(preview::watched(room).into_iter().map(|(chat, _)| chat.id)).collect()
        });
        for chat in &owed - &chats.values().copied().collect() {
            chats.insert(tasks.spawn(serve(context.clone(), chat)).id(), chat);
        }
        tokio::select! {
            _ = commits.changed() => {}
            Some(ended) = tasks.join_next_with_id() => {
                chats.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
        }
    }
}

async fn serve(context: Arc<Context>, chat: i64) {
    let mut sender = Sender { context: &context, chat, previews: Previews::default() };
    let mut backoff = Backoff::default();
    loop {
        context.online().await;
        if context.room.read(|room| room.next_delivery(chat).is_none()) {
            match sender.previews.step(&context, chat).await {
                true => continue,
                false => return,
            }
        }
        context.pace.turn(chat).await;
        let Some(delivery) = context.room.read(|room| room.next_delivery(chat).cloned()) else { continue };
        match sender.deliver(&delivery).await {
            Some(Report::Later) | None => backoff.wait().await,
            Some(_) => backoff = Backoff::default(),
        }
    }
}

struct Sender<'a> {
    context: &'a Context,
    chat: i64,
    previews: Previews,
}

impl Sender<'_> {
    /// Sends one part, and gives what it reported.
    async fn deliver(&mut self, delivery: &Delivery) -> Option<Report> {
        let (room, id) = (&self.context.room, delivery.id);
        let _sending = self.context.sending.read().await;
        let report = match delivery.status {
            // This chat's last task crashed in the middle of it.
            Status::Sending => Report::Unconfirmed,
            _ => match room.ask(Command::Dispatch { delivery: id }, Names::default()).await {
                Ok(()) => self.attempt(delivery).await.unwrap_or(Report::Later),
                Err(Error::Refused(_)) => return Some(Report::Dropped),
                Err(_) => return None,
            },
        };
        self.report(id, delivery.order.event, &report).await;
        Some(report)
    }

    /// Fails only before anything is sent.
    async fn attempt(&mut self, delivery: &Delivery) -> Result<Report, Error> {
        let Context { api, room, pace, .. } = self.context;
        let (to, chat) = (To::from(delivery.order.chat), self.chat);
        let drawn = draw(room, delivery).await?;
        let is_last = delivery.parts_sent + 1 >= drawn.parts.len();
        let Some(part) = drawn.parts.into_iter().nth(delivery.parts_sent) else {
            let is_reply = matches!(delivery.order.parcel, Parcel::Reply { .. });
            return Ok(if is_reply { Report::Refused("it shows no text".into()) } else { Report::Dropped });
        };
        let preview = drawn.turn.and_then(|turn| Some((turn, self.previews.message(to, turn)?)));
        let is_edit = preview.is_some() || matches!(part, Part::Edit { .. });
        let sent = match part {
            Part::Text(text, buttons) => match preview {
                Some((turn, message)) => match api.edit(chat, message, &text, &buttons).await {
                    // Someone has deleted it.
                    Err(Fault::Refused(_)) => {
                        self.previews.forget(to, turn);
                        return Ok(Report::Later);
                    }
                    edited => edited.map(|()| message).inspect(|_| self.previews.forget(to, turn)),
                },
                None => api.send(to, &text, &buttons).await,
            },
            Part::File { index, name, kind } => match room.file(delivery.order.event, index).await? {
                Some(content) => api.send_file(to, &name, kind, content).await,
                None => return Ok(Report::Dropped),
            },
            Part::Edit { message, text } => match self.context.number(chat, &message) {
                Some(message) => api.edit(chat, message, &text, &[]).await.map(|()| message),
                None => return Ok(Report::Dropped),
            },
        };
        Ok(match sent {
            Ok(message) => Report::Sent { message: self.context.name(chat, message), is_last },
            Err(Fault::Wait(pause)) => {
                pace.hold(chat, pause);
                Report::Later
            }
            Err(Fault::Moved(to)) => {
                room.ask(Command::Bot(News::Moved { from: chat, to }), Names::default()).await?;
                Report::Later
            }
            Err(Fault::Unreachable(_) | Fault::BadToken | Fault::OtherPoller | Fault::Webhook) => {
                Report::Later
            }
            Err(Fault::Unknown(_)) if is_edit => Report::Later,
            Err(Fault::Unknown(_)) => Report::Unconfirmed,
            Err(Fault::Blocked) => Report::Blocked,
            Err(Fault::Refused(cause)) => Report::Refused(cause),
            Err(Fault::TooBig) => Report::Refused("the file is too big".into()),
        })
    }

    /// Tries until it is stored, since nothing else in this chat can go before that.
    async fn report(&self, delivery: Seq, event: Seq, report: &Report) {
        let aliases =
            if let Report::Sent { message, .. } = report { vec![message.clone()] } else { Vec::new() };
        let (command, names) = (
            Command::Report { delivery, report: report.clone() },
            Names { key: None, aliases, event: Some(event) },
        );
        let mut backoff = Backoff::default();
        while let Err(Error::Store(_)) = self.context.room.ask(command.clone(), names.clone()).await {
            backoff.wait().await;
        }
    }
}
