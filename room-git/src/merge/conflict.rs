//! What git could not merge, and how both sides reach an agent.

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};
use room_core::port::{Change, Commit};

use crate::Result;
use crate::host::Host;
use crate::objects::{Entries, Entry, FILE, GITLINK, file_name, folder_of, listed};
use crate::run::fields;

/// Ends the name of a file that explains a conflict, or holds one side of it.
pub const NOTE: &str = ".room-conflict";

#[derive(Default)]
pub struct Conflict {
    pub path: BString,
    pub base: Option<Entry>,
    /// The side of the commit that is merged onto.
    pub ours: Option<Entry>,
    pub theirs: Option<Entry>,
    /// What git said, by kind.
    reports: Vec<(String, String)>,
}

/// The merged tree, and what is unsettled in it.
pub async fn merge_trees(host: &Host, onto: &Commit, change: &Change) -> Result<(String, Vec<Conflict>)> {
    // Git finds the merge base by itself, so both sides are made children of the change's.
    let base = [&change.base];
    let (ours, theirs, merge) = tokio::try_join!(
        host.stand_in(onto, &base),
        host.stand_in(&change.work, &base),
        host.git_at(onto, &["merge-tree", "--write-tree", "-z"]),
    )?;
    let output = merge.args([&*ours.0, &theirs.0]).output().await?;
    let mut fields = fields(&output.stdout);
    let (Some(0 | 1), Some(tree)) = (output.code, fields.next()) else { return Err(output.fault()) };

    let mut conflicts = BTreeMap::<BString, Conflict>::new();
    for ([mode, id, stage], path) in fields.by_ref().map_while(listed) {
        let conflict = conflicts.entry(path).or_default();
        *match stage.as_str() {
            "1" => &mut conflict.base,
            "2" => &mut conflict.ours,
            _ => &mut conflict.theirs,
        } = Some(Entry { mode, id });
    }
    while let Some(count) = fields.next().and_then(|count| count.to_str().ok()?.parse().ok()) {
        let paths: Vec<BString> = fields.by_ref().take(count).map(BString::from).collect();
        let mut text = || fields.next().unwrap_or_default().to_str_lossy().trim_end().to_owned();
        let (kind, words) = (text(), text());
        if !kind.starts_with("CONFLICT") {
            continue;
        }
        let words = words.replace(&*ours.0, "ours").replace(&*theirs.0, "theirs");
        // Some conflicts, such as a folder that was split in two, belong to no file.
        if let Some(first) = paths.first().filter(|_| !paths.iter().any(|path| conflicts.contains_key(path)))
        {
            conflicts.entry(first.clone()).or_default();
        }
        for path in &paths {
            conflicts
                .entry(path.clone())
                .and_modify(|conflict| conflict.reports.push((kind.clone(), words.clone())));
        }
    }
    let conflicts = conflicts.into_iter().map(|(path, conflict)| Conflict { path, ..conflict });
    Ok((tree.to_str_lossy().into(), conflicts.collect()))
}

impl Conflict {
    /// Whether both sides are text files, and only their lines are at odds.
    pub fn is_in_text(&self) -> bool {
        let (Some(ours), Some(theirs)) = (&self.ours, &self.theirs) else { return false };
        ours.is_file()
            && theirs.is_file()
            && (self.base.is_some() || ours.mode == theirs.mode)
            && self.reports.iter().all(|(kind, _)| kind == "CONFLICT (contents)")
    }

    /// The files to add beside `merged`, unless markers in it say everything.
    pub async fn explain(&self, host: &Host, merged: Option<&Entry>) -> Result<Entries> {
        let mut files = Entries::new();
        if let Some(merged) = merged.filter(|_| self.is_in_text())
            && [&self.ours, &self.theirs]
                .iter()
                .all(|side| side.as_ref().is_some_and(|side| side.id != merged.id))
            && host.blob(&merged.id).await?.contains_str("<<<<<<< ")
        {
            return Ok(files);
        }
        let mut note = format!(
            "Git could not merge {}. \"Ours\" is the room's branch, and \"theirs\" is the change.\n\n",
            self.path
        );
        note.extend(self.reports.iter().map(|(_, words)| format!("{words}\n")));
        for (name, side) in [("ours", &self.ours), ("theirs", &self.theirs)] {
            let place = match side {
                None => "nothing at this path".into(),
                Some(side) if side.mode == GITLINK => format!("a submodule at {}", side.id),
                Some(side) if Some(side) == merged => format!("{} (mode {})", self.path, side.mode),
                Some(side) => {
                    let path = self.beside(&format!(".{name}{NOTE}"));
                    let place = format!("{path} (it had mode {})", side.mode);
                    files.insert(path, Entry { mode: FILE.into(), id: side.id.clone() });
                    place
                }
            };
            note += &format!("\n{name}: {place}");
        }
        note +=
            &format!("\n\nLeave the files as they should be, then delete those whose names end in {NOTE}.\n");
        files.insert(self.beside(NOTE), host.write_file(note).await?);
        Ok(files)
    }

    fn beside(&self, ending: &str) -> BString {
        // File systems allow a name 255 bytes.
        let name = file_name(&self.path);
        [folder_of(&self.path), &name[name.len().saturating_sub(230)..], ending.as_bytes()].concat().into()
    }
}
