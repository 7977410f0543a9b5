//! Letters that can be read across a table.

const WIDTH: usize = 5;
const A_SHEET: usize = 13;
const SHEETS: [[&str; 5]; 2] = [
    [
        ".###. ####. .#### ####. ##### ##### .#### #...# ##### ..### #...# #.... #...#",
        "#...# #...# #.... #...# #.... #.... #.... #...# ..#.. ....# #..#. #.... ##.##",
        "##### ####. #.... #...# ####. ####. #..## ##### ..#.. ....# ###.. #.... #.#.#",
        "#...# #...# #.... #...# #.... #.... #...# #...# ..#.. #...# #..#. #.... #...#",
        "#...# ####. .#### ####. ##### #.... .#### #...# ##### .###. #...# ##### #...#",
    ],
    [
        "#...# .###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# #####",
        "##..# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. .#.#. ...#.",
        "#.#.# #...# ####. #.#.# ####. .###. ..#.. #...# #...# #.#.# ..#.. ..#.. ..#..",
        "#..## #...# #.... #..#. #..#. ....# ..#.. #...# .#.#. ##.## .#.#. ..#.. .#...",
        "#...# .###. #.... .##.# #...# ####. ..#.. .###. ..#.. #...# #...# ..#.. #####",
    ],
];

/// The rows of a word of ASCII letters. `None` if it has anything else.
pub fn large(word: &str) -> Option<Vec<String>> {
    let row = |row: usize| {
        let letters = word.bytes().map(|letter| {
            let place = usize::from(letter.to_ascii_uppercase().checked_sub(b'A')?);
            let dots = &SHEETS.get(place / A_SHEET)?[row][place % A_SHEET * (WIDTH + 1)..][..WIDTH];
            Some(dots.replace('#', "██").replace('.', "  "))
        });
        Some(letters.collect::<Option<Vec<_>>>()?.join("    "))
    };
    (0..SHEETS[0].len()).map(row).collect()
}
