//! The sandbox on macOS. It is untested there: only its profile and its home folder are tested, on Linux.
//!
//! macOS cannot mount things for one program. So the program gets a new home folder, of links to what it may use.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::cache::Cache;
use crate::view::{Access, Base, View};
use crate::{Cell, Environment, Program, symlink, toolchains};

pub(crate) const REMEDY: &str = "Start the room from a terminal that is not itself in a sandbox.";

/// Names and sizes are readable everywhere, since resolving a path needs those of the folders above it.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;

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
        if let Some(real) = toolchains::home(room).and_then(|home| home.canonicalize().ok()) {
            let home = furnish(&view, &real, &mut cache, &mut profile)?;
            for name in toolchains::variables().chain(["HOME"]) {
                let Some(value) = program.environment.get_mut(std::ffi::OsStr::new(name)) else { continue };
                let moved = Path::new(value)
                    .strip_prefix(&real)
                    .map(|below| home.iter().chain(below).collect::<PathBuf>());
                if let Some(moved) = moved.ok().filter(|moved| moved.exists()) {
                    *value = moved.into();
                }
            }
        }
    }
    let mut args = vec!["-p".into(), profile.text.into()];
    for (index, path) in profile.paths.iter().enumerate() {
        args.push(format!("-DP{index}=").into());
        args.last_mut().map(|arg: &mut std::ffi::OsString| arg.push(path));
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
            Access::Empty | Access::Text(_) | Access::Cached(_) => &["deny file-read-data file-write*"],
        };
        for rule in rules {
            self.text += &format!("({rule} (subpath (param \"P{}\")))\n", self.paths.len());
        }
        self.paths.push(path.to_owned());
    }
}
