//! Runs programs in a job's checkout, inside the room's sandbox.

use std::io;
use std::path::{Path, PathBuf};

use room_core::port::{Failure, Site};
use room_sandbox::{Cell, Environment, Program, Sandbox};

use crate::failure;

#[derive(Clone)]
pub(crate) struct Checkout<'a> {
    sandbox: &'a Sandbox,
    cell: Cell,
}

impl<'a> Checkout<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, site: &Site) -> Self {
        let Site { folder, cache, readable, port } = site.clone();
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        let cell = Cell { folder, cache, port, network: sandbox.network, readable, writable: Vec::new() };
        Self { sandbox, cell }
    }

    /// Fails, with the cure, where there is no sandbox to be had.
    pub(crate) async fn probe(&self) -> Result<(), Failure> {
        self.sandbox
            .probe()
            .await
            .map(drop)
            .map_err(|cure| Failure::Other(format!("it has no sandbox. {cure}")))
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.cell.folder
    }

    pub(crate) fn is_online(&self) -> bool {
        self.cell.network || self.sandbox.is_off
    }

    /// The same checkout, whose programs have the network and nothing else that they lacked.
    pub(crate) fn online(mut self) -> Self {
        self.cell.network = true;
        self
    }

    /// The same checkout, whose programs may also read `files`.
    pub(crate) fn reading(mut self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        self.cell.readable.extend(files);
        self
    }

    /// Bash where there is one, since that is what models write.
    pub(crate) fn shell(&self) -> Program {
        let find =
            |name| room_sandbox::find_program(Path::new(name), &self.sandbox.environment, Path::new("/"));
        let path = find("bash").or_else(|| find("sh")).unwrap_or_else(|| "/bin/sh".into());
        Program { path, args: Vec::new(), environment: Environment::new(), folder: self.folder().into() }
    }

    /// `program`, as it runs at the checkout's root.
    pub(crate) fn confine(&self, program: Program) -> Result<Program, Failure> {
        let program = Program { folder: self.folder().into(), ..program };
        let refused =
            |error: io::Error| failure::quoting("its sandbox could not be made", &error.to_string(), &[]);
        self.sandbox.confine(program, &self.cell).map_err(refused)
    }
}
