use std::fs;

use KeyCode::{Backspace, Char, Delete, Down, Enter, Esc, Home, Left, PageUp, Right, Tab, Up};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::layout::Rect;
use tempfile::TempDir;

use super::*;

struct Desk {
    composer: Composer,
    vocabulary: Vocabulary,
    folder: TempDir,
}

impl Desk {
    fn new(history: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("src")).unwrap();
        for name in [".env", ".gitignore", "notes.md", "src/main.rs", "src/build.log"] {
            fs::write(folder.path().join(name), "*.log\n").unwrap();
        }
        let mut composer = Composer::new(history.iter().map(|it| it.to_string()).collect());
        composer.files = Files::new(folder.path().into());
        let agents = vec![("codex".into(), "Reviews\x1b[2J".into()), ("code".into(), "Writes".into())];
        let vocabulary =
            Vocabulary { agents, people: vec!["ana".into()], role: Role::Member, attaches: true };
        Self { composer, vocabulary, folder }
    }

    fn with(&mut self, modifiers: KeyModifiers, code: KeyCode) -> Outcome {
        let outcome = self.composer.key(KeyEvent::new(code, modifiers), &self.vocabulary);
        while self.composer.is_searching() {
            self.screen(60, 14);
        }
        outcome
    }

    fn press(&mut self, code: KeyCode) -> Outcome {
        self.with(KeyModifiers::NONE, code)
    }

    fn keys<const N: usize>(&mut self, codes: [KeyCode; N]) -> &mut Self {
        codes.into_iter().for_each(|code| _ = self.press(code));
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|c| _ = self.press(Char(c)));
        self
    }

    fn text(&self) -> String {
        self.composer.editor.text()
    }

    fn offers(&mut self, text: &str) -> Vec<String> {
        self.composer.take();
        self.write(text)
            .composer
            .completion
            .iter()
            .flat_map(|it| &it.offers)
            .map(|it| it.value.clone())
            .collect()
    }

    fn screen(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let own = self.composer.height(width).min(height);
        let area = Rect::new(0, height - own, width, own);
        terminal.draw(|frame| self.composer.draw(frame, area, "Say something", true)).unwrap();
        let cursor = terminal.get_cursor_position().unwrap();
        format!("{}cursor {cursor}\n", terminal.backend())
    }
}

fn sent(text: &str) -> Outcome {
    Outcome::Send(Draft { text: text.into(), files: Vec::new() })
}

#[test]
fn screens() {
    let mut desk = Desk::new(&[]);
    let screens = [
        desk.screen(30, 1),
        desk.write("/re").screen(70, 6),
        desk.keys([Backspace; 3]).write("@").screen(50, 8),
        desk.write("main").keys([Tab]).write("👩‍💻 has a line that wraps around").screen(24, 4),
    ];
    insta::assert_snapshot!(screens.join("\n"));
    desk.write(" @");
    (0..5).for_each(|size| _ = (desk.screen(size + 1, 9), desk.screen(9, size)));
}

#[test]
fn enter_sends_and_four_things_break_the_line() {
    let mut desk = Desk::new(&[]);
    assert_eq!(desk.press(Enter), Outcome::Ignored);
    desk.write("a").with(KeyModifiers::ALT, Enter);
    desk.write("b").with(KeyModifiers::SHIFT, Enter);
    desk.write("c").with(KeyModifiers::CONTROL, Char('j'));
    assert_eq!(desk.write("d\\").keys([Enter]).write("e").press(Enter), sent("a\nb\nc\nd\ne"));
    assert!(desk.composer.is_empty());
    assert_eq!(desk.composer.history(), ["a\nb\nc\nd\ne"]);
}

#[test]
fn other_keys_are_left_to_the_app() {
    let mut desk = Desk::new(&[]);
    desk.write("text");
    assert!([Tab, Esc, PageUp, Up].iter().all(|key| desk.press(*key) == Outcome::Ignored));
    assert!("cnpy".chars().all(|c| desk.with(KeyModifiers::CONTROL, Char(c)) == Outcome::Ignored));
    assert_eq!(desk.with(KeyModifiers::ALT, Char('1')), Outcome::Ignored);
}

#[test]
fn editing_goes_by_graphemes_and_words() {
    let mut desk = Desk::new(&[]);
    desk.composer.set(Draft { text: "a👩‍💻e\u{301}❤️".into(), files: vec![] });
    assert_eq!(desk.keys([Left]).write("1").keys([Left, Left, Backspace]).text(), "ae\u{301}1❤️");
    assert_eq!(desk.keys([Right]).write("2").keys([Right, Delete]).text(), "ae\u{301}21");
    desk.write(" src/a.rs ").with(KeyModifiers::CONTROL, Char('w'));
    assert_eq!(desk.text(), "ae\u{301}21 ");
    desk.with(KeyModifiers::CONTROL, Char('u'));
    assert!(desk.composer.is_empty());
    desk.with(KeyModifiers::CONTROL, Char('7'));
    assert_eq!(desk.text(), "ae\u{301}21 ");
}

#[test]
fn arrows_move_by_rows_and_then_through_history() {
    let mut desk = Desk::new(&["first", "second"]);
    desk.write("half typed text").screen(14, 4);
    assert_eq!(desk.keys([Up]).write("!").text(), "half! typed text");
    assert_eq!(desk.keys([Up]).write("?").keys([Up, Up]).text(), "first");
    assert_eq!(desk.keys([Down]).text(), "second?");
    assert_eq!(desk.keys([Down]).text(), "half! typed text");
    assert_eq!(desk.keys([Up, Up, Up]).press(Enter), sent("first"));
    assert_eq!(desk.composer.history(), ["first", "second", "half! typed text", "first"]);
}

#[test]
fn a_paste_is_text_and_is_bounded() {
    let mut desk = Desk::new(&[]);
    assert_eq!(desk.composer.paste("a\r\nb\rc\t\x1b[2J\n"), Outcome::Edited);
    assert_eq!(desk.text(), "a\nb\nc\t\\u{1b}[2J\n");
    desk.composer.take();
    desk.composer.paste(&"x".repeat(MAX_MESSAGE_BYTES - 1));
    assert_eq!(desk.composer.paste("yz"), too_long());
    assert!(desk.keys([Left, Backspace]).write("abc").text().ends_with("xabx"));
    assert_eq!(desk.text().len(), MAX_MESSAGE_BYTES);
}

#[test]
fn enter_completes_a_word_and_sends_a_complete_one() {
    let mut desk = Desk::new(&[]);
    assert_eq!(desk.write("@A").keys([Enter]).write("@code").press(Enter), sent("@ana @code"));
    assert_eq!(desk.write("/jo").keys([Enter]).text(), "/jobs ");
    assert_eq!(desk.offers("/help"), ["/help"]);
    assert_eq!(desk.press(Enter), sent("/help"));
    assert_eq!(desk.write("@co").keys([Esc]).press(Enter), sent("@co"));
    assert!(["/ship", "a /he", "me@co"].iter().all(|text| desk.offers(text).is_empty()));
    desk.vocabulary.role = Role::Owner;
    assert_eq!(desk.offers("/shi"), ["/ship"]);
}

#[test]
fn files_are_found_by_letters_or_by_path() {
    let mut desk = Desk::new(&[]);
    assert_eq!(desk.offers("@smr"), ["src/main.rs"]);
    assert!(desk.offers("@build").is_empty() && desk.offers("@.env").is_empty());
    assert_eq!(desk.offers("@./"), ["./notes.md", "./src/"]);
    assert_eq!(desk.keys([Down, Enter]).text(), "@./src/");
    assert_eq!(desk.offers("@./src/b"), ["./src/build.log"]);
    let notes = format!("{}/notes.md", desk.folder.path().display());
    assert_eq!(desk.offers(&format!("@{notes}")), [notes]);
}

#[test]
fn a_file_is_attached_only_when_it_is_picked() {
    let mut desk = Desk::new(&[]);
    for word in ["@.env", "@./.env", "@notes.md", "@not"] {
        assert_eq!(desk.write(word).press(Enter), sent(word));
        desk.composer.paste(word);
        assert_eq!(desk.press(Tab), Outcome::Ignored);
        assert_eq!(desk.press(Enter), sent(word));
    }
    desk.write("see @not").keys([Tab]).write("@not").keys([Tab]).write("@main").keys([Down, Enter]);
    assert_eq!(desk.composer.attached.len(), 2);
    let Outcome::Send(draft) = desk.keys([Home, Backspace]).press(Enter) else { panic!() };
    assert_eq!(draft, Draft { text: "see".into(), files: vec![Attachment::new("notes.md", *b"*.log\n")] });

    assert_eq!(desk.write("/build fix @main").keys([Tab]).press(Enter), sent("/build fix src/main.rs"));
    desk.vocabulary.attaches = false;
    assert_eq!(desk.write("@./not").keys([Tab]).press(Enter), sent("notes.md"));
}

#[cfg(unix)]
#[test]
fn what_cannot_be_sent_is_refused_when_it_is_picked() {
    let mut desk = Desk::new(&[]);
    let _socket = std::os::unix::net::UnixListener::bind(desk.folder.path().join("socket")).unwrap();
    fs::File::create(desk.folder.path().join("huge"))
        .unwrap()
        .set_len(room_core::MAX_FILE_BYTES as u64 + 1)
        .unwrap();
    let mut refusal = |word: &str, attached: usize| {
        desk.composer.set(Draft { text: String::new(), files: vec![Attachment::new("a", *b"a"); attached] });
        let Outcome::Refused(reason) = desk.write(word).press(Tab) else { panic!("{word}") };
        assert_eq!((desk.text(), desk.composer.attached.len()), (word.into(), attached));
        reason
    };
    assert_eq!(refusal("@socket", 0), "socket is not a regular file. Pick another.");
    assert!(refusal("@huge", 0).ends_with(&Refusal::FilesTooLarge.to_string()));
    assert_eq!(refusal("@notes", room_core::MAX_FILES), Refusal::FilesTooLarge.to_string());
}
