use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{LazyLock, mpsc};

use tokio::process::{ChildStdin, Command};

use crate::platform::{Group, kill_children};
use crate::stream::{Stderr, Stdout, Stream, Writing};

/// Environment variables, by name.
pub type Environment = BTreeMap<OsString, OsString>;

/// Finds an executable as a shell would: a bare name on the `PATH` of `environment`, any other from `folder`.
pub fn find_program(name: &Path, environment: &Environment, folder: &Path) -> Option<PathBuf> {
    // Windows spells it `Path`.
    let path = environment.iter().find(|(key, _)| key.eq_ignore_ascii_case("PATH"));
    let found =
        which::which_in(name, path.map(|(_, value)| value), std::path::absolute(folder).ok()?).ok()?;
    std::path::absolute(found).ok()
}

/// What to run. It has no `Debug`, because the environment may hold secrets.
#[derive(Clone)]
pub struct Program {
    pub path: PathBuf,
    pub args: Vec<OsString>,
    /// The child's whole environment: it inherits nothing.
    pub environment: Environment,
    /// The working folder.
    pub folder: PathBuf,
}

impl Program {
    /// Appends arguments.
    pub fn with_args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Starts the program. Must be called on a tokio runtime, which also reaps it.
    pub fn spawn(&self) -> io::Result<(Child, Pipes)> {
        let mut command = Command::new(&self.path);
        command.args(&self.args).env_clear().envs(&self.environment).current_dir(&self.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let group = Group::around(&mut command)?;
        let mut process = spawn_from_lasting_thread(command)?;
        let stdin = process.stdin.take().expect("it is piped");
        let (stdout, writing_out) = Stream::of(process.stdout.take());
        let (stderr, writing_err) = Stream::of(process.stderr.take());
        let running = Some((group, [writing_out, writing_err]));
        Ok((Child { running, process }, Pipes { stdin, stdout, stderr }))
    }
}

/// Bubblewrap dies with the thread that started it, and tokio ends threads that have been idle.
fn spawn_from_lasting_thread(mut command: Command) -> io::Result<tokio::process::Child> {
    static THREAD: LazyLock<mpsc::Sender<Box<dyn FnOnce() + Send>>> = LazyLock::new(|| {
        let (sender, tasks) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        std::thread::spawn(move || {
            // A panic fails its own caller alone.
            tasks.into_iter().for_each(|task| _ = catch_unwind(AssertUnwindSafe(task)));
        });
        sender
    });
    let (runtime, (reply, outcome)) = (tokio::runtime::Handle::current(), mpsc::channel());
    let task = move || {
        let _entered = runtime.enter();
        let _ = reply.send(command.spawn());
    };
    THREAD.send(Box::new(task)).expect("the thread never ends");
    outcome.recv().map_err(io::Error::other)?
}

/// A child's live standard streams.
#[derive(Debug)]
pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: Stdout,
    pub stderr: Stderr,
}

/// A running program. It and all that it started are killed when this is dropped, and when the room dies.
///
/// A descendant that leaves the process group on purpose, as a daemon does, is out of reach, unless bubblewrap
/// confines it.
#[derive(Debug)]
pub struct Child {
    running: Option<(Group, [Writing; 2])>,
    process: tokio::process::Child,
}

impl Child {
    /// The process id, until the program is seen to have exited.
    pub fn id(&self) -> Option<u32> {
        self.process.id()
    }

    /// Waits for the program to exit, then kills what it left behind, and ends its streams. Cancel safe.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.process.wait().await;
        self.running = None;
        status
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(id) = self.id() {
            kill_children(id);
        }
    }
}
