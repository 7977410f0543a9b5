//! Runs programs in a job's checkout, inside the room's sandbox.

use std::path::PathBuf;

use room_core::port::{Failure, Site};
use room_sandbox::{Cell, Program, Sandbox};

pub(crate) struct Checkout<'a> {
    sandbox: &'a Sandbox,
    pub(crate) cell: Cell,
}

impl<'a> Checkout<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, site: &Site) -> Self {
        let Site { folder, cache, readable, port } = site.clone();
        let cell = Cell { folder, cache, port, network: sandbox.network, readable, writable: Vec::new() };
        Self { sandbox, cell }
    }

    /// The same checkout, whose programs may also read `files`.
    pub(crate) fn reading(mut self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        self.cell.readable.extend(files);
        self
    }

    /// `program`, as it runs at the checkout's root.
    pub(crate) fn confine(&self, program: Program) -> Result<Program, Failure> {
        let program = Program { folder: self.cell.folder.clone(), ..program };
        let refused = |error| Failure::Other(format!("its sandbox could not be made: {error}"));
        self.sandbox.confine(program, &self.cell).map_err(refused)
    }
}
