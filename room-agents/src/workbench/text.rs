//! What the file tools do to a file's text.

use super::MAX_RESULT_BYTES;

/// A minified file must not use up a result with one line.
const MAX_LINE_BYTES: usize = 2000;
const MAX_LINES_NAMED: usize = 10;

/// Up to `limit` numbered lines from line `first`, as far as they fit in a result.
pub(super) fn page(text: &str, first: usize, limit: usize) -> String {
    let mut page = String::new();
    for (index, (line, number)) in text.lines().zip(1..).skip(first.saturating_sub(1)).enumerate() {
        if page.len() > MAX_RESULT_BYTES || index == limit {
            page += &format!("[The file goes on: read it from offset {number}.]");
            break;
        }
        let (shown, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
        page += &format!("{number}\t{shown}{}\n", if rest.is_empty() { "" } else { "[cut]" });
    }
    if page.is_empty() {
        return format!("[The file has {} lines.]", text.lines().count());
    }
    // The model cannot see either, and would destroy it by writing the file anew.
    if may_not_be_utf8(text) {
        page.insert_str(0, "[The file may not be UTF-8 text. Change it only with the shell.]\n");
    } else if is_crlf(text) {
        page.insert_str(0, "[Its lines end in CRLF, which edit keeps and write does not.]\n");
    }
    page
}

/// `text`, with `new` in the place of `old`.
pub(super) fn replace(text: &str, old: &str, new: &str, everywhere: bool) -> Result<String, String> {
    if may_not_be_utf8(text) {
        return Err("The file may not be UTF-8 text. Change it with the shell.".into());
    }
    // A page shows no carriage returns, so the model writes none.
    let in_crlf = |piece: &str| piece.replace("\r\n", "\n").replace('\n', "\r\n");
    let convert = text.contains(&in_crlf(old)) && (is_crlf(text) || !text.contains(old));
    let [old, new] = [old, new].map(|piece| if convert { in_crlf(piece) } else { piece.into() });
    let without_spaces = |piece: &str| piece.split_whitespace().collect::<String>();
    match text.matches(&old).count() {
        _ if old.is_empty() => Err("`old_string` is empty. To replace a whole file, use write.".into()),
        _ if old == new => Err("`new_string` is the same as `old_string`, so nothing would change.".into()),
        0 if without_spaces(text).contains(&without_spaces(&old)) => {
            Err("`old_string` differs from the file in its spaces, tabs or line breaks. Copy those exactly."
                .into())
        }
        0 => Err("`old_string` is not in the file. Read the file, and copy the text exactly.".into()),
        count @ 2.. if !everywhere => {
            let line = |(at, _)| (text[..at].matches('\n').count() + 1).to_string();
            let lines: Vec<_> = text.match_indices(&old).take(MAX_LINES_NAMED).map(line).collect();
            Err(format!(
                "`old_string` occurs {count} times, first at lines {}. Give more of its surroundings, or set `replace_all`.",
                lines.join(", ")
            ))
        }
        _ => Ok(text.replace(&old, &new)),
    }
}

/// That character stands for bytes that were not UTF-8, which writing the text back would destroy.
fn may_not_be_utf8(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}

fn is_crlf(text: &str) -> bool {
    text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_numbered_and_bounded() {
        assert_eq!(page("a\nb\r\nc\nd", 2, 2), "2\tb\n3\tc\n[The file goes on: read it from offset 4.]");
        assert_eq!(page("a\nb\n", 1, 2), "1\ta\n2\tb\n");
        assert_eq!(page("a\nb\n", 3, 9), "[The file has 2 lines.]");
        assert_eq!(page(&"€".repeat(700), 0, 9), format!("1\t{}[cut]\n", "€".repeat(666)));
        let long = page(&format!("{}\n", "x".repeat(1000)).repeat(100), 1, usize::MAX);
        assert!(long.ends_with("x\n[The file goes on: read it from offset 31.]"), "{long}");
    }

    #[test]
    fn a_page_tells_of_what_it_cannot_show() {
        assert!(page("a\r\nb\r\n", 2, 1).starts_with("[Its lines end in CRLF"));
        assert!(page("a\u{fffd}\nb", 2, 1).starts_with("[The file may not be UTF-8"));
    }

    #[test]
    fn a_replacement_must_be_certain() {
        assert_eq!(replace("a b a", "b", "c", false).unwrap(), "a c a");
        assert_eq!(replace("a b a", "a", "c", true).unwrap(), "c b c");
        for (text, old, refusal) in [
            ("a\nb\na", "a", "2 times, first at lines 1, 3."),
            ("\ta\n\tb", "a\n  b", "spaces"),
            ("c", "c", "the same"),
            ("a", "b", "not in"),
            ("a", "", "empty"),
            ("a\u{fffd}", "a", "UTF-8"),
        ] {
            assert!(replace(text, old, "c", false).unwrap_err().contains(refusal), "{refusal}");
        }
    }

    #[test]
    fn a_replacement_keeps_the_files_line_endings() {
        assert_eq!(replace("a\r\nb\r\n", "a\nb", "c\nd", false).unwrap(), "c\r\nd\r\n");
        assert_eq!(replace("a\r\nb\nc\n", "b\nc", "d\ne", false).unwrap(), "a\r\nd\ne\n");
        assert_eq!(replace("a\nb\r\nc\r\n", "b\nc", "d\ne", false).unwrap(), "a\nd\r\ne\r\n");
    }
}
