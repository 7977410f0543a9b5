//! Text that a terminal shows and never obeys.

use std::borrow::Cow;

/// Text that a terminal shows and never obeys. Later lines are indented, so none can pose as another entry.
pub fn harmless(text: &str) -> String {
    lines(text).collect::<Vec<_>>().join("\n    ")
}

/// Each line, spelled out. There is always one more than there are line breaks.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let last = (text.is_empty() || text.ends_with('\n')).then_some("");
    text.lines().chain(last).map(spelled_out)
}

/// With an escape for each direction override and each control character but the tab.
pub(crate) fn spelled_out(text: &str) -> Cow<'_, str> {
    spelling_out(text, |c| {
        (c.is_control() && c != '\t') || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    })
}

pub(crate) fn spelling_out(text: &str, is_spelled: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_spelled) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_spelled(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}
