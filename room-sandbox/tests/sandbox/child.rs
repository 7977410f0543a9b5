use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use room_sandbox::{Child, Environment, Pipes, Program, find_program, private_dir};
use room_testkit::{descendants, is_running, wait_until_gone};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};

/// Prints the id of a process in the background, and keeps running. Neither heeds a polite signal.
const STUBBORN: &str = "trap '' HUP INT TERM; sleep 600 & echo started $!; wait";

fn environment() -> Environment {
    [("PATH".into(), "/usr/bin:/bin".into())].into()
}

fn shell(script: &str) -> Program {
    Program { path: "/bin/sh".into(), args: vec![], environment: environment(), folder: "/".into() }
        .with_args(["-c", script])
}

/// The id that follows the word "started" in `output`.
pub async fn started(output: impl AsyncRead + Unpin) -> u32 {
    let mut lines = BufReader::new(output).lines();
    loop {
        let line = lines.next_line().await.unwrap().expect("the script prints an id");
        if let Some((_, id)) = line.split_once("started ") {
            return id.parse().unwrap();
        }
    }
}

async fn stubborn() -> (Child, u32) {
    let (child, pipes) = shell(STUBBORN).spawn().unwrap();
    (child, started(pipes.stdout).await)
}

#[tokio::test]
async fn a_child_gets_its_folder_its_pipes_and_only_the_given_variables() {
    let folder = tempfile::tempdir().unwrap();
    let mut program =
        shell("read -r line; echo \"$line $GIVEN ${CARGO_PKG_NAME-unset}\"; pwd -P >&2; exit 3");
    program.folder = folder.path().canonicalize().unwrap();
    program.environment.insert("GIVEN".into(), "given".into());
    let (mut child, Pipes { mut stdin, mut stdout, mut stderr }) = program.spawn().unwrap();

    stdin.write_all(b"typed\n").await.unwrap();
    assert_eq!(child.wait().await.unwrap().code(), Some(3));
    let (mut printed, mut complained) = (String::new(), String::new());
    stdout.read_to_string(&mut printed).await.unwrap();
    stderr.read_to_string(&mut complained).await.unwrap();
    assert_eq!(printed, "typed given unset\n");
    assert_eq!(Path::new(complained.trim()), program.folder);
}

#[tokio::test]
async fn dropping_a_child_kills_and_reaps_its_tree_and_no_other() {
    let (child, background) = stubborn().await;
    let (_other, others_background) = stubborn().await;
    let id = child.id().unwrap();
    let watchdog = rustix::process::getpgid(rustix::process::Pid::from_raw(id.cast_signed())).unwrap();

    drop(child);
    for id in [id, background, watchdog.as_raw_pid().cast_unsigned()] {
        wait_until_gone(id).await;
    }
    assert!(is_running(others_background));
}

#[tokio::test]
async fn what_a_finished_child_left_behind_is_killed() {
    let (mut child, pipes) = shell("sleep 600 & echo started $!").spawn().unwrap();
    let background = started(pipes.stdout).await;
    assert!(is_running(background));
    assert!(child.wait().await.unwrap().success());
    wait_until_gone(background).await;
}

/// Runs itself again, as the parent to be killed.
#[tokio::test]
async fn nothing_outlives_a_parent_that_gets_sigkill() {
    if std::env::var_os("BE_THE_PARENT").is_some() {
        let (_child, background) = stubborn().await;
        println!("started {background}");
        return std::future::pending().await;
    }
    let mut parent = tokio::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "child::nothing_outlives_a_parent_that_gets_sigkill", "--nocapture"])
        .env("BE_THE_PARENT", "1")
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let background = started(parent.stdout.as_mut().unwrap()).await;
    let tree = descendants(parent.id().unwrap());
    assert!(tree.contains(&background) && tree.len() == 3, "a watchdog, a shell and its job: {tree:?}");

    parent.kill().await.unwrap();
    for id in tree {
        wait_until_gone(id).await;
    }
}

#[tokio::test]
async fn a_missing_program_is_an_error() {
    let program = Program { path: "/no/such/program".into(), ..shell("") };
    assert_eq!(program.spawn().unwrap_err().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn programs_are_found_on_the_given_path_or_from_the_given_folder() {
    let find = |name: &str, environment| find_program(Path::new(name), &environment, Path::new("/bin"));
    assert!(find("sh", environment()).unwrap().ends_with("bin/sh"));
    assert_eq!(find("sh", Environment::new()), None);
    assert_eq!(find("./sh", Environment::new()).unwrap(), Path::new("/bin/sh"));
}

#[test]
fn a_private_folder_is_closed_to_others_even_if_it_existed() {
    let root = tempfile::tempdir().unwrap();
    let (new, old) = (root.path().join("a/b"), root.path().join("old"));
    std::fs::create_dir(&old).unwrap();
    for folder in [new, old] {
        private_dir(&folder).unwrap();
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}
