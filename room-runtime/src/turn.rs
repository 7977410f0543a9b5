//! Runs one turn: a model call, then tools and another call for as long as the agent asks and may.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use jiff::{Timestamp, ZonedDateTime};
use room_core::budget::Usage;
use room_core::port::{Failure, Progress, Prompt, Query, Scope, StoreError};
use room_core::prompt::{self, HISTORY_BYTES, MAX_TOOL_ROUNDS, ReplyReader, SHORT_HISTORY_BYTES, ToolCall};
use room_core::turn::Turn;
use room_core::{Command, Event, MAX_MESSAGE_BYTES, Seq, Shelf};
use tokio::sync::watch;

use crate::Agent;
use crate::actor::{Outbox, Request};
use crate::hub::Hub;

const HISTORY_EVENTS: usize = 100;
/// The pause between two pieces of streamed text. The first piece never waits.
const STREAM_PAUSE: Duration = Duration::from_millis(25);

pub(crate) async fn run(hub: Arc<Hub>, outbox: Outbox, turn: Turn) {
    let (shown, mut changes) = watch::channel(String::new());
    let work = Work { hub: &hub, outbox: &outbox, turn: &turn, shown };
    let stream = async {
        loop {
            let _ = changes.changed().await;
            let length = {
                let text = changes.borrow_and_update();
                hub.stream(&turn, &text);
                text.len()
            };
            // A dashboard redraws the whole reply, so a long one is sent less often.
            tokio::time::sleep(STREAM_PAUSE + Duration::from_micros(length as u64)).await;
        }
    };
    let result = tokio::select! {
        result = AssertUnwindSafe(work.converse()).catch_unwind() => result,
        never = stream => never,
    };
    hub.stream(&turn, &work.shown.borrow());
    let (result, usage) = match result.unwrap_or_else(|_| Err(Failure::Other("its engine crashed.".into()))) {
        Ok((text, usage)) => (Ok(text), usage),
        Err(failure) => (Err(failure), Usage::default()),
    };
    Request::from(Command::Finish { turn: turn.clone(), usage, result }).tell(&outbox);
}

struct Work<'a> {
    hub: &'a Hub,
    outbox: &'a Outbox,
    turn: &'a Turn,
    /// The reply as far as it can be shown.
    shown: watch::Sender<String>,
}

impl Work<'_> {
    /// Gives the reply, and what it cost that has not been reported yet.
    async fn converse(&self) -> Result<(String, Usage), Failure> {
        let id = &self.turn.agent;
        let agent = self.hub.agents.get(id).ok_or_else(|| Failure::Other("it has no engine.".into()))?;
        let events = self.history().await.map_err(storage_failed)?;
        let message =
            events.iter().find(|event| event.seq == self.turn.message).map_or("", Event::text).into();
        let mut prompt = Prompt { message, ..self.hub.read(|room| agent.blank_prompt(room.settings(), id)) };

        let (mut reply, mut tool_results, mut rounds, mut history) =
            (String::new(), String::new(), 0, HISTORY_BYTES);
        loop {
            prompt.input = self.hub.read(|room| room.prompt(self.turn, &events, history, Timestamp::now()));
            prompt.input += &tool_results;
            let mut call = Call { work: self, reader: ReplyReader::default(), reported: Usage::default() };
            let answer = match agent.engine.reply(&prompt, &mut call).await {
                Err(Failure::PromptTooLong) if history > SHORT_HISTORY_BYTES => {
                    history = SHORT_HISTORY_BYTES;
                    continue;
                }
                answer => answer?,
            };
            let (said, calls) = ReplyReader::read(&answer.text);
            reply += &said;
            if calls.is_empty() {
                return Ok((reply, answer.usage.since(call.reported)));
            }
            call.usage(answer.usage);
            if rounds == MAX_TOOL_ROUNDS {
                return Err(Failure::Other(format!(
                    "it still asked for tools after {MAX_TOOL_ROUNDS} rounds of them."
                )));
            }
            rounds += 1;
            if !said.is_empty() {
                reply += "\n";
                call.show("\n");
            }
            let mut results = Vec::new();
            for call in calls {
                let output = self.use_tool(agent, &call).await?;
                results.push((call, output));
            }
            tool_results += &prompt::tool_results(&said, &results, rounds == MAX_TOOL_ROUNDS);
        }
    }

    /// The latest messages, with the one to answer and those that it refers to, however old.
    async fn history(&self) -> Result<Vec<Event>, StoreError> {
        let mut events = self.hub.store.events(self.latest(Shelf::Chat, HISTORY_EVENTS)).await?;
        let parent = self.include(&mut events, self.turn.message).await?;
        for seq in parent.into_iter().chain([self.turn.round]) {
            self.include(&mut events, seq).await?;
        }
        Ok(events)
    }

    /// Makes sure that `events` holds the event `seq`, and gives its parent.
    async fn include(&self, events: &mut Vec<Event>, seq: Seq) -> Result<Option<Seq>, StoreError> {
        if let Err(at) = events.binary_search_by_key(&seq, |event| event.seq) {
            let audiences = self.hub.read(|room| room.agent_audiences(&self.turn.conversation));
            let found = self.hub.store.events(Query::one(audiences, seq)).await?;
            events.splice(at..at, found);
        }
        Ok(events.iter().find(|event| event.seq == seq).and_then(|event| event.place.parent))
    }

    fn latest(&self, shelf: Shelf, limit: usize) -> Query {
        let conversation = &self.turn.conversation;
        Query::latest(
            self.hub.read(|room| room.agent_audiences(conversation)),
            conversation.clone(),
            shelf,
            limit,
        )
    }

    async fn use_tool(&self, agent: &Agent, ToolCall { name, input }: &ToolCall) -> Result<String, Failure> {
        let output = match agent.tools.iter().find(|tool| tool.name().eq_ignore_ascii_case(name)) {
            Some(tool) => tool.run(input, self).await,
            None => "This agent has no such tool, so nothing ran.".into(),
        };
        let text = output.text.clone();
        let used =
            Command::UseTool { turn: self.turn.clone(), tool: name.clone(), input: input.clone(), output };
        Request::from(used).ask(self.outbox).await.map_err(storage_failed)?;
        Ok(text)
    }
}

#[async_trait]
impl Scope for Work<'_> {
    fn now(&self) -> ZonedDateTime {
        Timestamp::now().to_zoned_datetime(self.hub.read(|room| room.settings().zone()))
    }

    async fn notes(&self, limit: usize) -> Result<Vec<Event>, StoreError> {
        self.hub.store.events(self.latest(Shelf::Notes, limit)).await
    }
}

/// One model call in progress.
struct Call<'a> {
    work: &'a Work<'a>,
    reader: ReplyReader,
    reported: Usage,
}

impl Call<'_> {
    fn show(&self, text: &str) {
        self.work.shown.send_if_modified(|shown| {
            shown.push_str(text);
            !text.is_empty()
        });
    }
}

impl Progress for Call<'_> {
    fn text(&mut self, piece: &str) {
        if self.work.shown.borrow().len() < MAX_MESSAGE_BYTES {
            let visible = self.reader.push(piece).to_owned();
            self.show(&visible);
        }
    }

    fn usage(&mut self, so_far: Usage) {
        let usage = so_far.since(self.reported);
        self.reported = self.reported + usage;
        Request::from(Command::Spend { turn: self.work.turn.clone(), usage }).tell(self.work.outbox);
    }
}

fn storage_failed(error: impl std::fmt::Display) -> Failure {
    tracing::error!("{error}");
    Failure::Other("the room's storage failed. Ask again.".into())
}
