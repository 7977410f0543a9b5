use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::{Protocol, Session, Setup, Stamp, start};

/// A spare is renewed this often, for what no stamp shows: a login in a keychain, a connection gone cold.
const SHELF_LIFE: Duration = Duration::from_secs(10 * 60);

/// A session that is started in the background, and kept fresh until it is claimed or dropped.
pub(super) struct Spare {
    setup: Arc<Setup>,
    /// Dropped to make the keeper hand its session over.
    unclaimed: oneshot::Sender<()>,
    keeper: AbortOnDropHandle<Option<(Session, Stamp)>>,
}

impl Spare {
    /// Starts a session after `delay`. Outside a runtime there is no background to do it in.
    pub(super) fn keep(protocol: Arc<impl Protocol>, setup: Setup, delay: Duration) -> Option<Self> {
        let runtime = Handle::try_current().ok()?;
        let setup = Arc::new(setup);
        let (unclaimed, mut claimed) = oneshot::channel();
        let given = setup.clone();
        let keeper = runtime.spawn(async move {
            let mut claimed_already = timeout(delay, &mut claimed).await.is_ok();
            loop {
                let stamp = stamp(&*protocol);
                // A failure is not kept: the next turn meets it afresh, or finds it cured.
                let session = start(&*protocol, &given).await.ok()?;
                claimed_already = claimed_already || timeout(SHELF_LIFE, &mut claimed).await.is_ok();
                if claimed_already {
                    return Some((session, stamp));
                }
            }
        });
        Some(Self { setup, unclaimed, keeper: AbortOnDropHandle::new(keeper) })
    }

    /// Whether this has, or will have, a session with this setup.
    pub(super) fn serves(&self, setup: &Setup) -> bool {
        *self.setup == *setup && !self.keeper.is_finished()
    }

    /// The session, once it has started, unless it failed to or has gone stale.
    pub(super) async fn claim(self, protocol: &impl Protocol) -> Option<Session> {
        drop(self.unclaimed);
        let (session, then) = self.keeper.await.ok()??;
        (then == stamp(protocol)).then_some(session)
    }
}

fn stamp(protocol: &impl Protocol) -> Stamp {
    Stamp::of(protocol.inputs().into_iter().chain(protocol.locate()))
}
