//! Reads a request's fields, and refuses those that are malformed.

use std::collections::HashMap;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Query, Request};
use axum::http::header::CONTENT_TYPE;
use serde_json::{Map, Value, json};

use super::refusal::{Refusal, require};

const ENTITY_TYPES: &str = "blockquote bold bot_command cashtag code custom_emoji date_time email \
    expandable_blockquote hashtag italic mention phone_number pre spoiler strikethrough text_link \
    text_mention underline url";

pub struct Form {
    pub fields: Value,
    /// Each upload's name and bytes, by its field.
    pub files: HashMap<String, (String, Bytes)>,
}

impl Form {
    /// Takes fields from the query, and from a JSON or multipart body.
    pub async fn read(request: Request) -> Option<Self> {
        let Query(mut fields) = Query::<Map<String, Value>>::try_from_uri(request.uri()).ok()?;
        let mut files = HashMap::new();
        match request.headers().get(CONTENT_TYPE) {
            Some(kind) if kind.as_bytes().starts_with(b"multipart/") => {
                let mut parts = Multipart::from_request(request, &()).await.ok()?;
                while let Some(part) = parts.next_field().await.ok()? {
                    let field = part.name()?.to_owned();
                    if let Some(name) = part.file_name().map(String::from) {
                        files.insert(field, (name, part.bytes().await.ok()?));
                    } else {
                        fields.insert(field, part.text().await.ok()?.into());
                    }
                }
            }
            Some(_) => fields.extend(Json::<Map<_, _>>::from_request(request, &()).await.ok()?.0),
            None => {}
        }
        Some(Self { fields: fields.into(), files })
    }

    pub fn integer<T: TryFrom<i64>>(&self, field: &str) -> Option<T> {
        integer(&self.fields[field])
    }

    pub fn string(&self, field: &str) -> &str {
        self.fields[field].as_str().unwrap_or_default()
    }

    /// A field that is JSON, or a string of JSON.
    pub fn json(&self, field: &str) -> Value {
        serde_json::from_str(self.string(field)).unwrap_or_else(|_| self.fields[field].clone())
    }

    /// The text and its entities, trimmed as Telegram keeps them.
    pub fn text(&self) -> Result<(String, Vec<Value>), Refusal> {
        let text = self.string("text");
        let is_blank =
            |c: char| c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2800}' | '\u{feff}');
        require(!text.is_empty(), "message text is empty")?;
        require(!text.chars().all(is_blank), "text must be non-empty")?;
        require(self.string("parse_mode").is_empty(), "this fake takes entities, and no parse_mode")?;
        let units: Vec<u16> = text.encode_utf16().collect();
        require(units.len() <= 4096, "message is too long")?;

        let entities = self.json("entities");
        let entities = entities.as_array().map_or(&[][..], Vec::as_slice);
        let data =
            entities.iter().filter_map(|entity| entity["url"].as_str().or(entity["language"].as_str()));
        require(entities.len() <= 100 && data.map(str::len).sum::<usize>() <= 9500, "ENTITIES_TOO_LONG")?;
        let bounds = entities.iter().map(|entity| bounds(entity, &units)).collect::<Result<Vec<_>, _>>()?;

        let is_kept = |unit: &u16| !matches!(char::from_u32((*unit).into()), Some(' ' | '\n'));
        let end = units.iter().rposition(is_kept).map_or(0, |last| last + 1);
        let start = bounds.iter().map(|(start, _)| *start).chain(units.iter().position(is_kept)).min();
        let start = start.unwrap_or_default();
        let trimmed = entities.iter().zip(bounds).filter(|(_, (from, to))| *from < end.min(*to));
        let trimmed = trimmed.map(|(entity, (from, to))| {
            let mut entity = entity.clone();
            (entity["offset"], entity["length"]) = (json!(from - start), json!(to.min(end) - from));
            entity
        });
        Ok((String::from_utf16_lossy(&units[start..end]), trimmed.collect()))
    }

    pub fn buttons(&self) -> Result<Vec<(String, String)>, Refusal> {
        let markup = self.json("reply_markup");
        let rows = markup["inline_keyboard"].as_array().into_iter().flatten();
        let button = |button: &Value| {
            let [label, data] =
                ["text", "callback_data"].map(|field| button[field].as_str().unwrap_or_default());
            require(!label.is_empty(), "can't parse inline keyboard button: it has no text")?;
            require(!data.is_empty(), "text buttons are unallowed in the inline keyboard")?;
            require(data.len() <= 64, "BUTTON_DATA_INVALID")?;
            Ok((label.to_owned(), data.to_owned()))
        };
        rows.filter_map(Value::as_array).flatten().map(button).collect()
    }

    pub fn commands(&self) -> Result<Vec<(String, String)>, Refusal> {
        let commands = self.json("commands");
        let commands =
            commands.as_array().ok_or_else(|| Refusal::malformed("expected an Array of BotCommand"))?;
        require(commands.len() <= 100, "BOT_COMMANDS_TOO_MUCH")?;
        let command = |command: &Value| {
            let [name, about] =
                ["command", "description"].map(|field| command[field].as_str().unwrap_or_default());
            let is_plain = name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
            require(is_plain && (1..=32).contains(&name.len()), "BOT_COMMAND_INVALID")?;
            require((1..=256).contains(&about.trim().chars().count()), "BOT_COMMAND_DESCRIPTION_INVALID")?;
            Ok((name.to_owned(), about.to_owned()))
        };
        commands.iter().map(command).collect()
    }
}

/// Where an entity begins and ends, in UTF-16 units.
fn bounds(entity: &Value, units: &[u16]) -> Result<(usize, usize), Refusal> {
    let is_known = ENTITY_TYPES.split(' ').any(|kind| entity["type"] == kind);
    require(is_known, "can't parse MessageEntity: Unsupported type specified")?;
    let bounds = integer::<usize>(&entity["offset"]).zip(integer::<usize>(&entity["length"]));
    let (start, length) =
        bounds.ok_or_else(|| Refusal::malformed("can't parse MessageEntity: wrong bounds"))?;
    let (end, it) = (start + length, format!("entity beginning at UTF-16 offset {start}"));
    let halves = |at: usize| matches!(units.get(at), Some(0xdc00..=0xdfff));
    require(end <= units.len(), &format!("{it} ends after the end of the text at UTF-16 offset {end}"))?;
    require(!halves(start), "entity begins in a middle of a UTF-16 symbol")?;
    require(!halves(end), &format!("{it} ends in a middle of a UTF-16 symbol"))?;
    if entity["type"] == "text_link" {
        let url = entity["url"].as_str().unwrap_or_default();
        let address = url.strip_prefix("https://").or(url.strip_prefix("http://")).unwrap_or_default();
        let has_host = address.split('/').next().is_some_and(|host| host.contains('.'));
        require(
            has_host || url.starts_with("tg:"),
            &format!("entity URL '{url}' is invalid: Wrong HTTP URL"),
        )?;
    }
    Ok((start, end))
}

/// A number, or a string of one.
pub fn integer<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())?.try_into().ok()
}
