//! Runs `ngrok` or `cloudflared`, and reads the room's public address from its log.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use room_sandbox::{Child, Program, find_program, minimal_environment};
use room_web::PublicUrl;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::{Builder, Error};

/// Where UDP is blocked, cloudflared tries QUIC for a good while before it falls back.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_LINE_BYTES: u64 = 8192;
/// No token, a malformed one, and one that was revoked.
const NGROK_LOGGED_OUT: [&str; 3] = ["ERR_NGROK_4018", "ERR_NGROK_105", "ERR_NGROK_107"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Provider {
    Ngrok,
    Cloudflared,
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ngrok => "ngrok",
            Self::Cloudflared => "cloudflared",
        })
    }
}

impl Provider {
    fn program(self, builder: &Builder, target: &str) -> Result<Program, Error> {
        let folder = builder.folder.path();
        let path =
            find_program(Path::new(&self.to_string()), &builder.environment, folder).ok_or_else(|| {
                Error::Tunnel(format!("`{self}` was not found. Install it, or leave out `--tunnel`."))
            })?;
        let environment = minimal_environment(&builder.environment, &["XDG_CONFIG_HOME"]);
        let mut program = Program { path, args: Vec::new(), environment, folder: folder.into() };
        Ok(match self {
            Self::Ngrok => {
                let token = builder.variable("NGROK_AUTHTOKEN")?;
                program.environment.extend(token.map(|token| ("NGROK_AUTHTOKEN".into(), token.into())));
                // The inspector would show every request, tokens and all, to anyone on this machine.
                program.with_args([
                    "http",
                    target,
                    "--inspect=false",
                    "--log=stdout",
                    "--log-format=json",
                    "--log-level=info",
                ])
            }
            Self::Cloudflared => {
                // The rules in the user's own config.yml would take the requests.
                let config = builder.folder.data("cloudflared.yml");
                builder.folder.prepare()?;
                std::fs::write(&config, "no-autoupdate: true\n")?;
                program.with_args(["tunnel", "--config"]).with_args([config]).with_args(["--url", target])
            }
        })
    }
}

/// What the program has said so far.
#[derive(Default)]
struct Log {
    url: Option<PublicUrl>,
    is_connected: bool,
    is_logged_out: bool,
    /// The latest.
    error: Option<String>,
}

impl Log {
    fn read_ngrok(&mut self, line: &str) {
        let Ok(record @ Value::Object(_)) = serde_json::from_str(line) else {
            // It repeats its last error as plain lines. Only an error from before its log began is news.
            let text = line.trim_start_matches("ERROR:").trim();
            self.error = self.error.take().or((!text.is_empty()).then(|| text.into()));
            return;
        };
        if record["msg"] == "started tunnel"
            && let Some(url) = record["url"].as_str().and_then(|url| url.parse().ok())
        {
            *self = Self { url: Some(url), is_connected: true, ..Self::default() };
        } else if let (Some("eror" | "crit"), Some(error)) = (record["lvl"].as_str(), record["err"].as_str())
        {
            let code = error.split_whitespace().find(|word| word.starts_with("ERR_NGROK_"));
            self.is_logged_out |= code.is_some_and(|code| NGROK_LOGGED_OUT.contains(&code));
            // Later lines may repeat the token.
            let summary = error.lines().next().unwrap_or_default();
            self.error = Some(code.map_or(summary.into(), |code| format!("{summary} ({code})")));
        }
    }

    fn read_cloudflared(&mut self, line: &str) {
        // After the time. What ends the program comes with neither.
        match line.split_once(' ').and_then(|(_, rest)| rest.split_at_checked(4)) {
            // The address is alone in a box. Other lines have other URLs.
            Some(("INF ", text)) if text.starts_with('|') => {
                self.url = self.url.take().or(text.trim_matches(['|', ' ']).parse().ok());
            }
            Some(("INF ", text)) if text.starts_with("Registered tunnel connection") => {
                (self.is_connected, self.error) = (true, None);
            }
            Some(("ERR " | "FTL ", text)) => self.error = Some(text.into()),
            Some(("INF " | "WRN " | "DBG ", _)) => {}
            _ if line.is_empty() => {}
            _ => self.error = Some(line.into()),
        }
    }

    /// A sentence, if there was an error.
    fn last_words(&self) -> String {
        let sentence = |error: &String| format!(" It said: {}.", error.trim_end_matches('.'));
        self.error.as_ref().map(sentence).unwrap_or_default()
    }
}

/// The program ends when this is dropped, and when the room dies.
pub(crate) struct Tunnel {
    provider: Provider,
    child: Child,
    lines: BoxStream<'static, String>,
    log: Log,
}

impl Tunnel {
    /// Waits until the tunnel to `target` is up.
    pub async fn open(
        provider: Provider,
        builder: &Builder,
        target: &str,
    ) -> Result<(Self, PublicUrl), Error> {
        let (child, pipes) = provider.program(builder, target)?.spawn().map_err(|error| {
            Error::Tunnel(format!("`{provider}` could not be started: {error}. Install it again."))
        })?;
        let lines = stream::select(lines_of(pipes.stdout), lines_of(pipes.stderr)).boxed();
        let mut tunnel = Self { provider, child, lines, log: Log::default() };
        let is_settled = |log: &Log| log.is_logged_out || log.is_connected && log.url.is_some();
        let waited = tokio::time::timeout(PATIENCE, tunnel.read_until(is_settled)).await;

        let (log, said) = (&tunnel.log, tunnel.log.last_words());
        Err(Error::Tunnel(match (waited, log.url.clone()) {
            _ if log.is_logged_out => format!(
                "ngrok is not logged in.{said} Run `ngrok config add-authtoken TOKEN`, or put NGROK_AUTHTOKEN in `.env`."
            ),
            (Ok(true), Some(url)) => return Ok((tunnel, url)),
            (Ok(_), _) => format!(
                "{provider} ended before its tunnel was up.{said} Put that right, or leave out `--tunnel`."
            ),
            (Err(_), _) => format!(
                "{provider} had no tunnel up after {} s.{said} Check this machine's connection and firewall, and try again.",
                PATIENCE.as_secs()
            ),
        }))
    }

    /// Drains the log until the program ends, and gives that news for the host.
    pub async fn ended(mut self) -> String {
        self.read_until(|_| false).await;
        format!(
            "{} has ended, so the room's public address no longer works.{} The room goes on; restart it for a new tunnel.",
            self.provider,
            self.log.last_words()
        )
    }

    /// False if the program ends first.
    async fn read_until(&mut self, is_enough: impl Fn(&Log) -> bool) -> bool {
        let mut is_running = true;
        while !is_enough(&self.log) {
            tokio::select! {
                Some(line) = self.lines.next() => match self.provider {
                    Provider::Ngrok => self.log.read_ngrok(line.trim()),
                    Provider::Cloudflared => self.log.read_cloudflared(line.trim()),
                },
                _ = self.child.wait(), if is_running => is_running = false,
                else => return false,
            }
        }
        true
    }
}

fn lines_of(pipe: impl AsyncRead + Unpin + Send + 'static) -> BoxStream<'static, String> {
    let lines = stream::unfold(BufReader::new(pipe), |mut pipe| async move {
        let mut line = Vec::new();
        (&mut pipe).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.ok().filter(|size| *size > 0)?;
        Some((String::from_utf8_lossy(&line).into_owned(), pipe))
    });
    lines.boxed()
}
