//! The demo's support desk. Its customers and its agent's drafts are scripted; the rest is the real thing.

use room_core::access::CredentialKind;
use room_core::port::Prompt;
use room_core::{ParticipantId, Role};
use room_runtime::{Error, RoomHandle};

pub const ANSWERS: &str = "\
## Shipping times
Q: How long does shipping take?
Q: When will my order arrive?
Orders leave within one working day, and arrive two to four days later.

## Returns
Q: Can I send it back?
Q: How do I return an item?
You can return anything unused within 30 days. We send you a prepaid label.
";

const CUSTOMERS: [(&str, &[&str]); 2] = [
    ("customer-1", &["Hi!", "How long does shipping take to Porto?"]),
    ("customer-2", &["My teapot came with a cracked lid."]),
];

pub async fn open(room: &RoomHandle) -> Result<(), Error> {
    for (name, messages) in CUSTOMERS {
        let customer: ParticipantId = name.parse().expect("a valid name");
        room.owner().issue(CredentialKind::Token, customer.clone(), Some(Role::Customer)).await?;
        for text in messages {
            room.seat(customer.clone()).post(name, *text).await?;
        }
    }
    Ok(())
}

pub fn is_customers(prompt: &Prompt) -> bool {
    prompt.input.contains("\nThis is a customer's conversation")
}

pub fn draft(prompt: &Prompt) -> String {
    let found =
        prompt.input.split_once("on the customer's words\n> ## ").and_then(|(_, it)| it.lines().nth(1));
    match found.map(|answer| answer.trim_start_matches("> ")) {
        Some(answer) if super::has_word(prompt, "shorter") => answer.into(),
        Some(answer) => {
            format!("Hello, and thanks for asking! {answer} Is there anything else I can help with?")
        }
        None if prompt.input.contains("\nTicket ") => {
            "I am sorry about that. I have passed it on, and a colleague will write to you here.".into()
        }
        None => "TOOL: ticket | The answer base does not cover this, so a person should look at it.".into(),
    }
}

pub const REVIEW: &str =
    "The draft promises nothing that the answer base does not say. The customer does not see this note.";
