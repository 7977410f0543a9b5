//! The invitation: a code, a link and a QR code; and those that are still open.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use room_core::Role;
use room_core::api::{Invitation, Invited, Reach};

use super::confirm::{Confirm, Deed};
use super::scan::Scan;
use super::{Goto, Mode, Tab, View, letters};
use crate::ui::key::{self, Hints};
use crate::ui::request::{Action, Answer, Query};
use crate::ui::state::State;
use crate::ui::widget::{self, BOLD, Lines, List, column, dim, indent, span};
use crate::ui::{text, theme};

/// What the words need beside the QR code.
const WORDS_WIDTH: u16 = 100;

#[derive(Default)]
pub struct Invite {
    list: List<u32>,
    scan: Scan,
    /// The invitation that is shown, once the room has listed it.
    listed: Option<u32>,
}

fn terms(invitation: &Invitation, state: &State) -> String {
    format!("{}s, until {}", invitation.role, state.time(invitation.expires))
}

fn lay_out(invited: &Invited, state: &State, area: Rect) -> Lines {
    let Invited { invitation, url, server, reach } = invited;
    let width = area.width.saturating_sub(2);
    let mut lines =
        vec![Line::from_iter([span("Invitation", BOLD), dim(format!(" for {}", terms(invitation, state)))])];
    let large = letters::large(&invitation.code).filter(|_| area.height >= 17 && width >= 54);
    lines.push(Line::default());
    lines.extend(large.iter().flatten().map(|row| Line::styled(format!("  {row}"), theme::ACCENT)));
    lines.extend(large.map(|_| Line::default()));
    let (place, server) = match reach {
        Reach::Network => ("On this network", String::new()),
        Reach::Named => ("From anywhere", format!(" --server {server}")),
        Reach::Machine => ("On this machine", format!(" --server {server}")),
    };
    lines.extend(text::plain(
        &format!("{place}, a teammate runs this and you admit them:"),
        theme::DIM,
        width,
    ));
    let command = span(format!("room join {}{server}", invitation.code), BOLD);
    lines.extend(indent(text::wrap(command.into(), width.saturating_sub(2)), "  "));
    lines.push(Line::default());
    lines.extend(text::plain(
        "The link admits at once, in a browser or after `room join`:",
        theme::DIM,
        width,
    ));
    let mut lines: Lines = indent(lines, " ").collect();
    // Whole rows with nothing else on them, so that what is selected is the link.
    let link: Vec<char> = text::line(url).chars().collect();
    let margin = " ".repeat(usize::from(area.width).saturating_sub(link.len()).min(3));
    let rows = link.chunks(area.width.max(1).into()).map(|row| format!("{margin}{}", String::from_iter(row)));
    lines.extend(rows.map(|row| Span::styled(row, theme::ACCENT).into()));
    if *reach == Reach::Machine {
        let words =
            "Only this machine can join until the room is restarted with `--listen 0.0.0.0` or `--tunnel`.";
        lines.push(Line::default());
        lines.extend(indent(text::plain(words, theme::WARN, width), " "));
    }
    lines
}

/// Asked first, since this screen may be the first one, where a host begins to type.
fn inviting(role: Role) -> Goto {
    Goto::Confirm(Confirm {
        question: format!("Invite {role}s?"),
        consequence: format!(
            "Whoever has the new link can join with the role {role}, until it expires. Earlier invitations stay open."
        ),
        verb: "invite",
        deed: Deed::Act(Action::Invite(role)),
    })
}

impl View for Invite {
    fn draw(&mut self, frame: &mut Frame, mut area: Rect, state: &mut State) {
        let (answer, buffer) = (state.need(Query::Invitations), frame.buffer_mut());
        let open = if let Some(Answer::Invitations(open)) = answer.as_deref() { &open[..] } else { &[] };
        let shown = state.invited.as_ref().map(|it| it.invitation.id);
        let listed = shown.filter(|id| open.iter().any(|it| it.id == *id));
        let is_revoked =
            answer.is_some() && std::mem::replace(&mut self.listed, listed) == shown && listed.is_none();
        state.invited.take_if(|it| is_revoked || it.invitation.expires <= state.now);
        if let Some(invited) = &state.invited {
            if self.scan.url != invited.url {
                self.scan = Scan::new(invited.url.clone());
                self.list.select(invited.invitation.id);
            }
            let code = self.scan.size();
            if area.width >= WORDS_WIDTH.max(invited.url.len() as u16 + 4) + code.width
                && area.height >= code.height
            {
                let beside = Layout::horizontal([
                    Constraint::Max(WORDS_WIDTH.max(invited.url.len() as u16 + 4)),
                    Constraint::Length(code.width),
                ]);
                let [words, right] = area.layout(&beside);
                self.scan.put(Rect { height: code.height, ..right }, buffer);
                area = words;
            }
        }
        let none = "Press m to make a new invitation for members, g for guests, or a for approvers.";
        let mut lines = match &state.invited {
            Some(invited) => lay_out(invited, state, area),
            None => indent(text::plain(none, Style::new(), area.width.saturating_sub(2)), " ").collect(),
        };
        lines.extend(
            (!open.is_empty())
                .then(|| [Line::default(), span(" Open invitations", BOLD).into()])
                .into_iter()
                .flatten(),
        );
        let [top, rows] =
            area.layout(&Layout::vertical([Constraint::Length(lines.len() as u16), Constraint::Fill(1)]));
        widget::put(&lines, top, buffer);
        self.list.set(open.iter().rev().map(|it| it.id).collect());
        self.list.draw(rows, buffer, |index, _| {
            let it = &open[open.len() - 1 - index];
            let came = it.admitted.iter().map(|id| &**id).collect::<Vec<_>>().join(", ");
            let came = dim(if came.is_empty() { came } else { format!(" · let in {came}") });
            Line::from_iter([column(&it.code, 6, BOLD), span(terms(it, state), Style::new()), came])
        });
        if let Some(expires) = state.invited.as_ref().map(|it| it.invitation.expires) {
            state.wake_at(expires);
        }
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        match (key::letter(key), state.invited.as_ref().map(|it| it.url.clone()), self.list.selected()) {
            (Some('c'), Some(url), _) => state.copy(url),
            (Some('s'), Some(url), _) => state.go(Goto::Scan(url)),
            (Some('m'), ..) => state.go(inviting(Role::Member)),
            (Some('g'), ..) => state.go(inviting(Role::Guest)),
            (Some('a'), ..) => state.go(inviting(Role::Approver)),
            (Some('x'), _, Some(id)) => state.go(Goto::Confirm(Confirm {
                question: "Revoke the selected invitation?".into(),
                consequence: "Its code and its link stop working. Those who came in by it stay.".into(),
                verb: "revoke",
                deed: Deed::Act(Action::Revoke(id)),
            })),
            _ if key.code == KeyCode::Enter => state.go(Goto::Tab(Tab::Chat)),
            _ => return self.list.key(key),
        }
        true
    }

    /// No event tells of an invitation that was revoked elsewhere.
    fn enter(&mut self, state: &mut State) {
        state.queries.spoil(|query| *query == Query::Invitations);
    }

    fn hints(&self, state: &State) -> Hints {
        let mut hints = vec![("enter", "chat")];
        hints.extend(state.invited.iter().flat_map(|_| [("c", "copy link"), ("s", "QR code")]));
        hints.push(("m g a", "new"));
        hints.extend(self.list.selected().map(|_| ("x", "revoke")));
        hints
    }

    fn mode(&self) -> Mode {
        Mode::Inviting
    }
}
