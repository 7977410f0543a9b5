//! The sandbox on Linux.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use crate::cache::{Cache, clear_way};
use crate::platform::{is_executable, is_root};
use crate::view::{Access, Base, Rank, View};
use crate::{Cell, Environment, Program, environment, remedy, toolchains};

/// A `command` agent or a browser may nest its own sandbox inside, so user namespaces stay allowed.
const ISOLATION: [&str; 5] = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];

/// The name by which a program knows its checkout on Linux. The true one is under `.room`, and many tools, such as
/// Express's `sendFile`, refuse any path with a hidden folder in it.
pub const CHECKOUT: &str = "/checkout";

/// The id that root goes by. As 0 with no capabilities, it could not start a nested sandbox.
const ROOT_INSIDE: &str = "65534";

/// Whether overlays work, by bubblewrap and cache: it depends on the cache's file system too.
static OVERLAYS: Mutex<BTreeMap<(PathBuf, PathBuf), bool>> = Mutex::new(BTreeMap::new());

/// Variables go through bubblewrap's environment, since anyone can read its arguments.
pub(crate) fn wrap(mut view: View, program: Program, cell: &Cell, room: &Environment) -> io::Result<Program> {
    let found =
        environment::search_path(room).map(|folder| folder.join("bwrap")).find(|path| is_executable(path));
    let bwrap =
        found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, remedy::for_missing("/".as_ref())))?;

    let home = toolchains::real_home(room);
    let mut args = Args::default();
    args.words(&ISOLATION);
    if cell.network {
        args.words(&["--share-net"]);
    }
    args.words(&["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", "/var/tmp"]);
    if is_root() {
        // Root may change the kernel's settings even with no capabilities.
        args.words(&["--ro-bind", "/proc/sys", "/proc/sys"]);
        args.words(&["--uid", ROOT_INSIDE, "--gid", ROOT_INSIDE]);
        if let Some(home) = home.as_ref().filter(|_| cell.has_cache()) {
            // Java looks the home folder up by id.
            let others = fs::read_to_string("/etc/passwd").unwrap_or_default();
            let users = format!("root:x:{ROOT_INSIDE}:{ROOT_INSIDE}::{}:/bin/sh\n{others}", home.display());
            view.add("/etc/passwd".as_ref(), Access::Text(users), Rank::Shared);
        }
    }
    let mut mounts = Mounts { args, bwrap: &bwrap, view: &view, cell, cache: None, made: BTreeMap::new() };
    for (path, access) in view.rules() {
        mounts.add(path, access)?;
    }
    let mut args = mounts.args;
    if let Some(home) = home {
        args.option("--dir", &[&home]);
    }
    // A mask inside the checkout would not hold under a second name.
    let has_mask = view.rules().any(|(path, _)| path != cell.folder && path.starts_with(&cell.folder));
    match program.folder.strip_prefix(&cell.folder) {
        Ok(below) if !has_mask => {
            args.option("--bind", &[&cell.folder, CHECKOUT.as_ref()]);
            args.option("--chdir", &[Path::new(CHECKOUT).join(below).components().as_path()]);
        }
        _ => args.option("--chdir", &[&program.folder]),
    }
    args.option("--", &[&program.path]);
    args.0.extend(program.args);
    Ok(Program { path: bwrap, args: args.0, ..program })
}

#[derive(Default)]
struct Args(Vec<OsString>);

impl Args {
    fn words(&mut self, words: &[&str]) {
        self.0.extend(words.iter().map(Into::into));
    }

    fn option(&mut self, name: &str, paths: &[&Path]) {
        self.words(&[name]);
        self.0.extend(paths.iter().map(Into::into));
    }

    fn overlay(&mut self, real: &Path, writes: &Path, work: &Path) {
        self.option("--overlay-src", &[real]);
        self.option("--overlay", &[writes, work, real]);
    }
}

/// Turns a view's rules into mounts.
struct Mounts<'a> {
    args: Args,
    bwrap: &'a Path,
    view: &'a View,
    cell: &'a Cell,
    cache: Option<Cache>,
    /// Each mount so far, with the folder of the cache that takes its writes.
    made: BTreeMap<&'a Path, Option<PathBuf>>,
}

impl<'a> Mounts<'a> {
    fn add(&mut self, path: &'a Path, access: &Access) -> io::Result<()> {
        let above = path
            .ancestors()
            .find_map(|one| Some((self.made.get(one)?.clone(), path.strip_prefix(one).ok()?)));
        let in_cache = above.and_then(|(kept, below)| Some((kept?, below)));
        let has_base = matches!(access, Access::Cached(Base::Useful | Base::Needed)) && path.is_dir();
        let is_overlay = has_base && self.has_overlays()?;
        let is_plain = !is_overlay && matches!(access, Access::Cached(Base::Never | Base::Useful));
        if let Some((kept, below)) = &in_cache {
            if is_plain && !self.view.shows_above(path) {
                return Ok(());
            }
            match access {
                Access::Link(_) => {
                    clear_way(kept, below, false)?;
                    // Whatever is left there would stop the link from being made.
                    let _ = fs::remove_file(kept.join(below));
                }
                _ => clear_way(kept, below, is_plain || path.is_dir())?,
            }
        }
        let kept = if is_overlay || is_plain { Some(self.cache()?.kept(path)?) } else { None };
        match (access, &kept) {
            (_, Some(kept)) if is_overlay => {
                let work = self.cache()?.new_folder()?;
                self.args.overlay(path, kept, &work);
            }
            (_, Some(kept)) => self.args.option("--bind", &[kept, path]),
            (Access::Read | Access::Cached(_), _) => self.args.option("--ro-bind", &[path, path]),
            (Access::Write, _) => self.args.option("--bind", &[path, path]),
            (Access::Empty, _) if path.is_dir() => self.args.option("--tmpfs", &[path]),
            (Access::Empty, _) => self.args.option("--ro-bind", &["/dev/null".as_ref(), path]),
            (Access::Link(target), _) => self.args.option("--symlink", &[target, path]),
            (Access::Text(text), _) => {
                let file = self.cache()?.new_file(text)?;
                self.args.option("--ro-bind", &[&file, path]);
            }
        }
        self.made.insert(path, kept);
        Ok(())
    }

    fn cache(&mut self) -> io::Result<&mut Cache> {
        match &mut self.cache {
            Some(cache) => Ok(cache),
            none => Ok(none.insert(Cache::open(&self.cell.cache)?)),
        }
    }

    fn has_overlays(&mut self) -> io::Result<bool> {
        let key = (self.bwrap.to_owned(), self.cell.cache.clone());
        let known = || OVERLAYS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known().get(&key) {
            return Ok(*answer);
        }
        let answer = self.try_overlays()?;
        known().insert(key, answer);
        Ok(answer)
    }

    /// All share one folder for their writes, and there are two at least. Some kernels refuse that, and those would
    /// refuse a program that starts while the last is dying.
    fn try_overlays(&mut self) -> io::Result<bool> {
        let mut args = Args::default();
        args.words(&ISOLATION);
        args.words(&["--ro-bind", "/", "/"]);
        let (writes, spare) = (self.cache()?.new_folder()?, self.cache()?.new_folder()?);
        let bases = self
            .view
            .rules()
            .filter(|(_, access)| matches!(access, Access::Cached(Base::Useful | Base::Needed)));
        for real in bases.map(|(path, _)| path).filter(|path| path.is_dir()).chain([spare.as_path()]) {
            args.overlay(real, &writes, &self.cache()?.new_folder()?);
        }
        args.words(&["/bin/sh", "-c", ":"]);
        Ok(Command::new(self.bwrap).args(args.0).env_clear().output()?.status.success())
    }
}
