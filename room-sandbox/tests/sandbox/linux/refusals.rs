use super::Machine;

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn the_probe_names_a_sandbox_that_works() {
    assert_eq!(Machine::new().sandbox.probe().await.unwrap(), "bubblewrap");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn the_probe_names_a_path_that_the_owner_cannot_show() {
    let mut machine = Machine::new();
    ["home/data", "home/repo/data", "home/.ssh/id"].iter().for_each(|path| machine.plant(path, ""));
    machine.plant_link("home/link", "home/data");
    machine.plant_link("home/repo/link", "home/data");
    for (path, shows) in [
        ("home/link", true),
        ("home/missing", false),
        ("home/repo/data", false),
        ("home/repo/link", false),
        ("home/.ssh", false),
    ] {
        machine.sandbox.readable = vec![machine.at("home/data"), machine.at(path)];
        let said = machine.sandbox.probe().await.unwrap();
        assert_eq!((said == "bubblewrap", said.contains(path)), (shows, !shows), "{path}: {said}");
    }
}

#[tokio::test]
async fn without_bubblewrap_nothing_runs_unless_the_sandbox_is_off() {
    let mut machine = Machine::new();
    machine.set("PATH", machine.at("missing"));
    let refusal = machine.sandbox.probe().await.unwrap_err();
    assert!(
        refusal.contains("`bwrap` is not on the PATH") && refusal.contains("`sandbox = \"none\"`"),
        "{refusal}"
    );
    assert!(machine.sandbox.confine(machine.shell(":"), &machine.cell).is_err());

    machine.sandbox.is_off = true;
    assert!(machine.sandbox.probe().await.unwrap().starts_with("none"));
    assert_eq!(machine.run("echo $PORT").await, "4100\n");
}

#[tokio::test]
async fn the_probe_quotes_a_bubblewrap_that_fails() {
    let mut machine = Machine::new();
    machine.plant_script("tools/bwrap", "echo 'bwrap: No permissions' >&2; exit 1");
    machine.put_on_path(&["tools"]);
    let refusal = machine.sandbox.probe().await.unwrap_err();
    assert!(refusal.contains("(bwrap: No permissions)") && refusal.contains("amespaces"), "{refusal}");
}

#[tokio::test]
async fn the_whole_machine_cannot_be_made_readable() {
    let mut machine = Machine::new();
    machine.sandbox.readable = vec!["/usr/..".into()];
    assert!(machine.sandbox.probe().await.unwrap_err().contains("can read / has no sandbox"));
}
