//! One reminder for everyone who waits, whatever the reason.

use jiff::{SignedDuration, Timestamp};

use crate::access::Audience;
use crate::room::Decision;
use crate::{ConversationId, NoticeKind, Place, Room, phrase};

const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(8);

impl Room {
    /// A wait is first told of after `desk.remind_minutes`, and again each time that it has doubled.
    pub(crate) fn reminder_deadline(&self) -> Option<Timestamp> {
        let minutes = self.settings.desk.remind_minutes;
        let pause = Some(SignedDuration::from_mins(minutes.into())).filter(|_| minutes > 0)?;
        let due = |since: Timestamp| match self.state.desk.reminded {
            Some(last) => {
                (last + last.duration_since(since).min(LONGEST_PAUSE).max(pause)).max(since + pause)
            }
            None => since + pause,
        };
        self.waits().map(|(_, since, _)| due(since)).min()
    }
}

impl Decision<'_> {
    pub(crate) fn remind(&mut self) {
        if self.room.reminder_deadline().is_some_and(|due| due <= self.now) {
            let reminder = phrase!("reminder", list = self.room.waiting_list(self.now));
            self.notice(
                Place::at(&ConversationId::general(), Audience::desk()),
                NoticeKind::Reminder,
                &reminder,
            );
        }
    }
}
