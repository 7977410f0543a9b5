//! How long each of a job's git steps takes on 5,000 files, with the sandbox on.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use room_core::job::JobId;
use room_core::port::{Claim, Fault, MergeRequest, Repository};
use room_git::Git;
use room_testkit::Repo;

#[path = "../tests/git/rig.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod rig;

#[derive(Default)]
struct Times(BTreeMap<&'static str, Vec<Duration>>);

impl Times {
    async fn of<T>(&mut self, step: &'static str, work: impl Future<Output = T>) -> T {
        let start = Instant::now();
        let result = work.await;
        self.0.entry(step).or_default().push(start.elapsed());
        result
    }
}

#[tokio::main]
async fn main() -> Result<(), Fault> {
    let repo = Repo::empty();
    for number in 0..5000 {
        repo.write(&format!("src/{}/{number}.txt", number % 100), format!("line {number}\n").repeat(300));
    }
    repo.commit("Start");
    let rig =
        rig::Rig::on(repo, |options| (options.sandbox.is_off, options.check) = (false, Some("true".into())));
    let mut times = Times::default();
    let tip = rig.tip().await;
    let eight = try_join_all((0..8).map(|_| rig.git.checkout(&tip, None)));
    drop(times.of("eight new checkouts", eight).await?);
    for job in 1..=9 {
        // As between one person's jobs.
        tokio::time::sleep(Duration::from_secs(2)).await;
        run(&rig.git, JobId(job), &mut times).await?;
    }
    for (step, mut times) in times.0 {
        times.sort();
        let [least, median, most] = [0, times.len() / 2, times.len() - 1].map(|rank| times[rank].as_millis());
        println!("{step:<20} {median:>5} ms ({least} to {most})");
    }
    Ok(())
}

async fn run(git: &Git, job: JobId, times: &mut Times) -> Result<(), Fault> {
    times.of("survey", git.survey()).await?;
    let tip = times.of("sync", git.sync()).await?.tip;
    let checkout = times.of("checkout", git.checkout(&tip, Some(Claim { job, base: tip.clone() }))).await?;
    rig::sh(&checkout.site().folder, &format!("echo more >> src/{job}/{job}.txt"));
    let change = times.of("finish", checkout.finish()).await?;
    let story = Some(("story.md".into(), job.to_string()));
    let merged = times.of("merge", git.merge(&MergeRequest { story, ..rig::request(&tip, &change) })).await?;
    times.of("check", git.check(&merged.commit)).await?;
    times.of("advance", git.advance(&tip, &merged.commit)).await?;
    Ok(())
}
