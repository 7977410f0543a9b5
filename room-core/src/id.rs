//! Names and numbers.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::bot::Account;
use crate::{Phrase, phrase};

const TELEGRAM_PREFIX: &str = "tg-";
const MAX_NAME_CHARS: usize = 40;

/// An event's place in the log, from 1. A message, a round and a turn go by the `Seq` that began them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seq(pub u64);

impl Seq {
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

impl fmt::Display for Seq {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.phrase())]
pub struct InvalidName;

impl InvalidName {
    pub(crate) fn phrase(&self) -> Phrase {
        phrase!("invalid-name", most = MAX_NAME_CHARS)
    }
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_')
}

/// Whether a character of a label from outside can neither break its line nor turn it round.
pub(crate) fn is_plain(c: &char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The one spelling under which names are compared.
pub(crate) fn fold(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}

macro_rules! name {
    ($(#[$doc:meta])* $name:ident, $sigil:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(Arc<str>);

        impl FromStr for $name {
            type Err = InvalidName;

            fn from_str(text: &str) -> Result<Self, InvalidName> {
                let name = fold(text.strip_prefix($sigil).unwrap_or(text));
                let valid = name.starts_with(char::is_alphanumeric)
                    && name.ends_with(char::is_alphanumeric)
                    && name.chars().all(is_name_char)
                    && !name.contains("--")
                    && name.chars().count() <= MAX_NAME_CHARS;
                valid.then(|| Self(name.into())).ok_or(InvalidName)
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidName;

            fn try_from(text: String) -> Result<Self, InvalidName> {
                text.parse()
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                *self.0 == **other
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

name! {
    /// A person or an agent: the `id` of `@id`. It parses with or without the `@`.
    ParticipantId, '@'
}

name! {
    /// A conversation's name. It parses with or without a `#`.
    ConversationId, '#'
}

impl ParticipantId {
    /// The person whom every room starts with.
    pub fn owner() -> Self {
        Self("owner".into())
    }

    /// The room itself, as the author of what nobody else wrote.
    pub fn room() -> Self {
        Self("room".into())
    }

    /// The agent that writes topics' summaries.
    pub fn topics() -> Self {
        Self(crate::topic::AGENT.into())
    }

    /// The name of someone who is known by their Telegram account alone.
    pub fn of(account: Account) -> Self {
        Self(format!("{TELEGRAM_PREFIX}{}", account.0.unsigned_abs()).into())
    }

    /// The account that this name was made from.
    pub fn account(&self) -> Option<Account> {
        let account = Account(self.strip_prefix(TELEGRAM_PREFIX)?.parse().ok()?);
        (Self::of(account) == *self).then_some(account)
    }

    /// Whether this name would pose as `@all`, as the room itself, or as its own agent.
    pub fn is_reserved(&self) -> bool {
        crate::mention::means_all(self) || *self == Self::room() || *self == crate::topic::AGENT
    }
}

impl ConversationId {
    /// What a group is bound to for all customers at once.
    pub const DESK: &str = "desk";

    /// Whether this name is kept for the desk or a customer, who may not have written yet.
    pub(crate) fn is_reserved(&self) -> bool {
        *self == Self::DESK || self.starts_with(TELEGRAM_PREFIX)
    }

    /// The conversation that every room starts with.
    pub fn general() -> Self {
        Self("general".into())
    }

    /// A customer's own conversation, which bears their name.
    pub fn of(customer: &ParticipantId) -> Self {
        Self(customer.0.clone())
    }
}
