use crate::{InvalidName, MAX_MESSAGE_BYTES, ParticipantId, Role};

/// Why a command changed nothing, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "Your token or session is missing, wrong or ended. On the room's machine, `room open` gives a sign-in \
         link, and `room token NAME` a token."
    )]
    SignedOut,
    #[error("This sign-in link has been used or has expired. Get a fresh one with `room open`.")]
    LinkSpent,
    #[error("Your role ({role}) may not {action}. Ask the owner.")]
    Forbidden { role: Role, action: String },
    #[error("There is no conversation `{name}` that you can see. {hint}")]
    UnknownConversation { name: String, hint: String },
    #[error("Nobody here is called `{name}`. {hint}")]
    UnknownParticipant { name: String, hint: String },
    #[error("The message that you reply to is not in this conversation. Check its number.")]
    UnknownParent,
    #[error("The message is empty. Write something first.")]
    Empty,
    #[error("A message may be {} KiB at most. Send it in parts.", MAX_MESSAGE_BYTES / 1024)]
    TooLong,
    #[error("You may send {limit} messages a minute. Try again in {seconds} s.")]
    TooFast { limit: u32, seconds: i64 },
    #[error("The name `{0}` is taken. Choose another.")]
    NameTaken(String),
    #[error("`{person}` already has the role {role}. Change it first: `/role {person} ROLE`.")]
    OtherRole { person: ParticipantId, role: Role },
    #[error("`owner` is the room's host, and stays its owner.")]
    OwnerStays,
    #[error(transparent)]
    InvalidName(#[from] InvalidName),
    /// A request that makes no sense as written.
    #[error("{0}")]
    Usage(String),
}
