//! Git's unified diff, which may be cut anywhere, as files.

const FILE: &str = "diff --git ";
/// Begins the last line of a diff that is not whole. Only git's own remarks start like it.
pub const CUT: &str = "\\ The diff is cut here";

pub fn is_cut(diff: &str) -> bool {
    diff.lines().next_back().is_some_and(|line| line.starts_with(CUT))
}

#[derive(Debug, PartialEq, Eq)]
pub struct File<'a> {
    /// After the change, with git's escapes. Empty for text before the first file.
    pub name: &'a str,
    /// What the header says besides: a rename, a mode, that the file is binary.
    pub notes: Vec<&'a str>,
    /// From the first `@@` on, with signs and carriage returns.
    pub lines: Vec<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Added,
    Removed,
    Kept,
    /// A hunk's heading, or a remark of git's.
    Other,
}

impl LineKind {
    pub fn of(line: &str) -> Self {
        match line.bytes().next() {
            Some(b'+') => Self::Added,
            Some(b'-') => Self::Removed,
            Some(b' ') | None => Self::Kept,
            Some(_) => Self::Other,
        }
    }
}

/// A file's own lines all begin with a sign or a space, so none passes for a header.
pub fn files(diff: &str) -> Vec<File<'_>> {
    let lines: Vec<_> = diff.split_terminator('\n').collect();
    lines.chunk_by(|_, next| !next.starts_with(FILE)).map(file).collect()
}

/// The first old and new line numbers of the hunk that this line heads.
pub fn hunk_start(line: &str) -> Option<(u32, u32)> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" +")?;
    let number = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    Some((number(old)?, number(new)?))
}

fn file<'a>(lines: &[&'a str]) -> File<'a> {
    let (header, hunks) = lines.split_at(lines.iter().take_while(|line| !line.starts_with("@@")).count());
    let after = |prefix| header.iter().find_map(|line| line.strip_prefix(prefix));
    let name = (after(FILE).and_then(unmoved))
        .or_else(|| after("rename to ").or(after("copy to ")))
        .or_else(|| path(after("+++ ")?, "b/"))
        .or_else(|| path(after("--- ")?, "a/"))
        .or(after(FILE));
    let is_plumbing = |line: &&str| [FILE, "index ", "--- ", "+++ "].iter().any(|it| line.starts_with(it));
    let notes = header.iter().copied().filter(|line| !is_plumbing(line)).collect();
    File { name: name.unwrap_or_default(), notes, lines: hunks.to_vec() }
}

/// The name in `a/NAME b/NAME`, which may itself hold ` b/`.
fn unmoved(both: &str) -> Option<&str> {
    let (old, new) = both.split_at_checked(both.len() / 2)?;
    path(old, "a/").filter(|old| new.strip_prefix(' ').and_then(|new| path(new, "b/")) == Some(old))
}

fn path<'a>(text: &'a str, side: &str) -> Option<&'a str> {
    let text = text.trim_end_matches('\t');
    text.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(text).strip_prefix(side)
}
