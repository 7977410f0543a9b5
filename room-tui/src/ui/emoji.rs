//! Terminals disagree on how wide an emoji of several characters is, and one that guesses otherwise than the UI does
//! loses letters and keeps stray halves. So each is drawn as one character that they agree on.

use ratatui::buffer::Buffer;

const FLAG_LETTERS: std::ops::RangeInclusive<char> = '\u{1F1E6}'..='\u{1F1FF}';

/// A flag becomes its country's two letters, and any other its first character. It still has two cells.
pub fn simplify(buffer: &mut Buffer) {
    for index in 0..buffer.content.len() {
        let mut characters = buffer.content[index].symbol().chars();
        let (Some(first), Some(second)) = (characters.next(), characters.next()) else { continue };
        if let Some([first, second]) = letter(first).zip(letter(second)).map(<[char; 2]>::from) {
            let style = buffer.content[index].set_char(first).style();
            buffer.content.get_mut(index + 1).map(|next| next.set_char(second).set_style(style));
        } else if is_dressing(second) || (second == '\u{200D}' && !first.is_alphabetic()) {
            buffer.content[index].set_char(first);
        }
    }
}

fn letter(c: char) -> Option<char> {
    FLAG_LETTERS
        .contains(&c)
        .then(|| char::from(b'A' + (u32::from(c) - u32::from(*FLAG_LETTERS.start())) as u8))
}

/// A choice of style, a skin tone, or a region's tag.
fn is_dressing(c: char) -> bool {
    matches!(c, '\u{FE0E}' | '\u{FE0F}' | '\u{1F3FB}'..='\u{1F3FF}' | '\u{E0020}'..='\u{E007F}')
}
