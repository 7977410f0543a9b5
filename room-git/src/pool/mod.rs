//! The checkouts, which are made once and used again.

mod checkout;
mod setup;
mod slot;
mod snapshot;
mod submodule;
mod tidy;
mod tools;

use std::collections::BTreeMap;
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use room_core::job::JobId;
use room_core::port::{Commit, Fault};
use tokio::sync::{Notify, OwnedMutexGuard, RwLock, watch};

use self::slot::{Purpose, Slot};
use crate::Result;
use crate::host::Host;
use crate::run::cannot;

/// With a `setup`, more checkouts for checks than this are made only when they are needed.
const WARM_CHECKS: usize = 4;
/// An agent's end is followed by a merge and a check, which should not compete with tidying.
const TIDY_AFTER: Duration = Duration::from_secs(1);
const SAVE_AGAIN: Duration = Duration::from_secs(5);

pub struct Pool {
    pub host: Arc<Host>,
    folder: PathBuf,
    places: Mutex<BTreeMap<u16, Place>>,
    /// The slots whose work is not yet under its job's ref, with the reason if saving it has failed.
    unsaved: watch::Sender<BTreeMap<u16, (JobId, Option<Fault>)>>,
    /// Read while someone waits for a checkout. Warming lets them finish first.
    waiting: RwLock<()>,
    warming: tokio::sync::Mutex<()>,
}

/// A slot is locked by whoever works in it, and may be taken while it is still being warmed or tidied.
struct Place {
    purpose: Purpose,
    is_taken: bool,
    /// Tells whoever has the slot that someone waits for it.
    wanted: Arc<Notify>,
    slot: Arc<tokio::sync::Mutex<Slot>>,
}

/// Marks a place as taken until it is dropped.
struct Booking {
    pool: Arc<Pool>,
    number: u16,
}

impl Drop for Booking {
    fn drop(&mut self) {
        self.pool.places().entry(self.number).and_modify(|place| place.is_taken = false);
    }
}

/// The use of a slot. Dropping it saves the work there and tidies up, in the background.
struct Lease(Option<(OwnedMutexGuard<Slot>, Booking)>);

impl Deref for Lease {
    type Target = Slot;

    fn deref(&self) -> &Slot {
        &self.0.as_ref().expect("it is held until the drop").0
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Slot {
        &mut self.0.as_mut().expect("it is held until the drop").0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // With no runtime left, the next start does it.
        let (Some((mut slot, booking)), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current())
        else {
            return;
        };
        let (pool, number) = (booking.pool.clone(), booking.number);
        let wanted = pool.places()[&number].wanted.clone();
        let job = slot.state.work.as_ref().and_then(|work| work.job);
        if let Some(job) = job {
            pool.unsaved.send_modify(|unsaved| drop(unsaved.insert(number, (job, None))));
        }
        // A slot stays taken for as long as it holds the only copy of some work.
        let booking = job.and(Some(booking));
        runtime.spawn(async move {
            let alone = slot.lock().await;
            while let (Err(fault), Some(job)) = (slot.save().await, job) {
                pool.unsaved.send_modify(|unsaved| drop(unsaved.insert(number, (job, Some(fault)))));
                tokio::time::sleep(SAVE_AGAIN).await;
            }
            drop(booking);
            pool.unsaved.send_modify(|unsaved| drop(unsaved.remove(&number)));
            if job.is_some() {
                let _ = tokio::time::timeout(TIDY_AFTER, wanted.notified()).await;
            }
            slot.tidy().await;
            drop(alone);
        });
    }
}

impl Pool {
    /// Takes up the slots of an earlier run, and saves the work that was in them.
    pub fn open(mut host: Host) -> Result<Arc<Self>> {
        let data = &mut host.options.data;
        *data = fs::create_dir_all(&data)
            .and_then(|()| data.canonicalize())
            .map_err(cannot("make its data folder"))?;
        let folder = host.options.data.join("checkouts");
        let failed = cannot("make the folder for checkouts");
        room_sandbox::private_dir(&folder).map_err(&failed)?;
        if !folder.join(".gitignore").exists() {
            fs::write(folder.join(".gitignore"), "*\n").map_err(&failed)?;
        }
        let entries = fs::read_dir(&folder).map_err(&failed)?.flatten();
        let numbers: Vec<u16> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        let pool = Arc::new(Self {
            host: Arc::new(host),
            folder,
            places: Mutex::default(),
            unsaved: watch::Sender::default(),
            waiting: RwLock::default(),
            warming: Default::default(),
        });
        for number in numbers {
            let slot = pool.add(&mut pool.places(), number, Purpose::Agent);
            let slot = slot.try_lock_owned().expect("nobody else has the pool yet");
            if !slot.state.is_tidy {
                let booking = pool.book(&mut pool.places(), number);
                drop(Lease(Some((slot, booking))));
            }
        }
        Ok(pool)
    }

    fn places(&self) -> MutexGuard<'_, BTreeMap<u16, Place>> {
        self.places.lock().expect("no holder panics")
    }

    fn add(
        &self,
        places: &mut BTreeMap<u16, Place>,
        number: u16,
        purpose: Purpose,
    ) -> Arc<tokio::sync::Mutex<Slot>> {
        let slot = Slot::open(self.host.clone(), self.folder.join(number.to_string()), number, purpose);
        let purpose = slot.state.purpose;
        let slot = Arc::new(tokio::sync::Mutex::new(slot));
        places.insert(number, Place { purpose, is_taken: false, wanted: Arc::default(), slot: slot.clone() });
        slot
    }

    fn grow(&self, places: &mut BTreeMap<u16, Place>, purpose: Purpose) -> u16 {
        let number = places.last_key_value().map_or(1, |(last, _)| last + 1);
        self.add(places, number, purpose);
        number
    }

    fn book(self: &Arc<Self>, places: &mut BTreeMap<u16, Place>, number: u16) -> Booking {
        places.entry(number).and_modify(|place| place.is_taken = true);
        Booking { pool: self.clone(), number }
    }

    /// The free slot that needs the least work to be at `at`, moved there.
    async fn lease(self: &Arc<Self>, purpose: Purpose, at: &Commit, stamp: Option<u64>) -> Result<Lease> {
        let (slot, booking) = {
            let mut places = self.places();
            let free = places.iter().filter(|(_, place)| place.purpose == purpose && !place.is_taken);
            let nearest = free.min_by_key(|(_, place)| match place.slot.try_lock().as_deref() {
                Ok(Slot { state, .. }) if state.at.is_none() => 4,
                Ok(Slot { state, .. }) if state.stamp != stamp => 3,
                Err(_) => 2,
                Ok(Slot { state, .. }) => u8::from(state.at.as_ref() != Some(at)),
            });
            let number =
                nearest.map(|(number, _)| *number).unwrap_or_else(|| self.grow(&mut places, purpose));
            let Place { slot, wanted, .. } = &places[&number];
            if slot.try_lock().is_err() {
                wanted.notify_one();
            }
            (slot.clone(), self.book(&mut places, number))
        };
        let mut lease = Lease(Some((slot.lock_owned().await, booking)));
        lease.move_to(at).await?;
        Ok(lease)
    }

    /// Waits until no checkout that has been given back holds work of this job's.
    pub async fn saved(&self, job: JobId) -> Result<()> {
        let mut unsaved = self.unsaved.subscribe();
        let settled = unsaved.wait_for(|unsaved| !unsaved.values().any(|entry| *entry == (job, None))).await;
        let unsaved = settled.expect("the pool has the sender");
        unsaved
            .values()
            .find_map(|(other, fault)| fault.clone().filter(|_| *other == job))
            .map_or(Ok(()), Err)
    }

    /// A slot that nobody is using, as soon as nobody waits for a checkout.
    async fn idle(&self, number: u16) -> Option<OwnedMutexGuard<Slot>> {
        // Polled, since a writer in the lock's queue would hold up new readers.
        while self.waiting.try_write().is_err() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        self.places().get(&number).filter(|place| !place.is_taken)?.slot.clone().try_lock_owned().ok()
    }

    pub async fn warm(self: &Arc<Self>, count: usize) -> Result<()> {
        let warming = self.warming.lock().await;
        let tip = self.host.branch().await?.tip;
        let stamp = self.host.outline(&tip).await?.stamp;
        let checks = match (&self.host.options.check, stamp) {
            (None, _) => 0,
            (Some(_), None) => count,
            (Some(_), Some(_)) => count.min(WARM_CHECKS),
        };
        let mut slots = Vec::new();
        for (purpose, count) in [(Purpose::Agent, count), (Purpose::Check, checks)] {
            let mut places = self.places();
            while places.values().filter(|place| place.purpose == purpose).count() < count {
                self.grow(&mut places, purpose);
            }
            let wanted = places.iter().filter(|(_, place)| place.purpose == purpose).take(count);
            slots.extend(wanted.enumerate().map(|(rank, (number, _))| (rank, *number)));
        }
        // The first job needs one of each.
        slots.sort();
        let mut made = Vec::new();
        for (_, number) in slots {
            if let Some(mut slot) = self.idle(number).await
                && slot.warm(&tip, stamp).await?
            {
                made.push(number);
            }
        }
        drop(warming);
        // Git reads again and again each file that is from the same second as the index, until that is rewritten.
        tokio::time::sleep(Duration::from_secs(1)).await;
        for number in made {
            if let Some(slot) = self.idle(number).await {
                slot.git(&["update-index", "-q", "--ignore-submodules", "--refresh"])?.done().await?;
            }
        }
        Ok(())
    }
}
