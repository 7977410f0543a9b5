//! Runs one turn: a model call, then tools and another call for as long as the agent asks and may.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use jiff::{Timestamp, ZonedDateTime};
use room_core::budget::Usage;
use room_core::job::Duty;
use room_core::port::{Failure, Progress, Prompt, Query, Scope, StoreError, ToolOutput};
use room_core::prompt::{self, HISTORY_BYTES, MAX_TOOL_ROUNDS, ReplyReader, SHORT_HISTORY_BYTES, ToolCall};
use room_core::search::Search;
use room_core::settings::EngineKind;
use room_core::topic::{Digest, Summary};
use room_core::turn::{Answer, Turn};
use room_core::{Command, Event, Fact, MAX_MESSAGE_BYTES, Role, Shelf};
use tokio::sync::watch;

use crate::Agent;
use crate::actor::{Mailbox, Request};
use crate::history::{self, history, images};
use crate::hub::Hub;

/// The pause between two pieces of streamed text. The first piece never waits.
const STREAM_PAUSE: Duration = Duration::from_millis(25);

pub(crate) async fn run(hub: Arc<Hub>, mailbox: Mailbox, turn: Turn) {
    let (shown, mut changes) = watch::channel(String::new());
    let work = Work { hub: &hub, mailbox: &mailbox, turn: &turn, shown };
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
        Ok((answer, usage)) => (Ok(answer), usage),
        Err(failure) => (Err(failure), Usage::default()),
    };
    Request::from(Command::Finish { turn: turn.clone(), usage, result }).tell(&mailbox);
}

pub(crate) struct Work<'a> {
    pub hub: &'a Hub,
    pub mailbox: &'a Mailbox,
    pub turn: &'a Turn,
    /// The reply as far as it can be shown.
    pub shown: watch::Sender<String>,
}

impl Work<'_> {
    /// Gives the reply, and what it cost that has not been reported yet.
    async fn converse(&self) -> Result<(Answer, Usage), Failure> {
        let id = &self.turn.agent;
        let agent = self.hub.agents.get(id).ok_or_else(|| Failure::Other("it has no engine.".into()))?;
        if let Some(duty) = self.turn.duty {
            return self.do_duty(agent, duty).await;
        }
        let digest = history::digest(self.hub, self.turn).await.map_err(storage_failed)?;
        if self.turn.is_summary() {
            return self.summarize(agent, digest).await;
        }
        let events = history(self.hub, self.turn).await.map_err(storage_failed)?;
        let message =
            events.iter().find(|event| event.seq == self.turn.message).map_or("", Event::text).into();
        let mut prompt = Prompt {
            message,
            images: images(&events),
            ..self.hub.read(|room| agent.blank_prompt(room.settings(), id))
        };

        let (mut reply, mut rounds, mut history) = (Answer::default(), 0, HISTORY_BYTES);
        let mut tool_results = self.look_up(agent, &events, &mut reply.sources).await;
        loop {
            prompt.input = self
                .hub
                .read(|room| room.prompt(self.turn, digest.as_ref(), &events, history, Timestamp::now()));
            prompt.input += &tool_results;
            let mut call = Call::new(self);
            let answer = match agent.engine.reply(&prompt, &mut call).await {
                Err(Failure::PromptTooLong) if history > SHORT_HISTORY_BYTES => {
                    history = SHORT_HISTORY_BYTES;
                    continue;
                }
                answer => answer?,
            };
            let (mut said, calls) = ReplyReader::read(&answer.text);
            reply.text += &said;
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
            // What comes before a tool call is thinking aloud, which is not for a customer.
            if self.hub.read(|room| room.drafts(id, &self.turn.conversation)) {
                said.clear();
                reply.text.clear();
            }
            if !said.is_empty() {
                reply.text += "\n";
                call.show("\n");
            }
            let mut results = Vec::new();
            for call in calls {
                let output = self.use_tool(agent, &call).await?;
                let new: Vec<_> =
                    output.sources.into_iter().filter(|it| !reply.sources.contains(it)).collect();
                reply.sources.extend(new);
                results.push((call, output.text));
            }
            tool_results += &prompt::tool_results(&said, &results, rounds == MAX_TOOL_ROUNDS);
        }
    }

    async fn do_duty(&self, agent: &Agent, duty: Duty) -> Result<(Answer, Usage), Failure> {
        let prompt = match duty {
            Duty::Code(job) => return self.code(agent, job).await,
            Duty::Triage(job) => self.triage_prompt(job).await,
            Duty::Explain(job) => self.explaining_prompt(job).await,
        };
        let prompt = prompt.map_err(|fault| Failure::Other(fault.0))?;
        // In chat a command runs in the host's folder, where the one that codes would edit it.
        let is_command_coder = self.hub.read(|room| {
            let (settings, id) = (room.settings(), &self.turn.agent);
            settings.coder() == Some(id) && settings.agents[id].engine == Some(EngineKind::Command)
        });
        if is_command_coder {
            return self.ask_in_checkout(agent, &prompt).await.map_err(|fault| Failure::Other(fault.0))?;
        }
        let mut call = Call::new(self);
        let reply = agent.engine.reply(&prompt, &mut call).await?;
        Ok((reply.text.into(), reply.usage.since(call.reported)))
    }

    /// One model call. Its answer is checked, and is not streamed.
    async fn summarize(&self, agent: &Agent, digest: Option<Digest>) -> Result<(Answer, Usage), Failure> {
        // Its last round has been moved away.
        let Some(digest) = digest else { return Ok(Default::default()) };
        let events = history::topic(self.hub, self.turn).await.map_err(storage_failed)?;
        let (topic, prompt) = self.hub.read(|room| {
            let topic = room.topic(&digest, Timestamp::now());
            let input = room.summary_prompt(&topic, &events, HISTORY_BYTES);
            (topic, Prompt { input, ..agent.blank_prompt(room.settings(), &self.turn.agent) })
        });
        let mut call = Call::new(self);
        let answer = agent.engine.reply(&prompt, &mut call).await?;
        call.usage(answer.usage);
        let known = topic.decisions.iter().chain(&topic.pending).flat_map(|point| point.messages.clone());
        let known: Vec<_> = known.chain(events.iter().filter(|it| it.is_said()).map(|it| it.seq)).collect();
        Ok((Summary::read(&answer.text, |seq| known.contains(&seq))?.json().into(), Usage::default()))
    }

    /// Runs the tools that go first on a customer's last words, and gives what that adds to the prompt.
    async fn look_up(&self, agent: &Agent, events: &[Event], sources: &mut Vec<String>) -> String {
        let waiting = self.hub.read(|room| room.wait(&self.turn.conversation).map(|wait| wait.words.clone()));
        let written =
            events.iter().filter(|event| matches!(event.fact, Fact::Posted { role: Role::Customer, .. }));
        let words: Vec<&str> = match waiting {
            Some(waiting) => written.filter(|event| waiting.contains(&event.seq)).map(Event::text).collect(),
            None => written.rev().take(1).map(Event::text).collect(),
        };
        let mut found = String::new();
        for tool in agent.tools.iter().filter(|tool| tool.runs_first() && !words.is_empty()) {
            let output = tool.run(&words.join("\n"), self).await;
            found += &prompt::looked_up(tool.name(), &output.text);
            sources.extend(output.sources.clone());
            let (turn, tool) = (self.turn.clone(), tool.name().into());
            Request::from(Command::UseTool { turn, tool, input: String::new(), output }).tell(self.mailbox);
        }
        found
    }

    async fn use_tool(
        &self,
        agent: &Agent,
        ToolCall { name, input }: &ToolCall,
    ) -> Result<ToolOutput, Failure> {
        let output = match agent.tools.iter().find(|tool| tool.is_called(name)) {
            Some(tool) => tool.run(input, self).await,
            None => "This agent has no such tool, so nothing ran.".into(),
        };
        let (turn, tool, input) = (self.turn.clone(), name.clone(), input.clone());
        let used = Command::UseTool { turn, tool, input, output: output.clone() };
        Request::from(used).ask(self.mailbox).await.map_err(storage_failed)?;
        Ok(output)
    }
}

#[async_trait]
impl Scope for Work<'_> {
    fn now(&self) -> ZonedDateTime {
        Timestamp::now().to_zoned_datetime(self.hub.read(|room| room.settings().zone()))
    }

    async fn notes(&self, limit: usize) -> Result<Vec<Event>, StoreError> {
        let conversation = &self.turn.conversation;
        let audiences = self.hub.read(|room| room.agent_audiences(conversation));
        self.hub.store.events(Query::latest(audiences, conversation.clone(), Shelf::Notes, limit)).await
    }

    async fn search(&self, search: Search, limit: usize) -> Result<Vec<Event>, StoreError> {
        let audiences = self.hub.read(|room| room.agent_audiences(&self.turn.conversation));
        // What is being answered has the words too, and is no news.
        self.hub
            .store
            .events(Query { before: self.turn.round, ..Query::search(audiences, search, limit) })
            .await
    }

    async fn open_ticket(&self, text: &str) -> Result<u32, String> {
        let command = Command::OpenTicket { turn: self.turn.clone(), text: text.into() };
        Request::from(command).ask(self.mailbox).await.map_err(|error| error.to_string())?;
        let ticket = self.hub.read(|room| Some(room.case(&self.turn.conversation)?.ticket.as_ref()?.id));
        ticket.ok_or_else(|| "The team has closed this conversation.".into())
    }
}

/// One model call in progress.
pub(crate) struct Call<'a> {
    pub work: &'a Work<'a>,
    reader: ReplyReader,
    reported: Usage,
}

impl<'a> Call<'a> {
    pub fn new(work: &'a Work<'a>) -> Self {
        Self { work, reader: ReplyReader::default(), reported: Usage::default() }
    }

    fn show(&self, text: &str) {
        self.work.shown.send_if_modified(|shown| {
            shown.push_str(text);
            !text.is_empty()
        });
    }
}

impl Progress for Call<'_> {
    fn text(&mut self, piece: &str) {
        let is_json = self.work.turn.is_summary() || matches!(self.work.turn.duty, Some(Duty::Triage(_)));
        if !is_json && self.work.shown.borrow().len() < MAX_MESSAGE_BYTES {
            let visible = self.reader.push(piece).to_owned();
            self.show(&visible);
        }
    }

    fn usage(&mut self, so_far: Usage) {
        let usage = so_far.since(self.reported);
        self.reported = self.reported + usage;
        Request::from(Command::Spend { turn: self.work.turn.clone(), usage }).tell(self.work.mailbox);
    }
}

fn storage_failed(error: impl std::fmt::Display) -> Failure {
    tracing::error!("{error}");
    Failure::Other("the room's storage failed. Ask again.".into())
}
