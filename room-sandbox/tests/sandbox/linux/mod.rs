//! The sandbox's promises. Each denial has a control, which shows that the same probe succeeds with no sandbox.

mod files;
mod processes;
mod refusals;
mod toolchains;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use room_sandbox::{Cell, Environment, Program, Sandbox, symlink};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;

const CHECKOUT: &str = "home/repo/.room/checkouts/1";

/// A scratch home with a repository in it, and one job.
struct Machine {
    root: TempDir,
    sandbox: Sandbox,
    cell: Cell,
}

impl Machine {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        let environment =
            [("HOME".into(), at("home").into()), ("PATH".into(), "/usr/bin:/bin".into())].into();
        let sandbox = Sandbox { environment, hidden: vec![at("home/repo")], ..Sandbox::default() };
        let cell = Cell {
            folder: at(CHECKOUT),
            cache: at("home/repo/.room/caches/1"),
            port: 4100,
            ..Cell::default()
        };
        fs::create_dir_all(&cell.folder).unwrap();
        Self { root, sandbox, cell }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn set(&mut self, name: &str, value: impl Into<std::ffi::OsString>) {
        self.sandbox.environment.insert(name.into(), value.into());
    }

    fn put_on_path(&mut self, folders: &[&str]) {
        let folders = folders.iter().chain(&["/usr/bin", "/bin"]).map(|folder| self.at(folder));
        self.set("PATH", std::env::join_paths(folders).unwrap());
    }

    fn make_room_for(&self, path: &str) -> PathBuf {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        self.at(path)
    }

    fn plant(&self, path: &str, text: &str) {
        fs::write(self.make_room_for(path), text).unwrap();
    }

    fn plant_link(&self, path: &str, target: &str) {
        symlink(&self.at(target), &self.make_room_for(path)).unwrap();
    }

    /// Another process writes it: a file that this one had open could still be busy in a sibling test's child.
    fn plant_script(&self, path: &str, script: &str) {
        let mut write = Command::new("/bin/sh");
        write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#]);
        assert!(write.arg(self.make_room_for(path)).arg(script).status().unwrap().success());
    }

    /// Puts a bubblewrap on the `PATH` that knows no overlays, as before version 0.11.
    fn lose_overlays(&mut self) {
        let real = room_sandbox::find_program("bwrap".as_ref(), &self.sandbox.environment, self.root.path());
        let script = format!(r#"case "$*" in *--overlay*) exit 1;; esac; exec {:?} "$@""#, real.unwrap());
        self.plant_script("old/bwrap", &script);
        self.put_on_path(&["old"]);
    }

    fn program(&self, path: impl Into<PathBuf>) -> Program {
        let environment = Environment::from([("ROOT".into(), self.root.path().into())]);
        Program { path: path.into(), args: vec![], environment, folder: self.cell.folder.clone() }
    }

    fn shell(&self, script: &str) -> Program {
        self.program("/bin/sh").with_args(["-ec", script])
    }

    fn confine(&self, program: Program) -> Program {
        self.sandbox.confine(program, &self.cell).unwrap()
    }

    fn control(&self, program: Program) -> Program {
        Sandbox { is_off: true, ..self.sandbox.clone() }.confine(program, &self.cell).unwrap()
    }

    /// What a confined script prints. It must succeed.
    async fn run(&self, script: &str) -> String {
        output(self.confine(self.shell(script))).await
    }

    /// Checks that of these planted files, the job reads exactly `shown`.
    async fn assert_reads(&self, shown: &[&str], denied: &[&str]) {
        let all = [shown, denied].concat();
        let script = r#"for path; do if grep -qs planted "$ROOT/$path"; then echo "$path"; fi; done"#;
        let probe = self.shell(script).with_args(["sh"]).with_args(&all);
        assert_eq!(output(self.control(probe.clone())).await.lines().collect::<Vec<_>>(), all);
        assert_eq!(output(self.confine(probe)).await.lines().collect::<Vec<_>>(), shown);
    }

    async fn plant_and_assert_reads(&self, shown: &[&str], denied: &[&str]) {
        shown.iter().chain(denied).for_each(|path| self.plant(path, "planted"));
        self.assert_reads(shown, denied).await;
    }
}

async fn output(program: Program) -> String {
    let (mut child, mut pipes) = program.spawn().unwrap();
    let (mut printed, mut complaint) = (String::new(), String::new());
    let (status, ..) = tokio::join!(
        child.wait(),
        pipes.stdout.read_to_string(&mut printed),
        pipes.stderr.read_to_string(&mut complaint)
    );
    assert!(status.unwrap().success(), "{printed}{complaint}");
    printed
}
