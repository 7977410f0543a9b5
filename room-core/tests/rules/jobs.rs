//! A job's way to its agent, who may see and steer it, and the story.

use room_core::budget::Usage;
use room_core::job::{Activity, Duty, JobId, Order, Stage};
use room_core::port::Failure;
use room_core::prompt::Brief;
use room_core::story::{FeatureId, is_rooms};
use room_core::{Command, Language, Refusal, api};

use crate::team::Team;
use crate::world::id;

const AGENT: &str = "story_agent = 'codex'";
const NEW: &str =
    r#"{"decision": "create_new", "title": "Themes", "description": "Colours.", "reason": "New."}"#;

fn triage(team: &mut Team, job: u32, answer: &str) {
    team.answer(Duty::Triage(JobId(job)), answer);
    team.settle();
}

fn fail(team: &mut Team, duty: Duty, failure: Failure) {
    let turn = team.duty(duty);
    team.decide(Command::Finish { turn, usage: Usage::default(), result: Err(failure) }).unwrap();
    team.settle();
}

#[test]
fn options_and_an_agent_come_before_the_prompt() {
    let read = |text| Order::read(text).map(|it| (it.plan, it.review, it.agent, it.prompt));
    assert_eq!(read("—plan @codex, --review Add --plan"), Ok((true, true, Some("@codex"), "Add --plan")));
    assert_eq!(read("-- --plan @codex"), Ok((false, false, None, "--plan @codex")));
    assert_eq!(read("@types/node is old"), Ok((false, false, None, "@types/node is old")));
    assert_eq!(read("--verbose should print more"), Ok((false, false, None, "--verbose should print more")));
    assert_eq!(read("--plan"), Err(Refusal::Empty));
    assert_eq!(read("--reveiw it").unwrap_err().to_string(), "Did you mean `--review`?");
}

#[test]
fn a_prompt_reaches_only_its_author_the_owner_and_its_own_agent() {
    let secret = "Paint the purple zebra header for account 7731abc";
    let mut team = Team::new(AGENT);
    team.post("mel", "general", &format!("/build {secret}")).unwrap();
    team.settle();
    triage(&mut team, 1, &NEW.replace("Themes", secret).replace("Colours.", "For 7731abc"));
    team.act(1, Activity::Transcript(format!("I was told: {secret}")));
    team.hand_in(
        1,
        &["a.css"],
        &format!("You said {secret}\nTITLE: {secret}\nDESCRIPTION: We paint the purple zebra header."),
    );
    let commit = team.room.commit_message(team.job(1)) + &team.room.story_file(team.job(1));
    team.settle();
    team.ask("ana", "Restyle the footer");

    let audiences = team.room.audiences(&id("ana")).unwrap();
    let seen: Vec<_> = team.log.iter().filter(|it| audiences.includes(&it.place.audience)).cloned().collect();
    let shown = serde_json::to_string(&seen.iter().map(api::Event::of).collect::<Vec<_>>()).unwrap();
    let other = team.room.coding_prompt(team.job(2), &Brief { events: &team.log, ..Brief::default() });
    let sorted = team.room.triage_prompt(&id("codex"), team.job(2), &team.log, "", &[FeatureId(1)]);
    let why = team.room.explaining_prompt(&id("codex"), team.job(1), &seen, "");
    for text in [commit, shown, other.input, sorted.input, why.input] {
        assert!(text.contains("Change a.css") && !text.contains("zebra") && !text.contains("7731"), "{text}");
    }
    assert_eq!([team.told("mel", secret), team.told("owner", secret)], [3, 3]);
    assert!(
        team.post("ana", "jobs-mel", "Hello").is_err() && team.post("gus", "general", "/build x").is_err()
    );
}

#[test]
fn a_sure_match_skips_the_story_agent_unless_it_may_be_a_question() {
    let mut team = Team::new(AGENT);
    team.ask("mel", "Add a dark theme");
    triage(&mut team, 1, NEW);
    team.sure = Some(FeatureId(1));
    team.ask("mel", "Darker");
    team.ask("mel", "Where is the theme set?");
    assert_eq!(team.stages(), "checkout checkout triage");
    triage(
        &mut team,
        3,
        r#"{"decision": "assign_existing", "feature": 1, "reason": "It asks.", "question": true}"#,
    );
    team.answer(Duty::Code(JobId(3)), "In theme.css.");
    assert_eq!((team.job(3).stage, team.told("mel", "In theme.css.")), (Stage::Answered, 1));
}

#[test]
fn a_rejection_gives_its_author_the_reason_and_the_owner_hears_the_appeal() {
    let reject = r#"{"decision": "reject", "reason": "Soup is no software."}"#;
    let mut team = Team::new(AGENT);
    team.ask("mel", "A recipe for soup");
    triage(&mut team, 1, reject);
    assert_eq!([team.told("mel", "Soup is no"), team.told("ana", "Soup is no")], [1, 0]);
    team.ask("mel", "/retry 1");
    assert_eq!(team.stages(), "rejected approval");
    assert!(team.post("mel", "general", "/approve 1").is_err());
    team.ask("owner", "/approve 1");
    triage(&mut team, 2, reject);
    assert_eq!(team.stages(), "rejected checkout");
}

#[test]
fn without_a_verdict_the_job_runs_and_is_sorted_after_it_lands() {
    let mut team = Team::new(AGENT);
    ["Add a dark theme", "Add a logo"].into_iter().for_each(|prompt| team.ask("mel", prompt));
    fail(&mut team, Duty::Triage(JobId(1)), Failure::Other("it is down.".into()));
    triage(&mut team, 2, r#"{"decision": "assign_existing", "feature": 9, "reason": "No such one."}"#);
    assert_eq!(team.stages(), "checkout checkout");
    team.code(1, &["a.css"]);
    assert!(team.room.story().page(Language::En).contains("## Other changes"));
    team.pass(60);
    triage(&mut team, 1, NEW);
    assert_eq!(
        team.room.story().page(Language::En),
        "# Story\n\n## Themes\n\nColours.\n\n- Change a.css (mel, job 1)\n"
    );
    assert_eq!(team.room.next_deadline(), None);
}

#[test]
fn the_story_follows_landings_and_undos_and_knows_its_own_file() {
    let mut team = Team::new(AGENT);
    for (job, title) in [(1, "Darken <b>pages</b> for @all"), (2, "Tint links")] {
        team.ask("mel", "Make it nice");
        triage(&mut team, job, NEW);
        team.hand_in(job, &["a.css"], &format!("Done.\n\n**TITLE:** {title}\nDESCRIPTION: Uses variables."));
    }
    let file = team.room.story_file(team.job(2));
    insta::assert_snapshot!(format!("{file}\n{}", team.room.commit_message(team.job(2))));
    assert!(is_rooms(&file) && is_rooms(&file.replace('\n', "\r\n")) && !is_rooms(&(file + "My own note\n")));
    team.settle();
    assert!(team.post("ana", "general", "/undo 1").is_err());
    team.ask("mel", "/undo 1");
    assert_eq!(team.tip(), "0 1.0 2.0 -1.0");
    assert!(!team.room.story().page(Language::En).contains("Darken"));
    assert_eq!(
        team.post("mel", "general", "/undo 1").unwrap_err().to_string(),
        "Job 1 already has its undo, job 3."
    );
}

#[test]
fn a_job_waits_out_a_quota_and_stops_at_a_budget() {
    let mut team = Team::new("[limits]\ndaily = 2");
    team.ask("mel", "Improve it");
    let resets_at = Some(team.now + jiff::SignedDuration::from_hours(2));
    fail(&mut team, Duty::Code(JobId(1)), Failure::OutOfQuota { resets_at });
    team.pass(7199);
    assert_eq!(team.stages(), "asleep");
    team.pass(1);
    team.ask("ana", "Improve it more");
    assert_eq!((team.stages().as_str(), team.told("ana", "limits.daily") > 0), ("checkout failed", true));
    assert!(team.job(2).product.reason.as_ref().unwrap().contains("limits.daily"));
}

#[test]
fn a_job_resumes_after_one_crash_and_fails_visibly_after_two() {
    let mut team = Team::new("");
    team.ask("mel", "Improve it");
    team.restart();
    assert_eq!((team.stages().as_str(), team.running().len()), ("checkout", 1));
    team.restart();
    assert_eq!((team.stages().as_str(), team.told("mel", "Job 1 failed")), ("failed", 1));
}

#[test]
fn only_its_author_or_the_owner_stops_a_job_and_a_follow_up_waits_for_it() {
    let mut team = Team::new("");
    team.post("mel", "general", "/build Add a dark theme").unwrap();
    team.ask("mel", "/follow 1 Darker");
    team.ask("ana", "/stop");
    team.post("ana", "general", "/stop").unwrap();
    assert!(
        team.post("ana", "general", "/stop 1").is_err()
            && team.post("ana", "general", "/follow 1 Tell me").is_err()
    );
    assert_eq!(team.stages(), "checkout queued");
    fail(&mut team, Duty::Code(JobId(1)), Failure::Other("it is down.".into()));
    assert_eq!(team.stages(), "failed checkout");
    let prompt = team.room.coding_prompt(team.job(2), &Brief { events: &team.log, ..Brief::default() });
    insta::assert_snapshot!(format!("{}\n{}", prompt.instructions, prompt.input));
    team.ask("mel", "/follow 2 Darker still");
    team.ask("mel", "Add a logo");
    team.ask("mel", "/stop 2");
    assert_eq!(team.stages(), "failed cancelled cancelled checkout");
    team.say("/remove mel");
    assert_eq!((team.job(4).stage, team.running().len()), (Stage::Cancelled, 0));
}

#[test]
fn an_agent_that_changes_nothing_fails_its_job() {
    let mut team = Team::new("");
    team.ask("mel", "Improve it");
    team.code(1, &[]);
    assert_eq!(team.job(1).product.reason.as_deref(), Some("Its agent changed nothing."));
    assert_eq!(team.told("mel", "refs/room"), 0);
}

#[test]
fn reviews_go_to_whom_the_rules_name() {
    let rules = "[[build.rules]]\nrequire = 'review'\npaths = ['billing']\nby = 'approver'\n\
        [[build.rules]]\nrequire = 'review'\nroles = ['member']\nlines = 25\n\
        [agents.local]\nengine = 'command'\ncommand = ['sh', './tools/agent.sh']";
    let cases: [(_, _, &[_], &[_], _); 7] = [
        ("mel", "Do it", &["tools/agent.sh"], &["ana"], "owner"),
        ("mel", "Do it", &["a", "b"], &[], ""),
        ("ana", "--review Do it", &["a"], &["ana", "gus"], "mel"),
        ("mel", "Do it", &["a", "b", "c"], &["mel"], "ana"),
        ("owner", "Do it", &["src/Billing/tax.rs"], &["mel"], "ana"),
        ("mel", "Do it", &[".github/workflows/ci.yml"], &["mel", "ana"], "owner"),
        ("owner", "Do it", &["sub/room.toml"], &["mel", "ana"], "owner"),
    ];
    for (author, prompt, paths, refused, reviewer) in cases {
        let mut team = Team::new(rules);
        team.ask(author, prompt);
        team.code(1, paths);
        assert!(
            refused.iter().all(|person| team.post(person, "general", "/approve 1").is_err()),
            "{paths:?}"
        );
        if !reviewer.is_empty() {
            assert_eq!(team.tip(), "0");
            team.ask(reviewer, "/approve 1");
        }
        assert_eq!(team.stages(), "landed", "{paths:?}");
    }
}

#[test]
fn work_that_is_repaired_after_its_review_is_reviewed_again() {
    let mut team = Team::new("");
    team.passes = Box::new(|works| !works.contains(&"1.0"));
    team.ask("mel", "--review Do it");
    team.code(1, &["a"]);
    team.ask("ana", "/approve 1");
    team.code(1, &["a"]);
    team.ask("ana", "/reject 2");
    assert_eq!((team.stages().as_str(), team.tip()), ("rejected", "0"));
}

#[test]
fn approval_comes_before_running_or_else_before_landing() {
    let mut team = Team::new("[[build.rules]]\nrequire = 'approval'\npaths = ['db/**']");
    ["Change db/schema.sql", "Add a column"].into_iter().for_each(|prompt| team.ask("mel", prompt));
    team.code(2, &["db/schema.sql"]);
    assert_eq!(team.stages(), "approval review");
    assert!(
        team.post("ana", "general", "/approve 2").is_err()
            && team.post("owner", "general", "/edit 1 x").is_err()
    );
    team.ask("owner", "/approve 1");
    team.code(1, &["db/schema.sql"]);
    assert_eq!(team.stages(), "landed review");
}

#[test]
fn a_request_for_permission_is_the_owners_holds_nobody_up_and_ends_with_its_turn() {
    let mut team = Team::new("parallel = 1");
    ["mel", "ana"].into_iter().for_each(|author| team.ask(author, "Do it"));
    team.act(1, Activity::Asks("curl example.test".into()));
    assert_eq!(team.stages(), "checkout checkout");
    assert!(team.post("mel", "general", "/approve 1").is_err());
    team.hand_in(1, &["a"], "Done.");
    assert_eq!(team.room.pending().count(), 0);
}

#[test]
fn neither_a_retry_nor_a_follow_up_gets_round_a_rejection() {
    let mut team = Team::new("[[build.rules]]\nrequire = 'approval'\npaths = ['db/**']");
    team.ask("mel", "Drop db/users.sql");
    team.ask("owner", "/reject 1");
    assert!(team.post("mel", "general", "/follow 1 Go ahead").is_err());
    team.ask("mel", "Tidy up");
    team.code(2, &["db/users.sql"]);
    team.ask("owner", "/reject 2");
    team.ask("mel", "/retry 2");
    team.code(3, &["db/users.sql"]);
    assert_eq!((team.stages().as_str(), team.tip()), ("rejected rejected review", "0"));
}

#[test]
fn a_follow_up_takes_the_place_of_a_job_under_review_and_is_reviewed() {
    let mut team = Team::new("");
    team.ask("mel", "--review Do it");
    team.code(1, &["a"]);
    team.ask("mel", "/follow 1 With a test");
    team.code(2, &["a", "b"]);
    assert_eq!((team.stages().as_str(), team.room.pending().count()), ("cancelled review", 1));
}

#[test]
fn a_chain_of_follow_ups_waits_for_the_job_that_has_the_work_and_starts_from_it() {
    let mut team = Team::new("");
    for text in ["Do it", "/follow 1 And more", "/stop 2", "/retry 2", "/follow 3 And more still"] {
        team.ask("mel", text);
    }
    assert_eq!(team.stages(), "checkout cancelled queued queued");
    let work = team.work(1, &["a"]);
    team.act(1, Activity::Wrote(work));
    [1, 3]
        .into_iter()
        .for_each(|id| fail(&mut team, Duty::Code(JobId(id)), Failure::Other("it is down.".into())));
    assert_eq!((team.job(4).stage, team.job(4).ties.follows), (Stage::Checkout, Some(JobId(1))));
}

#[test]
fn a_question_that_takes_a_jobs_place_still_brings_its_work_back_for_review() {
    let mut team = Team::new("");
    team.ask("mel", "--review Do it");
    team.code(1, &["a"]);
    team.ask("mel", "/follow 1 Why this way?");
    let work = Some(room_core::job::Work { is_inherited: true, ..team.work(2, &["a"]) });
    team.answer(Duty::Code(JobId(2)), room_core::turn::Answer { work, .."It is short.".into() });
    team.settle();
    assert_eq!(team.stages(), "cancelled review");
}

#[test]
fn neither_the_desk_nor_stopping_a_reply_ends_a_job() {
    let mut team = Team::new("[routes]\ncustomer = 'claude'");
    team.post("ana", "cleo", "/build Mend what she found").unwrap();
    team.settle();
    for text in ["/reply cleo We are on it", "@codex is it?", "/stop"] {
        team.post("ana", "cleo", text).unwrap();
    }
    assert_eq!((team.stages().as_str(), team.running().len()), ("checkout", 1));
}

const PLAN: &str = r#"{"title": "Accounts", "parts": [{"title": "Store users", "prompt": "A table"},
    {"title": "Style forms", "prompt": "Some CSS"}, {"title": "Sign in", "prompt": "A page", "after": [1]}]}"#;

#[test]
fn a_plan_runs_its_parts_as_they_are_free_and_then_reviews_the_whole() {
    let mut team = Team::new("");
    team.ask("mel", "--plan Let people log in");
    team.answer(Duty::Code(JobId(1)), PLAN);
    assert_eq!(team.stages(), "parts checkout checkout queued");
    [2, 3].into_iter().for_each(|id| team.code(id, &["a"]));
    team.code(4, &[]);
    team.code(1, &[]);
    assert_eq!(team.stages(), "landed landed landed landed");
    assert!(team.room.story().page(Language::En).contains("## Accounts\n\n- Store users (mel, job 2)\n"));
    assert_eq!(team.log.iter().filter(|it| it.fact == room_core::Fact::RoundEnded).count(), 1);
}

#[test]
fn a_plan_whose_parts_all_change_nothing_fails_and_so_does_an_empty_answer() {
    let mut team = Team::new("");
    team.ask("mel", "--plan Let people log in");
    team.answer(Duty::Code(JobId(1)), PLAN);
    [2, 3, 4, 1].into_iter().for_each(|id| team.code(id, &[]));
    team.ask("mel", "Can they?");
    team.answer(Duty::Code(JobId(5)), " ");
    assert_eq!([team.job(1).stage, team.job(5).stage], [Stage::Failed; 2]);
}

#[test]
fn a_part_that_fails_takes_only_its_dependents_with_it() {
    let mut team = Team::new("");
    team.ask("mel", "--plan Let people log in");
    team.answer(Duty::Code(JobId(1)), PLAN);
    fail(&mut team, Duty::Code(JobId(2)), Failure::Other("it is down.".into()));
    team.code(3, &["a"]);
    assert_eq!(team.stages(), "failed failed landed cancelled");

    team.ask("mel", "--plan Let people log in");
    team.answer(Duty::Code(JobId(5)), PLAN.replace("[1]", "[3]"));
    assert_eq!(team.job(5).stage, Stage::Failed);
}
