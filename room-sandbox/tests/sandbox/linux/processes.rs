use std::env;
use std::net::{TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;

use room_sandbox::{Child, Program};
use room_testkit::{descendants, is_running, wait_until_gone};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Machine, output};
use crate::child::started;

/// Leaves the process group, and says so once it has.
const DAEMON: &str = "setsid sh -c 'echo started $$; exec sleep 600' & read -r _";

/// The arguments that run one test of this file again.
fn again(test: &str) -> [String; 4] {
    ["--ignored", "--nocapture", "--exact", &format!("linux::processes::{test}")].map(String::from)
}

/// Runs itself again, as the program that connects.
#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn the_network_is_off_unless_allowed_and_the_hosts_sockets_are_never_there() {
    if let (Ok(address), Ok(socket)) = (env::var("ADDRESS"), env::var("SOCKET")) {
        let own = TcpListener::bind("127.0.0.1:0").unwrap();
        TcpStream::connect(own.local_addr().unwrap()).expect("a job can reach its own servers");
        return println!(
            "tcp {}, unix {}",
            TcpStream::connect(address).is_ok(),
            UnixStream::connect(socket).is_ok()
        );
    }
    let mut machine = Machine::new();
    let socket = machine.at("home/socket");
    let (tcp, _unix) = (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(&socket).unwrap());
    let mut probe = machine
        .program(env::current_exe().unwrap())
        .with_args(again("the_network_is_off_unless_allowed_and_the_hosts_sockets_are_never_there"));
    probe.environment.insert("ADDRESS".into(), tcp.local_addr().unwrap().to_string().into());
    probe.environment.insert("SOCKET".into(), socket.into());

    assert!(output(machine.control(probe.clone())).await.contains("tcp true, unix true"));
    assert!(output(machine.confine(probe.clone())).await.contains("tcp false, unix false"));
    machine.cell.network = true;
    assert!(output(machine.confine(probe)).await.contains("tcp true, unix false"));
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_job_gets_what_toolchains_need_and_no_key_with_or_without_the_sandbox() {
    let mut machine = Machine::new();
    for name in ["ROOM_TELEGRAM_TOKEN", "ANTHROPIC_API_KEY", "CARGO_REGISTRY_TOKEN", "SSH_AUTH_SOCK"] {
        machine.set(name, "secret");
    }
    machine.set("PIP_INDEX_URL", "https://user:secret@mirror.test");
    machine.set("https_proxy", "http://proxy.test");
    let mut probe = machine.shell("env; cat /proc/$PPID/cmdline");
    probe.environment.insert("OWN".into(), "own-key".into());

    for program in [machine.confine(probe.clone()), machine.control(probe)] {
        assert!(!program.args.iter().any(|arg| arg.to_string_lossy().contains("own-key")));
        let printed = output(program).await;
        for line in ["PORT=4100", "ROOM_PORT=4100", "https_proxy=http://proxy.test", "OWN=own-key"] {
            assert!(printed.lines().any(|one| one == line), "{line} in {printed}");
        }
        assert!(!printed.contains("=secret") && !printed.contains(":secret"), "{printed}");
    }
}

/// The running program, its input, and all that it has started.
async fn daemon(program: Program) -> (Child, tokio::process::ChildStdin, Vec<u32>) {
    let (child, pipes) = program.spawn().unwrap();
    started(pipes.stdout).await;
    let tree = descendants(child.id().unwrap());
    assert!(!tree.is_empty());
    (child, pipes.stdin, tree)
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_daemon_dies_when_its_job_is_stopped_or_ends() {
    let machine = Machine::new();
    let (mut child, stdin, escaped) = daemon(machine.control(machine.shell(DAEMON))).await;
    drop(stdin);
    child.wait().await.unwrap();

    let (stopped, _stdin, first) = daemon(machine.confine(machine.shell(DAEMON))).await;
    let (mut ended, stdin, second) = daemon(machine.confine(machine.shell(DAEMON))).await;
    drop((stopped, stdin));
    ended.wait().await.unwrap();
    for id in [first, second].concat() {
        wait_until_gone(id).await;
    }
    assert!(is_running(escaped[0]), "with no sandbox it lives on");
    kill_process(Pid::from_raw(escaped[0].cast_signed()).unwrap(), Signal::KILL).unwrap();
}

/// Bubblewrap's own child is in this state for a moment as it starts.
#[tokio::test]
#[ignore = "needs setsid"]
async fn stopping_a_program_kills_a_child_that_has_left_the_group() {
    let machine = Machine::new();
    let (child, _stdin, tree) = daemon(machine.control(machine.shell(DAEMON))).await;
    drop(child);
    wait_until_gone(tree[0]).await;
}

/// A sandbox keeps it too, for as long as the disk takes to flush.
#[tokio::test]
#[ignore = "needs setsid"]
async fn output_is_whole_and_ends_with_the_program_though_a_daemon_keeps_the_pipe() {
    let machine = Machine::new();
    let script = "mkfifo left; setsid sh -c 'echo $$ > left; exec sleep 600' & cat left; seq 100000";
    let printed = output(machine.control(machine.shell(script))).await;
    let daemon: u32 = printed.lines().next().unwrap().parse().unwrap();
    assert!(is_running(daemon));
    kill_process(Pid::from_raw(daemon.cast_signed()).unwrap(), Signal::KILL).unwrap();
    assert_eq!(printed.lines().count(), 100_001);
}

/// Runs itself again, as the room to be killed.
#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_daemon_dies_with_a_room_that_gets_sigkill() {
    let machine = Machine::new();
    if env::var_os("BE_THE_ROOM").is_some() {
        let _job = daemon(machine.confine(machine.shell(DAEMON))).await;
        println!("started 0");
        return std::future::pending().await;
    }
    let mut room = tokio::process::Command::new(env::current_exe().unwrap())
        .args(again("a_daemon_dies_with_a_room_that_gets_sigkill"))
        .env("BE_THE_ROOM", "1")
        .env("TMPDIR", machine.root.path())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    started(room.stdout.as_mut().unwrap()).await;
    let tree = descendants(room.id().unwrap());
    assert_eq!(tree.len(), 5, "a watchdog, two of bubblewrap, a shell and its daemon");

    room.kill().await.unwrap();
    for id in tree {
        wait_until_gone(id).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs bubblewrap"]
async fn a_job_outlives_the_thread_that_started_it() {
    let machine = Machine::new();
    let program = machine.confine(machine.shell("echo started 0; read -r line; echo $line"));
    let runtime = tokio::runtime::Handle::current();
    let start = async move {
        let (child, mut pipes) = program.spawn().unwrap();
        started(&mut pipes.stdout).await;
        (child, pipes)
    };
    let (mut child, mut pipes) = std::thread::spawn(move || runtime.block_on(start)).join().unwrap();
    // By the time that another has run, the thread's death would have reached the first.
    machine.run(":").await;

    pipes.stdin.write_all(b"alive\n").await.unwrap();
    let mut printed = String::new();
    pipes.stdout.read_to_string(&mut printed).await.unwrap();
    assert!(child.wait().await.unwrap().success() && printed == "alive\n");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn an_agents_own_sandbox_nests() {
    assert_eq!(Machine::new().run("bwrap --unshare-all --ro-bind / / echo nested").await, "nested\n");
}
