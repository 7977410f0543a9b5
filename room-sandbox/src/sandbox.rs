//! What a job's programs may reach.

use std::env::consts::OS;
use std::io;
use std::path::{Path, PathBuf};

use tokio::io::AsyncReadExt;

use crate::view::{Access, Rank, View};
use crate::{Environment, Program, bubblewrap, environment, programs, remedy, seatbelt, system, toolchains};

const UNSUPPORTED: &str =
    "Jobs have a sandbox only on Linux and macOS. On Windows, run `wsl --install` and start the room there.";

const WAY_OUT: &str =
    "To run jobs with no sandbox, which is unsafe, set `sandbox = \"none\"` under `[build]`.";

/// Hidden by their own names too, since either may be a link that leads out of the room's folder.
const ROOMS_OWN: [&str; 2] = [".env", ".room"];

/// The rules that all of a room's jobs share. It has no `Debug`, because the environment may hold secrets.
#[derive(Clone, Default)]
pub struct Sandbox {
    /// `sandbox = "none"`: programs get the same variables, and can reach all that the room can.
    pub is_off: bool,
    /// The room's own. A confined program gets only what toolchains need of it.
    pub environment: Environment,
    /// Never readable, even inside something that is: the room's folder and the host's working tree. Of one that
    /// holds the home folder, the toolchains show.
    pub hidden: Vec<PathBuf>,
    /// What the owner lets jobs read, beyond the system and the usual toolchains.
    pub readable: Vec<PathBuf>,
    /// Whether a job's commands and the check have the network.
    pub network: bool,
}

/// One program's part of the machine. These paths are reachable even under a hidden folder, by the same names.
#[derive(Debug, Clone, Default)]
pub struct Cell {
    /// The checkout, which it may write.
    pub folder: PathBuf,
    /// Where its writes to the home folder's caches go. It outlives the program, which does not see it by this name.
    /// Leave it empty for a program that needs nothing of the home folder: that starts sooner.
    pub cache: PathBuf,
    /// Given as `PORT` and `ROOM_PORT`.
    pub port: u16,
    pub network: bool,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl Cell {
    pub(crate) fn has_cache(&self) -> bool {
        !self.cache.as_os_str().is_empty()
    }
}

impl Sandbox {
    /// Describes the sandbox in a few words, or says why there is none and which command mends that.
    pub async fn probe(&self) -> Result<String, String> {
        if self.is_off {
            return Ok("none: jobs can reach all that the room can".into());
        }
        self.try_out().await.map_err(|error| format!("{error} {WAY_OUT}"))?;
        let name = if OS == "macos" { "sandbox-exec (untested)" } else { "bubblewrap" };
        let view = self.shared_view(&environment::with_home(&self.environment), &Cell::default());
        Ok(match self.readable.iter().find(|path| !view.reaches(path)) {
            Some(path) => format!(
                "{name}, but jobs cannot read {}: it is missing, a login, or in the project. Take it out of `read`, \
                 and name the project's own files under `copy`",
                path.display()
            ),
            None => name.into(),
        })
    }

    /// `program`, confined to `cell`. Its own variables are added to those that toolchains need.
    ///
    /// Arguments may be appended to the result, which is good for a day.
    pub fn confine(&self, mut program: Program, cell: &Cell) -> io::Result<Program> {
        if self.is_off {
            let given = environment::for_job(&self.environment, cell.port);
            program.environment = given.into_iter().chain(program.environment).collect();
            return Ok(program);
        }
        let wrap = match OS {
            "linux" => bubblewrap::wrap,
            "macos" => seatbelt::wrap,
            _ => return Err(io::Error::new(io::ErrorKind::Unsupported, UNSUPPORTED)),
        };
        program.folder = std::path::absolute(&program.folder)?;
        let room = environment::with_home(&self.environment);
        let view = self.view(&room, &program, cell)?;
        let mut given = environment::for_job(&room, cell.port);
        toolchains::forget_unseen(&mut given, &view);
        // The room's temporary folder is out of reach.
        given.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), "/tmp".into())));
        program.environment = given.into_iter().chain(program.environment).collect();
        wrap(view, program, cell, &room)
    }

    /// All but the cell's own paths.
    fn shared_view(&self, room: &Environment, cell: &Cell) -> View {
        let mut view = View::distrusting(cell.writable.iter().chain([&cell.folder, &cell.cache]));
        let home = environment::path(room, "HOME").and_then(|home| home.canonicalize().ok());
        let holds_home = |folder: &&PathBuf| {
            folder.canonicalize().is_ok_and(|real| home.as_ref().is_some_and(|home| home.starts_with(real)))
        };
        let (around_home, others): (Vec<_>, Vec<_>) = self.hidden.iter().partition(holds_home);
        for path in others.into_iter().chain([&cell.cache]) {
            view.hide(path);
        }
        for path in self.hidden.iter().flat_map(|folder| ROOMS_OWN.map(|name| folder.join(name))) {
            view.hide(&path);
        }
        system::show(&mut view, cell.network);
        toolchains::hide_secrets(&mut view, room);
        if cell.has_cache() {
            toolchains::show(&mut view, room);
            programs::show_all(&mut view, room);
        }
        for path in environment::certificates(room) {
            view.add(&path, Access::Read, Rank::Shared);
        }
        // Late, so as not to void the toolchains.
        for path in around_home {
            view.hide(path);
        }
        for path in &self.readable {
            view.add(path, Access::Read, Rank::Shared);
        }
        view
    }

    fn view(&self, room: &Environment, program: &Program, cell: &Cell) -> io::Result<View> {
        if !cell.folder.is_dir() {
            let message = format!("The checkout {} is missing. Retry the job.", cell.folder.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        let mut view = self.shared_view(room, cell);
        for path in &cell.readable {
            view.add(path, Access::Read, Rank::Cell);
        }
        for path in cell.writable.iter().chain([&cell.folder]) {
            view.add(path, Access::Write, Rank::Cell);
        }
        if let Some(path) = Some(program.folder.join(&program.path)).filter(|path| path.is_file()) {
            programs::show_one(&mut view, &path);
        }
        if let Some((path, _)) =
            view.rules().find(|(path, _)| ["/", "/proc", "/dev"].map(Path::new).contains(path))
        {
            let message =
                format!("A job that can read {} has no sandbox. Name narrower folders.", path.display());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        Ok(view)
    }

    async fn try_out(&self) -> io::Result<()> {
        let scratch = tempfile::tempdir().map_err(|error| {
            io::Error::other(format!("The sandbox needs a temporary folder: {error}. Set TMPDIR to one."))
        })?;
        let folder = scratch.path().to_owned();
        let cell = Cell { folder: folder.clone(), network: self.network, ..Cell::default() };
        let shell = Program { path: "/bin/sh".into(), args: vec![], environment: Environment::new(), folder };
        let confined = self.confine(shell.with_args(["-c", ":"]), &cell)?;
        let complaint = match confined.spawn() {
            Ok((mut child, mut pipes)) => {
                let mut complaint = Vec::new();
                pipes.stderr.read_to_end(&mut complaint).await?;
                match child.wait().await? {
                    status if status.success() => return Ok(()),
                    status if complaint.is_empty() => status.to_string(),
                    _ => String::from_utf8_lossy(&complaint).into_owned(),
                }
            }
            Err(error) => format!("{}: {error}", confined.path.display()),
        };
        let remedy = match OS {
            "macos" => seatbelt::REMEDY.into(),
            _ => remedy::for_refusal("/".as_ref(), &confined.path),
        };
        Err(io::Error::other(format!("The sandbox does not start ({}). {remedy}", complaint.trim())))
    }
}
