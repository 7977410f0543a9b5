//! The story, with the room killed by SIGKILL at a seeded point of it and started again.
//!
//! A point is a stage of the story, a number of Telegram's calls into it, and a moment: just before that call is
//! carried out, just after, or up to 20 ms later, when the room is deciding, storing or running an agent.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use room_testkit::{Mishap, Phase, Telegram};
use tokio::process::Child;
use tokio::sync::{Notify, watch};

use crate::binary::Project;
use crate::cli::project;
use crate::inside::patiently;
use crate::story::{DRAFT, REVIEW, STAGES, Story, with_real_clis};

struct Trap {
    telegram: Telegram,
    stage: usize,
    /// Counts down, once the stage has begun.
    calls: Mutex<Option<usize>>,
    delay: Option<Duration>,
    loses_the_call: bool,
    victim: Mutex<Option<Child>>,
    has_sprung: Notify,
}

impl Trap {
    fn spring(&self) {
        if let Some(mut room) = self.victim.lock().unwrap().take() {
            room.start_kill().unwrap();
            while room.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
            self.has_sprung.notify_one();
        }
    }
}

/// `None` if the story was over before its point came. Otherwise whether the reply was in doubt, and whether it
/// had arrived.
async fn play(project: &Project, agents: &str, seed: u64) -> Option<(bool, bool)> {
    let mut random = fastrand::Rng::with_seed(seed);
    // The last stage, in which the customer is answered, gets half of the points.
    let stage = random.usize(..2 * (STAGES - 1)).min(STAGES - 1);
    let (calls, delay) =
        (random.usize(..9), random.bool().then(|| Duration::from_micros(random.u64(..20_000))));
    let mut story = Story::set(project, agents).await;
    // A restarted bot cannot know what it has just sent, and its 429s are not what is tested here.
    story.telegram.lift_rate_limits();
    let first = project.serve().await;
    let victim = Mutex::new(Some(first.child));
    let trap = Arc::new(Trap {
        telegram: story.telegram.clone(),
        stage,
        calls: None.into(),
        delay,
        loses_the_call: random.bool(),
        victim,
        has_sprung: Notify::new(),
    });

    // Held weakly, so that a story which is dropped takes its room with it.
    let hooked = Arc::downgrade(&trap);
    story.telegram.on_call(move |method, phase| {
        let Some(hooked) = hooked.upgrade() else { return };
        let is_now = {
            let mut calls = hooked.calls.lock().unwrap();
            let is_now = *calls == Some(0);
            *calls = calls.and_then(|left| left.checked_sub(1));
            is_now
        };
        match hooked.delay.filter(|_| is_now) {
            Some(delay) => {
                let trap = hooked.clone();
                std::thread::spawn(move || (std::thread::sleep(delay), trap.spring()));
            }
            None if is_now => {
                hooked.spring();
                if phase == Phase::Before && hooked.loses_the_call {
                    hooked.telegram.fail_next(method, None, Mishap::DropBefore);
                }
            }
            None => {}
        }
    });
    let (current, client) = watch::channel((false, Arc::new(first.client)));
    let restart = async {
        trap.has_sprung.notified().await;
        let second = project.serve().await;
        current.send_replace((true, Arc::new(second.client)));
        std::future::pending::<()>().await;
        drop(second.child);
    };
    let told = async {
        story
            .play(|stage| _ = (stage == trap.stage).then(|| trap.calls.lock().unwrap().replace(calls)))
            .await;
        loop {
            let (was_killed, client) = client.borrow().clone();
            let ending = story.check(&client).await;
            // Disarms the trap, unless it has sprung meanwhile.
            let survivor = ending.filter(|_| !was_killed).and_then(|_| trap.victim.lock().unwrap().take());
            match ending {
                Some(_) if survivor.is_some() => return None,
                Some((_, has_arrived)) if was_killed => {
                    if !has_arrived {
                        story.resend().await;
                    }
                    return ending;
                }
                _ => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::select! {
        ending = patiently(told) => ending,
        () = restart => unreachable!(),
    }
}

/// Plays seeds in order until the room has been killed `kills` times.
async fn kill(kills: usize, at_once: usize, play: impl AsyncFn(u64) -> Option<(bool, bool)>) {
    let endings = stream::iter(0..).map(|seed| play(seed)).buffered(at_once).filter_map(std::future::ready);
    let mut counts = BTreeMap::new();
    for ending in endings.take(kills).collect::<Vec<_>>().await {
        *counts.entry(ending).or_insert(0) += 1;
    }
    println!("(in doubt, had arrived): {counts:?}");
    assert!(
        kills < 200 || counts.len() == 3,
        "some kills must fall on each side of the send to the customer"
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes most of a minute: run scripts/test-programs"]
async fn two_hundred_kills_lose_nothing_repeat_nothing_and_leak_nothing() {
    let agent =
        |name, reply| format!("[agents.{name}]\nengine = 'command'\ncommand = ['/bin/echo', '{reply}']\n");
    let agents = agent("claude", DRAFT) + &agent("codex", REVIEW);
    kill(200, 40, async |seed| {
        let (project, _folder) = project("");
        play(&project, &agents, seed).await
    })
    .await;
}

/// `ROOM_KILLS` sets how many.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the pinned CLIs: run scripts/test-programs"]
async fn kills_with_the_real_clis_do_no_harm_either() {
    let kills = std::env::var("ROOM_KILLS").map_or(12, |kills| kills.parse().unwrap());
    kill(kills, 4, async |seed| {
        let (_model, _home, project) = with_real_clis().await;
        play(&project, "", seed).await
    })
    .await;
}
