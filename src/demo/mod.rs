//! A room with scripted agents, in a temporary folder. It needs no account and calls no model.

mod desk;
mod jobs;
mod team;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use room_agents::Scripted;
use room_core::port::Prompt;
use room_core::settings::Agent;
use room_core::{Role, Settings};

use crate::cli::serve::serve;
use crate::{Builder, Error};

pub const PORT: u16 = 4601;
const PACE: Duration = Duration::from_millis(35);
const OPENING: &str = "@claude we want to let people export their data. How would you do it?";

/// Runs until Ctrl-C, and then removes its folder.
pub async fn run(port: u16) -> Result<(), Error> {
    let folder = tempfile::TempDir::with_prefix("room-demo-")?;
    let mut settings = Settings::empty();
    settings.name = "Room demo".into();
    settings.routes.insert(Role::Owner, "claude".into());
    settings.routes.insert(Role::Customer, "claude".into());
    std::fs::write(folder.path().join(&settings.answers.path), desk::ANSWERS)?;
    settings.build = jobs::settings();
    settings.build.private = jobs::make_repository(folder.path()).is_some();
    let has_jobs = settings.build.private;
    let mut builder = Builder::new(&folder, settings).without_variables();
    builder.environment.extend(jobs::environment());
    for (id, role, script) in
        [("claude", "plans", claude as fn(&Prompt) -> String), ("codex", "reviews", codex)]
    {
        let agent = Agent {
            tools: ["answers", "ticket", "time"].map(Into::into).into(),
            ..Agent::with_role(format!("{role} (scripted)"))
        };
        let engine = Scripted::new(move |prompt| Ok(script(prompt).into())).coding(jobs::code).paced(PACE);
        builder = builder.agent(id.parse().expect("a valid name"), agent, engine);
    }
    serve(builder, SocketAddr::from((Ipv4Addr::LOCALHOST, port)).into(), false, async |room| {
        println!("To use the terminal too: cd {} && room send --wait hello", folder.path().display());
        team::talk(room).await?;
        if has_jobs {
            jobs::ask(room).await?;
        }
        team::set_apart(room, room.owner().post("general", OPENING).await?).await?;
        Ok(desk::open(room).await?)
    })
    .await
}

fn claude(prompt: &Prompt) -> String {
    if desk::is_customers(prompt) {
        return desk::draft(prompt);
    }
    match prompt.input.rsplit_once("# Its result\n> ") {
        Some((_, result)) => format!("The room's clock says {}.", result.lines().next().unwrap_or_default()),
        None if has_word(prompt, "time") => "TOOL: time |".into(),
        None if has_word(prompt, "loop") => "@codex shall we go round the loop again?".into(),
        None if prompt.message == OPENING => "I would keep it small:\n\n\
            1. One button, **Export**, in the account's settings.\n\
            2. A background job that writes a ZIP of JSON files.\n\
            3. A link by e-mail that expires in a day.\n\n\
            @codex, can you find the holes in this plan?"
            .into(),
        None if prompt.message.contains("Two holes") => "Yes, both go in. That makes the plan:\n\n\
            | Step | Guard |\n|---|---|\n| Ask | password again |\n| Build | one export an hour |\n| Download | signed in |\n\n\
            Your turn. Two customers' drafts await your approval above. Or try `@all hello`, ask me the **time**, \
            or say **loop** and watch a limit end it."
            .into(),
        None => "I am a script, so I know only a few lines. Ask me the **time**, or say **loop** to see two agents \
                 run into a limit, and press Stop if you tire of it. To talk with the real Claude Code, run `room`."
            .into(),
    }
}

fn codex(prompt: &Prompt) -> String {
    if desk::is_customers(prompt) {
        desk::REVIEW.into()
    } else if has_word(prompt, "loop") {
        "@claude gladly. And one more loop after that?".into()
    } else if has_word(prompt, "holes") {
        "Two holes:\n\n\
         - Whoever can read that e-mail gets everything. The link should need a sign-in.\n\
         - Exports are costly, so they need a limit:\n\n\
         ```rust\nif user.last_export.elapsed() < HOUR {\n    return Err(TooSoon);\n}\n```\n\n\
         @claude, do you agree?"
            .into()
    } else {
        "A script here too. Agents that are called together answer together, as you can see with `@all`."
            .into()
    }
}

fn has_word(prompt: &Prompt, word: &str) -> bool {
    prompt.message.split(|c: char| !c.is_alphanumeric()).any(|it| it.eq_ignore_ascii_case(word))
}
