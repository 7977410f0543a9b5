//! How the answer base, topics and search read text: without case or accents, in any of the room's languages.

mod common;
mod line;
mod words;

pub(crate) use common::{Kind, kind};
pub(crate) use line::{one_line, shorten};
pub(crate) use words::{alike, stands_alone, stem, words};
