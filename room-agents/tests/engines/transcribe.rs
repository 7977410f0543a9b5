use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use room_agents::TranscribeCommand;
use room_core::port::Transcriber;
use room_testkit::{wait_until, wait_until_gone};
use tempfile::TempDir;

struct Voice {
    command: TranscribeCommand,
    root: TempDir,
}

impl Voice {
    fn new(argv: &[&str]) -> Self {
        let root = TempDir::new().unwrap();
        let temporary = root.path().join("tmp");
        fs::create_dir(&temporary).unwrap();
        let environment = [
            ("PATH", "/usr/bin:/bin"),
            ("TMPDIR", temporary.to_str().unwrap()),
            ("TELEGRAM_TOKEN", "the room's"),
        ];
        let environment = environment.map(|(name, value)| (name.into(), value.into())).into();
        let argv = argv.iter().map(ToString::to_string).collect();
        Self { command: TranscribeCommand::new(argv, root.path().into(), environment), root }
    }

    /// The audio's file is `$0`.
    fn script(script: &str) -> Self {
        Self::new(&["sh", "-c", script, "{file}"])
    }

    async fn hear(&self, name: &str) -> Result<String, String> {
        let heard = self.command.transcribe(name, " Olá!\n".as_bytes()).await;
        assert_eq!(self.temporary_files(), Vec::<PathBuf>::new());
        heard
    }

    fn temporary_files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.root.path().join("tmp")).unwrap().map(|file| file.unwrap().path()).collect()
    }

    async fn started(&self) -> u32 {
        let id = || fs::read_to_string(self.root.path().join("id")).ok()?.trim().parse().ok();
        wait_until("the command to start", id).await
    }
}

const ENDLESS: &str = "echo $$ >id; exec sleep 600";

#[tokio::test]
async fn the_audio_goes_to_a_file_or_else_to_stdin() {
    for argv in [&["cat"][..], &["cat", "{file}", "-"], &["dd", "if={file}"]] {
        assert_eq!(Voice::new(argv).hear("note.ogg").await.unwrap(), "Olá!", "{argv:?}");
    }
}

#[tokio::test]
async fn the_file_is_private_and_the_rooms_secrets_stay_out() {
    let voice =
        Voice::script(r#"cp "$0" "$0.wav"; ls -ld "${0%/*}" | cut -c-10; echo ${TELEGRAM_TOKEN-unset}"#);
    assert_eq!(voice.hear("note.ogg").await.unwrap(), "drwx------\nunset");
}

#[tokio::test]
async fn only_a_plain_extension_is_taken_from_the_name() {
    let voice = Voice::script(r#"basename "$0""#);
    for (name, file) in [
        ("Ann's note.MP3", "voice.mp3"),
        ("../../up.m4a", "voice.m4a"),
        ("a.$(id)", "voice.ogg"),
        ("a.b/c", "voice.ogg"),
        ("a.waytoolong", "voice.ogg"),
        ("", "voice.ogg"),
    ] {
        assert_eq!(voice.hear(name).await.unwrap(), file, "{name}");
    }
}

#[tokio::test]
async fn each_failure_has_its_few_words() {
    let missing = "the command was not found (check it in room.toml)";
    for (voice, error) in [
        (Voice::script("echo; echo ' '"), "the command printed no text"),
        (
            Voice::script(r#"echo half; echo "bad $0" >&2; exit 3"#),
            "the command failed (exit status: 3): bad …",
        ),
        (Voice::new(&["no-such-program", "{file}"]), missing),
        (Voice::new(&[]), missing),
    ] {
        assert_eq!(voice.hear("note.ogg").await.unwrap_err(), error);
    }
}

#[tokio::test]
async fn endless_output_is_cut() {
    let text = Voice::new(&["yes"]).hear("note.ogg").await.unwrap();
    assert!(
        text.len() == 64 * 1024 && text.ends_with("[cut: the voice note was too long]"),
        "{}",
        text.len()
    );
}

#[tokio::test]
async fn stopping_leaves_no_process_and_no_file() {
    let voice = Voice::script(ENDLESS);
    let (id, files) = tokio::select! {
        outcome = voice.hear("note.ogg") => panic!("it ended: {outcome:?}"),
        found = async { (voice.started().await, voice.temporary_files().len()) } => found,
    };
    assert_eq!((files, voice.temporary_files().len()), (1, 0));
    wait_until_gone(id).await;
}

#[tokio::test]
async fn a_command_gets_five_minutes() {
    let voice = Voice::script(ENDLESS);
    let wait = async {
        let id = voice.started().await;
        tokio::time::pause();
        tokio::time::advance(Duration::from_mins(5)).await;
        tokio::time::resume();
        id
    };
    let (outcome, id) = tokio::join!(voice.hear("note.ogg"), wait);
    assert_eq!(outcome.unwrap_err(), "the command took more than 5 minutes");
    wait_until_gone(id).await;
}
