//! Every key.

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Goto, Mouse, Tab, View};
use crate::ui::composer::Composer;
use crate::ui::diff::DiffView;
use crate::ui::key::{self, Hints};
use crate::ui::state::State;
use crate::ui::theme;
use crate::ui::widget::{self, BOLD, Lines, Pager, column, span};

type Keys = &'static [(&'static str, &'static str)];

const ANYWHERE: Keys = &[
    ("tab shift+tab", "the next tab, the one before"),
    ("ctrl+t", "go to a conversation"),
    ("ctrl+n", "the next one with something unread"),
    ("esc", "back"),
    ("ctrl+c", "clear the message, or quit"),
    ("ctrl+l", "draw the screen anew"),
    ("shift+drag", "select text (option+drag in iTerm)"),
];
const OUTSIDE_TEXT: Keys = &[
    ("↑↓ j k", "select, or scroll"),
    ("space b pgdn pgup", "a page down, a page up"),
    ("g G home end", "the start, the end"),
    ("1-8", "a tab by its place"),
    ("/ c ? q", "search, conversations, this page, quit"),
];
const MESSAGES: Keys = &[
    ("esc", "from writing to the messages, and back"),
    ("←→", "the conversation before, the next"),
    ("enter", "unfold it, or open its job or approval"),
    ("r f c", "reply, its round's flow, conversations"),
    ("p", "copy its text"),
    ("s w", "stop the agents here, leave a topic"),
];
const JOBS: Keys = &[("enter d", "its diff"), ("s r u", "stop, retry, undo"), ("w f", "ask why, its flow")];
const APPROVALS: Keys = &[
    ("a x", "approve, reject, at once (in a diff too)"),
    ("e", "edit, and approve that"),
    ("enter d", "its diff, or its conversation"),
];
const INVITE: Keys = &[
    ("ctrl+y ctrl+x", "admit a knock, turn it away (anywhere)"),
    ("c s", "copy the link, show its QR code"),
    ("m g a", "invite members, guests, approvers"),
    ("x", "revoke the selected invitation"),
];
const KEY_WIDTH: u16 = 20;
const COLUMN_WIDTH: u16 = 72;

#[derive(Default)]
pub struct Help(Pager);

/// The widgets write "Ctrl+A", but a capital alone is one.
fn spelled(key: &str) -> String {
    if key.contains('G') { key.into() } else { key.to_lowercase() }
}

fn section((title, keys): (&str, Keys), width: u16) -> Lines {
    let does = |does| column(does, width.saturating_sub(KEY_WIDTH), Style::new());
    let keys = keys.iter().map(|(key, it)| [column(spelled(key), KEY_WIDTH, theme::ACCENT), does(it)]);
    let blank = Line::from(span(" ".repeat(width.into()), Style::new()));
    [column(title, width, BOLD).into()].into_iter().chain(keys.map(Line::from_iter)).chain([blank]).collect()
}

fn lay_out(state: &State, width: u16) -> Lines {
    let tabs = Tab::offered(state);
    let common = [("Anywhere", ANYWHERE), ("Writing", Composer::KEYS), ("Outside of text", OUTSIDE_TEXT)];
    let special = [
        (Tab::Chat, ("Messages", MESSAGES)),
        (Tab::Jobs, ("Jobs", JOBS)),
        (Tab::Jobs, ("A diff", DiffView::KEYS)),
        (Tab::Approvals, ("Approvals", APPROVALS)),
        (Tab::Invite, ("Inviting", INVITE)),
    ];
    let special = special.into_iter().filter(|(tab, _)| tabs.contains(tab)).map(|(_, it)| it);
    let mut lines: Lines =
        common.into_iter().chain(special).flat_map(|it| section(it, width.min(COLUMN_WIDTH))).collect();
    if width >= 2 * COLUMN_WIDTH {
        let is_blank = |at: &usize| lines[*at].spans.iter().all(|it| it.content.trim().is_empty());
        let middle = (lines.len() / 2..lines.len()).find(is_blank).map_or(lines.len(), |at| at + 1);
        let right = lines.split_off(middle);
        lines.iter_mut().zip(right).for_each(|(left, right)| left.extend(right));
    }
    lines
}

impl View for Help {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        self.0.draw((), widget::inset(area), frame.buffer_mut(), state, |width| lay_out(state, width));
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        (key::letter(key) == Some('?')).then(|| state.go(Goto::Back)).is_some() || self.0.key(key)
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        self.0.mouse(mouse);
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("↑↓", "scroll"), ("esc", "back")]
    }
}
