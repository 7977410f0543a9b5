//! The files of a message.

use maud::{Markup, html};
use room_core::{Attachment, FileKind, Language, Phrase, Seq};

pub fn list(event: Seq, files: &[Attachment]) -> Markup {
    html! {
        @if !files.is_empty() {
            .files { @for (index, it) in files.iter().enumerate() { (file(it, &format!("/api/v1/files/{event}/{index}"))) } }
        }
    }
}

fn file(file: &Attachment, url: &str) -> Markup {
    let name = &file.name;
    let download = html! { a.file href=(url) download { bdi { (name) } small { (size(file.size)) } } };
    match (file.lost, file.kind()) {
        (Some(loss), _) => {
            html! { .file.lost { bdi { (name) } small { (Phrase::from(loss).say(Language::default())) } } }
        }
        (None, FileKind::Image) => {
            html! { a.picture href=(url) target="_blank" title=(name) { img src=(url) alt=(name) loading="lazy"; } }
        }
        // Not every browser plays every format.
        (None, FileKind::Audio) => {
            html! { .sound { audio controls preload="none" src=(url) aria-label=(name) {} (download) } }
        }
        (None, FileKind::Text | FileKind::Other) => download,
    }
}

fn size(bytes: u64) -> String {
    const KB: u64 = 1024;
    const MB: u64 = 1024 * KB;
    match bytes {
        ..KB => format!("{bytes} B"),
        KB..MB => format!("{} KB", bytes / KB),
        MB.. => format!("{:.1} MB", bytes as f64 / MB as f64),
    }
}
