//! What a client reads beside events: history, a round's flow, and who is here.

use futures_util::StreamExt;
use room::agents::Scripted;
use room::core::api::{Doing, Frame, Presence, Signal, StepKind};
use room::core::settings::Agent;
use room::core::{ConversationId, Role, Seq};
use room_tui::{Client, Feed, Stretch};

use crate::inside::{Inside, events, until};

#[tokio::test]
async fn history_comes_in_pages_either_way_and_agrees_with_live_events() {
    let room = Inside::with_bot("", Scripted::new(|_| Ok("Hello".into()))).await;
    let mut live = Vec::new();
    for text in ["@bot one", "@bot two"] {
        live.extend(events(&room.round(text).await).filter(|it| it.is_chat()).cloned());
    }
    let (client, general) = (room.client(), ConversationId::general());
    let chat = async |stretch, limit| client.chat(&general, None, stretch, limit).await.unwrap();
    assert_eq!(chat(Stretch::Before(Seq(u64::MAX)), 100).await, live);
    assert_eq!(chat(Stretch::Before(live[4].seq), 2).await, live[2..4]);
    assert_eq!(chat(Stretch::After(live[0].seq), 2).await, live[1..3]);
    assert_eq!(client.latest(live[1].seq.next(), 1).await.unwrap(), live[1..2]);
}

#[tokio::test]
async fn a_flow_says_who_called_whom_to_those_who_may_see_the_round() {
    let agent = |builder: room::Builder, name: &str, reply: &'static str| {
        builder.agent(name.parse().unwrap(), Agent::default(), Scripted::new(move |_| Ok(reply.into())))
    };
    let room = Inside::start("", |it| agent(agent(it, "a", "@b what\nnow?"), "b", "@a okay")).await;
    let guest = Client::new(&room.url, &room.token_for("gus", Role::Guest).await).unwrap();
    room.say("/open plans").await;
    let mut frames = room.listen().await;
    let round = room.room.owner().post("plans", "@a go").await.unwrap();
    until(&mut frames, crate::inside::ends_round).await;

    let flow = room.client().flow(round).await.unwrap();
    let steps: Vec<_> =
        flow.steps.iter().map(|it| (it.depth, &*it.from, &*it.to[0], it.kind, &*it.excerpt)).collect();
    assert_eq!(
        steps,
        [
            (0, "owner", "a", StepKind::Message, "@a go"),
            (1, "a", "b", StepKind::Message, "@b what now?"),
            (2, "b", "a", StepKind::Confirmation, "@a okay"),
        ]
    );
    assert_eq!((flow.spent.replies, flow.steps[2].spent.unwrap().replies), (2, 1));
    assert_eq!(guest.flow(round).await, guest.flow(Seq(9999)).await);
    assert!(guest.flow(round).await.is_err() && guest.story().await.is_err());
}

#[tokio::test]
async fn the_team_hears_who_is_here_and_no_hidden_conversations_name() {
    let room = Inside::empty().await;
    let customer = Client::new(&room.url, &room.token_for("cleo", Role::Customer).await).unwrap();
    let ana = Client::new(&room.url, &room.token_for("ana", Role::Approver).await).unwrap();
    let (mut team, mut outside) =
        (room.listen().await, customer.subscribe(Seq(u64::MAX)).await.unwrap().boxed());
    let is_presence = |frame: &Frame| matches!(frame, Frame::Signal(Signal::Presence { .. }));
    let typing =
        |id: Option<&str>| Presence { doing: Doing::Typing, conversation: id.map(|it| it.parse().unwrap()) };
    let here = |presence: Option<Presence>| {
        Frame::Signal(Signal::Presence {
            people: presence.map(|it| ("ana".parse().unwrap(), it)).into_iter().collect(),
        })
    };

    let feed = Feed::new(Seq(u64::MAX), move || Ok(ana.clone()));
    for (said, heard) in [("general", Some("general")), ("cleo", None)] {
        feed.announce(typing(Some(said)));
        assert_eq!(until(&mut team, is_presence).await.pop(), Some(here(Some(typing(heard)))));
    }
    assert_eq!(until(&mut room.listen().await, is_presence).await, [here(Some(typing(None)))]);
    drop(feed);
    assert_eq!(until(&mut team, is_presence).await.pop(), Some(here(None)));

    customer.post(&"cleo".parse().unwrap(), &"Hello".into()).await.unwrap();
    assert!(!until(&mut outside, |frame| matches!(frame, Frame::Event(_))).await.iter().any(is_presence));
}
