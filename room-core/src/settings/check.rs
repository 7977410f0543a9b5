//! What settings must hold beyond their types, whether they come from a file or change live.

use super::{Agent, EngineKind, Settings};
use crate::{ParticipantId, spelling};

impl Settings {
    /// Each key at fault, as a path, with its problem. Routes are put in their one spelling on the way.
    pub(super) fn problems(&mut self) -> Vec<(Vec<String>, String)> {
        let mut problems = Vec::new();
        let mut blame = |path: &[&str], problem: &str| {
            problems.push((path.iter().map(ToString::to_string).collect(), problem.into()));
        };
        if self.name.trim().is_empty() {
            blame(&["name"], "the name is empty. Write one, or remove the line.");
        }
        let engine = self.topics_agent.engine.or(Some(EngineKind::Claude));
        let topics = (&ParticipantId::topics(), &Agent { engine, ..self.topics_agent.clone() });
        if !topics.1.tools.is_empty() {
            blame(&["agents", topics.0, "tools"], "the `topics` agent uses no tools. Remove the line.");
        }
        for (id, agent) in self.agents.iter().chain([topics]) {
            if let Err((key, problem)) = check_agent(id, agent) {
                blame(&["agents", id, key], &problem);
            }
        }
        let routes = self.routes.iter_mut().map(|(role, name)| (["routes", role.name()], name));
        let build = &mut self.build;
        let builders = [("agent", &mut build.agent), ("story_agent", &mut build.story_agent)];
        let builders = builders.into_iter().filter_map(|(key, name)| Some((["build", key], name.as_mut()?)));
        for (path, name) in routes.chain(builders).filter(|(_, name)| !name.is_empty()) {
            *name = crate::id::fold(name.trim_start_matches('@'));
            if !self.agents.keys().chain(&self.removed_agents).any(|id| *id == name.as_str()) {
                let offer = spelling::offer(name, self.agents.keys().map(|id| &**id));
                blame(&path, &format!("there is no agent `{name}`. {offer}"));
            }
        }
        for line in [&mut build.setup, &mut build.check] {
            line.take_if(|line| line.trim().is_empty());
        }
        let names =
            [("branch", Some(&build.branch)), ("base", build.base.as_ref()), ("remote", Some(&build.remote))];
        for (key, _) in names.into_iter().filter(|(_, name)| name.is_some_and(|it| !is_git_name(it))) {
            blame(&["build", key], "write a name that git takes, with only letters, digits and `-_./`.");
        }
        let is_outside =
            |path: &String| path.starts_with(['/', '~']) || path.split('/').any(|part| part == "..");
        if build.copy.iter().any(|path| path.is_empty() || is_outside(path)) {
            blame(
                &["build", "copy"],
                "write paths inside the repository. To let jobs read others, use `read`.",
            );
        }
        if build.base.as_ref() == Some(&build.branch) {
            blame(&["build", "base"], "the base is the branch that `branch` starts from. Name another.");
        }
        if self.desk.after_hours.is_some() && !self.desk.hours.is_set() {
            let problem = "set `desk.hours` first, such as \"mon-fri 09:00-18:00\", or this is never sent.";
            blame(&["desk", "after_hours"], problem);
        }
        if !["http://", "https://"].iter().any(|scheme| self.telegram.api_url.starts_with(scheme)) {
            blame(&["telegram", "api_url"], "write a URL, such as \"https://api.telegram.org\".");
        }
        problems
    }
}

fn is_git_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
            && !(part.contains("..") || part.ends_with('.') || part.ends_with(".lock"))
    };
    name.split('/').all(is_part)
}

/// Gives the key at fault and its problem.
fn check_agent(id: &ParticipantId, agent: &Agent) -> Result<(), (&'static str, String)> {
    let is_variable =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_command = agent.engine == Some(EngineKind::Command);
    // They become a program's arguments, so they must not read as its options.
    let is_word = |name: &str| {
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_ascii_graphic() && c != '"')
    };
    let names = [("model", &agent.model), ("effort", &agent.effort)];
    let cli_keys = [
        ("program", agent.program.is_some()),
        ("model", agent.model.is_some()),
        ("effort", agent.effort.is_some()),
    ];
    if (id.is_reserved() && *id != ParticipantId::topics()) || *id == ParticipantId::owner() {
        Err(("", format!("an agent cannot be called `{id}`. Choose another name.")))
    } else if agent.engine.is_none() {
        let meant = spelling::nearest(id, ["claude", "codex"]).filter(|meant| id != meant);
        let offer = meant.map(|meant| format!(" Or did you mean `[agents.{meant}]`?")).unwrap_or_default();
        Err(("", format!("agent `{id}` needs an `engine`: \"claude\", \"codex\" or \"command\".{offer}")))
    } else if is_command && agent.command.first().is_none_or(String::is_empty) {
        Err((
            "engine",
            format!("agent `{id}` needs a `command`, such as [\"ollama\", \"run\", \"llama3.2\"]."),
        ))
    } else if !is_command && !agent.command.is_empty() {
        Err((
            "command",
            "`command` goes with `engine = \"command\"`. To name a CLI's path, use `program`.".into(),
        ))
    } else if let Some((key, _)) = cli_keys.into_iter().find(|(_, is_set)| is_command && *is_set) {
        Err((key, format!("`{key}` has no effect with `engine = \"command\"`. Put it in `command`.")))
    } else if let Some((key, _)) =
        names.into_iter().find(|(_, name)| name.as_deref().is_some_and(|it| !is_word(it)))
    {
        Err((key, format!("`{key}` is one word, as the agent's CLI knows it.")))
    } else if agent.api_key_env.as_deref().is_some_and(|name| !is_variable(name)) {
        Err(("api_key_env", "write the name of a variable here, and put the key itself in `.env`.".into()))
    } else {
        Ok(())
    }
}
