//! The demo's repository, its scripted coder, and the jobs that the colleagues ask for.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use room_core::port::{Failure, Prompt, Reply, Site, Watch};
use room_core::settings::{Build, SandboxMode};
use room_runtime::{Error, RoomHandle};

use super::has_word;
use super::team::{COLLEAGUES, colleague};

const MENU: &str = "menu.md";
const HOURS: &str = "hours.md";
const FILES: [(&str, &str); 2] = [
    (MENU, "# Menu\n\n- Assam: 3.00\n- Sencha: 3.50\n"),
    (HOURS, "# Opening hours\n\nMonday to Friday: 9 to 18\nSaturday: closed\n"),
];
const PROMPTS: [&str; 2] =
    ["/build Customers keep asking for oolong", "/build --review We open on Saturday mornings from now on"];

/// Only the script below and this check ever run, so the demo needs no sandbox.
pub fn settings() -> Build {
    Build {
        story_agent: Some(String::new()),
        check: Some(format!("test -s {MENU}")),
        sandbox: SandboxMode::None,
        ..Build::default()
    }
}

/// Enough to find git, and none of the visitor's configuration.
pub fn environment() -> impl Iterator<Item = (OsString, OsString)> {
    let path = std::env::var_os("PATH").map(|path| ("PATH".into(), path));
    path.into_iter().chain([("GIT_CONFIG_NOSYSTEM".into(), "1".into())])
}

/// `None` where there is no git.
pub fn make_repository(folder: &Path) -> Option<()> {
    FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)).ok()?;
    let steps = [
        "init -b main",
        "config user.name Demo",
        "config user.email demo@example.com",
        "add .",
        "commit -m Begin",
    ];
    steps.iter().try_for_each(|step| {
        let mut git = Command::new("git");
        git.args(step.split(' ')).current_dir(folder).env_clear().envs(environment());
        git.output().ok()?.status.success().then_some(())
    })
}

pub async fn ask(room: &RoomHandle) -> Result<(), Error> {
    for (name, prompt) in COLLEAGUES.into_iter().zip(PROMPTS) {
        room.seat(colleague(name)).post("general", prompt).await?;
    }
    Ok(())
}

pub fn code(prompt: &Prompt, site: &Site, watch: &mut dyn Watch) -> Result<Reply, Failure> {
    let (name, old, new, said) = if has_word(prompt, "saturday") {
        (HOURS, "closed", "9 to 13", "The hours now say so.\nTITLE: Extend the opening hours")
    } else if has_word(prompt, "oolong") {
        (MENU, "- Sencha", "- Oolong: 4.00\n- Sencha", "It is on the menu.\nTITLE: Sell oolong")
    } else {
        let said = "I am a script, so whatever you ask for, I add a bun to the menu. A real agent would do as you say: \
            run `room` in a repository of your own.\nTITLE: Sell another bun";
        (MENU, "- Assam", "- Bun: 1.50\n- Assam", said)
    };
    let path = site.folder.join(name);
    watch.read(name);
    fs::read_to_string(&path)
        .and_then(|text| fs::write(&path, text.replacen(old, new, 1)))
        .map_err(|error| Failure::Other(error.to_string()))?;
    watch.wrote(name);
    Ok(said.to_owned().into())
}
