//! Where a job waits for a person.

use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Job, JobId, Purpose, Stage, caption};
use crate::approval::{ApprovalId, ApprovalKind, Ruling, Subject, Verdict, Wording};
use crate::port::FileChange;
use crate::prompt::clip;
use crate::room::Decision;
use crate::settings::{Pattern, Requirement, Rule};
use crate::{MAX_MESSAGE_BYTES, Phrase, Role, Room, phrase};

/// What runs with the host's rights, or with the repository's secrets.
static OWNERS_FILES: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let all = "room.toml .room .env .github/workflows .github/actions action.yml action.yaml .gitlab-ci.yml .gitlab/ci .circleci \
        .travis.yml .buildkite .ci Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .drone.yml .woodpecker \
        .woodpecker.yml .forgejo/workflows .gitea/workflows appveyor.yml .appveyor.yml .cirrus.yml cloudbuild.yaml";
    all.split_whitespace().map(|it| String::from(it).try_into().expect("they are valid")).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    /// The text is its prompt.
    Run,
    /// The same, after a rejection.
    Appeal,
    /// The text is what its agent asks to do.
    Permission,
    /// Of its diff, by at least this role. Its author may if `is_own`.
    Review { role: Role, is_own: bool },
}

impl Gate {
    pub(crate) fn kind(self) -> ApprovalKind {
        match self {
            Self::Run => ApprovalKind::Job,
            Self::Appeal => ApprovalKind::Appeal,
            Self::Permission => ApprovalKind::Permission,
            Self::Review { .. } => ApprovalKind::Review,
        }
    }
}

impl Rule {
    fn holds<'a>(&self, job: &Job, mut paths: impl Iterator<Item = &'a str>, lines: u32) -> bool {
        (self.roles.is_empty() || self.roles.contains(&job.role))
            && (self.paths.is_empty() || paths.any(|path| self.paths.iter().any(|it| it.matches(path))))
            && self.lines.is_none_or(|most| lines > most)
    }

    fn wants_approval_of(&self, job: &Job) -> bool {
        self.require == Requirement::Approval && job.role < Role::Owner && !job.course.is_approved
    }
}

impl Room {
    /// The permission that a turn has asked for after the event `after`.
    pub fn request_of(&self, turn: &crate::turn::Turn, after: crate::Seq) -> Option<ApprovalId> {
        let subject = Subject::Job { job: turn.duty?.job(), gate: Gate::Permission };
        self.approvals().find(|it| it.seq > after && it.proposal.subject == subject).map(|it| it.proposal.id)
    }

    /// The programs that room.toml names run outside the sandbox when they chat or transcribe.
    fn is_owners(&self, path: &str) -> bool {
        let agents = self.settings.agents.values().chain([&self.settings.topics_agent]);
        let programs =
            agents.flat_map(|agent| agent.command.iter().map(Path::new).chain(agent.program.as_deref()));
        let mut programs = programs.chain(self.settings.telegram.transcribe.iter().map(Path::new));
        // The room's folder may be anywhere in the repository, so the name alone counts.
        OWNERS_FILES.iter().any(|it| it.matches(path))
            || programs.any(|it| it.file_name() == Path::new(path).file_name())
    }

    pub(super) fn needs_approval(&self, job: &Job, expected: &[String]) -> bool {
        let mut rules = self.settings.build.rules.iter();
        rules.any(|rule| {
            rule.wants_approval_of(job) && rule.holds(job, expected.iter().map(String::as_str), 0)
        })
    }

    /// The review that these files still need, and why. A job that would have needed approval, had its files been
    /// known, needs the owner's review.
    pub(super) fn review_for(&self, job: &Job, files: &[FileChange]) -> Option<(Gate, Phrase)> {
        let paths = || files.iter().map(|file| file.path.as_str());
        let lines =
            files.iter().fold(0u32, |sum, file| sum.saturating_add(file.added).saturating_add(file.removed));
        let least = self.settings.approvals.review;
        let rules = self.settings.build.rules.iter().filter(|rule| rule.holds(job, paths(), lines));
        let ruled = rules.filter_map(|rule| match rule.require {
            Requirement::Review => Some(rule.by.unwrap_or(least)),
            Requirement::Approval => rule.wants_approval_of(job).then_some(Role::Owner),
        });
        let guarded: Vec<_> = paths().filter(|path| self.is_owners(path)).collect();
        let is_unproven = job.course.is_resolved && self.settings.build.check.is_none();
        let needs = [
            (!guarded.is_empty())
                .then(|| (Role::Owner, false, phrase!("review-guarded", paths = caption::paths(guarded)))),
            ruled.max().map(|role| (role, false, phrase!("review-ruled"))),
            job.course.wants_review.then(|| (least, false, phrase!("review-asked", author = &job.author))),
            is_unproven.then(|| (least, true, phrase!("review-unproven"))),
        ];
        let needs: Vec<_> = needs.into_iter().flatten().collect();
        let role = needs.iter().map(|(role, ..)| *role).max()?.max(Role::Member);
        let work = job.product.change.as_ref().map(|change| &change.work);
        if job.course.reviewed.as_ref().is_some_and(|(commit, by)| Some(commit) == work && *by >= role) {
            return None;
        }
        let is_own = needs.iter().all(|(_, is_own, _)| *is_own);
        Some((Gate::Review { role, is_own }, Phrase::join(" ", needs.into_iter().map(|(.., why)| why))))
    }
}

impl Decision<'_> {
    pub(super) fn ask_for(&mut self, job: &Job, gate: Gate, text: &str) -> ApprovalId {
        let place = if matches!(gate, Gate::Review { .. }) { job.public() } else { job.place.clone() };
        let wording = Wording { text: &clip(text, MAX_MESSAGE_BYTES), author: Some(&job.author), turn: None };
        self.propose(place, Subject::Job { job: job.id, gate }, wording)
    }

    pub(super) fn withdraw_requests(&mut self, id: JobId) {
        self.supersede(&crate::ParticipantId::room(), |it| it.proposal.subject.job() == Some(id));
    }

    pub(super) fn ask_for_review(&mut self, job: Job, gate: Gate, why: Phrase) {
        let files = job.product.files.iter();
        let (added, removed) = files
            .clone()
            .fold((0u64, 0u64), |(a, r), it| (a + u64::from(it.added), r + u64::from(it.removed)));
        let paths = caption::paths(files.map(|file| file.path.as_str()));
        let title = caption::escape(job.product.title.as_deref().unwrap_or_default());
        let what = phrase!("review-of", title = title, paths = paths, added = added, removed = removed);
        self.move_to(job.clone(), Stage::Review);
        self.ask_for(&job, gate, &self.word(&what.and(why).and(phrase!("review-how", id = job.id))));
    }

    /// A permission's answer is read by the turn that waits for it.
    pub(crate) fn pass_gate(&mut self, id: JobId, gate: Gate, ruling: &Ruling) {
        let Some(mut job) = self.room.job(id).cloned() else { return };
        match (gate, ruling.verdict) {
            (Gate::Permission, _) | (_, Verdict::Superseded) => {}
            (_, Verdict::Rejected | Verdict::Expired) => {
                let stage =
                    if ruling.verdict == Verdict::Rejected { Stage::Rejected } else { Stage::Cancelled };
                self.give_up(job, stage, phrase!("job-ruled", ruling = ruling));
            }
            (Gate::Review { role, .. }, _) => {
                job.course.reviewed = job.product.change.clone().map(|change| (change.work, role));
                self.join_line(job);
            }
            (Gate::Run | Gate::Appeal, _) => {
                job.course.is_approved = true;
                self.move_to(job, if gate == Gate::Run { Stage::Queued } else { Stage::Received });
            }
        }
    }
}

impl Job {
    pub(super) fn is_intake(&self) -> bool {
        matches!(self.purpose, Purpose::Intake(_))
    }
}
