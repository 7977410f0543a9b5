use super::cache::{MAX_BYTES, MAX_QUEUED, REST};
use super::*;

fn styles(colors: &Colors, line: &str, offset: usize) -> Vec<(String, Style)> {
    colors.line(line, offset).into_iter().map(|span| (span.content.into(), span.style)).collect()
}

fn is_colored(colors: &Colors, line: &str, offset: usize) -> bool {
    styles(colors, line, offset).iter().any(|(_, style)| style.fg.is_some())
}

fn drain(cache: &mut Cache, runs: &Runs, now: Instant) -> usize {
    std::iter::from_fn(|| cache.next().map(|block| cache.finish(block, runs.clone(), now))).count()
}

#[tokio::test]
async fn code_is_plain_until_the_thread_is_done_and_stays_colored_as_it_grows() {
    let (highlighter, first) = (Highlighter::new(), "{\"a\": 1,");
    assert!(highlighter.bell.get().is_none());
    assert!(!is_colored(&highlighter.colors("json", first), first, 0));
    highlighter.clone().changed().await;
    assert_eq!(highlighter.generation(), 1);
    assert!(is_colored(&highlighter.colors("json", first), first, 0));
    assert!(is_colored(&highlighter.colors("json", &format!("{first} \"b")), first, 0));
}

#[test]
fn going_on_gives_what_starting_afresh_gives() {
    let code = "/* one\ntwo */ {\"é\":\n\n [1, true]}\n";
    let mut painter = Painter::default();
    for (end, _) in code.char_indices() {
        let block = Block::new("json", &code[..end]);
        assert_eq!(painter.paint(&block), Painter::default().paint(&block), "{end}");
    }
}

#[test]
fn huge_blocks_and_lines_and_unknown_languages_stay_plain() {
    let highlighter = Highlighter::blocking();
    let long = format!("[{}1]", "1,".repeat(600));
    let colors = highlighter.colors("json", &format!("{long}\n[1]"));
    assert!(!is_colored(&colors, &long, 0) && is_colored(&colors, "[1]", long.len() + 1));
    assert!(!is_colored(&highlighter.colors("json", &"[1]\n".repeat(20_000)), "[1]", 0));
    assert!(!is_colored(&highlighter.colors("no-such", "[1]"), "[1]", 0));
}

#[test]
fn a_growing_block_is_queued_once_and_many_blocks_are_bounded() {
    let (mut cache, now) = (Cache::default(), Instant::now());
    (1..500).for_each(|length| _ = cache.ask("rs", &"x".repeat(length), now));
    assert_eq!(drain(&mut cache, &Runs::default(), now), 1);
    (1..500).for_each(|number| _ = cache.ask("rs", &format!("{number};"), now));
    assert_eq!(drain(&mut cache, &Runs::default(), now), MAX_QUEUED);
}

#[test]
fn redrawing_comes_to_rest_even_when_the_screen_needs_more_than_is_kept() {
    let big: Runs = vec![(1, Style::new()); MAX_BYTES / 50 / size_of::<(usize, Style)>()].into();
    for (runs, is_full) in [(Runs::default(), false), (big, true)] {
        let (mut cache, now) = (Cache::default(), Instant::now());
        // Some begin like others, as "1" and "12" do.
        let mut redraw = |now| {
            (0..200).for_each(|number| _ = cache.ask("rs", &number.to_string(), now));
            drain(&mut cache, &runs, now)
        };
        assert!((0..30).any(|_| redraw(now) == 0));
        assert_eq!(redraw(now + REST) > 0, is_full);
    }
}
