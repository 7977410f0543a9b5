//! Jobs through the real program, git and sandbox, with a script for an agent.

use std::fs;

use room::core::job::Stage;
use room_testkit::{GitHub, Repo};

use crate::crew::{Crew, HOLD};

fn repo() -> Repo {
    Repo::with(&[("README.md", "# Shop\n"), ("list.txt", "one\n"), (".gitignore", ".env\nbuilt/\n")])
}

/// Where the sandbox is not what is tested, a test needs only git.
async fn crew(repo: Repo, build: &str) -> Crew {
    Crew::scripted(repo, &format!("sandbox = 'none'\n{build}")).await
}

#[tokio::test]
async fn a_job_lands_with_its_credit_and_story_and_is_undone() {
    let crew = crew(repo(), "check = 'test -s list.txt'").await;
    crew.repo.write("AGENTS.md", "Use tabs.");
    crew.repo.commit("Guide the agents");
    crew.repo.write("list.txt", "not committed\n");
    crew.say("ana", r#"RUN: echo "$prompt" | grep -q '^> Use tabs'; cp list.txt copy.txt; echo TITLE: Duplicate the inventory"#).await;
    crew.expect("landed").await;
    assert_eq!(crew.landed("copy.txt"), "one");
    assert_eq!(
        crew.repo.git(&["log", "-1", "--format=%an: %s", "room/main"]),
        "ana: Duplicate the inventory"
    );
    assert!(crew.landed("story.md").contains("- Duplicate the inventory (ana, job 1)"));
    assert!(crew.job(1).await.diff.contains("+one"));
    assert!(crew.heard("ana").await.contains("jobs do not see them"));
    assert!(crew.heard("bob").await.contains("The host's folder is on another branch"));
    assert_eq!(crew.repo.git(&["status", "--short"]), " M list.txt");

    crew.say("ana", "/undo 1").await;
    crew.expect("landed landed").await;
    assert_eq!(crew.repo.git(&["diff", "--name-only", "main", "room/main"]), "story.md");
    assert!(!crew.landed("story.md").contains("inventory"));
    assert_eq!(crew.repo.git(&["for-each-ref", "refs/room/jobs"]), "");
}

#[tokio::test]
async fn eight_jobs_at_one_instant_all_land_and_share_a_changelog() {
    let crew = crew(Repo::with(&[("CHANGELOG.md", "# Changes\n")]), "check = 'true'").await;
    let prompts: Vec<_> = (1..=8)
        .map(|it| format!("RUN: {HOLD}; echo $PORT > {it}.txt; echo '- {it}' >> CHANGELOG.md"))
        .collect();
    futures_util::future::join_all(prompts.iter().map(|prompt| crew.say("ana", prompt))).await;
    crew.release(8).await;
    crew.expect(&["landed"; 8].join(" ")).await;
    let ports: std::collections::BTreeSet<_> = (1..=8).map(|it| crew.landed(&format!("{it}.txt"))).collect();
    assert_eq!((ports.len(), crew.landed("CHANGELOG.md").lines().count()), (8, 9));
}

#[tokio::test]
async fn markers_never_land_and_what_does_not_land_is_kept() {
    let crew = crew(repo(), "check = 'true'").await;
    for (person, line) in [("ana", "two"), ("bob", "three")] {
        crew.say(person, &format!("RUN: {HOLD}; echo {line} >> list.txt\nMEND: true")).await;
    }
    crew.release(2).await;
    let jobs = crew.until(|jobs| jobs.iter().all(|job| job.state.is_final())).await;
    let failed =
        jobs.iter().find(|job| job.state == Stage::Failed).expect("one did not resolve its conflict");
    assert_eq!(crew.landed("list.txt").lines().count(), 2);
    let kept = crew.repo.git(&["show", &format!("refs/room/jobs/{}:list.txt", failed.id)]);
    assert!(kept.contains("two") && kept.contains("three"), "{kept}");

    crew.say(&failed.author, &format!("/follow {} RUN: sed -i '/^[<|=>]/d' list.txt", failed.id)).await;
    crew.until(|jobs| jobs.get(2).is_some_and(|job| job.state == Stage::Landed)).await;
    assert_eq!(crew.landed("list.txt").lines().count(), 3);
}

#[tokio::test]
async fn a_stopped_job_keeps_its_edits_and_a_crashed_one_goes_on_from_them() {
    let mut crew = crew(repo(), "").await;
    crew.say("ana", "RUN: echo Working; echo x >> count; [ $(wc -l < count) -ge 3 ] || sleep 600").await;
    let has_lines = |id: usize, lines| {
        move |jobs: &[room::core::api::Job]| {
            jobs.get(id - 1).and_then(|job| job.files.first()).is_some_and(|it| it.added == lines)
        }
    };
    crew.until(has_lines(1, 1)).await;
    crew.say("ana", "/stop").await;
    crew.expect("cancelled").await;
    assert_eq!(crew.repo.git(&["show", "refs/room/jobs/1:count"]), "x");
    crew.until_heard("\nWorking\n").await;
    crew.say("ana", "/follow 1 What were you doing?\nRUN: echo Counting").await;
    crew.until_heard("\nCounting\n").await;
    crew.expect("cancelled").await;
    crew.say("ana", "/retry 1").await;
    crew.until(has_lines(2, 2)).await;
    crew.crash_and_restart().await;
    let jobs = crew.expect("cancelled landed").await;
    assert_eq!((crew.landed("count").as_str(), jobs[1].checked), ("x\nx\nx", Some(false)));
}

#[tokio::test]
async fn a_resolution_that_a_crash_cuts_off_starts_over_from_both_sides() {
    let mut crew = crew(repo(), "check = 'true'").await;
    let again = crew.repo.path().with_file_name("again");
    let mend = format!(
        "[ -e {} ] || {{ echo half > list.txt; sleep 600; }}; sed -i '/^[<|=>]/d' list.txt",
        again.display()
    );
    for (person, line) in [("ana", "two"), ("bob", "three")] {
        crew.say(person, &format!("RUN: {HOLD}; echo {line} >> list.txt\nMEND: {mend}")).await;
    }
    crew.release(2).await;
    crew.until(|jobs| jobs.iter().flat_map(|job| &job.files).any(|file| file.removed == 2)).await;
    fs::write(again, "").unwrap();
    crew.crash_and_restart().await;
    crew.expect("landed landed").await;
    assert_eq!(crew.landed("list.txt").lines().count(), 3);
}

#[tokio::test]
async fn a_command_that_codes_never_runs_in_the_hosts_folder_to_explain() {
    let crew = crew(repo(), "check = '! cat bad'").await;
    crew.say("ana", "RUN: echo 'RUN: touch explained; echo Because' > bad\nMEND: true").await;
    crew.expect("failed").await;
    crew.say("bob", "/why 1").await;
    crew.until_heard("\nBecause\n").await;
    assert!(!crew.repo.path().join("explained").exists());
}

#[tokio::test]
async fn a_failing_base_blames_nobody_and_a_mend_lands() {
    let crew = crew(repo(), "check = 'test ! -e broken'").await;
    crew.say("ana", "RUN: touch a").await;
    crew.expect("landed").await;
    crew.repo.write("broken", "");
    crew.repo.git(&["add", "broken"]);
    crew.repo.git(&["commit", "--message", "Break it"]);
    crew.say("ana", "RUN: touch b").await;
    crew.expect("landed blocked").await;
    crew.say("bob", "RUN: rm broken").await;
    crew.until(|jobs| jobs.len() == 3 && jobs.iter().all(|job| job.state == Stage::Landed)).await;
    let heard = crew.heard("owner").await;
    assert_eq!((heard.matches("The check already fails").count(), heard.contains("goes back")), (1, false));
    crew.repo.git(&["merge-base", "--is-ancestor", "main", "room/main"]);
}

#[tokio::test]
async fn a_base_that_conflicts_is_taken_in_by_a_job_of_the_rooms_own() {
    let repo = repo();
    repo.write("AGENTS.md", "MEND: sed -i '/^[<|=>]/d' list.txt");
    repo.commit("Say how to resolve");
    let crew = crew(repo, "check = 'true'").await;
    crew.say("ana", "RUN: echo two >> list.txt").await;
    crew.expect("landed").await;
    crew.repo.write("list.txt", "one\nthree\n");
    crew.repo.git(&["commit", "--all", "--message", "Count on"]);
    crew.say("ana", "RUN: touch a").await;
    crew.until(|jobs| jobs.len() == 3).await;
    crew.expect("landed landed landed").await;
    assert_eq!(crew.landed("list.txt"), "one\ntwo\nthree");
    crew.repo.git(&["merge-base", "--is-ancestor", "main", "room/main"]);
}

#[tokio::test]
async fn a_follow_up_to_a_failed_intake_still_merges_the_base() {
    let crew = crew(repo(), "check = 'true'").await;
    crew.say("ana", "RUN: echo two >> list.txt").await;
    crew.expect("landed").await;
    crew.repo.write("list.txt", "one\nthree\n");
    crew.repo.git(&["commit", "--all", "--message", "Count on"]);
    crew.say("ana", "RUN: touch a").await;
    crew.until(|jobs| jobs.len() == 3).await;
    crew.expect("landed landed failed").await;
    let mend = "sed -i '/^[<|=>]/d' list.txt";
    crew.say("bob", &format!("/follow 3 RUN: {mend}\nMEND: {mend}")).await;
    crew.expect("landed landed failed landed").await;
    crew.repo.git(&["merge-base", "--is-ancestor", "main", "room/main"]);
}

#[tokio::test]
async fn a_locked_path_is_written_again_on_the_new_tip() {
    let crew = crew(Repo::with(&[("migrations/0", "")]), "lock = ['migrations/**']").await;
    for person in ["ana", "bob"] {
        let next = format!("cd migrations; touch $(ls | wc -l)-{person}");
        crew.say(person, &format!("RUN: [ -e story.md ] || {{ {HOLD}; }}; {next}")).await;
    }
    crew.release(2).await;
    crew.expect("landed landed").await;
    let names = crew.repo.git(&["ls-tree", "--name-only", "room/main:migrations"]);
    assert_eq!(names.lines().map(|name| &name[..1]).collect::<String>(), "012");
}

#[tokio::test]
async fn a_story_file_that_the_room_did_not_write_is_left_alone() {
    let crew = crew(repo(), "").await;
    crew.say("ana", "RUN: echo Once upon a time > story.md").await;
    crew.expect("landed").await;
    crew.say("ana", "RUN: echo The end >> story.md; echo scribble >> room-story.md").await;
    crew.expect("landed landed").await;
    assert_eq!(crew.landed("story.md"), "Once upon a time\nThe end");
    assert!(crew.landed("room-story.md").ends_with("(ana, job 2)"));
}

#[tokio::test]
async fn questions_and_explanations_change_nothing_and_draw_on_what_the_asker_sees() {
    let crew = crew(repo(), "check = '! cat bad'").await;
    crew.say("ana", "What is on the list?\nRUN: cat list.txt").await;
    crew.until_heard("\none\n").await;
    crew.say("ana", "Heliotrope\nRUN: echo $((6 * 7))-is-bad > bad\nMEND: true").await;
    assert_eq!(crew.expect("failed").await[0].id.0, 2);
    crew.say("bob", "/why 2").await;
    // The script has nothing to run for an explanation, so the turn's end is all there is to wait for.
    crew.wait(async || {
        serde_json::to_string(&crew.events("bob").await).unwrap().contains("replied").then_some(())
    })
    .await;
    let seen = format!("{}{}", crew.heard("bob").await, crew.get::<serde_json::Value>("bob", "jobs/2").await);
    assert!(seen.contains("42-is-bad") && !seen.contains("Heliotrope"), "{seen}");
    assert_eq!(crew.repo.git(&["rev-parse", "room/main"]), crew.repo.git(&["rev-parse", "main"]));
}

#[tokio::test]
async fn bad_repositories_say_what_to_do() {
    let detached = repo();
    detached.git(&["checkout", "--detach"]);
    let none = Repo::empty();
    fs::remove_dir_all(none.path().join(".git")).unwrap();
    for (repo, cure) in [(none, "git init"), (Repo::empty(), "git commit"), (detached, "git switch")] {
        let crew = crew(repo, "").await;
        crew.say("ana", "RUN: touch a").await;
        let reason = crew.expect("failed").await.remove(0).reason.unwrap();
        assert!(reason.contains(cure), "{reason}");
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap: run scripts/test-programs"]
async fn by_default_a_job_and_its_check_reach_nothing_of_the_host() {
    let repo = repo();
    let (folder, home) =
        (repo.path().to_owned(), std::path::PathBuf::from(&repo.environment()[std::ffi::OsStr::new("HOME")]));
    repo.write(".env", "ROOM_OWNER_PASSWORD=canary-password\nSHOP_KEY=sk-5f8a9c0d1e2b3a4c\n");
    fs::create_dir(home.join(".ssh")).unwrap();
    fs::write(home.join(".ssh/id_ed25519"), "canary-key").unwrap();
    let probe = format!(
        "cat ~/.ssh/id_ed25519 {0}/.env {0}/.room/token .env 2>/dev/null | grep -E 'canary|room_'; touch {0}/escaped 2>/dev/null; env | grep canary",
        folder.display()
    );
    repo.write("probe.sh", &probe);
    repo.git(&["add", "probe.sh"]);
    repo.git(&["commit", "--message", "Probe"]);
    let crew = Crew::scripted(
        repo,
        "copy = ['.env']\nsetup = 'mkdir -p built'\ncheck = 'test -d built && test -z \"$(sh probe.sh)\"'",
    )
    .await;
    crew.say("ana", "RUN: [ $(pwd -P) = /checkout ]; grep -q SHOP_KEY .env; sh probe.sh > found || true")
        .await;
    crew.expect("landed").await;
    assert_eq!((crew.landed("found").as_str(), folder.join("escaped").exists()), ("", false));
    assert!(crew.repo.try_git(&["show", "room/main:.env"]).is_err());

    crew.say("ana", "RUN: cp .env settings.txt\nMEND: true").await;
    crew.expect("landed failed").await;
    assert!(!format!("{}{}", crew.job(2).await.diff, crew.heard("bob").await).contains("sk-5f8a"));
}

#[tokio::test]
#[ignore = "needs gh: run scripts/test-programs"]
async fn shipping_shows_the_hosts_own_commits_first_and_says_shipped_only_when_it_is() {
    let repo = repo();
    let remote = repo.add_remote();
    let github = GitHub::start(&remote).await;
    let pushed = repo.git(&["rev-parse", "main"]);
    repo.write("private.txt", "");
    repo.commit("My own unpushed work");
    let mut crew = crew(repo, &format!("github_api = '{}'", github.url())).await;
    crew.project.environment.extend(github.environment());
    crew.crash_and_restart().await;
    crew.say("ana", "RUN: touch a").await;
    crew.expect("landed").await;

    let hook = remote.join("hooks/pre-receive");
    room_sandbox::symlink("/bin/false".as_ref(), &hook).unwrap();
    crew.say("owner", "/ship").await;
    crew.until_heard("My own unpushed work").await;
    crew.say("owner", "/approve 1").await;
    assert!(!crew.until_heard("Nothing was pushed").await.contains("Shipped"));

    fs::remove_file(hook).unwrap();
    crew.say("owner", "/ship").await;
    crew.wait(async || crew.room.client.approvals().await.unwrap().pop()).await;
    crew.say("owner", "/approve 2").await;
    crew.until_heard("The pull request: https://github.test/acme/shop/pull/1").await;
    let heads = crew.repo.git(&["ls-remote", "--heads", "origin"]);
    let tip = crew.repo.git(&["rev-parse", "room/main"]);
    assert_eq!(heads, format!("{pushed}\trefs/heads/main\n{tip}\trefs/heads/room/main"));
}
