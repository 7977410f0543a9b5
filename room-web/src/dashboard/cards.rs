//! The cards of what awaits approval. A card is sent once and never redrawn, since someone may be typing in it.

use std::collections::BTreeSet;

use maud::{Markup, html};
use room_core::access::Audiences;
use room_core::api::{Approval, Event, Kind, Records};
use room_core::approval::{self, ApprovalId, ApprovalKind, Ruling, Subject, Verdict};
use room_core::{ConversationId, Refusal, Room, phrase};
use room_runtime::{Error, Seat};

use super::{Screen, attachments, case, chat, jobs, markdown, time};

/// A page holds the oldest, and gets the next as those are decided.
pub const MAX_CARDS: usize = 100;

/// What a page lacks to be up to date.
pub struct Changes {
    /// The cards that it has afterwards.
    pub held: BTreeSet<ApprovalId>,
    pub count: Markup,
    pub fragments: Markup,
}

/// In a customer's conversation there are only that customer's.
pub async fn changes(seat: &Seat, screen: &Screen, held: &BTreeSet<ApprovalId>) -> Result<Changes, Error> {
    let audiences = seat.room().read(|room| room.audiences(seat.person()))?;
    let look = |room: &Room, records: &Records| {
        let only = screen.conversation().filter(|id| room.customer(id).is_some());
        let pending = room.pending().filter(|it| {
            audiences.includes(&it.place.audience)
                && (only.is_none() || it.place.conversation.as_ref() == only)
                && !is_for_others(room, seat, &it.proposal)
                && (belongs(screen, &it.proposal.subject) || held.contains(&it.proposal.id))
        });
        let (shown, rest): (Vec<_>, Vec<_>) =
            pending.enumerate().partition(|(place, it)| *place < MAX_CARDS || held.contains(&it.proposal.id));
        let shown: Vec<_> = shown.into_iter().map(|(_, it)| it).collect();
        let ids: BTreeSet<_> = shown.iter().map(|it| it.proposal.id).collect();
        let new = shown.iter().filter(|it| !held.contains(&it.proposal.id)).filter_map(|it| {
            Some((room.require_decider(seat.person(), &it.proposal).err(), room.card(it.seq, records)?))
        });
        let new: Vec<_> = new.collect();
        let ended: Vec<_> = held.difference(&ids).map(|id| ending(room, *id, &audiences)).collect();
        (ids.len() + rest.len(), ids, new, ended)
    };
    let (total, held, new, ended) = seat.view(look).await?;
    let fragments = html! {
        @for it in ended { (it) }
        @for (refusal, it) in &new { (card(it, refusal.as_ref())) }
    };
    Ok(Changes { held, count: count(total), fragments })
}

/// Someone else's job, which someone else must review.
fn is_for_others(room: &Room, seat: &Seat, proposal: &room_core::approval::Proposal) -> bool {
    proposal.subject.job().is_some()
        && proposal.author.as_ref() != Some(seat.person())
        && room.require_decider(seat.person(), proposal).is_err()
}

/// The screens of jobs leave the desk's cards out, and a job's own page leaves out other jobs' too.
fn belongs(screen: &Screen, subject: &Subject) -> bool {
    match screen {
        Screen::Jobs(_) => matches!(subject, Subject::Job { .. } | Subject::Ship { .. }),
        Screen::Job(id) => subject.job() == Some(*id),
        _ => true,
    }
}

pub async fn area(seat: &Seat, screen: &Screen) -> Result<Markup, Error> {
    let Changes { count, fragments, .. } = changes(seat, screen, &BTreeSet::new()).await?;
    Ok(html! { details #approvals open { summary { (count) } #cards { (fragments) } } })
}

fn count(total: usize) -> Markup {
    html! {
        span #pending data-part data-total=(total) {
            "To approve" span.count { (total) }
            @if total > MAX_CARDS { small { "The oldest " (MAX_CARDS) " are shown" } }
        }
    }
}

pub fn title(id: ApprovalId, kind: ApprovalKind) -> String {
    match kind {
        ApprovalKind::Draft => format!("Draft {id}"),
        ApprovalKind::Guest => format!("Request {id} to join"),
        ApprovalKind::Knock => format!("Knock {id}"),
        ApprovalKind::Answer => format!("Offer {id} for the answer base"),
        ApprovalKind::Setting => format!("Proposal {id} to change a setting"),
        ApprovalKind::Job => format!("Request {id} to run a job"),
        ApprovalKind::Appeal => format!("Appeal {id}"),
        ApprovalKind::Permission => format!("Request {id} for a permission"),
        ApprovalKind::Review => format!("Review {id}"),
        ApprovalKind::Ship => format!("Request {id} to ship"),
    }
}

/// How an approval ended, as a sentence.
pub fn outcome(
    id: ApprovalId,
    kind: ApprovalKind,
    ruling: &Ruling,
    conversation: Option<&ConversationId>,
) -> String {
    let (title, by) = (title(id, kind), ruling.by.as_deref().unwrap_or("room"));
    match ruling.verdict {
        Verdict::Approved if ruling.is_changed => format!("{title} was edited and approved by {by}"),
        Verdict::Approved => format!("{title} was approved by {by}"),
        Verdict::Rejected => format!("{title} was rejected by {by}"),
        Verdict::Superseded if conversation.is_some_and(|it| *it == by) => {
            format!("{title} is out of date: the customer wrote again")
        }
        Verdict::Superseded => format!("{title} was superseded ({by})"),
        Verdict::Expired => format!("{title} expired"),
    }
}

/// The page says which cards it has, so this tells of none that the viewer may not see.
fn ending(room: &Room, id: ApprovalId, audiences: &Audiences) -> Markup {
    let known = room.approval(id).filter(|it| audiences.includes(&it.place.audience));
    let Some(approval::Approval { proposal, seq, place, ruling: Some(ruling), .. }) = known else {
        return html! { p data-ended=(id) { "This is no longer open" } };
    };
    let (kind, conversation) = (proposal.subject.kind(), place.conversation.as_ref());
    let customer = conversation.and_then(|id| room.customer(id));
    let is_erased = is_about_a_customer(kind) && customer.is_none_or(|it| it.opened > *seq);
    html! { p data-ended=(id) data-by=[&ruling.by] data-erased[is_erased] { (outcome(id, kind, ruling, conversation)) } }
}

fn is_about_a_customer(kind: ApprovalKind) -> bool {
    matches!(kind, ApprovalKind::Draft | ApprovalKind::Answer)
}

/// `refusal` is why the viewer may not decide it.
fn card(approval: &Approval, refusal: Option<&Refusal>) -> Markup {
    let Approval { id, kind, conversation, job, text, author, at, name, .. } = approval;
    let may_decide = refusal.is_none();
    let editor = |label: &str| {
        let rows = text.lines().map(|line| 1 + line.len() / 50).sum::<usize>().clamp(3, 20);
        html! { textarea rows=(rows) dir="auto" aria-label=(label) readonly[!may_decide] { (text) } }
    };
    let (class, label, edited_label) = match kind {
        ApprovalKind::Draft => ("for-draft", "Approve and send", "Send edited text"),
        ApprovalKind::Guest => ("for-guest", "Accept", ""),
        ApprovalKind::Knock => ("for-guest", "Admit", ""),
        ApprovalKind::Answer => ("for-answer", "Add to the base", "Add edited text"),
        ApprovalKind::Setting => ("for-setting", "Change it", "Change it as edited"),
        ApprovalKind::Job | ApprovalKind::Appeal => ("for-job", "Run it", ""),
        ApprovalKind::Permission => ("for-job", "Allow", ""),
        ApprovalKind::Review => ("for-job", "Let it land", ""),
        ApprovalKind::Ship => ("for-job", "Ship them too", ""),
    };
    html! {
        form.card.(class) id={ "card-" (id) } data-card=(id) data-conversation=[conversation] data-at=(at.as_second())
            aria-label=(title(*id, *kind)) tabindex="-1" autocomplete="off" {
            .head {
                b.number { (title(*id, *kind)) }
                @if let Some(id) = conversation.as_ref().filter(|_| is_about_a_customer(*kind)) {
                    a.asker href={ "/c/" (id) } { (case::customer(id, name.as_deref())) }
                }
                @if let Some(job) = job { span.asker { (jobs::link(*job)) } }
                small.origin { @if let Some(author) = author { span.author { "by " (author) " · " } } (time::since(*at)) }
            }
            @match kind {
                ApprovalKind::Draft => {
                    .words {
                        @if approval.earlier > 0 { small { (phrase!("earlier-messages", count = approval.earlier)) } }
                        @for it in &approval.words { (words(it)) }
                    }
                    .wording { (editor("The reply")) (sources(approval.sources.as_deref())) }
                }
                ApprovalKind::Guest | ApprovalKind::Knock | ApprovalKind::Ship => .text { (markdown::render(text)) },
                ApprovalKind::Setting => .wording { (editor("The setting, and its new value")) },
                ApprovalKind::Answer => .wording {
                    p.caution { "Any customer may get this. Take out names, addresses and order details first." }
                    (editor("The question, and its answer under it"))
                },
                ApprovalKind::Job => (chat::plain(text)),
                ApprovalKind::Appeal => .wording {
                    p.caution { "This was rejected once, and its author asks again." }
                    (chat::plain(text))
                },
                ApprovalKind::Permission => pre { (text) },
                ApprovalKind::Review => .text { (markdown::code_only(text)) },
            }
            .foot {
                p.problem role="alert" hidden {}
                @if let (ApprovalKind::Review, Some(job)) = (kind, job) {
                    a.outlined.lead href={ "/jobs/" (job) "#diff" } { "Read the diff" }
                }
                @if may_decide {
                    @if *kind == ApprovalKind::Guest {
                        label.days { "Days" input name="days" type="number" min="1" max=(u16::MAX) placeholder="optional"; }
                    } @else if kind.is_editable() {
                        button.quiet.undo type="reset" { "Undo edits" }
                    }
                    button.outlined type="button" data-reject { "Reject" }
                    button.strong title=[kind.is_editable().then_some("Ctrl+Enter or ⌘+Enter, in the text")] {
                        span.unchanged { (label) } span.changed { (edited_label) }
                    }
                } @else if let (ApprovalKind::Review, Some(refusal)) = (kind, refusal) {
                    small { (markdown::code_only(&refusal.to_string())) }
                } @else {
                    small { "The owner decides this." }
                }
            }
        }
    }
}

fn words(message: &Event) -> Markup {
    html! {
        div {
            @if let Kind::Message { label: Some(label), .. } = &message.kind { small { (label) } }
            (chat::plain(message.text.as_deref().unwrap_or_default()))
            (attachments::list(message.seq, &message.files))
        }
    }
}

fn sources(headings: Option<&[String]>) -> Markup {
    html! {
        @match headings {
            None => {}
            Some([]) => p.caution { "No entry of the answer base matches. Check every fact." },
            Some(headings) => p.sources { "From the answer base: " @for it in headings { bdi.tag title=(it) { (it) } " " } },
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_permission_is_shown_to_the_letter_and_cannot_be_edited() {
        let at = "2027-01-01T00:00:00Z";
        let asked = json!({
            "id": 4, "kind": "permission", "job": 2, "text": "curl **a** <b>", "at": at, "expires": at, "words": [], "earlier": 0,
        });
        let approval = from_value(asked).unwrap();
        let owners = card(&approval, None).0;
        assert!(owners.contains("<pre>curl **a** &lt;b&gt;</pre>") && owners.contains("\"/jobs/2\""));
        assert!(owners.contains("Allow") && !owners.contains("<textarea"));
        assert!(!card(&approval, Some(&Refusal::Empty)).0.contains("<button"));
    }
}
