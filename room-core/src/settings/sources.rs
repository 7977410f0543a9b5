//! Lays `room.toml` over its profile, and traces each mistake to its line.

use std::fmt;

use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::{Limits, Settings};
use crate::spelling;

pub const MAX_SETTINGS_BYTES: usize = 1024 * 1024;

/// What pasting from a document leaves in a line, where the parser's own words would puzzle.
const PASTED: [(&str, &str); 3] = [
    ("\u{A0}", "this line has a no-break space. Type it again with plain spaces."),
    ("“", "this line has curly quotes. Use straight ones (\")."),
    ("```", "this line is a Markdown fence. Remove it, and the one that closes it."),
];

/// A built-in set of settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    #[serde(alias = "pessoa")]
    Personal,
    #[serde(alias = "atendimento")]
    Support,
    Team,
}

impl Profile {
    pub const ALL: [Self; 3] = [Self::Personal, Self::Support, Self::Team];

    pub fn named(name: &str) -> Option<Self> {
        Value::from(name.to_lowercase()).try_into().ok()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Personal => "personal",
            Self::Support => "support",
            Self::Team => "team",
        }
    }

    /// The whole profile, as a commented `room.toml`.
    pub fn text(self) -> &'static str {
        match self {
            Self::Personal => include_str!("../../profiles/personal.toml"),
            Self::Support => include_str!("../../profiles/support.toml"),
            Self::Team => include_str!("../../profiles/team.toml"),
        }
    }
}

/// A settings file.
#[derive(Debug, Clone)]
pub struct Source {
    /// As errors name it.
    pub name: String,
    pub text: String,
}

/// Where settings come from. Later fields override earlier ones.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Used instead of the profile that the files name.
    pub profile: Option<Profile>,
    /// A profile of the user's own. It stands alone unless it names a built-in one.
    pub profile_file: Option<Source>,
    /// `room.toml`.
    pub file: Option<Source>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct SettingsError {
    /// The file and line, where they are known.
    pub origin: Option<(String, usize)>,
    pub problem: String,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Some((file, line)) => write!(f, "{file}, line {line}: {}", self.problem),
            None => f.write_str(&self.problem),
        }
    }
}

impl Sources {
    pub fn settings(&self) -> Result<Settings, SettingsError> {
        let own_profile = self.profile_file.as_ref().map(Source::read).transpose()?;
        let file = self.file.as_ref().map(Source::read).transpose()?;
        let profile = self.profile.or(match &own_profile {
            Some((settings, _)) => settings.profile,
            None => file.as_ref().and_then(|(settings, _)| settings.profile).or(Some(Profile::Personal)),
        });

        let mut table: Table = profile.map_or("", Profile::text).parse().map_err(|it| self.blame(&[], it))?;
        let mut chosen_routes = Vec::new();
        for (layer, layer_table) in own_profile.into_iter().chain(file) {
            chosen_routes.extend(layer.routes.into_keys());
            merge(&mut table, layer_table);
        }
        let mut settings: Settings = table.try_into().map_err(|error| self.blame(&[], error))?;
        settings.profile = profile;
        settings.set_topics_agent_apart();
        settings.default_routes =
            settings.routes.keys().copied().filter(|it| !chosen_routes.contains(it)).collect();
        let removed = settings.agents.extract_if(.., |_, agent| agent.enabled == Some(false));
        let (defined, bare): (Vec<_>, Vec<_>) = removed.partition(|(_, agent)| agent.engine.is_some());
        for (id, _) in &bare {
            if let Some(meant) = spelling::nearest(id, settings.agents.keys().map(|id| &**id)) {
                return Err(self.blame(
                    &["agents", id],
                    format!("there is no agent `{id}` to remove. Did you mean `{meant}`?"),
                ));
            }
        }
        settings.removed_agents = defined.into_iter().chain(bare).map(|(id, _)| id).collect();

        match settings.problems().first() {
            Some((path, problem)) => {
                Err(self.blame(&path.iter().map(String::as_str).collect::<Vec<_>>(), problem))
            }
            None => Ok(settings),
        }
    }

    /// An error at the line that sets the key at `path`, or as much of the path as any file has.
    pub fn blame(&self, path: &[&str], problem: impl ToString) -> SettingsError {
        let found = self.profile_file.iter().chain(&self.file).filter_map(|source| {
            let (depth, offset) = source.find(path)?;
            Some((depth, source.origin(offset)))
        });
        let origin = found.max_by_key(|(depth, _)| *depth).map(|(_, origin)| origin);
        SettingsError { origin, problem: problem.to_string() }
    }
}

impl Source {
    /// Checks this file alone, while its lines are still known.
    fn read(&self) -> Result<(Settings, Table), SettingsError> {
        // Only the message is used: the parser's own excerpt could print a secret pasted in the wrong place.
        let explain = |error: toml::de::Error| {
            let origin = self.origin(error.span().map_or(0, |span| span.start));
            let line = self.text.lines().nth(origin.1 - 1).unwrap_or_default();
            let pasted =
                PASTED.iter().find(|(mark, _)| line.contains(mark) && self.text.parse::<Table>().is_err());
            SettingsError {
                origin: Some(origin),
                problem: pasted.map_or_else(|| reword(error.message()), |it| it.1.into()),
            }
        };
        let settings: Settings = toml::from_str(&self.text).map_err(explain)?;
        let mut table: Table = self.text.parse().map_err(explain)?;
        // Names ignore letter case, so `[agents.Claude]` has to meet the profile's `[agents.claude]`.
        if let Some(Value::Table(agents)) = table.get_mut("agents") {
            for (name, agent) in std::mem::take(agents) {
                if agents.insert(crate::id::fold(&name), agent).is_some() {
                    let origin = self.find(&["agents", &name]).map(|(_, offset)| self.origin(offset));
                    return Err(SettingsError {
                        origin,
                        problem: format!("two agents are called `{name}`. Rename one."),
                    });
                }
            }
        }
        Ok((settings, table))
    }

    /// How many keys of `path` are here, and where the last of those is.
    fn find(&self, path: &[&str]) -> Option<(usize, usize)> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let offsets = path.iter().scan(&root, |value, name| {
            let is_it = |key: &str| crate::id::fold(key) == crate::id::fold(name);
            let (key, inner) = value.as_table()?.iter().find(|(key, _)| is_it(key.get_ref()))?;
            *value = inner.get_ref();
            Some(key.span().start)
        });
        offsets.enumerate().last()
    }

    fn origin(&self, offset: usize) -> (String, usize) {
        (self.name.clone(), self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1)
    }
}

fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(over)) => merge(base, over),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// Turns serde's words into a user's.
pub(super) fn reword(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let what = match message.split(" `").next() {
        Some("unknown field") => "key",
        Some("unknown variant") => "word",
        _ => {
            let plainer = [
                ("wanted string or table", "write a word in quotes here. A wrong one lists the choices."),
                ("a nonzero u32", "a whole number above 0"),
                ("a nonzero u16", "a whole number from 1 to 65535"),
                ("u16", "a whole number from 0 to 65535"),
                ("u32", "a whole number, 0 or more"),
                ("u64", "a whole number, 0 or more"),
                ("f64", "a number, such as 2.50"),
                ("a sequence", "a list, such as [\"one\", \"two\"]"),
            ];
            return plainer.iter().fold(message.into(), |text: String, (from, to)| text.replace(from, to));
        }
    };
    let word = quoted.next().unwrap_or_default();
    let known: Vec<&str> = quoted.collect();
    let is_limit = Limits::deserialize(Table::from_iter([(word.into(), Value::from(1))])).is_ok();
    let offer = match spelling::nearest(word, &known) {
        None if is_limit => "It belongs under `[limits]`.".into(),
        _ => spelling::offer(word, known),
    };
    format!("unknown {what} `{word}`. {offer}")
}
