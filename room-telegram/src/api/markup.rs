//! Writes back as Markdown the entities whose meaning plain text would lose: links and code.

use std::cmp::Reverse;
use std::ops::Range;

use serde_json::Value;

/// An entity that is unknown, out of bounds or inside another is passed over, and its text stays.
pub fn restore(text: &str, entities: &Value) -> String {
    let Some(entities) = entities.as_array() else { return text.to_owned() };
    // The byte at which each UTF-16 unit begins. The second half of a pair has none.
    let starts = text.char_indices().flat_map(|(at, c)| [Some(at), None].into_iter().take(c.len_utf16()));
    let starts: Vec<_> = starts.chain([Some(text.len())]).collect();
    let range = |entity: &Value| -> Option<Range<usize>> {
        let byte = |unit: u64| *starts.get(usize::try_from(unit).ok()?)?;
        let (offset, length) = (entity["offset"].as_u64()?, entity["length"].as_u64().filter(|it| *it > 0)?);
        Some(byte(offset)?..byte(offset.checked_add(length)?)?)
    };
    let mut entities: Vec<_> = entities.iter().filter_map(|entity| Some((range(entity)?, entity))).collect();
    entities.sort_by_key(|(range, entity)| (range.start, Reverse(range.end), entity["type"] != "text_link"));

    let (mut restored, mut copied) = (String::new(), 0);
    for (range, entity) in entities {
        if range.start >= copied
            && let Some(markdown) = markdown(text, range.clone(), entity)
        {
            restored.extend([&text[copied..range.start], &markdown]);
            copied = range.end;
        }
    }
    restored + &text[copied..]
}

fn markdown(text: &str, range: Range<usize>, entity: &Value) -> Option<String> {
    let (before, words, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let longest_ticks = || words.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    Some(match entity["type"].as_str()? {
        "text_link" => match entity["url"].as_str()? {
            url if url.contains(['(', ')', ' ']) => format!("[{words}](<{url}>)"),
            url => format!("[{words}]({url})"),
        },
        "code" => {
            let ticks = "`".repeat(longest_ticks() + 1);
            let pad = if words.starts_with('`') || words.ends_with('`') { " " } else { "" };
            format!("{ticks}{pad}{words}{pad}{ticks}")
        }
        "pre" => {
            let fence = "`".repeat(longest_ticks().max(2) + 1);
            let language = entity["language"].as_str().unwrap_or_default();
            let above = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
            let below = if after.is_empty() || after.starts_with('\n') { "" } else { "\n" };
            let code = words.strip_suffix('\n').unwrap_or(words);
            format!("{above}{fence}{language}\n{code}\n{fence}{below}")
        }
        _ => return None,
    })
}
