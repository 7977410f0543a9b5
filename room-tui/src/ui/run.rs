//! The loop between the app and the world.

use std::time::Duration;

use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEventKind};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::layout::Position;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::app::{App, Input, Setup};
use super::memory::{Memory, Scribe};
use super::state::Effect;
use super::terminal::{self, Screen};
use super::text::Highlighter;
use super::view::Mouse;
use super::{Error, Options};
use crate::{Client, Feed};

/// News is drawn this often at most. Keys are drawn at once.
const FRAME: Duration = Duration::from_millis(33);
/// How much news is taken before a key gets its turn.
const BATCH: usize = 512;
const WHEEL_ROWS: isize = 3;

/// Runs until the person quits, is signed out, or closes the terminal. The terminal is restored however it
/// ends, also by a panic or by dropping the future.
pub async fn run(client: Client, options: Options) -> Result<(), Error> {
    terminal::require()?;
    let Options { memory, invitation, stops_room, mut notices } = options;
    let room = client.overview().await?;
    let same = client.clone();
    let feed = Feed::new(room.seq, move || Ok(same.clone()));
    let highlighter = Highlighter::new();
    let setup = Setup {
        memory: memory.as_deref().map(Memory::read).unwrap_or_default(),
        remembers: memory.is_some(),
        invitation,
        stops_room,
        zone: TimeZone::system(),
        has_colors: std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()),
        highlighter: highlighter.clone(),
    };
    let mut app = App::new(room, setup, Timestamp::now());
    let (scribe, mut complaints) = Scribe::new(memory);
    let (requests, actions) = (JoinSet::new(), JoinSet::new());
    let mut stopped = std::pin::pin!(terminal::stopped()?);
    let mut world = World { client, feed, scribe, screen: Screen::new()?, requests, actions };
    let (mut events, mut closed) = (terminal::events(), std::pin::pin!(terminal::closed()));
    let (mut due, mut drawn) = (Some(Instant::now()), Instant::now());
    loop {
        if due.is_some_and(|at| at <= Instant::now()) {
            world.screen.draw(|frame| app.draw(frame, Timestamp::now()))?;
            drawn = Instant::now();
            let wait = |at| Timestamp::now().duration_until(at).try_into().unwrap_or(Duration::ZERO);
            due = app.wake_at().map(|at| drawn + wait(at));
        }
        for effect in app.take_effects() {
            if let Some(end) = world.carry_out(effect)? {
                return end;
            }
        }
        let (input, is_urgent) = tokio::select! {
            biased;
            () = &mut closed => return Ok(()),
            () = &mut stopped => return Ok(()),
            event = events.recv() => match event.map(input) {
                Some(Some(input)) => (input, events.is_empty() || drawn.elapsed() > FRAME),
                Some(None) => continue,
                None => return Ok(()),
            },
            () = sleep_until(due.unwrap_or(drawn)), if due.is_some() => continue,
            Some(Ok(answer)) = world.requests.join_next() => (answer, world.requests.is_empty()),
            Some(Ok(answer)) = world.actions.join_next() => (answer, true),
            Some(notice) = async { notices.as_mut()?.recv().await } => (Input::Notice(notice), false),
            Some(complaint) = complaints.recv() => (Input::Notice(complaint), false),
            () = highlighter.changed() => (Input::Redraw, false),
            Some(heard) = world.feed.next() => (Input::Heard(heard), false),
        };
        // What a key does depends on what is on the screen, so one that changes the view is drawn before the next.
        let is_urgent = is_urgent || matches!(&input, Input::Key(key) if key.code.as_char().is_none());
        let news = std::iter::from_fn(|| world.feed.ready()).take(BATCH).map(Input::Heard);
        [input].into_iter().chain(news).for_each(|input| app.take(input, Timestamp::now()));
        let next = if is_urgent { drawn } else { drawn + FRAME };
        due = Some(due.map_or(next, |at| at.min(next)));
    }
}

fn input(event: Event) -> Option<Input> {
    Some(match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => Input::Key(key),
        Event::Paste(text) => Input::Paste(text),
        Event::Resize(..) => Input::Redraw,
        Event::Mouse(mouse) => {
            let at = Position::new(mouse.column, mouse.row);
            Input::Mouse(match mouse.kind {
                MouseEventKind::ScrollUp => Mouse::Wheel(at, -WHEEL_ROWS),
                MouseEventKind::ScrollDown => Mouse::Wheel(at, WHEEL_ROWS),
                MouseEventKind::Down(MouseButton::Left) => Mouse::Click(at),
                _ => return None,
            })
        }
        _ => return None,
    })
}

struct World {
    client: Client,
    feed: Feed,
    screen: Screen,
    scribe: Scribe,
    /// Those that are safe to abort and repeat.
    requests: JoinSet<Input>,
    actions: JoinSet<Input>,
}

impl World {
    /// Gives how the UI ends, if it does.
    fn carry_out(&mut self, effect: Effect) -> std::io::Result<Option<Result<(), Error>>> {
        let client = self.client.clone();
        match effect {
            Effect::Ask(query) => {
                self.requests.spawn(async move { Input::Answer(query.clone(), query.ask(&client).await) });
            }
            Effect::Post(unsent) => {
                self.requests.spawn(async move {
                    Input::Posted(client.post(&unsent.conversation, &unsent.message()).await)
                });
            }
            Effect::Act(action) => {
                self.actions.spawn(async move { Input::Done(action.clone(), action.take(&client).await) });
            }
            Effect::Abort => self.requests = JoinSet::new(),
            Effect::Announce(presence) => self.feed.announce(presence),
            Effect::Remember(change) => self.scribe.note(change),
            Effect::Repaint => self.screen.clear()?,
            Effect::Ring => self.screen.ring()?,
            Effect::Copy(text) => self.screen.copy(&text)?,
            Effect::CaptureMouse(is_on) => self.screen.capture_mouse(is_on)?,
            Effect::Quit(end) => return Ok(Some(end.map_err(Error::Room))),
        }
        Ok(None)
    }
}
