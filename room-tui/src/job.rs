//! Jobs as lines of text.

use jiff::tz::TimeZone;
use room_core::Phrase;
use room_core::api::{Job, JobDetail, JobKind, Kind};
use room_core::job::Stage;
use room_core::port::FileChange;

use crate::harmless;
use crate::transcript::{describe, word};

/// Where the table cuts these off.
const FEATURE_CHARS: usize = 20;
const TITLE_CHARS: usize = 72;

pub(crate) fn stage(job: &Job) -> String {
    let words = match job.state {
        Stage::Triage => "being sorted into a feature",
        Stage::Approval => "waiting for the owner",
        Stage::Locks => "waiting for a lock",
        Stage::Checkout => "getting a checkout",
        Stage::Agent => return format!("{} is at work", job.agent),
        Stage::Asleep => return format!("waiting for the quota of {}", job.agent),
        Stage::Parts => "waiting for its parts",
        Stage::Review => "waiting for a review",
        Stage::Merge => "merging",
        Stage::Check => "in line to land",
        other => return other.to_string(),
    };
    words.into()
}

/// How much it changes.
pub(crate) fn size(job: &Job) -> String {
    let sum = |lines: fn(&FileChange) -> u32| job.files.iter().map(|it| u64::from(lines(it))).sum::<u64>();
    match job.files.len() + job.more_files {
        0 => String::new(),
        count if job.more_files > 0 => format!("{count} files"),
        count => {
            let plural = if count == 1 { "" } else { "s" };
            format!("{count} file{plural} +{} -{}", sum(|it| it.added), sum(|it| it.removed))
        }
    }
}

pub(crate) fn one_line(text: &str) -> String {
    harmless(&text.replace(['\n', '\t'], " "))
}

/// A heading, and a row for each job. One that never got a title says why.
pub fn job_table(jobs: &[Job], zone: &TimeZone) -> String {
    let heading = ["job", "state", "author", "asked", "changes", "feature", "title"].map(String::from);
    let rows = jobs.iter().map(|job| {
        let title = job.title.clone().or_else(|| job.reason.as_ref().map(|reason| format!("({reason})")));
        [
            job.id.to_string(),
            job.state.to_string(),
            job.author.to_string(),
            zone.to_datetime(job.asked).strftime("%F %R").to_string(),
            size(job),
            cell(job.feature.as_deref(), FEATURE_CHARS),
            cell(title.as_deref(), TITLE_CHARS),
        ]
    });
    let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let [a, b, c, d, e, f] = std::array::from_fn(width);
    let line = |[id, state, author, asked, size, feature, title]: &[String; 7]| {
        let line = format!("{id:>a$}  {state:b$}  {author:c$}  {asked:d$}  {size:e$}  {feature:f$}  {title}");
        format!("{}\n", line.trim_end())
    };
    rows.iter().map(line).collect()
}

fn cell(text: Option<&str>, chars: usize) -> String {
    let whole = one_line(text.unwrap_or_default());
    match whole.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", whole[..end].trim_end()),
        None => whole,
    }
}

/// All that is known of a job. With `is_styled`, the diff is in colour.
pub fn job_detail(detail: &JobDetail, zone: &TimeZone, is_styled: bool) -> String {
    let JobDetail { job, diff, events } = detail;
    let files = job.files.iter().map(|file| {
        format!(
            "  {:>6} {:>6}  {}",
            format!("+{}", file.added),
            format!("-{}", file.removed),
            one_line(&file.path)
        )
    });
    let more = (job.more_files > 0).then(|| format!("  and {} more", job.more_files));
    // An approval's own event cannot tell whether it still waits.
    let log = events.iter().filter(|event| !matches!(event.kind, Kind::Approval { .. }));
    let log = log.map(|event| format!("  {}", describe(event)));
    let diff = diff.lines().map(|line| match line.chars().next() {
        Some('+') if is_styled => format!("\x1b[32m{}\x1b[0m", harmless(line)),
        Some('-') if is_styled => format!("\x1b[31m{}\x1b[0m", harmless(line)),
        _ => harmless(line),
    });
    let sections: [(&str, Vec<String>); 3] =
        [("Files", files.chain(more).collect()), ("Log", log.collect()), ("Diff", diff.collect())];
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    sections.fold(head(job, zone), |text, (name, lines)| format!("{text}\n\n{name}:\n{}", lines.join("\n")))
}

fn head(job: &Job, zone: &TimeZone) -> String {
    let first = format!("Job {} of {}: {}", job.id, job.author, stage(job));
    facts(job, zone).fold(first, |text, (name, value)| format!("{text}\n  {name:9} {}", harmless(&value)))
}

/// Each with its name. The values are anyone's text.
pub(crate) fn facts(job: &Job, zone: &TimeZone) -> impl Iterator<Item = (&'static str, String)> {
    let numbers = |ids: &[_]| ids.iter().map(|id| format!("job {id}")).collect::<Vec<_>>().join(", ");
    let check = if job.checked == Some(true) { "the check passed" } else { "unchecked" };
    let facts = [
        ("Title", job.title.clone()),
        ("About", Some(job.description.clone())),
        ("Feature", job.feature.clone()),
        ("Kind", (job.kind != JobKind::Change).then(|| word(job.kind))),
        ("Asked", Some(zone.to_datetime(job.asked).strftime("%F %R").to_string())),
        ("Agent", Some(job.agent.to_string())),
        ("Part of", Some(numbers(job.part_of.as_slice()))),
        ("Follows", Some(numbers(job.follows.as_slice()))),
        ("Undoes", Some(numbers(job.undoes.as_slice()))),
        ("Undone by", Some(numbers(job.undone_by.as_slice()))),
        ("Overlaps", Some(numbers(&job.overlaps))),
        ("Commit", job.commit.as_ref().map(|commit| format!("{} ({check})", commit.short()))),
        ("Host", job.host.as_ref().map(|host| Phrase::from(host).to_string())),
        ("Reason", job.reason.clone()),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value.filter(|it| !it.is_empty())?)))
}
