//! Jobs on 5,000 files: the release program, git and bubblewrap, with an agent that takes 5 s and a check that takes 2 s.

#[path = "../tests/room/binary.rs"]
#[expect(dead_code, reason = "shared with the tests, which use more of it")]
mod binary;
#[path = "../tests/room/crew.rs"]
#[expect(dead_code, reason = "shared with the tests, which use more of it")]
mod crew;
#[expect(dead_code, reason = "shared with the other benchmarks")]
mod timing;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crew::Crew;
use room::core::job::Stage;
use room_testkit::Repo;
use timing::{median_ms, timed};

const MEMBERS: [&str; 3] = ["ana", "bob", "cy"];
/// For checkouts to be put away.
const REST: Duration = Duration::from_secs(3);

async fn crew(files: usize, lock: &str) -> Crew {
    let repo = Repo::empty();
    for file in 0..files {
        let lines: String =
            (0..100).map(|line| format!("line {line:03} of file {file:06}, plain\n")).collect();
        repo.write(&format!("src/{}/{file}.txt", file / 50), lines);
    }
    repo.git(&["config", "gc.auto", "0"]);
    repo.commit("Start");
    repo.git(&["gc", "--quiet"]);
    Crew::scripted(repo, &format!("check = 'sleep 2'\nlock = {lock}")).await
}

/// From the first prompt to the last landing.
async fn land(crew: &Crew, count: usize, edit: impl Fn(usize) -> String) -> Duration {
    let before = crew.until(|_| true).await.len();
    let time = timed(async {
        for job in 0..count {
            crew.say(MEMBERS[job % 3], &format!("RUN: sleep 5; {}", edit(job))).await;
        }
        let jobs = crew
            .until(|jobs| jobs.len() == before + count && jobs.iter().all(|it| it.state.is_final()))
            .await;
        assert!(jobs.iter().all(|job| job.state == Stage::Landed), "{}", crew.heard("owner").await);
    })
    .await;
    tokio::time::sleep(REST).await;
    time
}

/// From posting a prompt to its agent's first command, by the agent's own clock.
async fn start(crew: &Crew) -> Duration {
    let posted = SystemTime::now().duration_since(UNIX_EPOCH).expect("it is after 1970");
    crew.say("ana", "RUN: date +%s%N > started").await;
    crew.until(|jobs| jobs.iter().all(|job| job.state.is_final())).await;
    tokio::time::sleep(REST / 3).await;
    Duration::from_nanos(crew.landed("started").parse().expect("a time")) - posted
}

#[tokio::main]
async fn main() {
    let files = std::env::args().find_map(|it| it.parse().ok()).unwrap_or(5000);
    let own = |job| format!("echo more >> src/0/{job}.txt");
    let shared = |job| format!("sed -i '{}s/$/!/' src/0/10.txt src/0/11.txt", 1 + 10 * job);
    let row = |what: &str, time: Duration, against: Duration| {
        println!("| {what} | {:.2} s | {:.2}x |", time.as_secs_f64(), time.div_duration_f64(against));
    };

    println!("| On {files} files | Until all have landed | Against |\n|---|---|---|");
    let (cold_one, free) = (land(&crew(files, "[]").await, 1, own).await, crew(files, "[]").await);
    row("One job, in a new room", cold_one, cold_one);
    row("Eight independent jobs, in a new room", land(&free, 8, own).await, cold_one);
    let one = land(&free, 1, own).await;
    row("One job, with pooled checkouts", one, one);
    row("Eight independent jobs, with pooled checkouts", land(&free, 8, own).await, one);
    let optimistic = land(&free, 8, shared).await;
    row("Eight jobs in two shared files", optimistic, optimistic);
    let mut starts = Vec::new();
    for _ in 0..9 {
        starts.push(start(&free).await);
    }
    drop(free);
    let locked = crew(files, "['**']").await;
    land(&locked, 1, own).await;
    row("The same with `lock = [\"**\"]`", land(&locked, 8, shared).await, optimistic);
    let slowest = starts.iter().max().map_or(0, Duration::as_millis);
    println!(
        "\nFrom a prompt to its agent's start: median {:.0} ms, slowest {slowest} ms",
        median_ms(starts)
    );
}
