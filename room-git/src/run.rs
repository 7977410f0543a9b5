//! Running a program to its end.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek};
use std::time::Duration;

use bstr::ByteSlice;
use room_core::port::{Commit, Fault};
use room_sandbox::{Cell, Program, Sandbox, Stdout};
use tokio::io::{AsyncRead, AsyncReadExt, BufReader};

use crate::Result;
use crate::secrets::without_logins;

const FULL_DISK: &str = "The disk is full. Free some space, then try again.";
/// Enough to cut a log to its limit after escape codes are gone.
const TAIL: usize = 256 << 10;
const CHUNK: usize = 64 << 10;

pub struct Run {
    program: Program,
    /// Names it in a fault.
    name: String,
    /// Ends "Mend that" in a fault.
    place: &'static str,
    input: Box<dyn AsyncRead + Send + Sync + Unpin>,
    time: Duration,
    keep: Keep,
}

/// Which part of a program's output is wanted.
#[derive(Clone, Copy)]
pub enum Keep {
    /// The program is ended once it has written this much.
    First(usize),
    Tail,
}

pub struct Output {
    name: String,
    place: &'static str,
    /// `None` if it did not end by itself.
    pub code: Option<i32>,
    pub is_late: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Run {
    pub fn new(name: impl Into<String>, program: Program) -> Self {
        let (time, keep) = (Duration::from_secs(600), Keep::First(usize::MAX));
        Self {
            program,
            name: name.into(),
            place: " on the host",
            input: Box::new(tokio::io::empty()),
            time,
            keep,
        }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.program = self.program.with_args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.program.environment.insert(name.into(), value.as_ref().to_owned());
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        self.input_stream(io::Cursor::new(input.into()))
    }

    pub fn input_stream(self, input: impl AsyncRead + Send + Sync + Unpin + 'static) -> Self {
        Self { input: Box::new(input), ..self }
    }

    /// From its start.
    pub fn input_file(self, mut file: File) -> Self {
        // If this fails, the program finds its input cut short and says so.
        let _ = file.rewind();
        self.input_stream(tokio::fs::File::from_std(file))
    }

    /// For a program on the machine of whoever reads its fault.
    pub fn here(self) -> Self {
        Self { place: "", ..self }
    }

    pub fn within(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    pub fn keep(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    pub fn confined(self, sandbox: &Sandbox, cell: &Cell) -> Result<Self> {
        let program = sandbox.confine(self.program, cell).map_err(cannot("make a sandbox"))?;
        Ok(Self { program, ..self })
    }

    /// Whatever its exit code.
    pub async fn output(self) -> Result<Output> {
        let (mut stdout, keep) = (Vec::new(), self.keep);
        let output = self.talk(|pipe| collect(pipe, &mut stdout, keep)).await?;
        Ok(Output { stdout, ..output })
    }

    /// The file with the program's output in it, ready to be read. `None` as soon as that passes the limit.
    pub async fn into_file(self, file: File, limit: u64) -> Result<Option<File>> {
        let (mut file, mut written) = (tokio::fs::File::from_std(file), Ok(0));
        let (sink, outcome) = (&mut file, &mut written);
        let copy = move |pipe: Stdout| async move {
            *outcome =
                tokio::io::copy_buf(&mut BufReader::with_capacity(CHUNK, pipe.take(limit + 1)), sink).await;
            if matches!(outcome, Ok(size) if *size <= limit) { Ok(()) } else { Err(()) }
        };
        let output = self.talk(copy).await?;
        let failed = cannot("write a temporary file");
        if written.map_err(&failed)? > limit {
            return Ok(None);
        }
        let mut file = if output.is_ok() { file.into_std().await } else { return Err(output.fault()) };
        file.rewind().map_err(failed)?;
        Ok(Some(file))
    }

    /// `read` takes the program's output, and fails to have it ended.
    async fn talk<F: Future<Output = Result<(), ()>>>(
        self,
        read: impl FnOnce(Stdout) -> F,
    ) -> Result<Output> {
        let (mut child, pipes) = self.program.spawn().map_err(cannot(&format!("start `{}`", self.name)))?;
        let (mut stderr, mut code) = (Vec::new(), None);
        let talk = async {
            let feed = async {
                let mut stdin = pipes.stdin;
                // A program that stops reading says why in its exit code.
                let _ =
                    tokio::io::copy_buf(&mut BufReader::with_capacity(CHUNK, self.input), &mut stdin).await;
                Ok(())
            };
            let wait = async {
                code = child.wait().await.ok().and_then(|status| status.code());
                Ok(())
            };
            tokio::try_join!(feed, read(pipes.stdout), collect(pipes.stderr, &mut stderr, Keep::Tail), wait)
        };
        let is_late = tokio::time::timeout(self.time, talk).await.is_err();
        Ok(Output { name: self.name, place: self.place, code, is_late, stdout: Vec::new(), stderr })
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        let keep = self.keep;
        let output = self.output().await?;
        let is_cut = matches!(keep, Keep::First(limit) if output.stdout.len() >= limit);
        if output.is_ok() || is_cut { Ok(output.stdout) } else { Err(output.fault()) }
    }

    pub async fn done(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    pub async fn text(self) -> Result<String> {
        Ok(self.bytes().await?.to_str_lossy().trim_end().to_owned())
    }

    /// For the commands that say "no" with exit code 1.
    pub async fn answer(self) -> Result<Option<String>> {
        let output = self.output().await?;
        match output.code {
            Some(0) => Ok(Some(output.stdout.to_str_lossy().trim_end().to_owned())),
            Some(1) => Ok(None),
            _ => Err(output.fault()),
        }
    }

    pub async fn commit(self) -> Result<Option<Commit>> {
        Ok(self.answer().await?.map(|id| Commit(id.into())))
    }
}

/// Fails when there is enough.
async fn collect(mut pipe: impl AsyncRead + Unpin, bytes: &mut Vec<u8>, keep: Keep) -> Result<(), ()> {
    loop {
        bytes.reserve(16 << 10);
        if !matches!(pipe.read_buf(bytes).await, Ok(1..)) {
            return Ok(());
        }
        match keep {
            Keep::First(limit) if bytes.len() >= limit => return Err(()),
            Keep::Tail if bytes.len() > 2 * TAIL => drop(bytes.drain(..bytes.len() - TAIL)),
            _ => {}
        }
    }
}

impl Output {
    pub fn is_ok(&self) -> bool {
        self.code == Some(0)
    }

    /// Git gives no reason when it has made a ref's file and cannot write to it.
    pub fn is_disk_full(&self) -> bool {
        ["No space left on device", "Disk quota exceeded", "Out of diskspace", "couldn't write '"]
            .iter()
            .any(|words| self.stderr.contains_str(words))
    }

    /// The end of what it said on stderr, on one line.
    pub fn complaint(&self) -> String {
        let said = without_logins(&self.stderr.to_str_lossy());
        let lines = said.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("hint:"));
        let lines: Vec<_> = lines.collect();
        let said: String = lines[lines.len().saturating_sub(6)..].join(" ").chars().take(600).collect();
        said.trim_end_matches('.').to_owned()
    }

    pub fn fault(&self) -> Fault {
        Fault(if self.is_late {
            format!("`{}` took too long and was stopped. Try again.", self.name)
        } else if self.is_disk_full() {
            FULL_DISK.into()
        } else {
            format!("`{}` failed: {}. Mend that{}, then try again.", self.name, self.complaint(), self.place)
        })
    }
}

/// `what` completes "Room could not …".
pub fn cannot(what: &str) -> impl Fn(io::Error) -> Fault {
    move |error| match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Fault(FULL_DISK.into()),
        _ => Fault(format!("Room could not {what}: {error}. Mend that on the host, then try again.")),
    }
}

/// Goes on if the caller is dropped: a git that is killed leaves its locks in the host's repository.
pub async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|error| cannot("finish")(error.into()))?
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// The fields of output that was asked for with `-z`.
pub fn fields(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == 0).map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}
