use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{CHECKOUT, Machine, output};

const DOWNLOAD: &str = "for folder in .cargo/registry .npm/_cacache .cache/pip .cache/other go/pkg/mod; do
    mkdir -p ~/$folder; echo new >> ~/$folder/file; done";

fn listing(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths =
        walk.filter_entry(|entry| entry.file_name() != "repo").map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[tokio::test]
#[ignore = "needs bubblewrap 0.11"]
async fn downloads_persist_in_the_cells_cache_and_never_reach_the_home_folder() {
    for has_overlays in [true, false] {
        let mut machine = Machine::new();
        if !has_overlays {
            machine.lose_overlays();
        }
        machine.plant("home/.cargo/registry/file", "real\n");
        machine.plant_script("home/.bun/bin/bun", "echo bun");
        let before = listing(&machine.at("home"));

        machine.run(DOWNLOAD).await;
        let read =
            "~/.bun/bin/bun; cd; cat .cargo/registry/file .npm/_cacache/file .cache/*/file go/pkg/mod/file";
        let real = if has_overlays { "real\n" } else { "" };
        assert_eq!(machine.run(read).await, format!("bun\n{real}{}", "new\n".repeat(5)));
        assert_eq!(listing(&machine.at("home")), before);

        machine.cell.cache = machine.at("home/repo/.room/caches/2");
        machine.run("test ! -e ~/.cache/pip/file").await;
        output(machine.control(machine.shell(DOWNLOAD))).await;
        assert_ne!(listing(&machine.at("home")), before);
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap 0.11"]
async fn a_program_may_start_before_the_last_has_gone() {
    use tokio::io::AsyncWriteExt;
    let machine = Machine::new();
    machine.plant("home/.cargo/registry/file", "real\n");
    let first = machine.shell("echo started 0; read -r _; echo first >> ~/.cargo/registry/file");
    let (mut child, mut pipes) = machine.confine(first).spawn().unwrap();
    crate::child::started(&mut pipes.stdout).await;

    machine.run("echo second > ~/.cargo/registry/other").await;
    pipes.stdin.write_all(b"\n").await.unwrap();
    assert!(child.wait().await.unwrap().success());
    assert_eq!(machine.run("cat ~/.cargo/registry/*").await, "real\nfirst\nsecond\n");
}

#[tokio::test]
#[ignore = "needs bubblewrap 0.11"]
async fn a_link_planted_in_the_cache_is_not_followed() {
    let mut machine = Machine::new();
    machine.plant("private/file", "planted");
    let before = listing(&machine.at("private"));
    machine.run(r#"for name in .cache/node .cargo/registry .cargo/config.toml; do ln -s "$ROOT/private" ~/$name; done"#).await;
    // Each link now stands where something is to be mounted.
    machine.plant("home/.cargo/config.toml", "planted = 1");
    let shown = ["home/.cache/node/corepack/file", "home/.cargo/registry/file"];
    machine.plant_and_assert_reads(&shown, &["private/file"]).await;
    machine.assert_reads(&["home/.cargo/config.toml"], &[]).await;

    machine.cell.writable = vec![machine.cell.cache.clone()];
    machine.run(r#"for kept in ~/repo/.room/caches/1/kept/*.npm; do rmdir "$kept"; ln -s "$ROOT/private" "$kept"; done"#).await;
    assert_eq!(machine.run("ls -A ~/.npm; touch ~/.npm/new").await, "");
    assert_eq!(listing(&machine.at("private")), before);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn the_path_shows_programs_and_nothing_beside_them() {
    let mut machine = Machine::new();
    for path in ["home/bin/a", "home/b", "home/apps/c/run", "home/repo/bin/planted"] {
        machine.plant_script(path, "echo ran # planted");
    }
    machine.plant_link("home/.local/bin/c", "home/apps/c/run");
    machine.plant_link("home/.local/bin/folder", "home/apps");
    machine.plant_link("home/.local/bin/hidden", "home/repo/bin/planted");
    machine.plant_link("home/link/bin", "home");
    machine.put_on_path(&["home/bin", "home", "home/link/bin", "home/.local/bin", "home/repo/bin", ""]);

    assert_eq!(machine.run("a; b; c").await, "ran\n".repeat(3));
    machine.plant_and_assert_reads(&[], &["home/notes", "home/apps/c/login", "file"]).await;
    machine.assert_reads(&[], &["home/repo/bin/planted", "home/.local/bin/hidden"]).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_moved_toolchain_keeps_its_mirror_and_certificates_and_loses_its_login() {
    let mut machine = Machine::new();
    machine.set("CARGO_HOME", machine.at("cargo"));
    machine.set("SSL_CERT_FILE", machine.at("home/ca.pem"));
    machine.set("NVM_DIR", machine.at("home"));
    machine.plant("dotfiles/cargo.toml", "[registries.a]\nindex = 'mirror'\ntoken = 'planted'");
    machine.plant_link("cargo/config.toml", "dotfiles/cargo.toml");
    machine
        .plant_and_assert_reads(&["cargo/bin/cargo", "home/ca.pem"], &["cargo/credentials", "home/notes"])
        .await;
    machine.assert_reads(&[], &["cargo/config.toml", "dotfiles/cargo.toml"]).await;
    machine.run("grep mirror $CARGO_HOME/config.toml").await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_program_on_the_path_has_its_libraries() {
    let mut machine = Machine::new();
    for path in ["node/bin/node", "home/poetry/venv/bin/poetry", "home/other/bin/tool"] {
        machine.plant_script(path, "");
    }
    machine.plant_link("home/.local/bin/poetry", "home/poetry/venv/bin/poetry");
    machine.plant_link("home/poetry/venv/lib64", "home/other");
    machine.put_on_path(&["node/bin", "home/.local/bin", "home/other/bin"]);
    let shown =
        ["node/lib/node_modules/npm/cli.js", "home/poetry/venv/pyvenv.cfg", "home/poetry/venv/lib/a.py"];
    let denied = ["node/etc/npmrc", "home/poetry/venv/.env", "home/poetry/auth.toml", "home/other/lib/file"];
    machine.plant_and_assert_reads(&shown, &denied).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_program_in_the_hosts_tree_has_its_libraries_only_in_a_virtual_environment() {
    let machine = Machine::new();
    for (folder, expected) in [("home/repo/.venv", "library"), ("home/repo/envoy", ""), ("home/repo", "")] {
        machine.plant(&format!("{folder}/pyvenv.cfg"), "");
        machine.plant(&format!("{folder}/lib/file"), "library");
        machine.plant_script(&format!("{folder}/bin/agent"), r#"cat "${0%/*}/../lib/file" || true"#);
        let program = machine.program(machine.at(folder).join("bin/agent"));
        assert_eq!(output(machine.confine(program)).await, expected, "{folder}");
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_job_is_told_only_of_a_virtual_environment_that_it_sees() {
    let mut machine = Machine::new();
    for (folder, is_told) in [("home/venv", true), ("home/repo/.venv", false)] {
        machine.plant(&format!("{folder}/pyvenv.cfg"), "");
        machine.set("VIRTUAL_ENV", machine.at(folder));
        assert_eq!(machine.run("echo $VIRTUAL_ENV").await.contains(folder), is_told);
    }
}

/// Runs itself again, so that the home folder which the system names is a scratch one.
#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_room_with_no_home_in_its_environment_has_the_users() {
    let mut machine = Machine::new();
    if env::var_os("BE_THE_ROOM").is_some() {
        machine.sandbox.environment.clear();
        return assert_eq!(machine.run("cat ~/.rustup/settings.toml; ls -A ~/.ssh || true").await, "found");
    }
    machine.plant("home/.rustup/settings.toml", "found");
    machine.plant("home/.ssh/id_ed25519", "");
    let test = "linux::toolchains::a_room_with_no_home_in_its_environment_has_the_users";
    let mut room = machine.program(env::current_exe().unwrap()).with_args(["--ignored", "--exact", test]);
    room.environment.insert("BE_THE_ROOM".into(), "1".into());
    assert!(output(machine.control(room)).await.contains("1 passed"));
}

/// The toolchains are this machine's, linked into the scratch home, so that no real settings or logins are near.
#[tokio::test]
#[ignore = "needs bubblewrap, rustup, node, npm and python3"]
async fn cargo_node_and_python_work() {
    let real =
        |name, usual| env::var_os(name).map_or_else(|| env::home_dir().unwrap().join(usual), PathBuf::from);
    for has_overlays in [true, false] {
        let mut machine = Machine::new();
        if !has_overlays {
            machine.lose_overlays();
        }
        for (usual, folder) in [
            ("home/.cargo/bin", real("CARGO_HOME", ".cargo").join("bin")),
            ("home/.rustup", real("RUSTUP_HOME", ".rustup")),
            ("home/.pyenv", real("PYENV_ROOT", ".pyenv")),
            ("home/.nvm", real("NVM_DIR", ".nvm")),
        ] {
            machine.plant_link(usual, folder.to_str().unwrap());
        }
        machine.set("PATH", format!("{}:{}", machine.at("old").display(), env::var("PATH").unwrap()));
        machine.sandbox.environment.extend(env::vars_os().filter(|(name, _)| name == "RUSTUP_TOOLCHAIN"));
        machine.plant("home/.npmrc", "registry=https://mirror.test/\n//mirror.test/:_authToken=secret");
        machine.plant(&format!("{CHECKOUT}/Cargo.toml"), "[package]\nname = 'a'\nedition = '2024'");
        machine.plant(&format!("{CHECKOUT}/src/main.rs"), r#"fn main() { println!("rust") }"#);
        machine.plant(&format!("{CHECKOUT}/package.json"), r#"{"scripts": {"test": "node -p \"'node'\""}}"#);

        let script = r#"cargo run -q; npm test -s; npm config get registry; python3 -c 'print("python")'"#;
        assert_eq!(machine.run(script).await, "rust\nnode\nhttps://mirror.test/\npython\n");
    }
}
