//! Shows the team that an agent is writing, and what. None of it is stored: the reply itself comes through the
//! outbox, and takes its preview's place.

use std::collections::HashMap;
use std::time::Duration;

use room_core::bot::Chat;
use room_core::job::Duty;
use room_core::turn::Turn;
use room_core::{Room, Seq};
use tokio::time::Instant;

use crate::Context;
use crate::api::{Fault, To};
use crate::draw;

/// Telegram shows "typing" for five seconds.
const TYPING_EVERY: Duration = Duration::from_secs(4);
/// Also the wait for the first preview, so that a quick reply is sent just once.
const EDIT_EVERY: Duration = Duration::from_millis(1500);
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Each running turn, with each chat that follows it. Drafting for a customer goes on unseen, and so
/// does a job's work: it takes minutes, and many run at once.
pub(crate) fn watched(room: &Room) -> Vec<(Chat, &Turn)> {
    let is_shown = |turn: &&Turn| match turn.duty {
        None => !turn.is_customers() && !turn.is_summary(),
        Some(Duty::Explain(_)) => room.is_followed(turn.round),
        Some(Duty::Triage(_) | Duty::Code(_)) => false,
    };
    let turns: Vec<&Turn> = room.running().filter(is_shown).collect();
    let windows = if turns.is_empty() { Vec::new() } else { room.windows() };
    let pairs = windows.iter().flat_map(|window| {
        turns.iter().filter(|turn| window.audiences.includes(&turn.audience)).map(|turn| (window.chat, *turn))
    });
    pairs.collect()
}

/// Those of one chat.
#[derive(Default)]
pub(crate) struct Previews {
    shown: HashMap<(To, Seq), Preview>,
    typed: Option<Instant>,
}

struct Preview {
    message: Option<i32>,
    /// How much of the reply it holds. The most, once it cannot be shown.
    length: usize,
    changed: Instant,
}

impl Previews {
    /// The message that a finished reply should replace.
    pub fn message(&self, to: To, turn: Seq) -> Option<i32> {
        self.shown.get(&(to, turn))?.message
    }

    pub fn forget(&mut self, to: To, turn: Seq) {
        self.shown.remove(&(to, turn));
    }

    /// Does one thing, or waits a little. Gives whether there is still anything to follow.
    pub async fn step(&mut self, context: &Context, chat: i64) -> bool {
        let mut commits = context.room.commits();
        let Some(turns) =
            context.room.read(|room| room.next_delivery(chat).is_none().then(|| turns_in(room, chat)))
        else {
            return true;
        };
        // Nothing is queued, so no reply is coming for these.
        let is_over = |key: &(To, Seq)| !turns.iter().any(|(to, turn)| (*to, turn.id) == *key);
        let over: Vec<_> =
            self.shown.extract_if(|key, _| is_over(key)).filter_map(|(_, it)| it.message).collect();
        for message in over {
            let _ = context.api.delete(chat, message).await;
        }
        let Some((first, _)) = turns.first() else { return false };
        if self.typed.is_none_or(|at| at.elapsed() >= TYPING_EVERY) {
            self.typed = Some(Instant::now());
            let (api, to) = (context.api.clone(), *first);
            // The reply must not wait for this.
            tokio::spawn(async move { api.typing(to).await });
        }
        for (to, turn) in turns {
            let new = || Preview { message: None, length: 0, changed: Instant::now() };
            let preview = self.shown.entry((to, turn.id)).or_insert_with(new);
            let has_grown = context.room.streamed(turn.id).is_some_and(|text| text.len() > preview.length);
            if has_grown && preview.changed.elapsed() >= EDIT_EVERY {
                context.pace.turn(chat).await;
                preview.update(context, to, &turn).await;
                return true;
            }
        }
        let _ = tokio::time::timeout(LOOK_EVERY, commits.changed()).await;
        true
    }
}

fn turns_in(room: &Room, chat: i64) -> Vec<(To, Turn)> {
    watched(room)
        .into_iter()
        .filter(|(it, _)| it.id == chat)
        .map(|(it, turn)| (it.into(), turn.clone()))
        .collect()
}

impl Preview {
    async fn update(&mut self, context: &Context, to: To, turn: &Turn) {
        // Access may have ended during the wait for the chat's turn.
        let is_watched = context
            .room
            .read(|room| turns_in(room, to.chat).iter().any(|it| it.0 == to && it.1.id == turn.id));
        let Some(reply) = context.room.streamed(turn.id).filter(|_| is_watched) else { return };
        let parts = context.room.read(|room| draw::preview(room, turn, &reply)).split();
        let Some(text) = parts.first() else { return };
        let shown = match self.message {
            Some(message) => context.api.edit(to.chat, message, text, &[]).await.map(|()| message),
            None => context.api.send(to, text, &[]).await,
        };
        self.changed = Instant::now();
        self.length = if parts.len() > 1 { usize::MAX } else { reply.len() };
        match shown {
            Ok(message) => self.message = Some(message),
            Err(Fault::Wait(pause)) => context.pace.hold(to.chat, pause),
            Err(_) => self.length = usize::MAX,
        }
    }
}
