use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use room_agents::AnswerFile;
use room_core::answers::Entry;
use tempfile::TempDir;

fn missing() -> (AnswerFile, PathBuf, TempDir) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("answers.md");
    (AnswerFile::new(path.clone()), path, folder)
}

fn entry(heading: &str) -> Entry {
    Entry { heading: heading.into(), questions: vec!["How?".into()], answer: "Like so.\nOr so.".into() }
}

fn headings(file: &AnswerFile) -> Vec<String> {
    file.base().unwrap().entries().iter().map(|entry| entry.heading.clone()).collect()
}

#[test]
fn the_file_is_read_again_only_when_it_has_changed() {
    let (file, path, _folder) = missing();
    assert!(headings(&file).is_empty());
    fs::write(&path, "# Hours\n9 to 5").unwrap();
    assert_eq!(headings(&file), ["Hours"]);
    assert!(Arc::ptr_eq(&file.base().unwrap(), &file.clone().base().unwrap()));
    fs::write(&path, "# Returns\nWithin 30 days").unwrap();
    assert_eq!(headings(&file), ["Returns"]);
    fs::remove_file(&path).unwrap();
    assert!(headings(&file).is_empty());
}

#[test]
fn a_file_that_cannot_be_used_is_refused_by_name_and_left_alone() {
    let (file, path, _folder) = missing();
    let utf16 = "answers.md is in UTF-16. Save it as UTF-8.";
    for (bytes, error) in [
        (&b"# Hours\nCaf\xe9"[..], "answers.md is not UTF-8 on line 2. Save it as UTF-8."),
        (b"\xff\xfe#\0 \0a\0", utf16),
        (b"#\0 \0a\0", utf16),
        (b"\0#\0 \0a", utf16),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!([file.base().unwrap_err(), file.add(&entry("New")).unwrap_err()], [error; 2]);
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    fs::File::create(&path).unwrap().set_len(50_000_001).unwrap();
    assert_eq!(file.base().unwrap_err(), "answers.md is over the limit of 50 MB. Remove some entries.");
}

#[test]
fn text_without_entries_is_told_the_format_but_an_outline_is_not() {
    let (file, path, _folder) = missing();
    for text in ["question,answer\nWhen?,At 9", "Q: When?"] {
        fs::write(&path, text).unwrap();
        assert!(
            file.base()
                .unwrap_err()
                .starts_with("answers.md has no entries. Write each as a Markdown heading")
        );
    }
    for text in ["", "\u{feff}\r\n", "# Answers\n\n<!--\n## Example\nAn answer\n-->\nShipping\n========\n"] {
        fs::write(&path, text).unwrap();
        assert!(headings(&file).is_empty());
    }
}

#[test]
fn adding_keeps_the_file_and_its_line_ends_and_can_be_repeated() {
    let new = "## New\nQ: How?\n\nLike so.\nOr so.\n";
    for (before, added) in [
        ("# Old\nText\n", format!("\n{new}")),
        ("\u{feff}# Old\r\nText", format!("\n\n{new}").replace('\n', "\r\n")),
        ("# Old\rText\r\r", new.replace('\n', "\r")),
        ("# Old\n~~~~\ncode", format!("\n~~~~\n\n{new}")),
        ("# Old\nText\n<!-- to do\n", format!("-->\n\n{new}")),
    ] {
        let (file, path, _folder) = missing();
        fs::write(&path, before).unwrap();
        file.add(&entry("New")).unwrap();
        file.add(&entry(" New\n")).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), format!("{before}{added}"));
        assert_eq!(headings(&file), ["Old", "New"]);
    }
}

#[test]
fn entries_added_at_once_to_a_missing_file_each_arrive_once() {
    let folder = TempDir::new().unwrap();
    let file = AnswerFile::new(folder.path().join("help/answers.md"));
    std::thread::scope(|scope| {
        for heading in ["A", "B", "A", "C", "B", "C"] {
            scope.spawn(|| file.add(&entry(heading)).unwrap());
        }
    });
    let mut headings = headings(&file);
    headings.sort();
    assert_eq!(headings, ["A", "B", "C"]);
}

#[test]
fn an_entry_that_could_not_be_read_back_is_not_added() {
    let (file, path, _folder) = missing();
    assert!(
        file.add(&Entry { answer: " \n".into(), ..entry("New") }).unwrap_err().contains("needs an answer")
    );
    assert!(!path.exists());

    fs::write(&path, "text").unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_len(49_999_990).unwrap();
    assert!(file.add(&entry("New")).unwrap_err().contains("would pass the limit of 50 MB"));
}

fn write(folder: &Path, name: &str, text: impl AsRef<[u8]>) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn a_folder_is_its_markdown_files_and_follows_their_changes() {
    let scratch = TempDir::new().unwrap();
    let help = scratch.path().join("help");
    for name in [
        "b.md",
        "a/deep/c.MD",
        ".draft.md",
        ".git/d.md",
        "~$b.md",
        "notes.txt",
        "../beside.md",
        "../far/e.md",
    ] {
        write(&help, name, format!("# {name}\nText"));
    }
    for (link, to) in [
        ("a/loop", ".."),
        ("up", ".."),
        ("self.md", "self.md"),
        ("gone.md", "none"),
        ("twin.md", "b.md"),
        ("z", "../far"),
    ] {
        symlink(to, help.join(link)).unwrap();
    }
    let file = AnswerFile::new(help.clone());
    assert_eq!(headings(&file), ["a/deep/c.MD", "b.md", "../far/e.md"]);
    assert!(Arc::ptr_eq(&file.base().unwrap(), &file.base().unwrap()));

    // Neither its size nor its time changes.
    fs::rename(help.join("a"), help.join("c")).unwrap();
    assert_eq!(headings(&file), ["b.md", "a/deep/c.MD", "../far/e.md"]);
    write(&help, "c/deep/c.MD", "# Edited\nText");
    write(&help, "d.markdown", "# Added\nText");
    fs::remove_file(help.join("b.md")).unwrap();
    assert_eq!(headings(&file), ["Edited", "Added", "../far/e.md"]);

    write(&help, "c/old.md", b"# Caf\xe9");
    assert_eq!(file.base().unwrap_err(), "help/c/old.md is not UTF-8 on line 1. Save it as UTF-8.");
    for name in ["c/old.md", "d.markdown"] {
        fs::File::create(help.join(name)).unwrap().set_len(25_000_000).unwrap();
    }
    assert_eq!(file.base().unwrap_err(), "help is over the limit of 50 MB. Remove some entries.");
}

#[test]
fn a_folder_gets_new_entries_in_a_file_of_their_own_unless_another_has_them() {
    let scratch = TempDir::new().unwrap();
    let file = AnswerFile::new(scratch.path().join("help/"));
    file.add(&entry("First")).unwrap();
    write(scratch.path(), "help/mine.md", entry("Mine").markdown());
    ["Mine", "Second", "First"].into_iter().for_each(|heading| file.add(&entry(heading)).unwrap());
    assert_eq!(headings(&file), ["First", "Second", "Mine"]);
    assert!(scratch.path().join("help/approved.md").exists());
}

#[test]
fn a_sheet_is_known_by_its_name_and_told_how_to_be_saved() {
    let scratch = TempDir::new().unwrap();
    let sheet = |name: &str, bytes: &[u8]| {
        write(scratch.path(), name, bytes);
        AnswerFile::new(scratch.path().join(name))
    };
    for (name, bytes) in [("FAQ.CSV", b"When?;At 9"), ("faq.tsv", b"When?\tAt 9")] {
        let file = sheet(name, bytes);
        file.add(&entry("Why?")).unwrap();
        assert_eq!(headings(&file), ["When?", "Why?"]);
    }
    for (name, bytes, error) in [
        ("a.csv", &b"q,a\nCaf\xe9?,No"[..], "a.csv is not UTF-8 on line 2. Save it as CSV UTF-8."),
        ("b.csv", b"\xff\xfeq\0,\0a\0", "b.csv is in UTF-16. Save it as CSV UTF-8."),
        ("c.csv", b"q,a\nWhen?", "c.csv has no answer on line 2. Fill it in, or remove the row."),
        ("d.xlsx", b"PK", "d.xlsx is a workbook. Save it as CSV UTF-8, and give that file's path."),
    ] {
        let file = sheet(name, bytes);
        assert_eq!([file.base().unwrap_err(), file.add(&entry("New")).unwrap_err()], [error; 2]);
    }
}

#[test]
fn a_page_in_a_folder_is_headed_by_its_title_or_its_name() {
    let scratch = TempDir::new().unwrap();
    write(scratch.path(), "a.md", "---\r\ntitle: \"Refunds\"\r\ndraft: false\r\n---\r\nWithin 30 days.");
    write(scratch.path(), "gift-cards.md", "---\ntags: [shop]\n---\nIn the shop.\n\n## Expiry\nNever.");
    let base = AnswerFile::new(scratch.path().into()).base().unwrap();
    let entries: Vec<_> = base.entries().iter().map(|it| format!("{}: {}", it.heading, it.answer)).collect();
    assert_eq!(entries, ["Refunds: Within 30 days.", "gift cards: In the shop.", "Expiry: Never."]);
}

#[test]
fn headings_that_repeat_are_told_apart_and_an_entry_without_an_answer_never_matches() {
    let scratch = TempDir::new().unwrap();
    write(scratch.path(), "a.md", "# Shop\n## Shipping\n### Europe\nThree days.\n## Refunds\nQ: Money back?");
    write(scratch.path(), "returns.md", "## Europe\nFree.");
    let file = AnswerFile::new(scratch.path().into());
    assert_eq!(headings(&file), ["Shipping: Europe", "Refunds", "returns: Europe"]);
    let base = file.base().unwrap();
    let best = |question| base.search(question, 1).first().map(|hit| (&*hit.entry.heading, hit.matches));
    assert_eq!(
        ["Europe shipping", "Money back?"].map(best),
        [Some(("Shipping: Europe", true)), Some(("Refunds", false))]
    );
}
