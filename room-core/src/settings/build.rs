//! `[build]`: how coding jobs run and land.

use std::num::NonZeroU16;
use std::path::PathBuf;

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

use crate::Role;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Build {
    /// Whether each member has a private conversation, where plain text is a job.
    pub private: bool,
    /// Who codes, unless a prompt begins with another's name. `None` is the first agent that is installed.
    pub agent: Option<String>,
    /// Who sorts prompts into features. `None` is `agent`, and "" is nobody.
    pub story_agent: Option<String>,
    pub branch: String,
    /// `None` is the branch that the host was on at the first job.
    pub base: Option<String>,
    pub remote: String,
    /// `None` is that of the remote's host.
    pub github_api: Option<String>,
    /// Agents at once.
    pub parallel: NonZeroU16,
    /// Runs of the check at once.
    pub parallel_checks: NonZeroU16,
    pub job_minutes: NonZeroU16,
    pub check_minutes: NonZeroU16,
    pub network: bool,
    pub setup: Option<String>,
    pub check: Option<String>,
    /// Ignored files to copy into each checkout.
    pub copy: Vec<String>,
    /// What jobs may read, beyond the system and the usual toolchains.
    pub read: Vec<PathBuf>,
    pub lock: Vec<Pattern>,
    pub sandbox: SandboxMode,
    /// Whether each landing is shipped.
    pub ship: bool,
    pub rules: Vec<Rule>,
}

impl Default for Build {
    fn default() -> Self {
        let number = |it| NonZeroU16::new(it).expect("it is above 0");
        Self {
            private: false,
            agent: None,
            story_agent: None,
            branch: "room/main".into(),
            base: None,
            remote: "origin".into(),
            github_api: None,
            parallel: number(8),
            parallel_checks: number(4),
            job_minutes: number(30),
            check_minutes: number(15),
            network: false,
            setup: None,
            check: None,
            copy: Vec::new(),
            read: Vec::new(),
            lock: Vec::new(),
            sandbox: SandboxMode::Auto,
            ship: false,
            rules: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SandboxMode {
    Auto,
    None,
}

/// It holds for a job that meets each of the conditions given.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub require: Requirement,
    /// The author has one of these.
    #[serde(default)]
    pub roles: Vec<Role>,
    /// The job touches one of these.
    #[serde(default)]
    pub paths: Vec<Pattern>,
    /// It adds and removes more than this many.
    pub lines: Option<u32>,
    /// The least role that may review it.
    pub by: Option<Role>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    /// The owner's, before it runs.
    Approval,
    /// Of its diff, before it lands.
    Review,
}

/// Paths, written as in `.gitignore`. Case is ignored, as some file systems do.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    text: String,
    globs: GlobSet,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, path: &str) -> bool {
        self.globs.is_match(path)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let advice = "Write paths such as \"migrations/**\" or \"*.sql\".";
        let path = text.trim().trim_end_matches('/');
        let path = match path.strip_prefix("./").or(path.strip_prefix('/')) {
            _ if path.is_empty() || path.starts_with('!') || path.contains('\\') => {
                return Err(format!("a pattern cannot be empty, begin with `!` or hold `\\`. {advice}"));
            }
            Some(rooted) => rooted.into(),
            None if path.contains('/') => path.into(),
            None => format!("**/{path}"),
        };
        let glob = |it: &str| GlobBuilder::new(it).literal_separator(true).case_insensitive(true).build();
        let globs = glob(&path).and_then(|own| GlobSet::new([own, glob(&format!("{path}/**"))?]));
        Ok(Self { globs: globs.map_err(|error| format!("{}. {advice}", error.kind()))?, text })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}
