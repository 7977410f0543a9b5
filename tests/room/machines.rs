//! Two network namespaces on a veth pair, and nothing else on their network.

use std::process::Stdio;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

use crate::binary::Project;
use crate::cli::outcome;
use crate::inside::patiently;

pub const HOST_IP: &str = "10.9.0.1";

/// The namespace lasts as long as this process, and those that were started in it.
pub struct Machine(Child);

impl Machine {
    /// The host's and a teammate's. They share a user namespace, so this needs no root.
    pub async fn pair() -> (Self, Self) {
        let mut unshare = Command::new("unshare");
        unshare.arg("--map-root-user");
        let host = Self::hold(unshare).await;
        let laptop = Self::hold(host.command("unshare")).await;
        host.sh(&format!("ip link add wire type veth peer name wire netns {}", laptop.0.id().unwrap())).await;
        for (machine, ip) in [(&host, HOST_IP), (&laptop, "10.9.0.2")] {
            machine
                .sh(&format!("ip link set lo up; ip addr add {ip}/24 dev wire; ip link set wire up"))
                .await;
        }
        for machine in [&host, &laptop] {
            machine.sh("until ip link show wire | grep -q 'state UP'; do sleep 0.05; done").await;
        }
        (host, laptop)
    }

    async fn hold(mut unshare: Command) -> Self {
        unshare.args(["--net", "sh", "-c", "echo; exec cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = unshare.kill_on_drop(true).spawn().expect("unshare is installed");
        patiently(child.stdout.as_mut().unwrap().read_u8()).await.expect("a namespace can be made");
        Self(child)
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command.args([
            "--user",
            "--net",
            "--preserve-credentials",
            "--target",
            &self.0.id().unwrap().to_string(),
        ]);
        command.arg(program).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub async fn sh(&self, script: &str) {
        let (status, said) = outcome(self.command("sh").args(["-ec", script])).await;
        assert_eq!(status, 0, "{script}: {said}");
    }

    /// As [`Project::room`], on this machine.
    pub fn room(&self, project: &Project, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_room"));
        command.args(args).env_clear().envs(&project.environment).current_dir(&project.folder);
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
    }
}
