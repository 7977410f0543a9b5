//! The lists beside the chat. Unlike the chat's entries, they differ from viewer to viewer.

use jiff::Timestamp;
use maud::{Markup, html};
use room_core::api::{Overview, Records};
use room_core::settings::Strangers;
use room_core::{ConversationId, Role, Room};
use room_runtime::{Error, Seat};

use super::chat::avatar;
use super::{Screen, markdown, time};

/// How many first-day customers are listed, and how many others. The desk has the rest.
const WAITING_LISTED: usize = 5;

/// What a person's own private conversation is called.
pub const MY_JOBS: &str = "My jobs";

/// Those who have waited longest, and the one whose conversation is open.
struct Queue {
    count: usize,
    listed: Vec<Listed>,
}

struct Listed {
    id: ConversationId,
    name: Option<String>,
    since: Option<Timestamp>,
}

/// `None` in a room that has no use for a desk.
fn queue(room: &Room, records: &Records, current: Option<&ConversationId>) -> Option<Queue> {
    let settings = room.settings();
    let expects_customers =
        settings.telegram.strangers == Strangers::Customer || settings.route(Role::Customer).is_some();
    if !expects_customers && room.customers().next().is_none() {
        return None;
    }
    let entry =
        |id: &ConversationId, since| Listed { id: id.clone(), name: room.customer_name(id, records), since };
    let (waiters, more) = room.waiting(WAITING_LISTED, Timestamp::now());
    let mut listed: Vec<_> = waiters.iter().map(|it| entry(&it.conversation, Some(it.since))).collect();
    let unlisted = current.filter(|id| room.customer(id).is_some() && listed.iter().all(|it| it.id != **id));
    listed.extend(unlisted.map(|id| entry(id, room.wait(id).map(|wait| wait.since))));
    Some(Queue { count: waiters.len() + more, listed })
}

pub async fn lists(seat: &Seat, overview: &Overview, screen: &Screen) -> Result<Markup, Error> {
    let current = screen.conversation();
    let queue = match overview.role >= Role::Approver {
        true => seat.view(|room, records| queue(room, records, current)).await?,
        false => None,
    };
    let people: Vec<_> = seat.room().read(|room| {
        let general = ConversationId::general();
        let readers = room.readers(current.unwrap_or(&general));
        let known = readers.filter(|(id, _)| overview.role > Role::Customer || **id == overview.you);
        known.map(|(id, role)| (id.clone(), role)).collect()
    });
    // The owner finds the others' private ones on the Jobs screen.
    let conversations: Vec<_> = seat.room().read(|room| {
        let is_visited = |id| Some(id) == current && current != overview.private.as_ref();
        overview.conversations.iter().filter(|id| !room.is_private(id) || is_visited(*id)).collect()
    });
    let is_on_jobs = matches!(screen, Screen::Jobs(_) | Screen::Job(_));
    let jobs = seat.room().read(|room| {
        let open = room.jobs().count();
        let is_building = overview.private.is_some() || open > 0 || room.story().features().next().is_some();
        (overview.role >= Role::Member && (is_building || is_on_jobs)).then_some(open)
    });
    let mark = |id: &ConversationId| (Some(id) == current).then_some("page");
    Ok(html! {
        nav #lists data-part {
            @if let Some(Queue { count, listed }) = &queue {
                a.row.desk href="/desk" aria-current=[matches!(screen, Screen::Desk).then_some("page")] {
                    span.name { "Desk" }
                    @if *count > 0 { span.count title="Customers waiting" { (count) } }
                }
                @for Listed { id, name, since } in listed {
                    a.row.queued href={ "/c/" (id) } aria-current=[mark(id)] {
                        bdi.name { (name.as_deref().unwrap_or(id)) }
                        @if let Some(since) = since { (time::since(*since)) }
                    }
                }
            }
            @if let Some(open) = jobs {
                a.row.desk href="/jobs" aria-current=[is_on_jobs.then_some("page")] {
                    span.name { "Jobs" }
                    @if open > 0 { span.count title="Jobs under way" { (open) } }
                }
            }
            @if let Some(id) = &overview.private {
                a.row.queued href={ "/c/" (id) } aria-current=[mark(id)] { span.name { (MY_JOBS) } small { "private" } }
            }
            h2 {
                "Conversations"
                @if overview.role >= Role::Member && current.is_some() {
                    button.quiet type="button" popovertarget="opening" aria-label="Start a conversation" { "+" }
                }
            }
            @for id in conversations {
                a.row href={ "/c/" (id) } aria-current=[mark(id)] { span.hash { "#" } span.name { (id) } }
            }
            @if !overview.agents.is_empty() { h2 { "Agents" } }
            @for agent in &overview.agents {
                @let missing = seat.room().missing(&agent.id);
                @let state = if missing.is_some() { "missing" } else if agent.working { "working" } else { "ready" };
                button.row.agent type="button" disabled[current.is_none()] data-insert={ "@" (agent.id) " " } data-offer={ "@" (agent.id) }
                    data-about=(agent.role) title=(agent.role) {
                    (avatar(&agent.id))
                    span.name { (agent.id) small { (agent.role) } }
                    i.state.(state) role="img" aria-label=(state) {}
                }
                @if let Some(failure) = missing {
                    .cure.text { (markdown::render(&format!("{}: {failure}", agent.id))) }
                }
            }
            h2 { "People" }
            @for (id, role) in &people {
                @let is_you = *id == overview.you;
                button.row.person.mine[is_you] type="button" disabled[current.is_none()] data-insert={ "@" (id) " " }
                    data-offer=[(!is_you).then(|| format!("@{id}"))] data-about=(role) {
                    (avatar(id))
                    span.name { (id) small { @if is_you { "you" } @else { (role) } } }
                }
            }
        }
    })
}
