//! The tables that a support desk needs: `[desk]`, `[approvals]`, `[answers]` and `[telegram]`.

use std::num::NonZeroU16;
use std::path::PathBuf;

use jiff::civil::{DateTime, Time};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::Role;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Desk {
    /// How long a customer must pause before their messages are drafted for.
    pub burst_seconds: u16,
    /// 0 is never.
    pub remind_minutes: u16,
    pub draft_hours: NonZeroU16,
    pub greeting: Option<String>,
    /// Sent in place of the greeting outside `hours`.
    pub after_hours: Option<String>,
    pub hours: Hours,
}

impl Default for Desk {
    fn default() -> Self {
        Self {
            burst_seconds: 2,
            remind_minutes: 15,
            draft_hours: const { NonZeroU16::new(24).unwrap() },
            greeting: None,
            after_hours: None,
            hours: Hours::default(),
        }
    }
}

/// The least role that decides each kind of approval.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Deciders {
    #[serde(deserialize_with = "decider")]
    pub draft: Role,
    #[serde(deserialize_with = "decider")]
    pub guest: Role,
    #[serde(deserialize_with = "decider")]
    pub answer: Role,
    #[serde(deserialize_with = "reviewer")]
    pub review: Role,
}

impl Default for Deciders {
    fn default() -> Self {
        Self { draft: Role::Approver, guest: Role::Owner, answer: Role::Approver, review: Role::Member }
    }
}

fn reviewer<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
    let role = String::deserialize(deserializer)?.parse().ok().filter(|role| *role >= Role::Member);
    role.ok_or_else(|| de::Error::custom("write \"member\", \"approver\" or \"owner\"."))
}

/// Lower roles do not see customers, or who asks to join.
fn decider<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
    let role = String::deserialize(deserializer)?.parse().ok().filter(|role| *role >= Role::Approver);
    role.ok_or_else(|| de::Error::custom("write \"approver\" or \"owner\"."))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Answers {
    /// A Markdown file, a folder of them, or a CSV file.
    pub path: PathBuf,
    /// A sentence model's name on Hugging Face, or its folder.
    pub model: Option<String>,
}

impl Default for Answers {
    fn default() -> Self {
        Self { path: "answers.md".into(), model: None }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Telegram {
    pub api_url: String,
    pub strangers: Strangers,
    /// A program and its arguments, which turn a voice note into text.
    pub transcribe: Vec<String>,
}

impl Default for Telegram {
    fn default() -> Self {
        Self {
            api_url: "https://api.telegram.org".into(),
            strangers: Strangers::Guest,
            transcribe: Vec::new(),
        }
    }
}

/// What someone unknown who writes to the bot can become.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strangers {
    Customer,
    /// If they ask to join, and are accepted.
    Guest,
    Nobody,
}

/// Opening hours, such as `mon-fri 09:00-18:00, sat 09:00-13:00`. None at all means always.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hours {
    written: String,
    /// A day from Monday on, and the time that it opens and closes.
    spans: Vec<(i8, Time, Time)>,
}

impl Hours {
    pub fn is_set(&self) -> bool {
        !self.spans.is_empty()
    }

    pub fn include(&self, now: DateTime) -> bool {
        let (today, time) = (now.weekday().to_monday_zero_offset(), now.time());
        let includes = |&(day, opens, closes): &(i8, Time, Time)| match opens < closes {
            true => day == today && (opens..closes).contains(&time),
            false => (day == today && time >= opens) || ((day + 1) % 7 == today && time < closes),
        };
        !self.is_set() || self.spans.iter().any(includes)
    }
}

impl TryFrom<String> for Hours {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let text = written.to_lowercase().replace('–', "-");
        let spans = text.split([',', ';']).map(str::trim).filter(|span| !span.is_empty()).map(spans);
        let spans = spans.collect::<Option<Vec<_>>>().map(|spans| spans.concat());
        Ok(Self {
            written,
            spans: spans.ok_or("write hours such as \"mon-fri 09:00-18:00, sat 09:00-13:00\".")?,
        })
    }
}

impl From<Hours> for String {
    fn from(hours: Hours) -> Self {
        hours.written
    }
}

fn spans(text: &str) -> Option<Vec<(i8, Time, Time)>> {
    const DAYS: [&str; 7] = [
        "mon seg lun",
        "tue ter mar",
        "wed qua mie mié",
        "thu qui jue",
        "fri sex vie",
        "sat sab sáb",
        "sun dom",
    ];
    let day =
        |name: &str| (0..).zip(DAYS).find(|(_, names)| names.split(' ').any(|it| it == name)).map(|it| it.0);
    let time = |text: &str| Time::strptime("%H:%M", text.trim().replace("24:00", "00:00")).ok();
    let (days, times) = text.split_once(' ')?;
    let (first, last) = days.split_once('-').unwrap_or((days, days));
    let (first, last): (i8, i8) = (day(first)?, day(last)?);
    let (opens, closes) = times.split_once('-')?;
    let (opens, closes) = (time(opens)?, time(closes)?);
    Some((0..=(last - first).rem_euclid(7)).map(|later| ((first + later) % 7, opens, closes)).collect())
}
