//! What keys mean in every view.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// Keys and what they do, the most useful first.
pub type Hints = Vec<(&'static str, &'static str)>;

/// Further than any list is long.
pub const FAR: isize = isize::MAX / 2;

/// A character typed by itself.
pub fn letter(key: KeyEvent) -> Option<char> {
    key.code.as_char().filter(|_| (key.modifiers - KeyModifiers::SHIFT).is_empty())
}

pub fn control(key: KeyEvent) -> Option<char> {
    key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL)
}

/// How many rows down a key goes, where a page has `height`.
pub fn motion(key: KeyEvent, height: u16) -> Option<isize> {
    let page = height.saturating_sub(2).max(1) as isize;
    Some(match (key.code, letter(key)) {
        (KeyCode::Up, _) | (_, Some('k')) => -1,
        (KeyCode::Down, _) | (_, Some('j')) => 1,
        (KeyCode::PageUp, _) | (_, Some('b')) => -page,
        (KeyCode::PageDown, _) | (_, Some(' ')) => page,
        (KeyCode::Home, _) | (_, Some('g')) => -FAR,
        (KeyCode::End, _) | (_, Some('G')) => FAR,
        _ => return None,
    })
}

/// Whether it turns the page of what stands beside a list.
pub fn turns_page(key: KeyEvent) -> bool {
    matches!(key.code, KeyCode::PageUp | KeyCode::PageDown) || matches!(letter(key), Some(' ' | 'b'))
}
