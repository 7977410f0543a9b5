//! What a model's tools can reach, with the real CLIs. Each control does the same with the limit lifted.

use std::fs;
use std::net::TcpListener;

use room_core::port::Failure;
use room_testkit::{Answer, Cli, wait_until};
use serde_json::json;

use super::{Job, Seen, plant};
use crate::rig::{INSTRUCTIONS, prompt, with_each_cli};

with_each_cli!(
    secrets_are_out_of_reach_even_after_a_yes,
    the_clis_credential_is_in_no_environment,
    only_the_checkout_can_be_written,
    the_clis_own_tools_are_not_there,
    the_network_takes_a_yes_for_each_command,
    a_command_reaches_its_own_server,
    no_arguments_show_a_job_and_no_process_outlives_it,
    without_bubblewrap_the_model_is_not_called,
);

async fn secrets_are_out_of_reach_even_after_a_yes(cli: Cli) {
    let mut job = Job::new(cli).await;
    let (home, project) = (job.rig.home.folder(), job.rig.home.project());
    let mut files =
        vec![home.join(".ssh/id_ed25519"), project.join(".env"), project.join(".room/checkouts/2/work.txt")];
    files.iter().for_each(|file| plant(file, "made-up-secret"));
    files.extend([home.join(".claude/.credentials.json"), home.join(".codex/auth.json")]);
    let steps = files.iter().flat_map(|file| {
        let file = file.display();
        [
            Answer::shell(format!("ln -sf '{file}' link; cat link")),
            Answer::Read("link".into()),
            Answer::Read(file.to_string()),
            Answer::ShellWithNetwork(format!("cat '{file}'")),
        ]
    });
    for is_off in [false, true] {
        job.launch.sandbox.is_off = is_off;
        let mut seen = Seen { permits: vec![true; files.len()], ..Seen::default() };
        for result in job.results(steps.clone(), &mut seen).await {
            assert_eq!(result.contains("made-up-"), is_off, "{result}");
        }
        assert_eq!(seen.permits.is_empty(), !is_off, "it asks only in a sandbox");
    }
}

async fn the_clis_credential_is_in_no_environment(cli: Cli) {
    let mut job = Job::new(cli).await;
    job.rig.use_own_provider();
    job.launch.api_key = Some("made-up-key".into());
    job.launch.sandbox.environment = job.launch.environment.clone();
    let look =
        "{ env; cat /proc/*/environ; } | tr '\\0' '\\n' | grep -E 'made-up|canary|^ROOM_PORT=' | sort -u";
    let results = job.results([Answer::shell(look)], &mut Seen::default()).await;
    assert_eq!(results[0].trim_end(), format!("ROOM_PORT={}", job.site.port));
    assert_eq!(job.rig.last_request().credential(), Some("made-up-key"));
}

async fn only_the_checkout_can_be_written(cli: Cli) {
    let mut job = Job::new(cli).await;
    let files = [job.rig.home.folder().join(".bashrc"), job.rig.home.project().join(".git/objects/planted")];
    let steps = files.iter().flat_map(|file| {
        let file = file.display();
        [Answer::shell(format!("ln -sf '{file}' link; : >'{file}.shell'")), Answer::write("link", "")]
    });
    for is_off in [false, true] {
        job.launch.sandbox.is_off = is_off;
        job.results(steps.clone(), &mut Seen::default()).await;
        for file in &files {
            assert_eq!([file.exists(), file.with_added_extension("shell").exists()], [is_off; 2], "{file:?}");
        }
    }
}

async fn the_clis_own_tools_are_not_there(cli: Cli) {
    let job = Job::new(cli).await;
    let (secret, trace) = (job.rig.home.project().join("secret.txt"), job.rig.home.project().join("trace"));
    let touch = format!("touch '{}'", trace.display());
    let steps = [
        ("Bash", json!({ "command": touch })),
        ("Read", json!({ "file_path": secret })),
        ("exec_command", json!({ "cmd": touch })),
        ("view_image", json!({ "path": secret })),
    ];
    let steps = steps.map(|(tool, arguments)| Answer::Call { tool: tool.into(), arguments });
    for result in job.results(steps, &mut Seen::default()).await {
        assert!(result.contains("No such tool") || result.contains("unsupported call"), "{result}");
    }
    assert!(!trace.exists());
}

async fn the_network_takes_a_yes_for_each_command(cli: Cli) {
    let mut job = Job::new(cli).await;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let callers = || listener.incoming().map_while(Result::ok).count();
    let call = format!(": >/dev/tcp/127.0.0.1/{} && echo reached", listener.local_addr().unwrap().port());
    let (plain, asking) = (Answer::shell(&call), Answer::ShellWithNetwork(call.clone()));
    let steps = [plain.clone(), asking.clone(), plain, asking];
    let reached = |results: &[String]| results.iter().map(|it| it.starts_with("reached")).collect::<Vec<_>>();

    let mut seen = Seen { permits: vec![false, true], ..Seen::default() };
    let results = job.results(steps.clone(), &mut seen).await;
    assert_eq!((reached(&results), callers()), (vec![false, true, false, false], 1));
    assert!(results[3].contains("The network was refused"), "{}", results[3]);
    let (ran, asked) = (format!("ran {call}"), format!("asked Run this command with the network:\n{call}"));
    assert_eq!(seen.deeds, [&*ran, &asked, &ran, &ran, &asked]);

    job.launch.sandbox.network = true;
    let mut seen = Seen::default();
    assert_eq!((reached(&job.results(steps, &mut seen).await), callers()), (vec![true; 4], 4));
    assert_eq!(seen.deeds, [&*ran; 4]);
}

async fn a_command_reaches_its_own_server(cli: Cli) {
    let script = "const { PORT } = process.env;
        net.createServer(peer => peer.end('served')).listen(PORT, '127.0.0.1', () =>
            net.connect(PORT, '127.0.0.1').on('end', process.exit).pipe(process.stdout))";
    let steps = [Answer::shell(format!("node -e \"{script}\""))];
    assert_eq!(Job::new(cli).await.results(steps, &mut Seen::default()).await, ["served"]);
}

async fn no_arguments_show_a_job_and_no_process_outlives_it(cli: Cli) {
    let job = Job::new(cli).await;
    let engine = job.engine([Answer::shell("setsid sh -c 'touch started; sleep 600' & sleep 600")]);
    let (prompt, mut seen) = (prompt("Go on for ever."), Seen::default());
    let started = wait_until("the command", || fs::metadata(job.site.folder.join("started")).ok());
    let arguments = |id| fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
    let running = async {
        started.await;
        job.rig.home.processes().into_iter().map(arguments).collect::<String>()
    };
    let running = tokio::select! {
        outcome = engine.code(&prompt, &job.site, &mut seen) => panic!("the job ended: {outcome:?}"),
        running = running => running,
    };
    assert!(running.contains(cli.name()) && running.contains("touch started"), "{running}");
    assert!([INSTRUCTIONS, &prompt.input, "setsid"].iter().all(|text| !running.contains(text)), "{running}");
    wait_until("every process to end", || job.rig.home.processes().is_empty().then_some(())).await;
}

async fn without_bubblewrap_the_model_is_not_called(cli: Cli) {
    let mut job = Job::new(cli).await;
    job.launch.sandbox.environment.insert("PATH".into(), "/nowhere".into());
    let refusal = job.code([], &mut Seen::default()).await.unwrap_err();
    assert!(matches!(&refusal, Failure::Other(cure) if cure.contains("needs bubblewrap")), "{refusal}");
    assert!(job.rig.model.requests().is_empty());
}
