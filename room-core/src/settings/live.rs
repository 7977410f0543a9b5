//! Settings that change while the room runs. Programs, paths and URLs are not among them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Settings;
use crate::access::Audience;
use crate::approval::{Subject, Wording};
use crate::room::Decision;
use crate::{
    ConversationId, Event, Fact, NoticeKind, ParticipantId, Phrase, Place, Refusal, Role, phrase, spelling,
    topic,
};

const AGENT_KEYS: [&str; 8] =
    ["role", "persona", "model", "effort", "max_lines", "daily", "daily_tokens", "daily_usd"];
const MAX_VALUE_BYTES: usize = 8 * 1024;

/// A key's live value, which lapses when the file's is no longer the one that it overrode.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub value: Value,
    overrode: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Changes(BTreeMap<String, Change>);

impl Changes {
    /// Gives whether anything changed.
    pub fn apply(&mut self, event: &Event) -> bool {
        let Fact::Configured { key, change, .. } = &event.fact else { return false };
        self.0.remove(key);
        self.0.extend(change.clone().map(|change| (key.clone(), change)));
        true
    }

    pub fn over(&self, file: &Arc<Settings>) -> Arc<Settings> {
        if self.0.is_empty() {
            return file.clone();
        }
        let values = file.live_values();
        let current = self.0.iter().filter(|(key, change)| values.get(*key) == Some(&change.overrode));
        current.fold(file.clone(), |settings, (key, change)| {
            settings.with(key, change.value.clone()).map_or(settings, Arc::new)
        })
    }
}

impl Settings {
    /// Every key that can change live, with its value.
    pub fn live_values(&self) -> BTreeMap<String, Value> {
        let is_live = |key: &str| match key.split('.').collect::<Vec<_>>()[..] {
            ["name" | "language"] | ["limits" | "routes" | "approvals" | "desk" | "topics", _] => true,
            ["build", "agent" | "story_agent" | "parallel" | "parallel_checks" | "job_minutes" | "ship"] => {
                true
            }
            ["agents", topic::AGENT, "enabled"] => true,
            ["agents", _, key] => AGENT_KEYS.contains(&key),
            _ => key == "telegram.strangers",
        };
        let mut values = BTreeMap::new();
        flatten(String::new(), self.as_json(), &mut values);
        values.retain(|key, _| is_live(key));
        values
    }

    fn as_json(&self) -> Value {
        let mut all = self.clone();
        all.routes = Role::ALL.map(|role| (role, self.routes.get(&role).cloned().unwrap_or_default())).into();
        all.agents.insert(ParticipantId::topics(), self.topics_agent.clone());
        serde_json::to_value(all).unwrap_or_default()
    }

    /// These settings with one key changed.
    fn with(&self, key: &str, value: Value) -> Result<Self, String> {
        let mut json = self.as_json();
        *json.pointer_mut(&format!("/{}", key.replace('.', "/"))).ok_or("there is no such key.")? = value;
        let mut read: Self =
            serde_json::from_value(json).map_err(|error| super::sources::reword(&error.to_string()))?;
        read.set_topics_agent_apart();
        Ok(Self {
            timezone: self.timezone.clone(),
            removed_agents: self.removed_agents.clone(),
            default_routes: self.default_routes.clone(),
            ..read
        })
    }

    /// The same, checked as room.toml is.
    fn checked_with(&self, key: &str, value: Value) -> Result<Self, String> {
        let mut settings = self.with(key, value)?;
        // Only what this key did wrong counts: an embedding program's agents need not pass as a file's.
        match settings.problems().into_iter().find(|(path, _)| path.join(".") == key) {
            Some((_, problem)) => Err(problem),
            None => Ok(settings),
        }
    }
}

fn flatten(key: String, value: Value, values: &mut BTreeMap<String, Value>) {
    match value {
        Value::Object(table) => table.into_iter().for_each(|(name, value)| {
            flatten(if key.is_empty() { name } else { format!("{key}.{name}") }, value, values);
        }),
        value => drop(values.insert(key, value)),
    }
}

/// As code in Markdown.
fn shown(value: &Value) -> String {
    let text = if value.is_null() { "none".into() } else { value.to_string().replace('`', "'") };
    format!("`{text}`")
}

impl Decision<'_> {
    pub(crate) fn show_settings(&self, under: Option<&str>) -> Result<Phrase, Refusal> {
        let values = self.room.settings.live_values();
        let under = under.map(str::to_lowercase);
        let is_asked =
            |key: &String| under.as_ref().is_none_or(|it| format!("{key}.").starts_with(&format!("{it}.")));
        let lines = values.iter().filter(|(key, _)| is_asked(key)).map(|(key, value)| {
            let changed = self.room.state.changes.0.get(key);
            let note = changed.map(|change| phrase!("config-changed", file = shown(&change.overrode)));
            Phrase::from(format!("- `{key}` = {}", shown(value))).and(note)
        });
        match (lines.collect::<Vec<_>>(), under) {
            (lines, Some(key)) if lines.is_empty() => Err(unknown(&key, &values)),
            (lines, _) => Ok(Phrase::join("\n\n", [Phrase::join("\n", lines), phrase!("config-how")])),
        }
    }

    pub(crate) fn configure(
        &mut self,
        by: &ParticipantId,
        key: &str,
        typed: &str,
    ) -> Result<Phrase, Refusal> {
        let (key, before) = (key.to_lowercase(), self.room.settings.live_values());
        let change = self.change(&key, typed)?;
        let answer =
            phrase!("config-set", key = &key, value = shown(&change.value), before = shown(&before[&key]));
        let change = Some(change).filter(|change| change.value != change.overrode);
        self.emit(Audience::owners(), Fact::Configured { key, change, by: Some(by.clone()) });
        // A cap that was lowered holds from now on.
        self.stop_overspent();
        Ok(answer)
    }

    /// Asks the owner for a change. It takes the place of the same person's earlier one for that key.
    pub(crate) fn propose_setting(
        &mut self,
        by: &ParticipantId,
        key: &str,
        typed: &str,
    ) -> Result<Phrase, Refusal> {
        let key = key.to_lowercase();
        self.change(&key, typed)?;
        let text = format!("{key} = {}", typed.strip_prefix("= ").unwrap_or(typed).trim());
        let subject = Subject::Setting { key };
        self.supersede(by, |it| it.proposal.subject == subject && it.proposal.author.as_ref() == Some(by));
        let place = Place::at(&ConversationId::general(), Audience::owners());
        let id = self.propose(place, subject, Wording { text: &text, author: Some(by), turn: None });
        Ok(phrase!("you-proposed", id = id))
    }

    /// `typed` is a value as in room.toml, or bare text, or `none`, or `default` for the file's.
    fn change(&self, key: &str, typed: &str) -> Result<Change, Refusal> {
        let file = self.room.file.live_values();
        let overrode = file.get(key).cloned().ok_or_else(|| unknown(key, &file))?;
        let typed = typed.strip_prefix("= ").unwrap_or(typed).trim();
        let refuse = |problem: String| Refusal::from(phrase!("config-refused", key = key, problem = problem));
        if typed.len() > MAX_VALUE_BYTES {
            return Err(refuse(format!("a value may be {MAX_VALUE_BYTES} bytes at most.")));
        }
        let literal = match typed {
            "default" => Some(overrode.clone()),
            "none" if key.starts_with("routes.") || matches!(key, "desk.hours" | "build.story_agent") => {
                Some("".into())
            }
            "none" => Some(Value::Null),
            _ => typed.parse::<toml::Value>().ok().and_then(|value| serde_json::to_value(value).ok()),
        };
        let set = |value| self.room.settings.checked_with(key, value);
        let settings = match literal {
            Some(value @ (Value::Null | Value::String(_))) => set(value),
            Some(value) => set(value).or_else(|problem| set(typed.into()).map_err(|_| problem)),
            None => set(typed.into()),
        };
        Ok(Change {
            value: settings.map_err(refuse)?.live_values().remove(key).unwrap_or_default(),
            overrode,
        })
    }

    /// For each key the latest change wins, and an edit of the file is later than any live one.
    pub(crate) fn let_changes_lapse(&mut self) {
        let values = self.room.settings.live_values();
        let changes = self.room.state.changes.0.clone();
        let file = self.room.file.live_values();
        for (key, change) in changes {
            if file.get(&key) != Some(&change.overrode) || values.get(&key) != Some(&change.value) {
                let place = Place::at(&ConversationId::general(), Audience::owners());
                self.notice(place, NoticeKind::Info, &phrase!("config-lapsed", key = &key));
                self.emit(Audience::owners(), Fact::Configured { key, change: None, by: None });
            }
        }
    }
}

fn unknown(key: &str, values: &BTreeMap<String, Value>) -> Refusal {
    let key: String = key.chars().filter(|c| *c != '`').take(80).collect();
    let in_a_table = values.keys().find(|known| known.ends_with(&format!(".{key}")));
    let hint =
        spelling::nearest(&key, values.keys()).or(in_a_table).map(|it| phrase!("did-you-mean", meant = it));
    phrase!("config-unknown", key = key).and(hint).into()
}
