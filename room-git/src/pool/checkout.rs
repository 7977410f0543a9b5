//! The checkout that a job is given.

use std::sync::Arc;

use async_trait::async_trait;
use room_core::port::{Change, Checkout, Claim, Commit, Fault, Site};
use tokio::sync::Mutex;

use super::slot::Purpose;
use super::snapshot::Work;
use super::tools::{Relocked, last};
use super::{Lease, Pool};
use crate::Result;
use crate::merge::STALE;
use crate::project::{Lock, is_manifest};

pub struct Lent {
    pool: Arc<Pool>,
    site: Site,
    at: Commit,
    lease: Mutex<Lease>,
}

impl Pool {
    pub async fn checkout(self: &Arc<Self>, at: &Commit, claim: Option<Claim>) -> Result<Lent> {
        let at = self.host.resolve(at).await?;
        let (job, base) = match claim {
            Some(Claim { job, base }) => {
                self.saved(job).await?;
                (Some(job), self.host.resolve(&base).await?)
            }
            None => (None, at.clone()),
        };
        let (mut lease, failure) = self.prepare(Purpose::Agent, &at).await?;
        // An agent may be here to mend what broke `setup`. Only with no check would nobody hear of it.
        if let Some(log) =
            failure.filter(|_| job.is_some() && at == base && self.host.options.check.is_none())
        {
            let end = last(&log, 1000).trim();
            return Err(Fault(format!(
                "`setup` failed. Mend it under [build], then try again. It said:\n{end}"
            )));
        }
        lease.state.work = Some(Work { job, base, last: None, earlier: None });
        lease.write_state()?;
        Ok(Lent { pool: self.clone(), site: lease.site.clone(), at, lease: Mutex::new(lease) })
    }
}

#[async_trait]
impl Checkout for Lent {
    fn site(&self) -> &Site {
        &self.site
    }

    async fn snapshot(&self) -> Result<Change> {
        self.lease.lock().await.snapshot().await
    }

    async fn finish(&self) -> Result<Change> {
        let (host, mut lease) = (&self.pool.host, self.lease.lock().await);
        let change = lease.last_snapshot().await?;
        let deltas = host.deltas(&change).await?;
        let manifests: Vec<_> = deltas.iter().filter(|delta| is_manifest(&delta.path)).collect();
        if manifests.is_empty() {
            return Ok(change);
        }
        let mut locks = host.entries(&["-r", &change.work.0]).await?;
        locks.retain(|path, entry| {
            let is_stale = |lock: &Lock| manifests.iter().any(|manifest| lock.follows(path, &manifest.path));
            entry.is_file() && Lock::at(path).is_some_and(|lock| is_stale(lock) && host.has_tool(lock))
        });
        if locks.is_empty() {
            return Ok(change);
        }
        let Relocked { made: mut edits, failed } = self.pool.relock(&change.work, locks).await?;
        // The tool may only lack a login, so an agent that has seen the note has the last word.
        for (path, log) in failed.into_iter().filter(|(path, _)| deltas.iter().all(|it| it.path != *path)) {
            let note = format!("{path}{STALE}");
            if host.read(&self.at, &note).await?.is_none() {
                edits.insert(note.into(), host.write_file(log).await?);
            }
        }
        let seen = lease.state.work.as_ref().and_then(|work| work.last.clone());
        match seen.filter(|_| !edits.is_empty()) {
            Some((seen, _)) => lease.keep(&host.edit_tree(Some(&change.work.0), edits).await?, seen).await,
            None => Ok(change),
        }
    }
}
