//! What the file tools do to a file's text.

use super::MAX_RESULT_BYTES;

/// A minified file must not use up a result with one line.
const MAX_LINE_BYTES: usize = 2000;

/// Up to `limit` numbered lines from line `first`, as far as they fit in a result.
pub(super) fn page(text: &str, first: usize, limit: usize) -> String {
    let mut page = String::new();
    for (line, number) in text.lines().zip(1..).skip(first.saturating_sub(1)).take(limit) {
        if page.len() > MAX_RESULT_BYTES {
            return format!("{page}[The file goes on: read it from offset {number}.]");
        }
        let (shown, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
        page += &format!("{number}\t{shown}{}\n", if rest.is_empty() { "" } else { "[cut]" });
    }
    if page.is_empty() { format!("[The file has {} lines.]", text.lines().count()) } else { page }
}

/// `text`, with `new` in the place of `old`.
pub(super) fn replace(text: &str, old: &str, new: &str, everywhere: bool) -> Result<String, String> {
    // It stands for bytes that were not UTF-8, which writing the text back would destroy.
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err("The file may not be UTF-8 text. Change it with the shell.".into());
    }
    // A page shows no carriage returns, so the model writes none.
    let crlf = text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    let in_crlf = |piece: &str| piece.replace("\r\n", "\n").replace('\n', "\r\n");
    let convert = crlf && text.contains(&in_crlf(old));
    let [old, new] = [old, new].map(|piece| if convert { in_crlf(piece) } else { piece.into() });
    match text.matches(&old).count() {
        _ if old.is_empty() => Err("`old_string` is empty. To replace a whole file, use write.".into()),
        0 => Err("`old_string` is not in the file. Read the file, and copy the text exactly.".into()),
        count @ 2.. if !everywhere => Err(format!(
            "`old_string` occurs {count} times. Give more of its surroundings, or set `replace_all`."
        )),
        _ => Ok(text.replace(&old, &new)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_numbered_and_bounded() {
        assert_eq!(page("a\r\nb\nc\nd", 2, 2), "2\tb\n3\tc\n");
        assert_eq!(page("a\nb\n", 3, 9), "[The file has 2 lines.]");
        assert_eq!(page(&"€".repeat(700), 0, 9), format!("1\t{}[cut]\n", "€".repeat(666)));
        let long = page(&format!("{}\n", "x".repeat(1000)).repeat(100), 1, usize::MAX);
        assert!(long.ends_with("x\n[The file goes on: read it from offset 31.]"), "{long}");
    }

    #[test]
    fn a_replacement_must_be_certain() {
        assert_eq!(replace("a b a", "b", "c", false).unwrap(), "a c a");
        assert_eq!(replace("a b a", "a", "c", true).unwrap(), "c b c");
        for (text, old, refusal) in
            [("a a", "a", "2 times"), ("a", "b", "not in"), ("a", "", "empty"), ("a\u{fffd}", "a", "UTF-8")]
        {
            assert!(replace(text, old, "c", false).unwrap_err().contains(refusal), "{refusal}");
        }
    }

    #[test]
    fn a_replacement_keeps_the_files_line_endings() {
        assert_eq!(replace("a\r\nb\r\n", "a\nb", "c\nd", false).unwrap(), "c\r\nd\r\n");
        assert_eq!(replace("a\r\nb\nc\n", "b\nc", "d\ne", false).unwrap(), "a\r\nd\ne\n");
    }
}
