//! A unified diff in colour, a file at a time.

use maud::{Markup, html};

const FILE: &str = "diff --git ";

/// A file's own lines all begin with a sign or a space, so none passes for a header.
pub fn files(diff: &str) -> impl Iterator<Item = Markup> {
    let lines: Vec<_> = diff.lines().collect();
    lines.chunk_by(|_, next| !next.starts_with(FILE)).map(file).collect::<Vec<_>>().into_iter()
}

fn file(lines: &[&str]) -> Markup {
    let (header, hunks) = lines.split_at(lines.iter().take_while(|line| !line.starts_with("@@")).count());
    let after = |prefix| header.iter().find_map(|line| line.strip_prefix(prefix));
    let name = ["+++ b/", "--- a/", "rename to ", FILE].into_iter().find_map(after).unwrap_or_default();
    let is_plumbing = |line: &&&str| [FILE, "index ", "--- ", "+++ "].iter().any(|it| line.starts_with(it));
    html! {
        h3 {
            bdi { (visible(name.trim_end_matches('\t'))) }
            @for note in header.iter().filter(|line| !is_plumbing(line)) { " " small { (visible(note)) } }
        }
        @if !hunks.is_empty() {
            pre.diff tabindex="0" {
                code {
                    // A run is one element, which keeps a long diff light.
                    @for run in hunks.chunk_by(|line, next| class(line) == class(next)) {
                        span class=(class(run[0])) { @for line in run { (visible(line)) "\n" } }
                    }
                }
            }
        }
    }
}

fn class(line: &str) -> &'static str {
    match line.bytes().next() {
        Some(b'+') => "added",
        Some(b'-') => "removed",
        Some(b' ') | None => "kept",
        Some(_) => "hunk",
    }
}

/// Spells out what would break a line or reorder it, so that a reviewer reads what a compiler does.
fn visible(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for c in line.chars() {
        match c {
            '\t' => shown.push(c),
            '\0'..='\x1f' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(c.escape_unicode())
            }
            _ => shown.push(c),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_lines_never_pass_for_headers_or_hide_their_order() {
        let diff = "diff --git a/a b/a\nindex 1..2\n--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n--- a/x\n+++ b/x\n+\u{202e}<b>\rdiff --git\n\
            diff --git a/old b/new\nrename from old\nrename to new\n";
        let drawn: Vec<_> = files(diff).map(|file| file.0).collect();
        assert_eq!(drawn.len(), 2);
        assert!(drawn[0].starts_with("<h3><bdi>a</bdi></h3>"));
        assert!(drawn[0].contains("<span class=\"removed\">--- a/x\n</span>"));
        assert!(drawn[0].contains("\"added\">+++ b/x\n+\\u{202e}&lt;b&gt;\\u{d}diff --git\n</span>"));
        assert!(drawn[1].starts_with("<h3><bdi>new</bdi> <small>rename from old</small>"));
    }
}
