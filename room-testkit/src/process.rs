//! Watching processes come and go.

use std::time::{Duration, Instant};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Long enough for a busy machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// Polls until `probe` finds something, and returns it. `what` completes "gave up waiting for …".
pub async fn wait_until<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Waits until a process has ended, and been reaped if it is this process's child.
pub async fn wait_until_gone(id: u32) {
    let is_ours =
        |process: &Process| process.parent().is_some_and(|parent| parent.as_u32() == std::process::id());
    // An orphan's zombie is not the room's fault, and a container's first process may never reap it.
    let lingers = || look_up(id, |process| is_alive(process) || is_ours(process));
    wait_until(&format!("process {id} to end"), || (!lingers()).then_some(())).await;
}

pub fn is_running(id: u32) -> bool {
    look_up(id, is_alive)
}

/// The children of a process, their children, and so on.
pub fn descendants(id: u32) -> Vec<u32> {
    let system = snapshot(ProcessesToUpdate::All);
    let parent = |process: &&Process| system.process(process.parent()?);
    let descends = |process: &&Process| {
        std::iter::successors(parent(process), parent).any(|ancestor| ancestor.pid().as_u32() == id)
    };
    system.processes().values().filter(descends).map(|process| process.pid().as_u32()).collect()
}

/// The live processes that `matches` picks.
pub(crate) fn running(matches: impl Fn(&Process) -> bool) -> Vec<u32> {
    let system = snapshot(ProcessesToUpdate::All);
    let picked = system.processes().values().filter(|process| is_alive(process) && matches(process));
    picked.map(|process| process.pid().as_u32()).collect()
}

fn look_up(id: u32, matches: impl Fn(&Process) -> bool) -> bool {
    let id = Pid::from_u32(id);
    snapshot(ProcessesToUpdate::Some(&[id])).process(id).is_some_and(matches)
}

fn is_alive(process: &Process) -> bool {
    !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
}

fn snapshot(which: ProcessesToUpdate) -> System {
    let mut system = System::new();
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cwd(UpdateKind::Always)
        .with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(which, true, details);
    system
}
