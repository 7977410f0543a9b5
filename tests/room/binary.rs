//! The real `room` program, in a scratch folder with a cleared environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;

use room_tui::Client;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub struct Project {
    pub folder: PathBuf,
    pub environment: BTreeMap<OsString, OsString>,
}

pub struct Serving {
    pub child: Child,
    pub banner: String,
    pub client: Client,
}

impl Project {
    pub fn room(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_room"));
        command.args(args).env_clear().envs(&self.environment).current_dir(&self.folder);
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Starts `room serve` on a free port. Dropping the result kills it.
    pub async fn serve(&self) -> Serving {
        self.serve_by(&mut self.room(&["serve", "--port", "0"])).await
    }

    pub async fn serve_by(&self, command: &mut Command) -> Serving {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let mut banner = String::new();
        while !banner.contains("Ctrl-C") {
            assert_ne!(stdout.read_line(&mut banner).await.unwrap(), 0, "the room did not start");
        }
        let [url, token] = ["url", "token"]
            .map(|name| std::fs::read_to_string(self.folder.join(".room").join(name)).unwrap());
        Serving { child, banner, client: Client::new(&url, &token).unwrap() }
    }
}
