//! What the room itself says, in each of its languages. The words are in `words/*.ftl`.

use std::fmt;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::approval::ApprovalId;
use crate::topic::TopicId;
use crate::{ConversationId, ParticipantId};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    En,
    Pt,
    Es,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::En, Self::Pt, Self::Es];

    /// By a tag such as `pt-br`.
    pub fn tagged(tag: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| tag.split('-').next() == Some(language.tag()))
    }

    pub fn tag(self) -> &'static str {
        ["en", "pt", "es"][self as usize]
    }

    /// In English, for a model.
    pub fn name(self) -> &'static str {
        ["English", "Portuguese", "Spanish"][self as usize]
    }

    fn bundle(self) -> FluentBundle<FluentResource> {
        let words = [
            include_str!("../words/en.ftl"),
            include_str!("../words/pt.ftl"),
            include_str!("../words/es.ftl"),
        ];
        let mut bundle = FluentBundle::new_concurrent(vec![self.tag().parse().expect("a valid tag")]);
        // The marks would end up inside commands that people copy.
        bundle.set_use_isolating(false);
        let resource = FluentResource::try_new(words[self as usize].into()).expect("the words are valid");
        bundle.add_resource(resource).expect("no key is there twice");
        bundle
    }
}

static BUNDLES: [LazyLock<FluentBundle<FluentResource>>; 3] = [
    LazyLock::new(|| Language::En.bundle()),
    LazyLock::new(|| Language::Pt.bundle()),
    LazyLock::new(|| Language::Es.bundle()),
];

/// Something to say, in a language yet to be chosen. It displays in English.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Phrase {
    /// Made by [`crate::phrase!`].
    Message(&'static str, Vec<(&'static str, Phrase)>),
    /// The same in every language.
    Text(String),
    Number(u64),
    /// The parts that are not empty, with this between them.
    Joined(&'static str, Vec<Phrase>),
}

/// A message of `words/*.ftl`, with its arguments: `phrase!("stopped", count = 2u32)`.
#[macro_export]
macro_rules! phrase {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Phrase::Message($key, vec![$((stringify!($name), $crate::Phrase::from($value))),*])
    };
}

impl Phrase {
    pub const NOTHING: Self = Self::Text(String::new());

    pub fn join(between: &'static str, parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::Joined(between, parts.into_iter().map(Into::into).collect())
    }

    /// With another sentence after it, if there is one.
    pub fn and(self, next: impl Into<Option<Self>>) -> Self {
        Self::join(" ", [self].into_iter().chain(next.into()))
    }

    pub fn say(&self, language: Language) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Joined(between, parts) => {
                let parts = parts.iter().map(|part| part.say(language)).filter(|part| !part.is_empty());
                parts.collect::<Vec<_>>().join(between)
            }
            Self::Message(key, arguments) => {
                let value = |argument: &Self| match argument {
                    Self::Number(number) => FluentValue::from(*number),
                    other => other.say(language).into(),
                };
                let arguments: FluentArgs = arguments.iter().map(|(name, it)| (*name, value(it))).collect();
                let bundle = &BUNDLES[language as usize];
                let pattern = bundle.get_message(key).and_then(|message| message.value());
                let mut errors = Vec::new();
                let text = pattern.map(|it| bundle.format_pattern(it, Some(&arguments), &mut errors).into());
                debug_assert!(text.is_some() && errors.is_empty(), "{key}: {errors:?}");
                text.unwrap_or_else(|| key.to_string())
            }
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.say(Language::En))
    }
}

macro_rules! as_text {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Phrase {
            fn from(value: $kind) -> Self {
                Self::Text(value.to_string())
            }
        }
    )*};
}

as_text!(&str, &String, String, &ParticipantId, &ConversationId, ApprovalId, TopicId, crate::job::JobId, i64);

macro_rules! as_number {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Phrase {
            fn from(value: $kind) -> Self {
                Self::Number(value as u64)
            }
        }
    )*};
}

as_number!(u32, u64, usize);

/// In its largest unit.
impl From<SignedDuration> for Phrase {
    fn from(time: SignedDuration) -> Self {
        match time.as_secs().max(0).unsigned_abs() {
            seconds @ ..60 => format!("{seconds} s").into(),
            seconds @ ..7200 => format!("{} min", seconds / 60).into(),
            seconds @ ..172_800 => format!("{} h", seconds / 3600).into(),
            seconds => phrase!("days", count = seconds / 86_400),
        }
    }
}
