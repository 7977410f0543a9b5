//! `story.md`.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use super::Story;
use crate::job::{Job, escape};
use crate::{Language, Room, phrase};

/// The second is for a project that has a file of the first name.
pub const PATHS: [&str; 2] = ["story.md", "room-story.md"];

/// The first line. It stops fitting once a person has edited the rest.
fn seal(body: &str) -> String {
    let digest = Sha256::digest(body.replace('\r', ""));
    let digest: String = digest.iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    format!("<!-- Room rewrites this file at each landing, unless someone else has edited it. {digest} -->")
}

/// Whether the room wrote this, and nobody has changed it.
pub fn is_rooms(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(first, body)| first.trim_end() == seal(body))
}

impl Story {
    /// In Markdown. Only what has landed is in it.
    pub fn page(&self, language: Language) -> String {
        let other = phrase!("story-other").say(language);
        let features = self.features().map(|(id, it)| (Some(id), it.title.as_str(), it.description.as_str()));
        let mut page = format!("# {}\n", phrase!("story-title").say(language));
        for (id, title, description) in features.chain([(None, other.as_str(), "")]) {
            if self.changes(id).next().is_some() {
                let _ = write!(page, "\n## {}\n\n", escape(title));
                page.extend((!description.is_empty()).then(|| escape(description) + "\n\n"));
            }
            for entry in self.changes(id) {
                let credit =
                    phrase!("story-credit", author = escape(&entry.author), id = entry.job).say(language);
                let _ = writeln!(page, "- {} ({credit})", escape(&entry.title));
            }
        }
        page
    }
}

impl Room {
    /// The file as it will be once this job, and those ahead of it in the line, have landed.
    pub fn story_file(&self, job: &Job) -> String {
        let mut story = self.story().clone();
        self.line()
            .into_iter()
            .take_while(|ahead| ahead.id != job.id)
            .chain([job])
            .for_each(|it| story.land(it));
        let body = story.page(self.settings.language);
        format!("{}\n{body}", seal(&body))
    }
}
