//! A unified diff in colour, a file at a time.

use maud::{Markup, html};
use room_core::diff::{self, File, LineKind};

pub fn files(diff: &str) -> impl Iterator<Item = Markup> {
    diff::files(diff).into_iter().map(file)
}

fn file(File { name, notes, lines }: File<'_>) -> Markup {
    html! {
        h3 {
            bdi { (visible(name)) }
            @for note in notes { " " small { (visible(note)) } }
        }
        @if !lines.is_empty() {
            pre.diff tabindex="0" {
                code {
                    // A run is one element, which keeps a long diff light.
                    @for run in lines.chunk_by(|line, next| class(line) == class(next)) {
                        span class=(class(run[0])) { @for line in run { (visible(line)) "\n" } }
                    }
                }
            }
        }
    }
}

fn class(line: &str) -> &'static str {
    match LineKind::of(line) {
        LineKind::Added => "added",
        LineKind::Removed => "removed",
        LineKind::Kept => "kept",
        LineKind::Other => "hunk",
    }
}

/// Spells out what would break a line or reorder it, so that a reviewer reads what a compiler does.
fn visible(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for c in line.strip_suffix('\r').unwrap_or(line).chars() {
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
