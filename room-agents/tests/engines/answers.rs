use std::fs;
use std::path::PathBuf;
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
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    assert_eq!(file.base().unwrap_err(), "answers.md is not a file. Give the path of a Markdown file.");
}

#[test]
fn text_without_entries_is_told_the_format_but_an_outline_is_not() {
    let (file, path, _folder) = missing();
    for text in ["question,answer\nWhen?,At 9", "# Hours\nQ: When?"] {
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
