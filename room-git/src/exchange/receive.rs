//! Taking a teammate's pack. It stays in a folder of its own until nothing is found against it.
//!
//! The commits keep their ids, so no agent can mend their history, and a review shows only their sum. What must never
//! be in the branch is therefore looked for in every one of them, and refused here.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use room_core::port::{Change, Commit, Fault, Pack, Received};
use tokio_util::compat::FuturesAsyncReadCompatExt;

use super::{is_id, range};
use crate::host::{Host, ROOM_EMAIL};
use crate::merge::SIZE_LIMIT;
use crate::objects::contents;
use crate::run::{Keep, Run, cannot, fields};
use crate::{Result, change};

/// Under it, a ref for each push keeps its commits until they have landed.
const PUSHED: &str = "refs/room/pushed";
const MAX_COMMITS: usize = 1000;
/// Of all new objects together, unpacked.
const MAX_UNPACKED: u64 = 1 << 30;
const MESSAGES_READ: usize = 1 << 20;
const REWRITE: &str = "Take it out of every commit, with `git rebase -i`, and push again.";

/// The commits of one push, where git can read them beside the host's.
struct Incoming<'a> {
    host: &'a Host,
    objects: &'a Path,
    head: &'a Commit,
    tip: Commit,
}

struct Object {
    id: String,
    size: u64,
    /// Empty for a commit.
    path: String,
}

impl Object {
    fn name(&self) -> String {
        match self.path.is_empty() {
            true => format!("Commit {}", &self.id[..8]),
            false => format!("`{}`, in one of your commits,", self.path),
        }
    }
}

impl Host {
    pub async fn receive(&self, head: &Commit, pack: Pack) -> Result<Received> {
        if !is_id(head) || head.0.len() != self.no_id().len() {
            return Err(Fault("That is not a commit's whole id. Push with `room push`.".into()));
        }
        let _turn = self.transfers.acquire().await;
        let failed = cannot("make a temporary folder");
        let folder = tempfile::TempDir::with_prefix_in("incoming-", &self.options.data).map_err(&failed)?;
        fs::create_dir(folder.path().join("pack")).map_err(&failed)?;
        let incoming = Incoming { host: self, objects: folder.path(), head, tip: self.branch().await?.tip };

        incoming.unpack(pack).await?;
        incoming.check_history().await?;
        incoming.check_commits().await?;
        let objects = incoming.new_objects().await?;
        incoming.check_paths().await?;
        incoming.check_contents(&objects).await?;
        let messages = incoming.messages().await?;
        incoming.admit().await?;

        let base = self.fork_point(&incoming.tip, head).await?.ok_or_else(incomplete)?;
        let change = Change { base, work: head.clone() };
        Ok(Received { files: change::files(&self.deltas(&change).await?), change, messages })
    }
}

impl Incoming<'_> {
    /// It reads the host's objects and the pack's.
    fn git(&self, args: &[&str]) -> Run {
        self.host.git(args).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(self.objects))
    }

    fn range(&self) -> String {
        range(self.head, std::slice::from_ref(&self.tip))
    }

    /// A thin pack is refused, since it could be made to copy from any object of the host's.
    async fn unpack(&self, pack: Pack) -> Result<()> {
        let index = self.host.git(&["index-pack", "--strict", "--stdin"]).input_stream(pack.bytes.compat());
        let index = index.env("GIT_OBJECT_DIRECTORY", self.objects);
        let index = index.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&self.host.objects[0]));
        match index.output().await? {
            output if output.is_ok() => Ok(()),
            output if output.is_late || output.is_disk_full() => Err(output.fault()),
            output => Err(Fault(format!(
                "Git does not accept what was sent: {}. Look at your clone with `git fsck --strict`.",
                output.complaint()
            ))),
        }
    }

    async fn check_history(&self) -> Result<()> {
        let alone =
            self.host.git(&["cat-file", "-t", &self.head.0]).env("GIT_OBJECT_DIRECTORY", self.objects);
        let is_sent = alone.output().await?.stdout == b"commit\n";
        let base = match is_sent {
            true => self.git(&["merge-base", &self.tip.0, &self.head.0]).commit().await?,
            false => return Err(incomplete()),
        };
        match base {
            Some(base) if base != *self.head => Ok(()),
            Some(_) => Err(Fault("The room's branch has these commits already, so there is nothing to push.".into())),
            None => Err(Fault(
                "These commits share no history with the room's branch. Run `room pull`, and make them on top of it."
                    .into(),
            )),
        }
    }

    fn log(&self, format: &str) -> Run {
        let log = self.git(&["rev-list", "--stdin", "--no-commit-header", "--encoding=UTF-8"]);
        log.args([format!("--format={format}")]).input(self.range())
    }

    async fn check_commits(&self) -> Result<()> {
        let commits = self.log("%H %ce").args([format!("-n{}", MAX_COMMITS + 1)]).text().await?;
        if commits.lines().count() > MAX_COMMITS {
            return Err(Fault(format!(
                "A push may have {MAX_COMMITS} commits at most. Push fewer at a time."
            )));
        }
        // Shipping asks the owner about every commit but the room's own.
        match commits
            .lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(_, email)| email.trim() == ROOM_EMAIL)
        {
            Some((id, _)) => Err(Fault(format!(
                "Commit {} names the room as its committer, but is not on its branch. Drop it or commit it anew, with \
                 `git rebase -i`, and push again.",
                Commit(id.into()).short()
            ))),
            None => Ok(()),
        }
    }

    async fn messages(&self) -> Result<Vec<String>> {
        let log = self.log("%B%x00").args(["--no-merges", "--topo-order", "--reverse"]);
        let log = log.keep(Keep::First(MESSAGES_READ)).text().await?;
        Ok(log.split_terminator('\0').map(|message| message.trim().into()).collect())
    }

    /// Each must have come in the pack. Otherwise a push could name an object of the host's, and read it in the diff.
    async fn new_objects(&self) -> Result<Vec<Object>> {
        let list = self.git(&["rev-list", "--stdin", "--objects"]).input(self.range()).bytes().await?;
        let ask = self.host.git(&["cat-file", "--batch-check=%(objectname) %(objectsize) %(rest)"]);
        let sizes = ask.env("GIT_OBJECT_DIRECTORY", self.objects).input(list).bytes().await?;
        let objects = sizes.lines().map(|line| {
            let line = line.to_str_lossy();
            let mut words = line.splitn(3, ' ');
            let (id, size) = (words.next()?.into(), words.next()?.parse().ok()?);
            Some(Object { id, size, path: words.next().unwrap_or_default().into() })
        });
        objects.collect::<Option<_>>().ok_or_else(incomplete)
    }

    /// Checking out such a commit, as a bisection does, would overwrite the running room's own files.
    async fn check_paths(&self) -> Result<()> {
        let commits = self.git(&["rev-list", "--stdin"]).input(self.range()).bytes().await?;
        let list = self.git(&["diff-tree", "--stdin", "-r", "-z", "-c", "--root", "--no-renames"]);
        let list = list.args(["--no-commit-id", "--name-only"]).input(commits).bytes().await?;
        match fields(&list).map(ByteSlice::to_str_lossy).find(|path| self.host.is_in_data(path)) {
            Some(path) => Err(Fault(format!("`{path}` is in the room's data folder. {REWRITE}"))),
            None => Ok(()),
        }
    }

    async fn check_contents(&self, objects: &[Object]) -> Result<()> {
        if let Some(large) = objects.iter().find(|object| object.size > SIZE_LIMIT) {
            return Err(Fault(format!(
                "{} is larger than {} MiB. {REWRITE}",
                large.name(),
                SIZE_LIMIT >> 20
            )));
        }
        if objects.iter().map(|object| object.size).sum::<u64>() > MAX_UNPACKED {
            let most = MAX_UNPACKED >> 30;
            return Err(Fault(format!(
                "A push may be {most} GiB at most, unpacked. Push fewer commits at a time."
            )));
        }
        let mut secrets = self.host.secrets().await?;
        let mut rest = objects;
        // In batches, so that a large push is never all in memory.
        while !rest.is_empty() && !secrets.is_empty() {
            let mut size = 0;
            let fits = rest.iter().take_while(|object| {
                size += object.size;
                size <= SIZE_LIMIT
            });
            let (batch, later) = rest.split_at(fits.count());
            let ids: Vec<_> = batch.iter().map(|object| &*object.id).collect();
            for (object, content) in batch.iter().zip(contents(self.git(&["cat-file"]), &ids).await?) {
                while let Some(at) = secrets.iter().position(|secret| content.contains_str(secret)) {
                    if !self.host.is_public(&secrets.swap_remove(at), &self.tip).await? {
                        return Err(Fault(format!(
                            "{} holds a secret of the room's or from a copied file. {REWRITE}",
                            object.name()
                        )));
                    }
                }
            }
            rest = later;
        }
        Ok(())
    }

    /// Copies what the commits need, and nothing else that the pack may hold. It keeps their deltas, and seeks no more.
    async fn admit(&self) -> Result<()> {
        let copy = self.git(&["pack-objects", "--quiet", "--revs", "--no-sparse", "--window=0"]);
        copy.args([self.host.objects[0].join("pack/pack")]).input(self.range()).done().await?;
        self.host.set_ref(&format!("{PUSHED}/{}", self.head), Some(self.head)).await?;
        for landed in self.host.refs(&["--merged", &self.tip.0, PUSHED]).await?.keys() {
            self.host.set_ref(landed, None).await?;
        }
        Ok(())
    }
}

fn incomplete() -> Fault {
    Fault("What was sent lacks a part of your commits. Run `room push` again.".into())
}

/// As one entry of a list of folders, whatever its name holds.
fn quoted(folder: &Path) -> String {
    format!("\"{}\"", folder.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
