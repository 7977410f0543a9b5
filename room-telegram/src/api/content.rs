//! What a message holds, as words and perhaps a file.

use serde_json::Value;

use super::markup;

/// Each kind of file, with the name for one that comes without. An animation is also given
/// as a document, so it comes first.
const FILES: [(&str, &str); 7] = [
    ("photo", "photo.jpg"),
    ("animation", "animation.mp4"),
    ("document", "document"),
    ("voice", "voice.ogg"),
    ("audio", "audio"),
    ("video", "video.mp4"),
    ("video_note", "video_note.mp4"),
];

/// How the fields begin that mark a service message, which nobody wrote.
const SERVICE: &str = "boost_added channel_chat_created chat_background_set chat_owner_ chat_shared \
    checklist_tasks_ connected_website delete_chat_photo direct_message_price_changed forum_topic_ \
    general_forum_topic_ gift giveaway_completed giveaway_created group_chat_created left_chat_ \
    managed_bot_created message_auto_delete_timer_changed new_chat_ paid_message_price_changed passport_data \
    pinned_message poll_option_ proximity_alert_triggered refunded_payment successful_payment \
    suggested_post_approv suggested_post_declined suggested_post_paid suggested_post_refunded \
    supergroup_chat_created unique_gift user_shared users_shared video_chat_ voice_chat_ web_app_data \
    write_access_allowed";

/// How the fields begin that say where a message is from and how it is shown, and not what it holds.
const ENVELOPE: &str = "author_ business_ caption chat date direct_messages_ edit_ effect_ entities \
    external_ forward_ from guest_ has_ is_ link_ media_group_ message_ paid_star_ quote reply_ sender_ \
    show_ suggested_post_info via_";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub id: String,
    /// As the sender chose it, so not safe as a path.
    pub name: String,
    pub size: Option<u64>,
}

/// `None` for a service message.
pub fn read(message: &Value) -> Option<(String, Option<File>)> {
    if let Some(text) = message["text"].as_str() {
        return Some((markup::restore(text, &message["entities"]), None));
    }
    let caption =
        markup::restore(message["caption"].as_str().unwrap_or_default(), &message["caption_entities"]);
    if let Some(file) = file(message) {
        return Some((caption, Some(file)));
    }
    let mut fields = message.as_object()?.keys();
    if fields.clone().any(|field| is_among(field, SERVICE)) {
        return None;
    }
    let description = match details(message) {
        Some((kind, details)) if details.is_empty() => kind.to_owned(),
        Some((kind, details)) => format!("{kind}: {details}"),
        None => match fields.find(|field| !is_among(field, ENVELOPE)) {
            Some(kind) => format!("unsupported: {}", kind.replace('_', " ")),
            None => "unsupported".to_owned(),
        },
    };
    Some((format!("[{description}] {caption}").trim_end().to_owned(), None))
}

fn file(message: &Value) -> Option<File> {
    FILES.into_iter().find_map(|(kind, name)| {
        let area = |size: &&Value| size["width"].as_u64()?.checked_mul(size["height"].as_u64()?);
        let file = match &message[kind] {
            Value::Array(sizes) => sizes.iter().max_by_key(area)?,
            file => file,
        };
        Some(File {
            id: file["file_id"].as_str()?.to_owned(),
            name: file["file_name"].as_str().unwrap_or(name).to_owned(),
            size: file["file_size"].as_u64(),
        })
    })
}

fn details(message: &Value) -> Option<(&str, String)> {
    // A venue is also given as a location.
    let kinds = ["venue", "location", "contact", "poll", "sticker", "dice"];
    let (kind, it) = kinds.into_iter().find_map(|kind| Some((kind, message.get(kind)?)))?;
    let point = |location| joined(location, &["latitude", "longitude"], ", ");
    let mut details = match kind {
        "venue" => vec![joined(it, &["title", "address"], ", "), point(&it["location"])],
        "location" => vec![point(it)],
        "contact" => vec![joined(it, &["first_name", "last_name"], " "), joined(it, &["phone_number"], "")],
        "poll" => {
            let options = it["options"].as_array().into_iter().flatten();
            let options: Vec<_> = options.filter_map(|option| option["text"].as_str()).collect();
            vec![joined(it, &["question"], ""), options.join(" / ")]
        }
        _ => vec![joined(it, &["emoji", "value"], " ")],
    };
    details.retain(|detail| !detail.is_empty());
    Some((kind, details.join("; ")))
}

/// Joins those of `fields` that hold words or a number.
pub fn joined(object: &Value, fields: &[&str], separator: &str) -> String {
    let words = fields.iter().filter_map(|field| match &object[field] {
        Value::String(words) if !words.is_empty() => Some(words.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    });
    words.collect::<Vec<_>>().join(separator)
}

fn is_among(field: &str, beginnings: &str) -> bool {
    beginnings.split(' ').any(|beginning| field.starts_with(beginning))
}
