//! Drives the repository and the agents for coding jobs.

mod code;
mod consult;
mod exchange;
mod step;
mod view;

use room_core::Command;
use room_core::access::Audiences;
use room_core::job::{Job, Purpose};
use room_core::port::{Change, Commit, Fault, Query, Repository, StoreError, Synced};
use room_core::story::{self, FeatureId};
use room_core::{Event, Seq};

pub(crate) use step::{run, ship};

use crate::actor::{Mailbox, Request};
use crate::hub::Hub;

/// How many features the story agent is shown.
const NEAREST: usize = 15;
const READMES: [&str; 6] = ["README.md", "README", "README.rst", "README.txt", "Readme.md", "readme.md"];

/// What the local router makes of a prompt.
#[derive(Default)]
struct Routing {
    sure: Option<FeatureId>,
    likely: Option<FeatureId>,
    nearest: Vec<FeatureId>,
}

impl Hub {
    fn repository(&self) -> Result<&dyn Repository, Fault> {
        self.repository.as_deref().ok_or_else(|| Fault("This room has no repository to work on.".into()))
    }

    /// Takes people's own commits in, and tells the room.
    async fn sync(&self, mailbox: &Mailbox) -> Result<Synced, Fault> {
        let synced = self.repository()?.sync().await?;
        if !synced.taken.is_empty() || synced.conflicting.is_some() {
            Request::from(Command::Synced(synced.clone())).tell(mailbox);
        }
        Ok(synced)
    }

    async fn tip(&self, mailbox: &Mailbox) -> Result<Commit, Fault> {
        Ok(self.sync(mailbox).await?.tip)
    }

    /// Pushed commits are measured from where they leave `onto`, which may have taken the first of them since.
    async fn measured(&self, job: &Job, change: Change, onto: &Commit) -> Result<Change, Fault> {
        if job.purpose != Purpose::Push(change.work.clone()) {
            return Ok(change);
        }
        let base = self.repository()?.fork_point(onto, &change.work).await?;
        Ok(Change { base: base.unwrap_or(change.base), work: change.work })
    }

    async fn readme(&self, at: &Commit) -> Result<String, Fault> {
        for name in READMES {
            if let Some(text) = self.repository()?.read(at, name).await? {
                return Ok(text);
            }
        }
        Ok(String::new())
    }

    /// The path and text of the story that the room wrote, if it is there and nobody has edited it.
    async fn story_at(&self, at: &Commit) -> Result<Option<(String, String)>, Fault> {
        for path in story::PATHS {
            if let Some(text) = self.repository()?.read(at, path).await?.filter(|text| story::is_rooms(text))
            {
                return Ok(Some((path.into(), text)));
            }
        }
        Ok(None)
    }

    async fn texts(&self, events: impl IntoIterator<Item = Seq>) -> Result<Vec<Event>, Fault> {
        let query = Query::among(Audiences::everything(), events.into_iter().collect());
        self.store.events(query).await.map_err(fault)
    }

    /// The job's prompt, what came before it, and its last failure.
    async fn papers(&self, job: &Job) -> Result<Vec<Event>, Fault> {
        self.texts(job.ties.context.iter().copied().chain([job.prompt]).chain(job.product.log)).await
    }

    async fn route(&self, job: &Job) -> Result<Routing, Fault> {
        let chapters: Vec<_> =
            self.read(|room| room.story().features().map(|(id, it)| (id, it.clone())).collect());
        if chapters.is_empty() {
            return Ok(Routing::default());
        }
        let wanted = chapters.iter().flat_map(|(_, chapter)| chapter.prompts.clone()).collect::<Vec<_>>();
        let (examples, prompt) = (self.texts(wanted).await?, self.texts([job.prompt]).await?);
        let router = self.router.clone();
        let route = tokio::task::spawn_blocking(move || {
            let text = |seq: &Seq| {
                Some(examples[examples.binary_search_by_key(seq, |it| it.seq).ok()?].text().into())
            };
            let features = chapters.iter().map(|(_, chapter)| story::Feature {
                title: chapter.title.clone(),
                description: chapter.description.clone(),
                examples: chapter.prompts.iter().filter_map(text).collect(),
            });
            let route =
                router.route(&features.collect::<Vec<_>>(), prompt.first().map_or("", Event::text), NEAREST);
            let id = |at: usize| chapters.get(at).map(|(id, _)| *id);
            Routing {
                sure: route.sure_feature().and_then(id),
                likely: route.feature.and_then(id),
                nearest: route.nearest.iter().filter_map(|it| id(it.id)).collect(),
            }
        });
        // A router that fails must not stop a job.
        Ok(route.await.unwrap_or_default())
    }
}

fn fault(error: StoreError) -> Fault {
    Fault(error.to_string())
}
