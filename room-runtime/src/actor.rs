//! The one task that decides and commits.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use room_core::access::Audiences;
use room_core::port::{Batch, Key, Query, Store, StoreError};
use room_core::{Command, Event, Fact, Past, Refusal, Room, Seq};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use crate::Error;
use crate::hub::Hub;

const MAX_BATCH: usize = 256;
/// At most this many events are replayed at start-up, and a batch more.
const SNAPSHOT_EVERY: u64 = 1000;
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// Timers stand still while the machine sleeps, and deadlines do not.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

pub(crate) type Mailbox = mpsc::UnboundedSender<Message>;

/// The queue has no bound of its own: each sender waits for its answers.
#[expect(clippy::large_enum_variant, reason = "the small one is sent once")]
pub(crate) enum Message {
    Request(Request),
    Close,
}

pub(crate) struct Request {
    pub command: Command,
    pub key: Option<Key>,
    pub aliases: Aliases,
    /// With nobody to tell of a failure, the command is tried until it is stored.
    pub answer: Option<oneshot::Sender<Result<Seq, Error>>>,
}

/// Names to find an event by: this one, or else the message that the request posts.
#[derive(Default)]
pub(crate) struct Aliases {
    pub names: Vec<Key>,
    pub event: Option<Seq>,
}

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        Self { command, key: None, aliases: Aliases::default(), answer: None }
    }
}

impl Request {
    /// Queues the request at once, so that requests keep the order in which they were made.
    pub fn ask(mut self, mailbox: &Mailbox) -> impl Future<Output = Result<Seq, Error>> + use<> {
        let (answer, answered) = oneshot::channel();
        self.answer = Some(answer);
        self.tell(mailbox);
        async { answered.await.unwrap_or(Err(Error::Closed)) }
    }

    pub fn tell(self, mailbox: &Mailbox) {
        // If the room has closed, the dropped request says so to whoever waits.
        let _ = mailbox.send(Message::Request(self));
    }
}

pub(crate) struct Actor {
    /// Ahead of the hub's copy while a batch is being committed.
    room: Room,
    hub: Arc<Hub>,
    mailbox: mpsc::WeakUnboundedSender<Message>,
    /// The task of each running turn, chore and step.
    work: BTreeMap<Seq, AbortHandle>,
    tasks: JoinSet<()>,
    /// Requests that a failed commit left, and whether the last commit failed.
    unstored: Vec<Request>,
    is_failing: bool,
}

impl Actor {
    pub fn new(hub: Arc<Hub>, mailbox: &Mailbox) -> Self {
        Self {
            room: hub.read(Room::clone),
            hub,
            mailbox: mailbox.downgrade(),
            work: BTreeMap::new(),
            tasks: JoinSet::new(),
            unstored: Vec::new(),
            is_failing: false,
        }
    }

    /// Runs until told to close, or until every handle is gone. Turns still running are left for the next start.
    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Message>) {
        let mut is_open = true;
        while is_open {
            let mut messages = Vec::new();
            let wake = self.time_to_wake();
            tokio::select! {
                count = inbox.recv_many(&mut messages, MAX_BATCH) => is_open = count > 0,
                () = tokio::time::sleep(wake.unwrap_or_default()), if wake.is_some() => {}
            }
            let mut requests = std::mem::take(&mut self.unstored);
            for message in messages {
                match message {
                    Message::Request(request) => requests.push(request),
                    Message::Close => is_open = false,
                }
            }
            if self.room.next_deadline().is_some_and(|deadline| deadline <= Timestamp::now()) {
                requests.push(Command::Tick.into());
            }
            loop {
                requests = self.serve(requests).await;
                if requests.is_empty() {
                    break;
                }
            }
        }
        self.tasks.shutdown().await;
        // Before the inbox, whose end tells `close` that nothing here holds the store any more.
        drop(self);
    }

    fn time_to_wake(&self) -> Option<Duration> {
        if self.is_failing {
            return Some(RETRY_AFTER);
        }
        let left: Duration =
            self.room.next_deadline()?.duration_since(Timestamp::now()).try_into().unwrap_or_default();
        Some(left.min(LONGEST_SLEEP))
    }

    /// Gives those that are left for the next batch.
    async fn serve(&mut self, mut requests: Vec<Request>) -> Vec<Request> {
        let outcome = self.commit(&requests).await;
        let left = requests.split_off(outcome.as_ref().map_or(requests.len(), Vec::len));
        self.is_failing = outcome.is_err();
        match outcome {
            Ok(answers) => {
                for (request, answer) in requests.into_iter().zip(answers) {
                    let _ = request.answer.map(|caller| caller.send(answer.map_err(Into::into)));
                }
            }
            Err(error) => {
                tracing::error!("{error}");
                for request in requests {
                    match request.answer {
                        Some(caller) => drop(caller.send(Err(error.clone().into()))),
                        None if matches!(request.command, Command::Tick) => {}
                        None => self.unstored.push(request),
                    }
                }
                // A stop that cannot be recorded yet still stops. The task stays listed, so it is not run again.
                let stopped =
                    |id: &Seq| self.hub.read(|room| is_running(room, *id)) && !is_running(&self.room, *id);
                self.work.iter().filter(|(id, _)| stopped(id)).for_each(|(_, task)| task.abort());
                self.reload().await;
            }
        }
        self.run_what_is_owed();
        left
    }

    async fn commit(&mut self, requests: &[Request]) -> Result<Vec<Result<Seq, Refusal>>, StoreError> {
        let store = self.hub.store.clone();
        let keys: Vec<Key> = requests.iter().filter_map(|request| request.key.clone()).collect();
        let mut receipts = HashMap::new();
        if !keys.is_empty() {
            receipts.extend(store.receipts(keys).await?);
        }
        let expected = self.room.seq();
        let mut batch = Batch::default();
        let mut answers = Vec::new();
        let mut is_refiled = false;
        for request in requests {
            // What the store says of topics is out of date until this batch is in it.
            if is_refiled {
                break;
            }
            if let Some(seq) = request.key.as_ref().and_then(|key| receipts.get(key)) {
                answers.push(Ok(*seq));
                continue;
            }
            answers.push(self.decide(&request.command, &batch.events).await?.map(|events| {
                let posted = events.iter().find(|it| {
                    matches!(it.fact, Fact::Posted { .. } | Fact::Commanded { .. } | Fact::Asked { .. })
                });
                let (posted, last) = (posted.map(|event| event.seq), self.room.seq());
                if let Some(key) = &request.key {
                    receipts.insert(key.clone(), posted.unwrap_or(last));
                    batch.receipts.push((key.clone(), posted.unwrap_or(last)));
                }
                let Aliases { names, event } = &request.aliases;
                batch
                    .receipts
                    .extend(names.iter().filter_map(|name| Some((name.clone(), event.or(posted)?))));
                is_refiled = events.iter().any(|event| matches!(event.fact, Fact::Refiled(_)));
                batch.events.extend(events);
                posted.unwrap_or(last)
            }));
        }
        if !batch.events.is_empty() || !batch.receipts.is_empty() {
            let is_due = expected.0 / SNAPSHOT_EVERY != self.room.seq().0 / SNAPSHOT_EVERY;
            batch.snapshot = is_due.then(|| self.room.state().clone());
            let batch = Arc::new(batch);
            store.append(expected, batch.clone()).await?;
            self.hub.publish(Arc::try_unwrap(batch).map_or_else(|it| it.events.clone(), |it| it.events));
        }
        Ok(answers)
    }

    /// Fetches the earlier events that the room asks for. They may be among those not yet stored.
    async fn decide(
        &mut self,
        command: &Command,
        unstored: &[Event],
    ) -> Result<Result<Vec<Event>, Refusal>, StoreError> {
        let mut past = Past::default();
        loop {
            let need = match self.room.decide_with(Timestamp::now(), command.clone(), &past) {
                Err(Refusal::Unread(need)) => need,
                decided => return Ok(decided),
            };
            let stored = self.hub.store.events(need.query()).await?;
            self.room.meet(need, stored.iter().chain(unstored), &mut past);
        }
    }

    /// Forgets what was not committed, and takes in whatever the log has that this room does not.
    async fn reload(&mut self) {
        if let Err(error) =
            replay(&*self.hub.store, self.hub.read(Room::seq), |page| self.hub.publish(page)).await
        {
            tracing::error!("{error}");
        }
        self.room = self.hub.read(Room::clone);
    }

    /// Makes the running tasks match the running turns, chores and steps.
    fn run_what_is_owed(&mut self) {
        let steps = self.room.steps();
        let is_owed = |id: Seq| {
            is_running(&self.room, id)
                || self.room.chores().any(|chore| chore.id == id)
                || steps.iter().any(|it| it.0 == id)
        };
        for (_, task) in self.work.extract_if(.., |id, _| !is_owed(*id)) {
            task.abort();
        }
        while self.tasks.try_join_next().is_some() {}
        let Some(mailbox) = self.mailbox.upgrade() else { return };
        for turn in self.room.running() {
            let run = || self.tasks.spawn(crate::turn::run(self.hub.clone(), mailbox.clone(), turn.clone()));
            self.work.entry(turn.id).or_insert_with(run);
        }
        for chore in self.room.chores() {
            let run =
                || self.tasks.spawn(crate::chore::run(self.hub.clone(), mailbox.clone(), chore.clone()));
            self.work.entry(chore.id).or_insert_with(run);
        }
        for (id, job, step) in steps {
            let run = || {
                self.tasks.spawn(crate::job::run(self.hub.clone(), mailbox.clone(), id, job.clone(), step))
            };
            self.work.entry(id).or_insert_with(run);
        }
    }
}

/// However the task ends, a panic included, nobody is left listening to a dead room.
impl Drop for Actor {
    fn drop(&mut self) {
        self.hub.close();
    }
}

fn is_running(room: &Room, id: Seq) -> bool {
    room.running().any(|turn| turn.id == id)
}

/// Hands over the whole log after `after`, a page at a time.
pub(crate) async fn replay(
    store: &dyn Store,
    mut after: Seq,
    mut take: impl FnMut(Vec<Event>),
) -> Result<(), StoreError> {
    loop {
        let page = store.events(Query { after, ..Query::new(Audiences::everything()) }).await?;
        let Some(last) = page.last() else { return Ok(()) };
        after = last.seq;
        take(page);
    }
}
