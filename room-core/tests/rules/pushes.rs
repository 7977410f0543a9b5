//! A person's own commits meet the same rules as any job.

use room_core::job::{Errand, Purpose};
use room_core::{Fact, Refusal};

use crate::team::Team;

fn pushed(team: &mut Team, id: u32, paths: &[&str]) {
    team.push("ana", id, paths).unwrap();
    team.settle();
}

fn calls(team: &Team) -> usize {
    team.log.iter().filter(|event| matches!(event.fact, Fact::Called(_))).count()
}

#[test]
fn a_push_needs_no_model_and_no_free_agent() {
    let mut team = Team::new("story_agent = 'claude'\nparallel = 1");
    pushed(&mut team, 1, &["a.rs"]);
    assert_eq!((team.stages(), team.checks, calls(&team)), ("landed".into(), 1, 0));
    assert_eq!(team.room.story().entry(team.job(1).id).unwrap().title, "Commit 1");

    let mut team = Team::new("parallel = 1");
    team.ask("owner", "Keep the only agent busy");
    pushed(&mut team, 2, &["a.rs"]);
    assert_eq!(team.stages(), "checkout landed");
    assert!(matches!(team.push("gus", 3, &["a.rs"]), Err(Refusal::Forbidden { .. })));
}

#[test]
fn approval_and_review_hold_a_push_and_a_follow_up_has_an_agent() {
    let mut team = Team::new("rules = [{ require = 'approval', paths = ['billing/**'] }]");
    pushed(&mut team, 1, &["billing/a.rs"]);
    pushed(&mut team, 2, &["room.toml"]);
    assert_eq!(team.stages(), "approval review");
    team.restart();
    team.ask("owner", "/approve 1");
    team.ask("owner", "/reject 2");
    assert_eq!((team.stages(), calls(&team)), ("landed rejected".into(), 0));

    team.ask("ana", "/retry 2");
    team.ask("ana", "/follow 3 Leave the settings alone");
    team.code(4, &["b.rs"]);
    assert_eq!(team.stages(), "landed rejected cancelled landed");
    assert!(matches!(team.job(4).purpose, Purpose::Push(_)));
}

#[test]
fn a_push_waits_for_a_lock_and_is_never_made_again_by_an_agent() {
    for (holder_lands, stages) in [(false, "cancelled landed"), (true, "landed failed")] {
        let mut team = Team::new("lock = ['migrations/**']");
        team.ask("owner", "Add migrations/1.sql");
        pushed(&mut team, 2, &["migrations/2.sql"]);
        assert_eq!(team.stages(), "checkout locks");
        if holder_lands {
            team.code(1, &["migrations/1.sql"])
        } else {
            team.ask("owner", "/stop 1")
        }
        assert_eq!((team.stages(), calls(&team)), (stages.into(), 1));
        assert_eq!(team.told("ana", "rebase them, and push again"), usize::from(holder_lands));
    }
}

#[test]
fn a_push_that_conflicts_goes_to_an_agent_and_keeps_its_title() {
    let mut team = Team::new("");
    team.conflicts = true;
    team.push("ana", 1, &["a.rs"]).unwrap();
    team.push("owner", 2, &["a.rs"]).unwrap();
    while let Some(step) = team.steps().into_iter().next() {
        team.run(step);
    }
    assert_eq!(team.job(2).course.errand, Errand::Resolve);
    team.code(2, &["a.rs"]);
    assert_eq!(
        (team.stages(), team.job(2).product.title.as_deref()),
        ("landed landed".into(), Some("Commit 2"))
    );
}
