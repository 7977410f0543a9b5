//! The lists beside the chat. Unlike the chat's entries, they differ from viewer to viewer.

use maud::{Markup, html};
use room_core::{ConversationId, Refusal, Role};
use room_runtime::Seat;

use super::chat::avatar;
use super::markdown;

pub fn lists(seat: &Seat, current: &ConversationId) -> Result<Markup, Refusal> {
    let overview = seat.overview()?;
    let people: Vec<_> = seat.room().read(|room| {
        let known =
            room.readers(current).filter(|(id, _)| overview.role > Role::Customer || **id == overview.you);
        known.map(|(id, role)| (id.clone(), role)).collect()
    });
    Ok(html! {
        nav #lists {
            h2 {
                "Conversations"
                @if overview.role >= Role::Member {
                    button.quiet type="button" popovertarget="opening" aria-label="Start a conversation" { "+" }
                }
            }
            @for id in &overview.conversations {
                a.row href={ "/c/" (id) } aria-current=[(id == current).then_some("page")] { span.hash { "#" } span.name { (id) } }
            }
            @if !overview.agents.is_empty() { h2 { "Agents" } }
            @for agent in &overview.agents {
                @let missing = seat.room().missing(&agent.id);
                @let state = if missing.is_some() { "missing" } else if agent.working { "working" } else { "ready" };
                button.row.agent type="button" data-insert={ "@" (agent.id) " " } data-offer={ "@" (agent.id) }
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
                button.row.person.mine[is_you] type="button" data-insert={ "@" (id) " " }
                    data-offer=[(!is_you).then(|| format!("@{id}"))] data-about=(role) {
                    (avatar(id))
                    span.name { (id) small { @if is_you { "you" } @else { (role) } } }
                }
            }
        }
    })
}
