//! The room's one pull request, through `gh api`.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use room_core::port::Fault;
use room_sandbox::{Program, find_program};
use serde_json::{Value, json};

use crate::Result;
use crate::host::Host;
use crate::run::Run;

/// GitHub refuses more than 65,536 characters.
const BODY_LIMIT: usize = 60_000;
const TITLE_LIMIT: usize = 250;
/// What gh exits with when it has no login.
const NO_LOGIN: i32 = 4;

/// The server, if there is one, the owner and the repository that a remote's URL names.
fn locate(url: &str) -> Option<(Option<&str>, &str, &str)> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(server, _)| !server.contains('/')).unwrap_or(("", url)),
    };
    let server = authority.rsplit('@').next()?.split(':').next().filter(|server| !server.is_empty());
    let mut parts = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
    let (name, owner) = (parts.next()?, parts.next()?);
    Some((server, owner, name))
}

/// A repository's pull requests.
struct Pulls<'a> {
    host: &'a Host,
    gh: Program,
    address: String,
    owner: String,
}

impl Host {
    pub async fn pull_request(&self, title: &str, body: &str) -> Result<String> {
        let pulls = self.pulls().await?;
        let title: String = title.chars().take(TITLE_LIMIT).collect();
        let body = match body.char_indices().nth(BODY_LIMIT) {
            Some((cut, _)) => format!("{}\n\n…", &body[..cut]),
            None => body.into(),
        };
        let number = match pulls.open_one().await? {
            Some(number) => number,
            None => {
                let base = self.branch().await?.base;
                let new = json!({ "title": title, "body": body, "head": self.options.branch, "base": base });
                match pulls.write("POST", "", &new).await {
                    // Someone else may just have opened it, or the answer was lost.
                    Err(fault) => pulls.open_one().await.ok().flatten().ok_or(fault)?,
                    opened => return opened,
                }
            }
        };
        pulls.write("PATCH", &format!("/{number}"), &json!({ "title": title, "body": body })).await
    }

    async fn pulls(&self) -> Result<Pulls<'_>> {
        let (url, environment) = (self.remote_url().await?, &self.program.environment);
        let elsewhere = || {
            Fault(format!(
                "The remote `{}` is not on GitHub, so open the pull request by hand. For GitHub Enterprise, \
                 set GH_HOST.",
                self.options.remote
            ))
        };
        let (server, owner, name) = locate(&url).ok_or_else(elsewhere)?;
        let is_named =
            |server: &str| environment.get(OsStr::new("GH_HOST")).is_some_and(|named| named == server);
        let api = match (&self.options.github_api, server) {
            (Some(api), _) => api.trim_end_matches('/').to_owned(),
            (None, Some("github.com" | "ssh.github.com" | "www.github.com")) => {
                "https://api.github.com".into()
            }
            (None, Some(server)) if server.ends_with(".ghe.com") => format!("https://api.{server}"),
            (None, Some(server)) if is_named(server) => format!("https://{server}/api/v3"),
            (None, _) => return Err(elsewhere()),
        };
        let path = find_program(Path::new("gh"), environment, self.root()).ok_or_else(|| {
            Fault("Pull requests need gh. Install it, run `gh auth login`, and ship again.".into())
        })?;
        let gh = Program { path, args: vec!["api".into()], ..self.program.clone() };
        Ok(Pulls {
            host: self,
            gh,
            address: format!("{api}/repos/{owner}/{name}/pulls"),
            owner: owner.into(),
        })
    }
}

impl Pulls<'_> {
    async fn open_one(&self) -> Result<Option<u64>> {
        let head = format!("head={}:{}", self.owner, self.host.options.branch);
        let found = self.ask(self.request("GET", "").args(["-f", &head, "-f", "state=open"])).await?;
        Ok(found[0]["number"].as_u64())
    }

    /// Gives the pull request's address.
    async fn write(&self, method: &str, path: &str, fields: &Value) -> Result<String> {
        let pull =
            self.ask(self.request(method, path).args(["--input", "-"]).input(fields.to_string())).await?;
        let odd = || Fault("GitHub's answer named no pull request. Ship again.".into());
        pull["html_url"].as_str().map(String::from).ok_or_else(odd)
    }

    fn request(&self, method: &str, path: &str) -> Run {
        let run = Run::new("gh api", self.gh.clone()).args([
            "--method",
            method,
            &format!("{}{path}", self.address),
        ]);
        let run = run.env("GH_PROMPT_DISABLED", "1").env("GH_NO_UPDATE_NOTIFIER", "1").env("GH_DEBUG", "0");
        run.env("CLICOLOR_FORCE", "0").env("GH_FORCE_TTY", "").within(Duration::from_secs(60))
    }

    async fn ask(&self, request: Run) -> Result<Value> {
        let output = request.output().await?;
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if output.is_ok() {
            return Ok(answer);
        }
        let said = answer["errors"][0]["message"].as_str().or(answer["message"].as_str());
        let fault = match said {
            _ if output.code == Some(NO_LOGIN) || output.complaint().contains("HTTP 401") => {
                "gh is not logged in to GitHub. Run `gh auth login` on the host, and ship again.".into()
            }
            Some(said) if said.starts_with("No commits between") => {
                "The base already has all of these commits, so there is no pull request to open.".into()
            }
            Some(said) if said.contains("rate limit") => {
                "GitHub is limiting requests. Ship again in a few minutes.".into()
            }
            Some(_) if answer["errors"][0]["field"] == "base" => {
                "GitHub does not have the base branch. Push it, and ship again.".into()
            }
            Some(said) => format!(
                "GitHub refused the pull request: {}. Mend that, and ship again.",
                said.trim_end_matches('.')
            ),
            None => output.fault().0,
        };
        Err(Fault(self.host.blank(&fault, None).await?))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_remote_is_located_however_it_is_spelled() {
        for url in [
            "https://github.com/acme/shop",
            "https://ana:pass@github.com/acme/shop.git/",
            "git@github.com:acme/shop.git",
            "ssh://git@github.com:22/acme/shop.git",
        ] {
            assert_eq!(super::locate(url), Some((Some("github.com"), "acme", "shop")), "{url}");
        }
        assert_eq!(super::locate("/srv/acme/shop.git"), Some((None, "acme", "shop")));
    }
}
