//! A teammate's folder, which knows nothing of the room but its address and their token.

use std::fs;

use room_testkit::Repo;
use room_tui::Client;

use crate::binary::Project;
use crate::cli::run;
use crate::crew::Crew;

pub struct Laptop {
    pub repo: Repo,
    person: &'static str,
}

impl Laptop {
    /// An empty folder.
    pub fn new(person: &'static str) -> Self {
        let repo = Repo::empty();
        fs::remove_dir_all(repo.path().join(".git")).unwrap();
        repo.git(&["config", "--global", "user.name", &person.to_uppercase()]);
        repo.git(&["config", "--global", "user.email", &format!("{person}@example.test")]);
        Self { repo, person }
    }

    /// With the clone that `room pull` makes.
    pub async fn cloned(crew: &Crew, person: &'static str) -> Self {
        let laptop = Self::new(person);
        laptop.expect(crew, &["pull"], 0, "This folder has `room/main` now").await;
        laptop
    }

    pub fn project(&self, crew: &Crew) -> Project {
        let ((url, token), mut environment) = (crew.access(self.person), self.repo.environment());
        environment.extend([("ROOM_URL".into(), url.into()), ("ROOM_TOKEN".into(), token.into())]);
        Project { folder: self.repo.path().into(), environment }
    }

    pub fn client(&self, crew: &Crew) -> Client {
        let (url, token) = crew.access(self.person);
        Client::new(url, token).unwrap()
    }

    /// Runs `room`, and asserts its exit status and some of its words.
    pub async fn expect(&self, crew: &Crew, args: &[&str], status: i32, words: &str) -> String {
        let (found, said) = run(&self.project(crew), args).await;
        assert!(found == status && said.contains(words), "room {args:?} gave {found}:\n{said}");
        said
    }

    pub fn commit(&self, path: &str, content: impl AsRef<[u8]>, message: &str) -> String {
        self.repo.write(path, content);
        self.repo.commit(message)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.repo.path().join(path)).unwrap()
    }
}

pub fn has(repo: &Repo, object: &str) -> bool {
    repo.try_git(&["cat-file", "-e", object]).is_ok()
}

/// A commit of the host's own, which leaves room.toml untracked.
pub fn host_commits(crew: &Crew, path: &str, content: impl AsRef<[u8]>) -> String {
    crew.repo.write(path, content);
    crew.repo.git(&["add", "--force", path]);
    crew.repo.git(&["commit", "--quiet", "--message", "The host's"]);
    crew.repo.git(&["rev-parse", "HEAD"])
}
