use std::path::Path;
use std::process::Command;
use std::time::Duration;

use room_core::job::JobId;
use room_core::port::{Change, Checkout, Claim, Commit, HostTree, MergeRequest, Merged, Repository};
use room_git::{Git, Options};
use room_sandbox::Sandbox;
use room_testkit::Repo;

pub struct Rig {
    pub git: Git,
    pub options: Options,
    pub repo: Repo,
}

/// Runs what an agent or a person would.
#[track_caller]
pub fn sh(folder: &Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().into()
}

pub fn request(onto: &Commit, change: &Change) -> MergeRequest {
    MergeRequest {
        onto: onto.clone(),
        change: change.clone(),
        parent: None,
        trusts_parent: false,
        message: "Change it".into(),
        author: Some("Ana".into()),
        story: None,
    }
}

impl Rig {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::on(Repo::with(files), |_| {})
    }

    pub fn on(repo: Repo, adjust: impl FnOnce(&mut Options)) -> Self {
        let (environment, hidden) = (repo.environment(), vec![repo.path().into()]);
        let mut options = Options {
            folder: repo.path().into(),
            data: repo.path().join(".room"),
            branch: "room/main".into(),
            base: None,
            remote: "origin".into(),
            setup: None,
            check: None,
            check_time: Duration::from_secs(120),
            copy: Vec::new(),
            secrets: Vec::new(),
            github_api: None,
            sandbox: Sandbox { is_off: true, environment, hidden, ..Sandbox::default() },
        };
        adjust(&mut options);
        Self { git: Git::new(options.clone()), options, repo }
    }

    pub fn restart(&mut self) {
        self.git = Git::new(self.options.clone());
    }

    #[track_caller]
    pub fn host(&self, script: &str) -> String {
        sh(self.repo.path(), script)
    }

    pub async fn tip(&self) -> Commit {
        self.git.sync().await.unwrap().tip
    }

    pub async fn claim(&self, job: u32) -> Box<dyn Checkout> {
        let tip = self.tip().await;
        self.git.checkout(&tip, Some(Claim { job: JobId(job), base: tip.clone() })).await.unwrap()
    }

    /// What a script does to the tip.
    pub async fn change(&self, script: &str) -> Change {
        let checkout = self.git.checkout(&self.tip().await, None).await.unwrap();
        sh(&checkout.site().folder, script);
        checkout.finish().await.unwrap()
    }

    pub async fn merge(&self, change: &Change) -> Merged {
        self.git.merge(&request(&self.tip().await, change)).await.unwrap()
    }

    pub async fn land(&self, script: &str) -> (Commit, HostTree) {
        let change = self.change(script).await;
        let merged = self.merge(&change).await;
        let host = self.git.advance(&change.base, &merged.commit).await.unwrap().unwrap();
        (merged.commit, host)
    }

    /// Two jobs start from the same tip, and the first lands first.
    pub async fn race(&self, first: &str, second: &str) -> Merged {
        let second = self.change(second).await;
        self.land(first).await;
        self.merge(&second).await
    }

    #[track_caller]
    pub fn show(&self, at: &Commit, path: &str) -> String {
        self.repo.git(&["show", &format!("{at}:{path}")])
    }

    pub fn paths(&self, at: &Commit) -> Vec<String> {
        self.repo.git(&["ls-tree", "-r", "--name-only", &at.0]).lines().map(String::from).collect()
    }
}
