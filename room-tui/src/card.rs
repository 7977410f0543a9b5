use room_core::api::Approval;
use room_core::approval::ApprovalKind;
use room_core::{Phrase, phrase};

use crate::harmless;
use crate::transcript::{files, unescaped};

/// An approval as lines of text.
pub fn card(approval: &Approval) -> String {
    let Approval { conversation, name, author, words, earlier, .. } = approval;
    let name = name.as_ref().map(|name| format!(" ({})", harmless(name))).unwrap_or_default();
    let customer = conversation.as_deref().unwrap_or_default();
    let title = approval.title(format!("{customer}{name}"));
    let words = words
        .iter()
        .map(|it| format!("{customer}: {}{}", harmless(it.text.as_deref().unwrap_or_default()), files(it)));
    let text = match approval.kind {
        ApprovalKind::Permission | ApprovalKind::Knock => harmless(&approval.text),
        ApprovalKind::Review | ApprovalKind::Ship => harmless(&unescaped(&approval.text)),
        _ => format!("{}: {}", author.as_deref().unwrap_or("room"), harmless(&approval.text)),
    };
    let earlier = (*earlier > 0).then(|| phrase!("earlier-messages", count = *earlier).to_string());
    let lines =
        earlier.into_iter().chain(words).chain([text]).chain(caution(approval).map(|it| it.to_string()));
    lines.fold(title.to_string(), |card, line| format!("{card}\n  {line}")) + "\n"
}

/// What to bear in mind before deciding.
pub(crate) fn caution(approval: &Approval) -> Option<Phrase> {
    let sources = approval.sources.as_ref().map(|sources| match sources.is_empty() {
        true => phrase!("card-no-sources"),
        false => phrase!("card-sources", sources = harmless(&sources.join(" · "))),
    });
    sources.or((approval.kind == ApprovalKind::Answer).then(|| phrase!("card-any-customer")))
}
