//! An approval, before and after its decision.

use room_core::api::Approval;
use room_core::approval::{ApprovalKind, Ruling, Verdict};
use room_core::{Seq, phrase};

use super::{Part, Pen, in_parts};
use crate::button;
use crate::text::Text;

impl Pen<'_> {
    /// The buttons are under the last part, so that the whole text has been shown before them.
    pub(super) fn card(&self, proposed: Seq) -> Option<Vec<Part>> {
        let card = self.room.card(proposed, self.records)?;
        let hint = match card.kind {
            ApprovalKind::Guest => Some(phrase!("card-days-hint", id = card.id)),
            ApprovalKind::Setting => Some(phrase!("card-setting-hint", id = card.id)),
            kind => kind.is_editable().then(|| phrase!("card-edit-hint", id = card.id)),
        };
        let text = self.title(&card).plain("\n").then(self.body(&card));
        let mut parts =
            in_parts(hint.into_iter().fold(text, |text, it| text.plain("\n").markdown(&self.say(it))));
        if let Some(Part::Text(_, buttons)) = parts.last_mut() {
            *buttons = button::under(&card, self.room.settings().language);
        }
        Some(parts)
    }

    /// What was approved as it stood stays in view, if it fits one message.
    pub(super) fn outcome(&self, proposed: Seq, ruling: &Ruling) -> Option<Text> {
        let card = self.room.card(proposed, self.records)?;
        let mark = if ruling.verdict == Verdict::Approved { "✓" } else { "✗" };
        let title = self.title(&card).plain(&format!("\n{mark} {}", self.say(ruling.into())));
        let whole = title.clone().plain("\n").then(self.body(&card)).split();
        match &whole[..] {
            [whole] if ruling.verdict != Verdict::Superseded && !ruling.is_changed => Some(whole.clone()),
            _ => Some(title),
        }
    }

    fn title(&self, card: &Approval) -> Text {
        let customer = card.conversation.as_ref().map(|id| self.customer(id)).unwrap_or_default();
        Text::default().bold(&self.say(card.title(customer)))
    }

    fn body(&self, card: &Approval) -> Text {
        let text = Text::default();
        match card.kind {
            ApprovalKind::Guest | ApprovalKind::Knock => text.markdown(&card.text).plain("\n"),
            ApprovalKind::Review | ApprovalKind::Ship => text.escaped_markdown(&card.text).plain("\n"),
            ApprovalKind::Setting | ApprovalKind::Job | ApprovalKind::Appeal | ApprovalKind::Permission => {
                text.quote(&card.text).plain("\n")
            }
            ApprovalKind::Answer => {
                text.quote(&card.text).plain("\n").italic(&self.say(phrase!("card-any-customer")))
            }
            ApprovalKind::Draft => {
                let sources = card.sources.as_ref().map(|sources| match sources.is_empty() {
                    true => phrase!("card-no-sources"),
                    false => phrase!("card-sources", sources = sources.join(" · ")),
                });
                let author =
                    self.say(phrase!("card-author", author = card.author.as_deref().unwrap_or("room")));
                // A link's label could hide where it leads.
                let draft =
                    Text::default().bold(&author).plain("\n").markdown_with_urls(&card.text).plain("\n\n");
                self.earlier(card.earlier)
                    .then(self.words(&card.words))
                    .plain("\n")
                    .then(draft)
                    .italic(&sources.map(|it| self.say(it)).unwrap_or_default())
            }
        }
    }
}
