use super::*;
use crate::ui::theme::strip_colors;

const DIFF: &str = "diff --git a/src/main.rs b/src/main.rs\nindex 1..2 100644\n--- a/src/main.rs\n+++ b/src/main.rs\n\
    @@ -9,3 +9,5 @@ fn main() {\n \tlet a = 1;\n--- a/x\n+++ b/x\n+diff --git a/y b/y\n\
    +\x1b[2J\u{202e}a\u{200b}b and then a line that is far too long to fit in sixty columns\r\n }\n\\ No newline at end of file\n\
    diff --git a/old name b/new name\nsimilarity index 100%\nrename from old name\nrename to new name\n\
    diff --git a/a b/c.png b/a b/c.png\nnew file mode 100644\nindex 0..1\nBinary files /dev/null and b/a b/c.png differ\n\
    diff --git \"a/r\\tn\" \"b/r\\tn\"\nold mode 100644\nnew mode 100755\n\
    diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-漢字\n";

fn screen(view: &mut DiffView, width: u16, height: u16) -> Vec<String> {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    view.draw(buffer.area, &mut buffer, &Highlighter::new());
    strip_colors(&mut buffer);
    let row = |y| (0..width).map(|x| buffer[(x, y)].symbol()).collect::<String>().trim_end().to_owned();
    (0..height).map(row).collect()
}

fn press(view: &mut DiffView, key: char) -> bool {
    view.key(KeyCode::Char(key).into())
}

#[test]
fn narrow_and_wide() {
    let screens =
        [60, 130].map(|width| screen(&mut DiffView::new(&DIFF.replace(".rs", "")), width, 30).join("\n"));
    insta::assert_snapshot!(screens.join("\n=====\n"));
}

#[test]
fn marks_that_could_not_be_drawn_are_spelled_out() {
    let diff =
        "diff --git a/a b/a\n@@ -0,0 +1,3 @@\n+e\u{301}\n+\u{301}\n+e".to_owned() + &"\u{301}".repeat(200);
    let lines = screen(&mut DiffView::new(&diff), 17, 5);
    assert_eq!(lines[2..], ["+ e\u{301}", "+ \\u{301}", "+ e\\u{301}\\u{301}"]);
}

#[test]
fn added_code_is_highlighted() {
    let view = DiffView::new("diff --git a/a.json b/a.json\n@@ -1 +1 @@\n-[1]\n+[2]\n");
    let color = |row, text| {
        let lines = view.rows.lines(row, 80, Some(&Highlighter::blocking()));
        lines[0].iter().rfind(|span| span.content == text).and_then(|span| span.style.fg)
    };
    use ratatui::style::Color::{Cyan, Green, Red};
    assert_eq!([color(2, "[1]"), color(3, "["), color(3, "2")], [Red, Green, Cyan].map(Some));
}

#[test]
fn keys_go_from_file_to_file_and_leave_the_apps_alone() {
    let mut view = DiffView::new(DIFF);
    let mut top_after = |keys: &str| {
        assert!(keys.chars().all(|key| press(&mut view, key)));
        screen(&mut view, 60, 6).remove(0)
    };
    assert_eq!(top_after("jjj"), "▌src/main.rs +3 -1  1/5");
    assert_eq!(top_after("n"), "▌new name  2/5");
    assert_eq!(top_after("nnnnn"), "▌gone -1  5/5");
    assert_eq!(top_after("pp"), "▌a b/c.png  3/5");
    assert!(!"areyq?0123456789".chars().any(|key| press(&mut view, key)));
    assert!(!view.key(KeyCode::Tab.into()) && !view.key(KeyCode::Esc.into()));
}

#[test]
fn paging_shows_every_part_of_a_line_taller_than_the_screen() {
    let words: Vec<_> = (0..300).map(|number| format!("<{number:04}>")).collect();
    let mut view = DiffView::new(&format!("diff --git a/a b/a\n@@ -0,0 +1 @@\n+{}\n+end", words.concat()));
    let mut seen = String::new();
    for _ in 0..30 {
        seen += &screen(&mut view, 32, 6).concat();
        press(&mut view, ' ');
    }
    assert!(words.iter().all(|word| seen.contains(word)));
    assert_eq!(screen(&mut view, 32, 6)[5], "+ end");
    view.scroll(isize::MIN);
    assert_eq!(view.top, Position::default());
}

#[test]
fn a_very_long_line_is_whole_and_has_one_number() {
    let rows = Rows::new(&format!("diff --git a/a b/a\n@@ -0,0 +1 @@\n+{}", "é".repeat(10_000)));
    let lines: Vec<_> =
        (2..rows.len()).flat_map(|row| rows.lines(row, 80, None)).map(|it| it.to_string()).collect();
    assert_eq!(lines.concat().matches('é').count(), 10_000);
    assert!(lines[0].starts_with("  1 + é") && lines[1..].iter().all(|line| line.starts_with("    +↪é")));
}

#[test]
fn a_diff_cut_anywhere_is_drawn_at_any_size() {
    let diff = DIFF.replace(".rs", "");
    for (end, _) in diff.char_indices() {
        let mut view = DiffView::new(&diff[..end]);
        for (width, height) in [(0, 0), (1, 1), (3, 4), (120, 3)] {
            view.scroll(isize::MAX);
            assert!(!screen(&mut view, width, height).concat().contains(char::is_control));
            press(&mut view, 'G');
        }
    }
}
