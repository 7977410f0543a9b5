use std::fs;
use std::path::Path;

use super::{CHECKOUT, Machine, output};

const SECRETS: [&str; 15] = [
    "home/.ssh/id_ed25519",
    "home/.claude/.credentials.json",
    "home/.claude.json",
    "home/.codex/auth.json",
    "home/.config/gh/hosts.yml",
    "home/.aws/credentials",
    "home/.cargo/credentials.toml",
    "home/.npmrc",
    "home/.netrc",
    "home/.pypirc",
    "home/.m2/settings.xml",
    "home/.cache/huggingface/token",
    "home/repo/.env",
    "home/repo/.room/room.db",
    "home/repo/.room/checkouts/2/file",
];

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_job_reads_its_cell_and_no_secret() {
    let mut machine = Machine::new();
    machine.cell.readable = vec![machine.at("home/repo/.git/objects"), machine.at("missing")];
    let shown = ["home/repo/.git/objects/pack", &format!("{CHECKOUT}/file")];
    let others = ["home/notes", "home/repo/.git/config", "home/.local/share/app/login", "elsewhere/file"];
    machine.plant_and_assert_reads(&shown, &[&SECRETS[..], &others].concat()).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn secrets_stay_hidden_inside_what_the_owner_shows_and_by_any_name() {
    let mut machine = Machine::new();
    machine.plant_link("alias", "home");
    machine.sandbox.readable = ["alias", "alias/repo/.env", "home/.ssh"].map(|path| machine.at(path)).into();
    machine.plant_and_assert_reads(&["home/notes"], &SECRETS).await;
    machine.assert_reads(&["alias/notes"], &["alias/repo/.env", "alias/.ssh/id_ed25519"]).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_cell_may_be_given_a_login_and_a_program_from_a_hidden_folder() {
    let mut machine = Machine::new();
    machine.cell.writable = vec![machine.at("home/.codex")];
    machine.plant_and_assert_reads(&["home/.codex/auth.json"], &["home/.claude.json"]).await;

    machine.plant_script("home/repo/tools/agent", "echo renewed > ~/.codex/auth.json");
    machine.plant_link("home/repo/agent", "home/repo/tools/agent");
    output(machine.confine(machine.program(machine.at("home/repo/agent")))).await;
    assert_eq!(fs::read_to_string(machine.at("home/.codex/auth.json")).unwrap(), "renewed\n");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn only_writes_in_the_checkout_reach_the_host() {
    let mut machine = Machine::new();
    machine.sandbox.readable = vec![machine.at("shown")];
    machine.cell.readable = vec![machine.at("home/repo/.git/objects")];
    let own = format!("{CHECKOUT}/file");
    let outside =
        ["shown/file", "home/repo/.git/objects/pack", "home/.cargo/bin/cargo", "home/.profile", "file"];
    let all = [&[own.as_str()], &outside[..], &SECRETS].concat();
    all.iter().for_each(|path| machine.plant(path, "planted"));
    let probe = machine.shell(r#"for path; do echo changed > "$ROOT/$path" || true; done"#);
    let probe = probe.with_args(["sh"]).with_args(&all);
    let changed = || {
        let is_changed = |path: &&str| fs::read_to_string(machine.at(path)).unwrap() != "planted";
        all.iter().copied().filter(is_changed).collect::<Vec<_>>()
    };

    output(machine.confine(probe.clone())).await;
    assert_eq!(changed(), [&own]);
    output(machine.control(probe)).await;
    assert_eq!(changed(), all);
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_link_planted_in_the_checkout_leads_nowhere() {
    let mut machine = Machine::new();
    machine.plant("private/bin/file", "planted");
    machine.run(r#"ln -s "$ROOT/private" .git; ln -s "$ROOT/private/bin" bin"#).await;
    machine.cell.readable = vec![machine.cell.folder.join(".git")];
    machine.put_on_path(&[&format!("{CHECKOUT}/bin")]);
    machine.assert_reads(&[], &["private/bin/file", &format!("{CHECKOUT}/.git/bin/file")]).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_link_landed_in_the_hosts_tree_leads_nowhere() {
    let mut machine = Machine::new();
    machine.plant_script("home/private/backup", "# planted");
    machine.plant_link("home/repo/bin/link", "home/private/backup");
    machine.plant_link("home/repo/data", "home/private");
    machine.put_on_path(&["home/repo/bin"]);
    machine.sandbox.readable = vec![machine.at("home/repo/data")];
    machine.assert_reads(&[], &["home/private/backup"]).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_room_in_or_above_the_home_folder_has_its_toolchains_and_no_more() {
    for folder in ["home", ""] {
        let mut machine = Machine::new();
        machine.sandbox.hidden = vec![machine.at(folder)];
        machine.sandbox.readable = vec![machine.at(folder), machine.at("home/notes")];
        machine.put_on_path(&["home", "home/bin"]);
        let [settings, log] = [".env", ".room/room.db"].map(|name| Path::new(folder).join(name));
        let [settings, log] = [&settings, &log].map(|path| path.to_str().unwrap());
        machine.plant_script(settings, "");
        let denied = [&SECRETS[..], &[settings, log, "home/notes"]].concat();
        machine.plant_and_assert_reads(&["home/.rustup/settings.toml", "home/bin/tool"], &denied).await;
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn the_rooms_own_files_stay_hidden_where_its_links_lead() {
    let mut machine = Machine::new();
    machine.sandbox.hidden.push(machine.at("room"));
    machine.sandbox.readable = vec![machine.at("shown")];
    machine.plant_link("room/.env", "shown/keys");
    machine.plant_link("room/.room", "shown/data");
    machine.plant_and_assert_reads(&["shown/file"], &["shown/keys", "shown/data/room.db"]).await;
}

/// This matters when the tests run as root: nobody else has these rights to lose.
#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn root_loses_its_rights_over_the_system() {
    let machine = Machine::new();
    let probe = machine.shell(
        "if true < /etc/shadow; then echo reads; fi; if test -w /proc/sys/kernel/hostname; then echo writes; fi",
    );
    if rustix::process::geteuid().is_root() {
        assert!(output(machine.control(probe.clone())).await.contains("reads"));
    }
    assert_eq!(output(machine.confine(probe)).await, "");
    assert_eq!(machine.run("awk '/CapEff/ { print $2 }' /proc/self/status").await, "0000000000000000\n");
}
