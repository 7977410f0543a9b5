//! The sandbox on macOS. It is untested there: only its profile and its home folder are tested, on Linux.
//!
//! macOS cannot mount things for one program. So the program gets a new home folder, of links to what it may use.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::cache::Cache;
use crate::view::{Access, Base, View};
use crate::{Cell, Environment, Program, symlink, toolchains};

pub(crate) const REMEDY: &str = "Start the room from a terminal that is not itself in a sandbox.";

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;

/// Sizes and times are readable everywhere, since resolving a path needs those of the folders above it.
const END: &str = "(allow file-read-metadata)\n";

const NETWORK: &str = r#"(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

pub(crate) fn wrap(view: View, mut program: Program, cell: &Cell, room: &Environment) -> io::Result<Program> {
    let mut profile = Profile::new(cell);
    for (path, access) in view.rules() {
        profile.add(path, access);
    }
    if cell.has_cache() {
        let mut cache = Cache::open(&cell.cache)?;
        let temporary = cache.new_folder()?;
        profile.add(&temporary, &Access::Write);
        program
            .environment
            .extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temporary.clone().into())));
        if let Some(real) = toolchains::real_home(room) {
            let home = furnish(&view, &real, &mut cache, &mut profile)?;
            for name in toolchains::variables().chain(["HOME"]) {
                let Some(value) = program.environment.get_mut(OsStr::new(name)) else { continue };
                let moved = Path::new(value)
                    .strip_prefix(&real)
                    .map(|below| home.iter().chain(below).collect::<PathBuf>());
                if let Some(moved) = moved.ok().filter(|moved| moved.exists()) {
                    *value = moved.into();
                }
            }
        }
    }
    let mut args: Vec<OsString> = vec!["-p".into(), (profile.text + END).into()];
    for (index, path) in profile.paths.iter().enumerate() {
        args.push([OsStr::new(&format!("-DP{index}=")), path.as_os_str()].into_iter().collect());
    }
    args.extend(["--".into(), program.path.into()]);
    args.extend(program.args);
    Ok(Program { path: "/usr/bin/sandbox-exec".into(), args, ..program })
}

/// Makes the home folder that stands in for `real`.
fn furnish(view: &View, real: &Path, cache: &mut Cache, profile: &mut Profile) -> io::Result<PathBuf> {
    let home = cache.new_folder()?;
    profile.add(&home, &Access::Write);
    let mut linked: Option<&Path> = None;
    for (path, access) in view.rules() {
        let Ok(below) = path.strip_prefix(real) else { continue };
        // Making anything below a link would write in its target.
        if below.as_os_str().is_empty() || linked.is_some_and(|linked| path.starts_with(linked)) {
            continue;
        }
        let place = home.join(below);
        fs::create_dir_all(place.parent().unwrap_or(&home))?;
        let target = match access {
            Access::Empty | Access::Cached(Base::Never) => continue,
            Access::Text(text) => cache.new_file(text).inspect(|file| profile.add(file, &Access::Read))?,
            Access::Cached(Base::Useful) => {
                cache.kept(path).inspect(|kept| profile.add(kept, &Access::Write))?
            }
            _ => path.to_owned(),
        };
        symlink(&target, &place)?;
        linked = Some(path);
    }
    Ok(home)
}

/// The last rule that matches holds. Paths are parameters, so none can be read as a rule.
struct Profile {
    text: String,
    paths: Vec<PathBuf>,
}

impl Profile {
    fn new(cell: &Cell) -> Self {
        // Loopback is the machine's own here, so with no network only the job's port is open.
        let own_port = format!(
            "(allow network-bind network-inbound (local ip \"localhost:{0}\"))\n\
             (allow network-outbound (remote ip \"localhost:{0}\"))\n",
            cell.port
        );
        let network = match (cell.network, cell.port) {
            (true, _) => NETWORK,
            (false, 0) => "",
            (false, _) => &own_port,
        };
        Self { text: [BASE, network].concat(), paths: vec![] }
    }

    fn add(&mut self, path: &Path, access: &Access) {
        let rules: &[&str] = match access {
            Access::Link(_) => return,
            Access::Write => &["allow file-read* file-write*"],
            Access::Read | Access::Cached(Base::Needed) => &["allow file-read*", "deny file-write*"],
            Access::Empty | Access::Text(_) | Access::Cached(_) => &["deny file-read* file-write*"],
        };
        for rule in rules {
            self.text += &format!("({rule} (subpath (param \"P{}\")))\n", self.paths.len());
        }
        self.paths.push(path.to_owned());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::view::Rank;

    /// A job in a repository whose name would break out of a string, and a home with cargo in it.
    fn confined(root: &Path, network: bool) -> Program {
        let (home, repository) = (root.join("home"), root.join("a\") (b"));
        let cell = Cell {
            folder: repository.join("job"),
            cache: root.join("cache"),
            port: 4100,
            network,
            ..Cell::default()
        };
        for folder in [&cell.folder, &home.join(".cargo/bin"), &home.join(".ssh")] {
            fs::create_dir_all(folder).unwrap();
        }
        let mut view = View::default();
        view.hide(&repository);
        view.hide(&home.join(".ssh"));
        view.add(root, Access::Read, Rank::Shared);
        view.add(&home.join(".cargo"), Access::Cached(Base::Never), Rank::Shared);
        view.add(&home.join(".cargo/bin"), Access::Cached(Base::Needed), Rank::Shared);
        view.add(&home.join(".cargo/registry"), Access::Cached(Base::Useful), Rank::Shared);
        view.add(&cell.folder, Access::Write, Rank::Cell);
        let room: Environment = [("HOME".into(), home.into())].into();
        let program = Program {
            path: "/bin/sh".into(),
            args: vec!["-e".into()],
            environment: room.clone(),
            folder: root.into(),
        };
        wrap(view, program, &cell, &room).unwrap()
    }

    #[test]
    fn the_profile_opens_the_view_and_the_jobs_port() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let program = confined(&root, false);
        let run = Path::new(&program.environment[OsStr::new("HOME")]).parent().unwrap();
        let flat = root.to_str().unwrap().replace('/', "%-");
        let args = program.args.join("\n".as_ref()).into_string().unwrap();
        let args = args.replace(run.to_str().unwrap(), "RUN").replace(root.to_str().unwrap(), "ROOT");
        insta::assert_snapshot!(args.replace(&flat, "ROOT"));
        assert!(confined(&root, true).args[1].to_str().unwrap().contains(NETWORK));
    }

    #[test]
    fn the_home_folder_is_new_and_leads_to_toolchains_and_to_the_cache() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let home = || PathBuf::from(&confined(&root, false).environment[OsStr::new("HOME")]);
        let (first, second) = (home(), home());
        fs::write(first.join(".cargo/registry/crate"), "").unwrap();

        assert!(first != second && second.join(".cargo/registry/crate").exists());
        assert_eq!(second.join(".cargo/bin").read_link().unwrap(), root.join("home/.cargo/bin"));
        assert!(!second.join(".ssh").exists() && !root.join("home/.cargo/registry").exists());
    }
}
