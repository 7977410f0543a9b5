//! How a job looks, in the list of jobs and under its prompt.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use room_core::api::{Event, Job, JobKind, Kind};
use room_core::job::{Duty, Stage};

use crate::job::{facts, size, stage};
use crate::progress::worth_showing;
use crate::ui::state::State;
use crate::ui::widget::{BOLD, Lines, column, dim, indent, span};
use crate::ui::{text, theme};

/// How much of the end of one log is shown.
const LOG_BYTES: usize = 16 * 1024;
const STEPS: [&str; 6] = ["sort", "queue", "code", "merge", "check", "land"];

pub fn title(job: &Job) -> String {
    let undoing = job.undoes.map(|id| format!("Undo job {id}"));
    job.title
        .clone()
        .or(undoing)
        .or_else(|| job.feature.clone())
        .or_else(|| job.reason.clone())
        .unwrap_or_default()
}

pub fn style(stage: Stage) -> Style {
    match stage {
        Stage::Landed | Stage::Answered => theme::GOOD,
        Stage::Failed | Stage::Rejected => theme::BAD,
        Stage::Approval | Stage::Review | Stage::Blocked | Stage::Asleep => theme::WARN,
        Stage::Cancelled | Stage::Queued | Stage::Locks | Stage::Parts => theme::DIM,
        _ => theme::ACCENT,
    }
}

/// A spinner while something is being done.
pub fn sign(stage: Stage, state: &mut State) -> Span<'static> {
    let sign = match stage {
        Stage::Landed | Stage::Answered => "✓",
        Stage::Failed | Stage::Rejected => "✗",
        Stage::Cancelled => "-",
        Stage::Approval | Stage::Review | Stage::Blocked => "!",
        Stage::Queued | Stage::Locks | Stage::Parts | Stage::Asleep => "○",
        _ => state.spinner(),
    };
    Span::styled(format!("{sign} "), style(stage))
}

/// The way to the branch, and how far along it an open job is.
pub fn track(job: &Job) -> Option<Line<'static>> {
    let reached = match job.state {
        _ if job.kind == JobKind::Question => return None,
        Stage::Received | Stage::Triage | Stage::Approval => 0,
        Stage::Queued | Stage::Locks => 1,
        Stage::Checkout | Stage::Agent | Stage::Asleep | Stage::Parts => 2,
        Stage::Review | Stage::Merge => 3,
        Stage::Check | Stage::Blocked => 4,
        _ => return None,
    };
    let steps = STEPS.iter().enumerate().flat_map(|(place, name)| {
        let step = match place.cmp(&reached) {
            std::cmp::Ordering::Less => span(format!("✓ {name}"), theme::GOOD),
            std::cmp::Ordering::Equal => span(format!("● {name}"), style(job.state).bold()),
            std::cmp::Ordering::Greater => dim(format!("○ {name}")),
        };
        [dim(if place == 0 { "" } else { " ─ " }), step]
    });
    Some(steps.collect())
}

/// The last rows of what its agent is saying, for those who may see that.
pub fn output(job: &Job, state: &State, rows: usize, width: u16) -> Lines {
    // A plan's first answer is JSON.
    if job.kind == JobKind::Plan && !state.jobs.values().any(|it| it.part_of == Some(job.id)) {
        return Vec::new();
    }
    let turn = state.turns.iter().find(|(_, turn)| turn.duty == Some(Duty::Code(job.id)));
    let said = turn.map(|(_, turn)| worth_showing(&turn.text)).unwrap_or_default();
    let mut lines = Vec::new();
    for line in said.iter().rev() {
        if lines.len() < rows {
            lines.splice(0..0, text::plain(line, theme::DIM, width.saturating_sub(2)));
        }
    }
    indent(lines.split_off(lines.len().saturating_sub(rows)), dim("│ ")).collect()
}

/// One line: where it stands, and how much it changes.
pub fn status(job: &Job, sign: Span<'static>) -> Line<'static> {
    let mut line =
        Line::from_iter([sign, span(format!("job {} ", job.id), BOLD), span(stage(job), style(job.state))]);
    line.extend(Some(size(job)).filter(|it| !it.is_empty()).map(|size| dim(format!(" · {size}"))));
    line
}

/// All that is known of it. `events` are those of its detail.
pub fn detail(job: &Job, events: &[Event], state: &State, width: u16) -> Lines {
    let mut lines = Vec::new();
    for (name, value) in facts(job, &state.zone) {
        let style = if name == "Reason" { style(job.state) } else { Style::new() };
        for (row, mut line) in text::plain(&value, style, width.saturating_sub(10)).into_iter().enumerate() {
            line.spans.insert(0, column(if row == 0 { name } else { "" }, 10, theme::DIM));
            lines.push(line);
        }
    }
    let mut section = |title: &str, style: Style, body: Lines| {
        if !body.is_empty() {
            lines.extend(
                [Line::default(), span(title, style.bold()).into()].into_iter().chain(indent(body, "  ")),
            );
        }
    };
    let width = width.saturating_sub(2);
    let files = job.files.iter().map(|file| {
        let (added, removed) = (format!("+{}", file.added), format!("-{}", file.removed));
        let sizes = [span(format!("{added:<5} "), theme::GOOD), span(format!("{removed:<5} "), theme::BAD)];
        text::fit(sizes.into_iter().chain([span(&file.path, Style::new())]).collect(), width)
    });
    let more = (job.more_files > 0).then(|| dim(format!("and {} more", job.more_files)).into());
    section("Files", Style::new(), files.chain(more).collect());
    for event in events {
        let whole = event.text.as_deref().unwrap_or_default().trim_end();
        let end = match whole.len().checked_sub(LOG_BYTES) {
            Some(cut) => format!(
                "… (`room jobs {}` has all of it)\n{}",
                job.id,
                &whole[whole.ceil_char_boundary(cut)..]
            ),
            None => whole.trim_start_matches('\n').into(),
        };
        let (plain, markdown) =
            (|style| text::plain(&end, style, width), || text::markdown(&end, width, &state.highlighter));
        match &event.kind {
            _ if end.is_empty() => {}
            Kind::Message { turn: None, .. } => section("Prompt", Style::new(), markdown()),
            Kind::Message { author, .. } => {
                section(&format!("Answer from {author}"), Style::new(), markdown())
            }
            Kind::CheckFailed => section("The check failed", theme::BAD, plain(Style::new())),
            Kind::Transcript => section(
                "Transcript",
                Style::new(),
                text::plain(&worth_showing(&end).join("\n"), theme::DIM, width),
            ),
            Kind::Read => {
                section("Read", Style::new(), text::plain(&end.replace('\n', ", "), theme::DIM, width))
            }
            _ => {}
        }
    }
    lines
}
