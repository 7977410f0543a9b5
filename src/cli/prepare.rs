//! What `room host` offers before it starts.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow};
use room_git::{Local, Unsaved};
use room_sandbox::Environment;
use room_tui::harmless;
use toml_edit::DocumentMut;

use super::init::{build_lines, create, team_starter};
use super::survey::setting;
use crate::Builder;
use crate::folder::{Folder, SETTINGS_FILE};

/// Among the room's data: the offers that got a no, one a line.
const DECLINED: &str = "declined";
/// How many of the paths that a first commit leaves out are named.
const NAMED: usize = 5;
/// Of the folder's name, which a new room takes.
const NAME_CHARS: usize = 40;

/// Changes nothing without a yes, except that it writes a missing room.toml.
pub(super) async fn prepare(folder: &Path, ask: &mut impl FnMut(&str) -> io::Result<bool>) -> Result<()> {
    Offers { folder: Folder::new(folder), environment: std::env::vars_os().collect(), ask }.make().await
}

struct Offers<F> {
    folder: Folder,
    environment: Environment,
    ask: F,
}

impl<F: FnMut(&str) -> io::Result<bool>> Offers<F> {
    async fn make(mut self) -> Result<()> {
        // Without git a room still chats, and `room doctor` says why it has no jobs.
        let Ok(Some(local)) = Local::around(self.folder.path(), &self.environment) else { return Ok(()) };
        let has_settings = self.folder.sources(None)?.file.is_some();
        if has_settings && !self.builder()?.settings.build.private {
            return Ok(());
        }
        if !self.is_declined("commit")
            && let Ok(Some(unsaved)) = local.unsaved().await
            && self.offer("commit", &first_commit(&unsaved))?
        {
            local.commit_first(&unsaved).await?;
        }
        self.settle_check(local.root(), has_settings)?;
        self.offer_switch().await
    }

    fn settle_check(&mut self, root: &Path, has_settings: bool) -> Result<()> {
        let (mut setup, mut check) = room_git::suggest(root);
        if has_settings {
            let build = self.builder()?.settings.build;
            check = check.filter(|_| build.check.is_none());
            setup = setup.filter(|_| build.setup.is_none() && check.is_some());
        }
        let mut lines = build_lines(setup, check);
        let shown: Vec<_> =
            lines.iter().map(|(key, command)| format!("`{}`", setting(key, command))).collect();
        let effect = match lines.last() {
            Some(("check", _)) => "Then nothing lands unless that check passes",
            _ => "That prepares each job's checkout",
        };
        let question = format!("Put {} in {SETTINGS_FILE}? {effect}.", shown.join(" and "));
        if !lines.is_empty() && !self.offer("check", &question)? {
            lines.clear();
        }
        let path = self.folder.path().join(SETTINGS_FILE);
        if !has_settings {
            let name = self.folder.path().file_name().map_or("Room".into(), |name| name.to_string_lossy());
            let name: String = name.chars().filter(|c| !c.is_control()).take(NAME_CHARS).collect();
            create(
                &path,
                &team_starter(&lines).replacen(&setting("name", "Room"), &setting("name", &name), 1),
            )?;
        } else if !lines.is_empty() {
            let unwritten = |error: io::Error| anyhow!("{SETTINGS_FILE} cannot be changed: {error}.");
            let text = with_build(&fs::read_to_string(&path).map_err(unwritten)?, &lines)?;
            fs::write(&path, text).map_err(unwritten)?;
        }
        Ok(())
    }

    async fn offer_switch(&mut self) -> Result<()> {
        let builder = self.builder()?;
        let (git, branch) = (builder.repository()?, &builder.settings.build.branch);
        let question =
            format!("Switch this folder to the room's branch, `{branch}`? Then what lands appears in it.");
        if !self.is_declined("switch") && git.can_switch().await && self.offer("switch", &question)? {
            self.folder.prepare()?;
            // The room works on any branch, so this is no reason not to start it.
            if let Err(fault) = git.switch().await {
                eprintln!("The folder stays on its branch. {}", harmless(&fault.0));
            }
        }
        Ok(())
    }

    fn builder(&self) -> Result<Builder> {
        let mut builder = Builder::load(self.folder.path(), None)?;
        builder.environment.clone_from(&self.environment);
        Ok(builder)
    }

    fn is_declined(&self, name: &str) -> bool {
        fs::read_to_string(self.folder.data(DECLINED)).is_ok_and(|text| text.lines().any(|line| line == name))
    }

    /// Asks, unless the answer has been no before.
    fn offer(&mut self, name: &str, question: &str) -> Result<bool> {
        if self.is_declined(name) {
            return Ok(false);
        }
        let is_accepted = (self.ask)(&harmless(question))?;
        if !is_accepted {
            self.folder.prepare()?;
            writeln!(
                OpenOptions::new().create(true).append(true).open(self.folder.data(DECLINED))?,
                "{name}"
            )?;
        }
        Ok(is_accepted)
    }
}

fn first_commit(unsaved: &Unsaved) -> String {
    let files = match unsaved.count() {
        0 => "no files".into(),
        1 => "1 file".into(),
        count => format!("{count} files"),
    };
    let named = unsaved.left_out.iter().take(NAMED).map(|path| format!("`{path}`"));
    let more = (unsaved.left_out.len() > NAMED).then(|| format!("{} more", unsaved.left_out.len() - NAMED));
    let left_out = match named.chain(more).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => none,
        paths => format!(", leaving out {paths}"),
    };
    format!("Jobs need a commit to start from, and there is none. Make one of {files}{left_out}?")
}

/// The text of a room.toml with these keys under `[build]`, and all else as it was.
fn with_build(text: &str, lines: &[(&str, String)]) -> Result<String> {
    let body = text.trim_start_matches('\u{FEFF}');
    let mut document: DocumentMut = body.parse()?;
    let build = document.entry("build").or_insert_with(toml_edit::table);
    for (key, command) in lines {
        build[key] = toml_edit::value(command);
    }
    let edited = document.to_string();
    let edited =
        if body.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited };
    Ok(format!("{}{edited}", &text[..text.len() - body.len()]))
}

#[cfg(test)]
mod tests;
