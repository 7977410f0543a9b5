//! A [`World`] with a make-believe repository. A commit is the list of the jobs' works in it, such as `0 1.0 2.1`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};

use room_core::budget::Usage;
use room_core::job::{Activity, Done, Duty, Job, JobId, Stage, Step, Work};
use room_core::port::{Change, Checked, Commit, FileChange, HostTree, Merged, Received, Survey};
use room_core::story::FeatureId;
use room_core::turn::{Answer, Turn};
use room_core::{Command, Event, Fact, Refusal, Seq};

use crate::world::World;

type Check = dyn Fn(&[&str]) -> bool;

pub struct Team {
    pub world: World,
    /// Every tip that the branch has had.
    pub tips: Vec<String>,
    pub passes: Box<Check>,
    /// Whether a change to one file by both sides is a conflict.
    pub conflicts: bool,
    pub sure: Option<FeatureId>,
    pub checks: usize,
    /// As in the runtime, a step runs once.
    pub done: BTreeSet<Seq>,
    files: BTreeMap<String, Vec<FileChange>>,
}

impl Deref for Team {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Team {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

fn commit(text: &str) -> Commit {
    Commit(text.into())
}

impl Team {
    /// `build` goes under `[build]`. Unless it says otherwise there is a check, and no story agent.
    pub fn new(build: &str) -> Self {
        let unset = [("story_agent", "story_agent = ''"), ("check", "check = 'make test'")];
        let unset = unset.iter().filter(|(key, _)| !build.contains(&format!("{key} ="))).map(|it| it.1);
        let world = World::new(&format!(
            "profile = 'team'\n[build]\n{}\n{build}",
            unset.collect::<Vec<_>>().join("\n")
        ));
        let (tips, passes) = (vec!["0".into()], Box::new(|_: &[&str]| true));
        Self {
            world,
            tips,
            passes,
            conflicts: false,
            sure: None,
            checks: 0,
            done: BTreeSet::new(),
            files: BTreeMap::new(),
        }
    }

    pub fn tip(&self) -> &str {
        self.tips.last().unwrap()
    }

    pub fn ask(&mut self, author: &str, text: &str) {
        self.post(author, &format!("jobs-{author}"), text).unwrap();
        self.settle();
    }

    /// As it was last recorded.
    pub fn job(&self, id: u32) -> &Job {
        let jobs = self
            .log
            .iter()
            .rev()
            .filter_map(|it| if let Fact::Job(job) = &it.fact { Some(job) } else { None });
        jobs.into_iter().find(|job| job.id.0 == id).expect("there is such a job")
    }

    pub fn stages(&self) -> String {
        let last = self.log.iter().filter_map(|event| event.fact.job()).max().unwrap_or_default();
        (1..=last.0).map(|id| self.job(id).stage.to_string()).collect::<Vec<_>>().join(" ")
    }

    pub fn duty(&self, duty: Duty) -> Turn {
        self.room.running().find(|turn| turn.duty == Some(duty)).expect("that turn is running").clone()
    }

    pub fn answer(&mut self, duty: Duty, answer: impl Into<Answer>) {
        let turn = self.duty(duty);
        self.decide(Command::Finish { turn, usage: Usage::default(), result: Ok(answer.into()) }).unwrap();
    }

    pub fn act(&mut self, id: u32, activity: Activity) {
        let turn = self.duty(Duty::Code(JobId(id)));
        self.decide(Command::Work { turn, activity }).unwrap();
    }

    /// The job's next work, begun at the present tip.
    pub fn work(&mut self, id: u32, paths: &[&str]) -> Work {
        let name =
            (0..).map(|run| format!("{id}.{run}")).find(|name| !self.files.contains_key(name)).unwrap();
        let files: Vec<_> =
            paths.iter().map(|path| FileChange { path: path.to_string(), added: 10, removed: 0 }).collect();
        self.files.insert(name.clone(), files.clone());
        Work { change: Change { base: commit(self.tip()), work: commit(&name) }, files, is_inherited: false }
    }

    /// A person's own commit, made on the present tip. It does no step.
    pub fn push(&mut self, author: &str, id: u32, paths: &[&str]) -> Result<Vec<Event>, Refusal> {
        let Work { change, files, .. } = self.work(id, paths);
        let received = Received { change, files, messages: vec![format!("Commit {id}\n\nIts body.")] };
        self.decide(Command::Push { by: author.parse().unwrap(), received })
    }

    /// Ends the job's turn with a change to these files, and does no step.
    pub fn hand_in(&mut self, id: u32, paths: &[&str], words: &str) {
        let has_conflicts = self.job(id).course.errand == room_core::job::Errand::Resolve;
        self.act(id, Activity::Began { has_conflicts });
        let work = Some(self.work(id, paths));
        self.answer(Duty::Code(JobId(id)), Answer { work, ..words.into() });
    }

    pub fn code(&mut self, id: u32, paths: &[&str]) {
        self.hand_in(id, paths, "Done.");
        self.settle();
    }

    pub fn steps(&self) -> Vec<(Seq, Job, Step)> {
        let steps = self.room.steps().into_iter().map(|(id, job, step)| (id, job.clone(), step));
        steps
            .filter(|(id, _, step)| !self.done.contains(id) && *step != Step::Watch(commit(self.tip())))
            .collect()
    }

    pub fn settle(&mut self) {
        while let Some(step) = self.steps().pop() {
            self.run(step);
        }
    }

    pub fn run(&mut self, (id, job, step): (Seq, Job, Step)) {
        self.done.insert(id);
        let done = match step {
            Step::Route => Done::Routed {
                survey: Survey::default(),
                has_readme: true,
                sure: self.sure,
                likely: self.sure,
            },
            Step::Merge { onto } => {
                self.merge(job.product.change.unwrap(), onto.unwrap_or(commit(self.tip())))
            }
            Step::Check(at) => {
                self.checks += 1;
                Done::Checked(Checked { passed: self.is_green(&at.0), log: "1 test failed".into() })
            }
            Step::Advance { to, .. } if self.tips.contains(&to.to_string()) => {
                Done::Advanced(Some(HostTree::Updated))
            }
            Step::Advance { from, .. } if *from.0 != *self.tip() => Done::Advanced(None),
            Step::Advance { to, .. } => {
                self.tips.push(to.to_string());
                Done::Advanced(Some(HostTree::Updated))
            }
            Step::Watch(_) => Done::Moved,
        };
        self.decide(Command::FinishStep { step: id, result: Ok(done) }).unwrap();
    }

    pub fn is_green(&self, commit: &str) -> bool {
        (self.passes)(&commit.split(' ').collect::<Vec<_>>())
    }

    fn merge(&self, Change { base, work }: Change, onto: Commit) -> Done {
        let undone = work.0.strip_suffix('^').and_then(|landed| landed.rsplit(' ').next());
        let files = self.files[undone.unwrap_or(&work.0)].clone();
        let since = onto.0.split(' ').filter(|name| base.0.split(' ').all(|it| it != *name));
        let moved: Vec<_> =
            since.flat_map(|name| self.files.get(name)).flatten().map(|it| it.path.clone()).collect();
        let conflicts = files
            .iter()
            .map(|it| it.path.clone())
            .filter(|path| self.conflicts && moved.contains(path))
            .collect();
        let name = undone.map_or(work.to_string(), |name| format!("-{name}"));
        let merged =
            Merged { commit: commit(&format!("{onto} {name}")), conflicts, files, hazards: Vec::new() };
        Done::Merged { onto, merged, moved }
    }

    pub fn told(&self, person: &str, words: &str) -> usize {
        self.read_by(person).iter().filter(|text| text.contains(words)).count()
    }

    pub fn is_at(&self, id: u32, stage: Stage) -> bool {
        self.job(id).stage == stage
    }
}
