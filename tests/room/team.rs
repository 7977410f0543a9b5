//! Eight jobs from three members, through the real `room`, `claude`, `codex`, git, bubblewrap and `gh`.
//!
//! The project is a small one of this test's own. To use a real one instead, set `ROOM_TEAM_PROJECT` to a Node project's
//! repository, whose `npm test` runs `test/*.js` and whose `lib/utils.js` exports `ROOM_TEAM_FUNCTION`; `ROOM_TEAM_SETUP` installs
//! what it needs.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;

use room::core::job::Stage;
use room_testkit::{Answer, Cli, GitHub, Home, Model, Repo, Request};
use serde_json::json;

use crate::crew::{Crew, HOLD};

/// Who asks, the prompt, its feature, and the title that its agent gives the change. `pssst` marks what is private.
const JOBS: [(&str, &str, &str, &str); 8] = [
    ("ana", "@claude pssst1 I want a way to shout", "Text helpers", "Export shout"),
    ("bob", "@codex pssst2 I want a way to whisper", "Text helpers", "Export whisper"),
    ("cy", "@claude pssst3 that old name is unclear", "Tags", "Rename the tag function"),
    ("ana", "@codex pssst4 I need tags for lists", "Tags", "Tag each item of a list"),
    ("bob", "@claude pssst5 write down how to deploy", "Docs", "Describe deployment"),
    ("cy", "@codex pssst6 write down how to debug", "Docs", "Describe debugging"),
    ("ana", "@claude pssst7 I want sums", "Numbers", "Add a sum module"),
    ("bob", "pssst8 a recipe for onion soup, please", "", ""),
];

fn project() -> Repo {
    let Some(source) = env::var_os("ROOM_TEAM_PROJECT") else {
        return Repo::with(&[
            ("README.md", "# Shop\n\nA small web shop.\n"),
            (
                "package.json",
                r#"{"scripts": {"test": "for test in test/*.js; do node $test || exit 1; done"}}"#,
            ),
            (
                "lib/utils.js",
                "exports.oldTag = function (body) {\n  return `W/${body.length}`;\n};\n\n// More go below.\n",
            ),
            ("test/utils.js", "require('assert').equal(require('../lib/utils').oldTag('ab'), 'W/2');\n"),
        ]);
    };
    let repo = Repo::empty();
    repo.git(&["pull", "--quiet", source.to_str().unwrap(), "HEAD"]);
    repo
}

/// What the model does for a job: a command for each step.
fn script(job: usize, prompt: &str, function: &str) -> Vec<Answer> {
    let rename = format!("grep -rlw {function} lib test | xargs sed -i 's/\\b{function}\\b/renamedTag/g'");
    let test = |name: &str, claim: &str| {
        Answer::write(format!("test/{name}.js"), format!("require('assert')({claim});\n"))
    };
    let export = |name: &str, method: &str| {
        let code = format!("echo 'exports.{name} = (text) => text.{method}();' >> lib/utils.js");
        vec![
            Answer::Read("lib/utils.js".into()),
            Answer::shell(code),
            test(name, &format!("require('../lib/utils').{name}('a')")),
        ]
    };
    if prompt.contains("# Files in conflict") {
        return vec![Answer::shell("sed -i -E '/^(<{7}|\\|{7}|={7}|>{7})/d' lib/utils.js")];
    }
    if prompt.contains("cannot land") {
        return vec![Answer::shell(rename)];
    }
    let steps = match job {
        0 => export("shout", "toUpperCase"),
        1 => export("whisper", "toLowerCase"),
        2 => vec![Answer::shell(rename)],
        3 => vec![
            Answer::write(
                "lib/tags.js",
                format!("module.exports = (list) => list.map((it) => require('./utils').{function}(it));\n"),
            ),
            test("tags", "require('../lib/tags')(['a']).length === 1"),
        ],
        4 => vec![Answer::write("docs/deploy.md", "Run it.\n")],
        5 => vec![Answer::write("docs/debug.md", "Read it.\n")],
        _ => vec![
            Answer::write("lib/sum.js", "module.exports = (a, b) => a + b;\n"),
            test("sum", "require('../lib/sum')(1, 2) === 3"),
        ],
    };
    [Answer::shell(HOLD)].into_iter().chain(steps).collect()
}

fn answer(request: &Request, function: &str) -> Answer {
    let prompt = request.text();
    let own: Vec<_> = (0..JOBS.len()).filter(|job| prompt.contains(&format!("pssst{}", job + 1))).collect();
    let [job] = own[..] else {
        return Answer::Error { status: 400, message: format!("it has the prompts {own:?}") };
    };
    let (_, _, feature, title) = JOBS[job];
    if request.is_coding() {
        let next = script(job, &prompt, function).into_iter().nth(request.results().len());
        return next.unwrap_or_else(|| {
            Answer::text(format!("Done.\nTITLE: {title}\nDESCRIPTION: It has a test where one is due."))
        });
    }
    let verdict = match feature {
        "" => json!({ "decision": "reject", "reason": "This project has no kitchen." }),
        _ => {
            json!({ "decision": "create_new", "title": feature, "description": "Part of the project.", "reason": "It is new." })
        }
    };
    Answer::text(verdict.to_string())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the pinned CLIs, bubblewrap and gh: run scripts/test-programs"]
async fn eight_jobs_from_three_members_land_checked_and_reach_github() {
    let _ = Cli::BOTH.map(Cli::path);
    let function = env::var("ROOM_TEAM_FUNCTION").unwrap_or("oldTag".into());
    let setup = env::var("ROOM_TEAM_SETUP").unwrap_or("true".into());
    let model = Model::start(move |request| answer(request, &function)).await;
    let (home, repo) = (Home::new(&model), project());
    let github = GitHub::start(&repo.add_remote()).await;
    let toml =
        format!("[build]\nsetup = {}\ncheck = 'npm test'\ngithub_api = '{}'", json!(setup), github.url());
    let crew =
        Crew::start(repo, &toml, home.environment().into_iter().chain(github.environment()).collect()).await;

    for (person, prompt, ..) in JOBS {
        crew.say(person, prompt).await;
    }
    crew.release(7).await;
    let jobs = crew.expect("landed landed landed landed landed landed landed rejected").await;
    let heard = crew.heard("owner").await;
    for news in [
        "both change `lib/utils.js`",
        "conflicts with other work",
        "The check fails with this change",
        "no kitchen",
    ] {
        assert!(heard.contains(news), "{news}: {heard}");
    }
    let coders =
        model.requests().into_iter().filter(Request::is_coding).map(|request| format!("{:?}", request.cli));
    assert_eq!(coders.collect::<BTreeSet<_>>().len(), 2);
    let utils = crew.landed("lib/utils.js");
    assert!(["shout", "whisper", "renamedTag"].iter().all(|name| utils.contains(name)), "{utils}");

    crew.say("owner", "/ship").await;
    crew.until_heard("Shipped").await;
    let [pull] = &github.pull_requests()[..] else { panic!("{}", crew.heard("owner").await) };
    let story = crew.landed("story.md");
    for (job, (person, _, feature, title)) in
        jobs.iter().zip(JOBS).filter(|(job, _)| job.state == Stage::Landed)
    {
        let section =
            |text: &str| text.split("## ").find(|it| it.starts_with(feature)).unwrap_or_default().to_owned();
        assert!(section(&story).contains(&format!("- {title} ({person}, job {})", job.id)), "{story}");
        assert!(section(&pull.body).contains(&format!("- {title} ({person}, ")), "{}", pull.body);
    }
    assert_eq!(story.matches("\n- ").count(), 7);
    let tip = crew.repo.git(&["rev-parse", "room/main"]);
    assert!(crew.repo.git(&["ls-remote", "origin", "room/main"]).starts_with(&tip));

    let public =
        [crew.repo.git(&["log", "--patch", "main..room/main"]), pull.body.clone(), pull.title.clone()];
    assert!(public.iter().all(|text| !text.contains("pssst")));
    let seen_by_cy = serde_json::to_string(&crew.events("cy").await).unwrap();
    assert_eq!((1..=8).filter(|job| seen_by_cy.contains(&format!("pssst{job}"))).collect::<Vec<_>>(), [3, 6]);

    // The room's word is not taken for it: each tip is checked again here.
    let tips = crew.repo.git(&["reflog", "--format=%H", "room/main"]);
    assert!(tips.lines().count() >= 3, "{tips}");
    for tip in tips.lines() {
        crew.repo.git(&["checkout", "--quiet", "--detach", tip]);
        let mut check = Command::new("sh");
        check.args(["-c", &format!("{setup} && npm test")]).current_dir(crew.repo.path());
        let checked = check.env_clear().envs(home.environment()).output().unwrap();
        assert!(checked.status.success(), "{tip}: {checked:?}");
    }
    println!("{} tips passed.\n\n{story}\n\n{}", tips.lines().count(), pull.body);
}
