//! Reading and writing blobs, trees and commits, with no index or working tree.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use bstr::{BString, ByteSlice};
use room_core::port::Commit;

use crate::Result;
use crate::host::{Host, ROOM_EMAIL};
use crate::run::{Run, fields};

pub const FILE: &str = "100644";
pub const GITLINK: &str = "160000";
const TREE: &str = "040000";

/// What a tree holds at a path.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    pub mode: String,
    pub id: String,
}

impl Entry {
    pub fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }

    fn kind(&self) -> &str {
        match self.mode.as_str() {
            TREE => "tree",
            GITLINK => "commit",
            _ => "blob",
        }
    }
}

/// Entries by path.
pub type Entries = BTreeMap<BString, Entry>;

pub enum Author<'a> {
    Person(&'a str),
    Host,
    /// At a fixed time, so that the same tree gives the same commit.
    Snapshot,
}

/// Splits `word word word<tab>path`, as git lists trees and conflicts.
pub fn listed(line: &[u8]) -> Option<([String; 3], BString)> {
    let (words, path) = line.split_once_str("\t")?;
    let words: Vec<_> = words.to_str().ok()?.split(' ').map(String::from).collect();
    Some((words.try_into().ok()?, path.into()))
}

pub fn entries<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Entries {
    lines.filter_map(listed).map(|([mode, _, id], path)| (path, Entry { mode, id })).collect()
}

pub fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit_once_str("/").map_or(path, |(_, name)| name)
}

/// With its last `/`, and empty at the root.
pub fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.len() - file_name(path).len()]
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Those of many objects, in order. `cat_file` is that command, run where they are.
pub async fn contents(cat_file: Run, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
    let all = cat_file.args(["--batch=%(objectsize)"]).input(ids.join("\n")).bytes().await?;
    let (mut rest, mut blobs) = (&all[..], Vec::new());
    while let Some((size, after)) = rest.split_once_str("\n") {
        let size = size.to_str_lossy().parse().ok();
        blobs.push(after[..size.unwrap_or(0)].to_vec());
        rest = &after[size.map_or(0, |size| size + 1)..];
    }
    Ok(blobs)
}

impl Host {
    /// The output of `ls-tree`.
    pub async fn entries(&self, args: &[&str]) -> Result<Entries> {
        Ok(entries(fields(&self.git(&["ls-tree", "-z"]).args(args).bytes().await?)))
    }

    pub async fn blob(&self, id: &str) -> Result<Vec<u8>> {
        self.git(&["cat-file", "blob", id]).bytes().await
    }

    /// Many blobs, in order, from one process.
    pub async fn blobs(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        contents(self.git(&["cat-file"]), ids).await
    }

    pub async fn write_file(&self, content: impl Into<Vec<u8>>) -> Result<Entry> {
        let id = self.git(&["hash-object", "-w", "--stdin"]).input(content).text().await?;
        Ok(Entry { mode: FILE.into(), id })
    }

    /// A tree with some entries added or replaced.
    pub async fn edit_tree(&self, tree: Option<&str>, edits: Entries) -> Result<String> {
        let mut entries = match tree {
            Some(tree) if edits.is_empty() => return Ok(tree.into()),
            Some(tree) => self.entries(&[tree]).await?,
            None => Entries::new(),
        };
        let mut folders = BTreeMap::<BString, Entries>::new();
        for (path, entry) in edits {
            match path.split_once_str("/") {
                Some((name, rest)) if entries.get(name.as_bstr()).is_none_or(|old| old.mode == TREE) => {
                    folders.entry(name.into()).or_default().insert(rest.into(), entry)
                }
                // A file where a folder is wanted must not be lost, so the new one goes beside it.
                _ => entries.insert(path.replace("/", "_").into(), entry),
            };
        }
        for (name, edits) in folders {
            let id = Box::pin(self.edit_tree(entries.get(&name).map(|old| old.id.as_str()), edits)).await?;
            entries.insert(name, Entry { mode: TREE.into(), id });
        }
        let lines = entries.iter().flat_map(|(name, entry)| {
            [format!("{} {} {}\t", entry.mode, entry.kind(), entry.id).as_bytes(), name, b"\0"].concat()
        });
        self.git(&["mktree", "-z"]).input(lines.collect::<Vec<_>>()).text().await
    }

    pub async fn commit(
        &self,
        tree: &str,
        parents: &[&Commit],
        author: Author<'_>,
        message: &str,
    ) -> Result<Commit> {
        let by = |run: Run, name: &str, email: &str| {
            run.env("GIT_AUTHOR_NAME", name).env("GIT_AUTHOR_EMAIL", email)
        };
        let run = self.git(&["commit-tree", "--no-gpg-sign", tree]);
        let run = run.args(parents.iter().flat_map(|parent| ["-p", &*parent.0]));
        let run = match author {
            Author::Person(name) if name.contains(char::is_alphanumeric) => {
                let mailbox =
                    name.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-");
                by(run, &name.replace(char::is_control, " "), &format!("{mailbox}@room.invalid"))
            }
            Author::Host if self.has_identity().await? => run,
            Author::Person(_) | Author::Host => by(run, "Room", ROOM_EMAIL),
            Author::Snapshot => {
                let date = "2000-01-01T00:00:00Z";
                by(run, "Room", ROOM_EMAIL).env("GIT_AUTHOR_DATE", date).env("GIT_COMMITTER_DATE", date)
            }
        };
        let message = format!("{}\n", message.replace('\0', "").trim_end());
        Ok(Commit(run.input(message).text().await?.into()))
    }

    /// A commit with the files of `commit`, and another history.
    pub async fn stand_in(&self, commit: &Commit, parents: &[&Commit]) -> Result<Commit> {
        self.commit(&format!("{commit}^{{tree}}"), parents, Author::Snapshot, &commit.0).await
    }

    async fn has_identity(&self) -> Result<bool> {
        let ask = Run::new("git var", self.program.clone());
        Ok(ask.args(["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).output().await?.is_ok())
    }
}
