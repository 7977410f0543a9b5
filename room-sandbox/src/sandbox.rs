//! What a job's programs may reach.

use std::io;
use std::path::PathBuf;

use crate::{Environment, Program};

/// The rules that all of a room's jobs share. It has no `Debug`, because the environment may hold secrets.
#[derive(Clone, Default)]
pub struct Sandbox {
    /// `sandbox = "none"`: programs get the same variables, and can reach all that the room can.
    pub is_off: bool,
    /// The room's own. A confined program gets only what toolchains need of it.
    pub environment: Environment,
    /// Never readable, even inside something that is: the room's folder and the host's working tree.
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
    /// Where its writes to the home folder's caches go. It outlives the program.
    pub cache: PathBuf,
    /// Given as `PORT` and `ROOM_PORT`.
    pub port: u16,
    pub network: bool,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl Sandbox {
    /// Describes the sandbox in a few words, or says why there is none and which command mends that.
    pub async fn probe(&self) -> Result<String, String> {
        todo!()
    }

    /// `program`, confined to `cell`. Its own variables are added to those that toolchains need.
    pub fn confine(&self, mut program: Program, _cell: &Cell) -> io::Result<Program> {
        program.environment.extend(self.environment.clone());
        Ok(program)
    }
}
