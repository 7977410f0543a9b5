//! The parts around a screen that follow the room's state, and differ from viewer to viewer.

use maud::Markup;
use room_core::api::Overview;
use room_core::{Refusal, Role};
use room_runtime::{Error, Seat};

use super::case::Case;
use super::topics::Pane;
use super::{Screen, side, telegram};

pub struct Panels {
    pub overview: Overview,
    pub lists: Markup,
    pub badge: Markup,
    /// Whether plain text is a job here.
    pub is_private: bool,
    pub case: Option<Case>,
    pub topics: Option<Pane>,
}

impl Panels {
    pub async fn of(seat: &Seat, screen: &Screen) -> Result<Self, Error> {
        let overview = overview(seat)?;
        let lists = side::lists(seat, &overview, screen).await?;
        let badge = overview.telegram.as_ref().map(|status| {
            telegram::badge(status, seat.room().read(|room| room.account_of(seat.person()).is_some()))
        });
        let case = match screen.conversation().filter(|_| overview.role >= Role::Approver) {
            Some(id) => seat.view(|room, records| Case::of(room, records, id, &overview)).await?,
            None => None,
        };
        let is_private = screen.conversation().is_some_and(|id| seat.room().read(|room| room.is_private(id)));
        let topics = match screen.view().filter(|_| overview.role > Role::Customer && !is_private) {
            Some(view) => Some(Pane::of(seat, view, overview.role).await?),
            None => None,
        };
        Ok(Self { overview, lists, badge: badge.unwrap_or_default(), is_private, case, topics })
    }

    pub fn into_fragments(self) -> Vec<Markup> {
        let parts = [self.lists, self.badge].into_iter().chain(self.case.map(|case| case.bar()));
        parts.chain(self.topics.iter().flat_map(Pane::fragments)).collect()
    }
}

pub fn overview(seat: &Seat) -> Result<Overview, Refusal> {
    let bot = seat.room().bot();
    seat.room().read(|room| room.short_overview(seat.person(), bot))
}
