//! The merge queue, and locks.

use room_core::job::{Activity, Duty, Errand, Stage};
use room_core::port::Fault;
use room_core::{Command, Fact};

use crate::team::Team;

fn with_jobs(build: &str, count: u32) -> Team {
    let mut team = Team::new(build);
    (0..count).for_each(|number| team.ask(["mel", "ana"][number as usize % 2], "Improve it"));
    team
}

#[test]
fn jobs_that_end_together_land_on_one_check() {
    let mut team = with_jobs("", 8);
    (1..=8).for_each(|id| team.hand_in(id, &[&format!("{id}.txt")], "Done."));
    team.settle();
    assert_eq!(team.tips, ["0", "0 1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0"]);
    assert_eq!(team.checks, 1);
    assert!((1..=8).all(|id| team.is_at(id, Stage::Landed) && team.job(id).product.is_checked));
    assert_eq!(team.log.iter().filter(|it| it.fact == Fact::RoundEnded).count(), 8);
}

#[test]
fn of_two_that_fail_only_together_the_second_goes_back_to_its_agent() {
    let mut team = with_jobs("", 3);
    team.passes = Box::new(|works| !(works.contains(&"1.0") && works.contains(&"2.0")));
    (1..=3).for_each(|id| team.hand_in(id, &[&format!("{id}.txt")], "Done."));
    team.settle();
    assert_eq!(team.stages(), "landed checkout landed");
    assert!(matches!(team.job(2).course.errand, Errand::Repair(_)));
    team.code(2, &["2.txt"]);
    assert_eq!(team.tip(), "0 1.0 3.0 2.1");
}

#[test]
fn a_job_is_repaired_twice_at_most_and_its_work_is_kept() {
    let mut team = with_jobs("", 1);
    team.passes = Box::new(|works| works.len() == 1);
    (0..3).for_each(|_| team.code(1, &["a"]));
    assert_eq!((team.stages().as_str(), team.tip()), ("failed", "0"));
    assert_eq!(team.told("mel", "refs/room/jobs/1"), 1);
}

#[test]
fn a_branch_that_already_fails_is_said_once_blames_nobody_and_takes_a_mend() {
    let mut team = with_jobs("", 3);
    team.passes = Box::new(|works| works.contains(&"3.0"));
    team.code(1, &["a"]);
    team.code(2, &["b"]);
    assert_eq!(team.stages(), "blocked blocked checkout");
    assert_eq!(team.told("owner", "The check already fails"), 1);
    team.code(3, &["c"]);
    assert_eq!(team.tip(), "0 3.0 1.0 2.0");
    assert_eq!(team.told("owner", "goes back to"), 0);
}

#[test]
fn a_push_that_mends_the_branch_frees_the_jobs_that_it_blocked() {
    let mut team = with_jobs("", 1);
    team.passes = Box::new(|works| works.contains(&"push"));
    team.code(1, &["a"]);
    team.tips.push("0 push".into());
    team.settle();
    assert_eq!(team.tip(), "0 push 1.0");
}

#[test]
fn a_commit_pushed_during_the_check_is_not_overwritten() {
    let mut team = with_jobs("", 1);
    team.hand_in(1, &["a"], "Done.");
    team.run(team.steps().remove(0));
    team.tips.push("0 push".into());
    team.settle();
    assert_eq!((team.tip(), team.checks), ("0 push 1.0", 2));
}

#[test]
fn both_authors_are_warned_once_as_soon_as_two_jobs_touch_a_file() {
    let mut team = with_jobs("", 2);
    for id in [1, 2, 2, 1] {
        let work = team.work(id, &["src/app.js"]);
        team.act(id, Activity::Wrote(work));
    }
    assert_eq!([team.told("mel", "both change `src/app.js`"), team.told("ana", "both change")], [1, 1]);
}

#[test]
fn jobs_that_all_conflict_are_each_resolved_once() {
    let mut team = with_jobs("", 4);
    team.conflicts = true;
    (1..=4).for_each(|id| team.hand_in(id, &["a"], "Done."));
    team.settle();
    assert_eq!(team.stages(), "landed queued checkout queued");
    [3, 2, 4].into_iter().for_each(|id| team.code(id, &["a"]));
    assert_eq!(team.tip(), "0 1.0 3.1 2.1 4.1");
}

#[test]
fn with_no_check_work_is_labelled_and_a_resolution_needs_a_person() {
    let mut team = with_jobs("check = ''", 2);
    team.conflicts = true;
    (1..=2).for_each(|id| team.hand_in(id, &["a"], "Done."));
    team.settle();
    team.code(2, &["a"]);
    assert_eq!((team.stages().as_str(), team.told("mel", "It is unchecked")), ("landed review", 1));
    team.ask("ana", "/approve 1");
    assert_eq!(team.tip(), "0 1.0 2.1");
}

#[test]
fn expected_locks_are_taken_in_order_and_other_jobs_pass() {
    let mut team = Team::new("lock = ['migrations/**', '*.proto']");
    for prompt in
        ["Add migrations/1.sql", "Add migrations/2.sql, and api.proto", "Change api.proto", "Change b.proto"]
    {
        team.ask("mel", prompt);
    }
    assert_eq!(team.stages(), "checkout locks locks checkout");
    team.code(1, &["migrations/1.sql"]);
    assert_eq!(team.stages(), "landed checkout locks checkout");
}

#[test]
fn a_job_that_changed_a_locked_path_without_the_lock_runs_again_on_the_new_tip() {
    let mut team = with_jobs("lock = ['migrations/']", 2);
    team.hand_in(1, &["migrations/1_a.sql"], "Done.");
    team.hand_in(2, &["migrations/1_b.sql"], "Done.");
    team.settle();
    assert_eq!((team.stages().as_str(), team.job(2).course.errand), ("landed checkout", Errand::Redo));
    team.code(2, &["migrations/2_b.sql"]);
    assert_eq!(team.tip(), "0 1.0 2.1");
}

#[test]
fn an_undo_waits_for_the_lock_too() {
    let mut team = Team::new("lock = ['db']");
    team.ask("mel", "Add db/1.sql");
    team.code(1, &["db/1.sql"]);
    team.ask("ana", "Add db/2.sql");
    team.ask("mel", "/undo 1");
    assert_eq!(team.stages(), "landed checkout locks");
}

#[test]
fn a_machine_that_breaks_is_not_blamed_on_a_job_to_the_end() {
    let mut team = with_jobs("", 2);
    team.code(1, &["a"]);
    team.passes = Box::new(|_| false);
    (0..2).for_each(|_| team.code(2, &["b"]));
    assert_eq!(team.stages(), "landed blocked");
}

#[test]
fn members_take_turns_at_the_free_agents() {
    let mut team = Team::new("parallel = 1");
    ["mel", "mel", "mel", "ana", "ana"].into_iter().for_each(|author| team.ask(author, "Improve it"));
    [1, 4, 2, 5, 3].into_iter().for_each(|id| team.code(id, &["a"]));
    assert_eq!(team.tip(), "0 1.0 4.0 2.0 5.0 3.0");
}

/// Steps end in any order, among stops, pushes, faults and restarts.
#[test]
fn whatever_the_order_every_tip_passes_and_every_job_ends_as_it_is_reported() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (checks, locks) = (random.u8(1..4), ["[]", "['**']", "['a']"][random.usize(..3)]);
        let mut team = with_jobs(&format!("parallel = 4\nparallel_checks = {checks}\nlock = {locks}"), 7);
        let (bad, rival) =
            (format!("{}.0", random.u32(1..8)), [1, 2].map(|_| format!("{}.0", random.u32(1..8))));
        team.passes =
            Box::new(move |works| !works.contains(&&*bad) && !rival.iter().all(|it| works.contains(&&**it)));
        team.conflicts = random.bool();
        for _ in 0..2000 {
            let (steps, turn) =
                (team.steps(), random.choice(team.room.running().cloned().collect::<Vec<_>>()));
            match (random.u8(..60), turn.and_then(|turn| turn.duty)) {
                (0, _) => drop(team.post("owner", "general", &format!("/stop {}", random.u32(1..8)))),
                (1, _) => team.restart(),
                (2, _) => {
                    let pushed = format!("{} push", team.tip());
                    team.tips.push(pushed);
                }
                (3, _) if let Some((step, ..)) = steps.last() => {
                    team.decide(Command::FinishStep { step: *step, result: Err(Fault("No space.".into())) })
                        .unwrap();
                    team.done.insert(*step);
                }
                (4..25, Some(Duty::Code(job))) => {
                    team.hand_in(job.0, &[["a", "b", "c"][job.0 as usize % 3]], "Done.")
                }
                _ => random.choice(steps).into_iter().for_each(|step| team.run(step)),
            }
            if team.room.jobs().next().is_none() {
                break;
            }
        }
        assert!(team.tips.iter().all(|tip| team.is_green(tip)), "seed {seed}: {:?}", team.tips);
        for id in 1..=7 {
            let landed = team.tip().split(' ').filter(|work| work.starts_with(&format!("{id}."))).count();
            assert!(team.job(id).stage.is_final(), "seed {seed}: {}", team.stages());
            assert_eq!(landed, usize::from(team.is_at(id, Stage::Landed)), "seed {seed}: {}", team.tip());
        }
        assert_eq!(team.decide(Command::Tick).unwrap(), [], "seed {seed}");
        assert_eq!(team.room.turns().count(), 0, "seed {seed}");
    }
}
