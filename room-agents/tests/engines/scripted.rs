use std::time::Duration;

use room_agents::Scripted;
use room_core::port::Failure;

use crate::rig::{ask, hear, interrupt};

#[tokio::test]
async fn a_reply_streams_word_by_word() {
    let engine = Scripted::new(|prompt| Ok(format!("You said:\n{}", prompt.message).into()));
    let (reply, heard) = hear(&engine, "hi").await;
    assert_eq!(reply.unwrap().text, "You said:\nhi");
    assert_eq!(heard.pieces, ["You ", "said:\n", "hi"]);
}

#[tokio::test]
async fn a_paced_reply_can_be_stopped_between_words() {
    let engine = Scripted::new(|_| Ok("One two".into())).paced(Duration::from_secs(600));
    assert_eq!(interrupt(&engine, |first| first).await, "One ");
}

#[tokio::test]
async fn a_script_can_fail() {
    assert_eq!(ask(&Scripted::new(|_| Err(Failure::PromptTooLong)), "hi").await, Err(Failure::PromptTooLong));
}
