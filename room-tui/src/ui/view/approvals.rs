//! What waits for a person's yes.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Borders;
use room_core::api::{Approval, ApprovalState, Kind};
use room_core::approval::{ApprovalId, ApprovalKind, Verdict};
use room_core::{ConversationId, phrase};

use super::chat::{attachments, speaker};
use super::{Goto, Mode, Mouse, View};
use crate::card::caution;
use crate::transcript::word;
use crate::ui::composer::{Composer, Draft, Outcome, Vocabulary};
use crate::ui::key::{self, Hints};
use crate::ui::state::State;
use crate::ui::widget::{self, BOLD, Lines, List, Pager, Steady, dim, indent, span};
use crate::ui::{text, theme};

#[derive(Default)]
pub struct Approvals {
    list: List<ApprovalId>,
    pager: Pager,
    card: Steady,
    edit: Option<Edit>,
    /// The card that was being read when it ended. No other takes its place unasked, since a key may be on its way.
    ended: Option<ApprovalId>,
}

/// It outlives its approval, so that nobody's words are lost to a newer draft or a quicker colleague.
struct Edit {
    of: Approval,
    composer: Composer,
    is_sent: bool,
}

fn title(approval: &Approval, state: &State) -> String {
    approval.title(state.name(approval.conversation.as_deref().unwrap_or_default())).to_string()
}

fn lay_out(approval: &Approval, state: &State, width: u16) -> Lines {
    let mut lines = text::wrap(span(title(approval, state), BOLD).into(), width);
    let whose = if approval.may_decide { "" } else { " · for someone else to decide" };
    let times =
        format!("asked {} · expires {}{whose}", state.time(approval.at), state.time(approval.expires));
    lines.extend(text::plain(&times, theme::DIM, width));
    lines.push(Line::default());
    if approval.earlier > 0 {
        lines.push(dim(phrase!("earlier-messages", count = approval.earlier).to_string()).into());
    }
    let plain = |words: &str| indent(text::plain(words, Style::new(), width.saturating_sub(2)), "  ");
    for words in &approval.words {
        let name = speaker(approval.conversation.as_deref().unwrap_or_default(), state);
        lines.push(Line::from_iter([name, dim(format!("  {}", state.time(words.at)))]));
        lines.extend(plain(words.text.as_deref().unwrap_or_default()));
        lines.extend(
            indent(attachments(&words.files, width.saturating_sub(2)), "  ").chain([Line::default()]),
        );
    }
    match approval.kind {
        // The room's own Markdown.
        ApprovalKind::Knock | ApprovalKind::Review | ApprovalKind::Ship => {
            lines.extend(text::markdown(&approval.text, width, &state.highlighter));
        }
        // Just as it would be sent or done: Markdown could hide a part.
        _ => {
            lines.push(speaker(approval.author.as_deref().unwrap_or("room"), state).into());
            lines.extend(plain(&approval.text));
        }
    }
    if let Some(caution) = caution(approval) {
        lines.push(Line::default());
        lines.extend(text::plain(&caution.to_string(), theme::DIM, width));
    }
    lines
}

impl Approvals {
    pub fn select(&mut self, id: ApprovalId) {
        self.list.select(id);
    }

    /// The room has taken this person's decision, or refused it.
    pub fn decided(&mut self, id: ApprovalId, is_taken: bool) {
        self.edit.take_if(|edit| edit.of.id == id && is_taken);
        self.edit.iter_mut().for_each(|edit| edit.is_sent = false);
    }

    /// The customer of this conversation has been erased.
    pub fn forget(&mut self, conversation: &ConversationId) {
        self.edit.take_if(|edit| edit.of.conversation.as_ref() == Some(conversation));
    }

    fn edit_key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        let Some(edit) = &mut self.edit else { return false };
        let (agents, people) = (Vec::new(), Vec::new());
        match edit.composer.key(key, &Vocabulary { agents, people, role: state.room.role, attaches: false }) {
            Outcome::Send(draft) => {
                if self.card.settled(state.now) == Some(edit.of.id) {
                    state.decide(edit.of.id, Verdict::Approved, Some(draft.text.clone()));
                    edit.is_sent = state.deciding.contains(&edit.of.id);
                }
                edit.composer.set(draft);
            }
            Outcome::Refused(reason) => state.warn(reason),
            Outcome::Edited => {}
            Outcome::Ignored if key.code == KeyCode::Esc || key::control(key) == Some('c') => {
                self.edit = None
            }
            Outcome::Ignored => return key::turns_page(key) && self.pager.key(key),
        }
        true
    }

    /// Draws the editor at the bottom, and gives the rest.
    fn draw_edit(&mut self, frame: &mut Frame, area: Rect, state: &mut State) -> Rect {
        let Some(edit) = &mut self.edit else { return area };
        let is_alike =
            |it: &&Approval| it.kind == ApprovalKind::Draft && it.conversation == edit.of.conversation;
        if let Some(newer) =
            state.approvals.iter().find(is_alike).filter(|it| edit.of.kind == it.kind && it.id != edit.of.id)
        {
            edit.of = newer.clone();
            state.warn("A newer draft has taken its place. Your text is kept: read what is new above.");
        }
        let height = edit.composer.height(area.width).min(area.height / 2) + 1;
        let [rest, bottom] =
            area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]));
        let inside = widget::rule(Borders::TOP, bottom, frame.buffer_mut());
        let label = match state.approval(edit.of.id).is_some() || edit.is_sent {
            true => span("Your text, to approve in its place ", theme::ACCENT),
            false => span("This has ended meanwhile. Esc drops your text ", theme::WARN),
        };
        frame.render_widget(label, bottom);
        edit.composer.draw(frame, inside, "", true);
        rest
    }
}

impl View for Approvals {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let gone = self.list.selected().filter(|id| state.approval(*id).is_none());
        self.ended = self.ended.or(gone);
        self.list.set(state.approvals.iter().map(|it| it.id).collect());
        let detail = match self.edit {
            Some(_) => self.draw_edit(frame, widget::inset(area), state),
            None if state.approvals.is_empty() => {
                self.card.show(None, state.now);
                return widget::vacancy("Nothing waits for approval.", area, frame.buffer_mut());
            }
            None => {
                let [rows, detail] = widget::panes(state.approvals.len(), area, frame.buffer_mut());
                self.list.draw(rows, frame.buffer_mut(), |index, width| {
                    let approval = &state.approvals[index];
                    let sign = if approval.may_decide { span("! ", theme::WARN) } else { dim("○ ") };
                    let row = Line::from_iter([sign, span(title(approval, state), Style::new())]);
                    widget::spread(row, dim(state.time(approval.at)), width)
                });
                detail
            }
        };
        if let (Some(id), None) = (self.ended, &self.edit) {
            self.card.show(None, state.now);
            return widget::vacancy(
                &format!("{}\n\nEnter shows the next.", outcome(id, state)),
                detail,
                frame.buffer_mut(),
            );
        }
        let card = self.edit.as_ref().map(|it| &it.of).or_else(|| state.approval(self.list.selected()?));
        self.card.show(card.map(|it| it.id), state.now);
        if let Some(card) = card {
            self.pager
                .draw(card.id.0, detail, frame.buffer_mut(), state, |width| lay_out(card, state, width));
        }
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        if self.edit.is_some() {
            return self.edit_key(key, state);
        }
        if self.ended.is_some() {
            return self
                .ended
                .take_if(|_| key.code == KeyCode::Enter || key::motion(key, 0).is_some())
                .is_some();
        }
        let decision = self.card.decision(key, state.now);
        if (key::turns_page(key) && self.pager.key(key)) || self.list.key(key) {
            return true;
        }
        let Some(card) = self.list.selected().and_then(|id| state.approval(id)) else { return false };
        match (key.code, key::letter(key)) {
            (_, Some('a' | 'x' | 'e')) if !card.may_decide => {
                state.warn("This is for someone else to decide.")
            }
            _ if let Some((id, verdict)) = decision.filter(|(id, _)| *id == card.id) => {
                state.decide(id, verdict, None)
            }
            (_, Some('e')) if card.kind.is_editable() => {
                let mut composer = Composer::new(Vec::new());
                composer.set(Draft { text: card.text.clone(), files: Vec::new() });
                self.edit = Some(Edit { of: card.clone(), composer, is_sent: false });
            }
            (KeyCode::Enter, _) | (_, Some('d')) => state.goto = context(card).map(|(_, goto)| goto),
            _ => return false,
        }
        true
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        if self.edit.is_some() || !self.list.mouse(mouse) {
            return self.pager.mouse(mouse);
        }
        self.ended = None;
    }

    fn paste(&mut self, text: &str, state: &mut State) {
        if let Some(Outcome::Refused(reason)) = self.edit.as_mut().map(|it| it.composer.paste(text)) {
            state.warn(reason);
        }
    }

    fn enter(&mut self, state: &mut State) {
        self.list.set(state.approvals.iter().map(|it| it.id).collect());
        (self.card, self.ended) = (Steady::default(), None);
    }

    fn hints(&self, state: &State) -> Hints {
        if self.edit.is_some() {
            return vec![("enter", "approve this text"), ("ctrl+j", "new line"), ("esc", "cancel")];
        }
        let Some(card) = self.list.selected().and_then(|id| state.approval(id)) else { return Vec::new() };
        if self.ended.is_some() {
            return vec![("enter", "the next")];
        }
        let mut hints = if card.may_decide { vec![("a", "approve"), ("x", "reject")] } else { Vec::new() };
        hints.extend((card.may_decide && card.kind.is_editable()).then_some(("e", "edit")));
        hints.extend(context(card).map(|(word, _)| ("enter", word)));
        hints.push(("↑↓", "select"));
        hints
    }

    fn mode(&self) -> Mode {
        match (&self.edit, self.card.shown()) {
            (Some(_), _) => Mode::Writing,
            (None, Some(_)) => Mode::Reviewing,
            (None, None) => Mode::Browsing,
        }
    }
}

fn outcome(id: ApprovalId, state: &State) -> String {
    let ruling = state.activity.events.values().rev().find_map(|event| match &event.kind {
        Kind::Approval { id: its, state: ApprovalState::Ended(verdict), by: Some(by), .. } if *its == id => {
            Some(format!("was {} by {by}", word(verdict)))
        }
        _ => None,
    });
    format!("Approval {id} {}.", ruling.as_deref().unwrap_or("has ended"))
}

/// Where to read more before deciding, and what that is called.
fn context(approval: &Approval) -> Option<(&'static str, Goto)> {
    Some(match (approval.kind, approval.job) {
        (ApprovalKind::Review, Some(job)) => ("diff", Goto::Diff(job)),
        (_, Some(job)) => ("job", Goto::Job(job)),
        _ => ("conversation", Goto::Chat(approval.conversation.clone()?.into(), None)),
    })
}
