//! The checkout that a job is given.

use std::sync::Arc;

use async_trait::async_trait;
use room_core::port::{Change, Checkout, Claim, Commit, Fault, Site};
use tokio::sync::Mutex;

use super::slot::Purpose;
use super::snapshot::Work;
use super::{Lease, Pool};
use crate::Result;
use crate::project::{Lock, is_manifest};

pub struct Lent {
    pool: Arc<Pool>,
    site: Site,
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
            let end = log[log.ceil_char_boundary(log.len().saturating_sub(1000))..].trim();
            return Err(Fault(format!(
                "`setup` failed. Mend it under [build], then try again. It said:\n{end}"
            )));
        }
        lease.state.work = Some(Work { job, base, last: None, earlier: None });
        lease.write_state()?;
        Ok(Lent { pool: self.clone(), site: lease.site.clone(), lease: Mutex::new(lease) })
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
        let change = lease.snapshot().await?;
        let mut manifests = host.deltas(&change).await?;
        manifests.retain(|delta| is_manifest(&delta.path));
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
        let relocked = self.pool.relock(&change.work, locks).await?;
        let seen = lease.state.work.as_ref().and_then(|work| work.last.clone());
        match seen.filter(|_| !relocked.is_empty()) {
            Some((seen, _)) => lease.keep(&host.edit_tree(Some(&change.work.0), relocked).await?, seen).await,
            None => Ok(change),
        }
    }
}
