//! Who is in the room, and what they are doing.

use serde::{Deserialize, Serialize};

use super::Job;
use crate::job::Stage;
use crate::{ConversationId, ParticipantId, Role};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: ParticipantId,
    pub role: Role,
}

/// What a client says of its person. It holds until the client says otherwise, or its socket closes.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Presence {
    pub doing: Doing,
    /// Where they type. The room passes on only a shared one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<ConversationId>,
}

/// Of someone with several clients, the last of these is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doing {
    #[default]
    Idle,
    /// They are reading a diff or an approval.
    Reviewing,
    Typing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Away,
    Idle,
    Typing,
    /// A job of theirs is waiting.
    Queued,
    /// A job of theirs is being written or checked.
    Executing,
    Reviewing,
}

impl Status {
    /// `jobs` may hold anyone's.
    pub fn of<'a>(
        person: &ParticipantId,
        presence: Option<&Presence>,
        jobs: impl IntoIterator<Item = &'a Job>,
    ) -> Self {
        let open = jobs.into_iter().filter(|job| job.author == *person && !job.state.is_final());
        let is_executing =
            open.map(|job| matches!(job.state, Stage::Checkout | Stage::Agent | Stage::Merge | Stage::Check));
        match (presence.map(|it| it.doing), is_executing.max()) {
            (Some(Doing::Typing), _) => Self::Typing,
            (Some(Doing::Reviewing), _) => Self::Reviewing,
            (_, Some(true)) => Self::Executing,
            (_, Some(false)) => Self::Queued,
            (Some(Doing::Idle), None) => Self::Idle,
            (None, None) => Self::Away,
        }
    }
}
