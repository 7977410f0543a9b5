//! Times are worded by the browser, which knows its zone and keeps counting.

use jiff::Timestamp;
use maud::{Markup, html};

pub fn at(time: Timestamp) -> Markup {
    html! { time datetime=(time.strftime("%FT%TZ")) {} }
}

/// How long ago it was, such as "5 min".
pub fn since(time: Timestamp) -> Markup {
    html! { time.since datetime=(time.strftime("%FT%TZ")) {} }
}

/// The same in its largest unit alone, such as "3 h", or "now" for the first minute.
pub fn age(time: Timestamp) -> Markup {
    html! { time.since.rough datetime=(time.strftime("%FT%TZ")) {} }
}
