//! A program in a terminal of a tmux server of its own.

use std::process::Command;

use room_testkit::wait_until;
use tempfile::TempDir;

/// Dropping it ends the server, and hangs up on the program.
pub struct Terminal(TempDir);

impl Terminal {
    /// Once the program has ended, the screen shows `exit STATUS` and the terminal's modes.
    pub fn run(command: tokio::process::Command, columns: u16, rows: u16) -> Self {
        let (terminal, command) = (Self(TempDir::new().unwrap()), command.as_std());
        let mut tmux = terminal.tmux();
        tmux.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        tmux.current_dir(command.get_current_dir().unwrap());
        tmux.args(["new-session", "-d", "-x", &columns.to_string(), "-y", &rows.to_string()]);
        tmux.args([
            "sh",
            "-c",
            r#""$@"; echo "exit $?" $(stty -a | grep -oE -- '-?icanon'); read -r _"#,
            "sh",
        ]);
        let status = tmux.arg(command.get_program()).args(command.get_args()).status();
        assert!(status.expect("tmux is installed").success());
        terminal
    }

    fn tmux(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("LANG", "C.UTF-8");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path().join("socket"));
        tmux
    }

    fn ask(&self, args: &[&str]) -> String {
        let output = self.tmux().args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// By tmux's names, such as `Enter` and `C-c`.
    pub fn press(&self, key: &str) {
        self.ask(&["send-keys", key]);
    }

    /// For a key that counts only once its card has stood for a moment.
    pub async fn press_until(&self, key: &str, text: &str) {
        wait_until(text, || self.screen().contains(text).then_some(()).ok_or_else(|| self.press(key)).ok())
            .await;
    }

    /// Types a line, and Enter.
    pub fn enter(&self, text: &str) {
        self.ask(&["send-keys", "-l", "--", text]);
        self.press("Enter");
    }

    pub fn screen(&self) -> String {
        self.ask(&["capture-pane", "-p"])
    }

    /// One of tmux's formats, such as `#{alternate_on}`.
    pub fn state(&self, format: &str) -> String {
        self.ask(&["display-message", "-p", format]).trim().into()
    }

    /// Gives the first screen that has this text.
    pub async fn shows(&self, text: &str) -> String {
        wait_until(text, || Some(self.screen()).filter(|screen| screen.contains(text))).await
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let screen = self.tmux().args(["capture-pane", "-p"]).output().map(|it| it.stdout);
            eprintln!("{}", String::from_utf8_lossy(&screen.unwrap_or_default()));
        }
        let _ = self.tmux().arg("kill-server").status();
    }
}
