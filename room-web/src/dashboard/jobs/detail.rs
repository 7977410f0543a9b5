//! One job's page. It shows whichever of the job's events the viewer was given, and so decides nothing about privacy.

use std::collections::BTreeSet;

use maud::{Markup, html};
use room_core::api::{Event, JobDetail, Kind, Overview};
use room_core::job::JobId;
use room_core::{ParticipantId, Role};
use room_runtime::{Error, Seat};

use super::super::list::List;
use super::super::view::Choice;
use super::super::{markdown, time};
use super::card::{self, Site};
use super::{diff, home};

pub struct Detail {
    detail: JobDetail,
    site: Site,
}

impl Detail {
    pub async fn of(seat: &Seat, id: JobId) -> Result<Self, Error> {
        let detail = seat.job_detail(id).await?;
        let is_owner = seat.room().read(|room| room.role(seat.person()))? == Role::Owner;
        let may_direct = is_owner || [seat.person(), &ParticipantId::room()].contains(&&detail.job.author);
        Ok(Self { detail, site: Site::Page { may_direct } })
    }

    /// `work` is the transcript that is being written.
    pub fn main(&self, overview: &Overview, work: Markup) -> Markup {
        let job = &self.detail.job;
        let prompt = self.detail.events.iter().find(|event| event.seq == job.prompt);
        html! {
            section data-home=(home(overview.private.as_ref())) {
                p.origin { "Asked by " b { (job.author) } " · " (time::at(job.asked)) " · agent " (job.agent) }
                (card::whole(job, self.site, work))
            }
            @if let Some(Event { seq, conversation: Some(conversation), text: Some(text), .. }) = prompt {
                section #prompt aria-label="Prompt" {
                    h2 {
                        "Prompt" small { "For its author and the owner only" }
                        a.quiet href=(Choice { at: Some(*seq), ..Choice::default() }.href(conversation)) { "In #" (conversation) }
                    }
                    .text dir="auto" { (markdown::render(text)) }
                }
            }
            @for list in self.lists() { (list.section()) }
        }
    }

    pub fn fragments(&self) -> Vec<Markup> {
        let card = [card::state, card::actions].map(|part| part(&self.detail.job, self.site));
        card.into_iter().chain(self.lists().into_iter().flat_map(List::fragments)).collect()
    }

    fn lists(&self) -> [List; 4] {
        let JobDetail { diff, events, .. } = &self.detail;
        let texts = || events.iter().filter_map(|event| Some((event, event.text.as_deref()?)));
        let checks = texts().filter(|(event, _)| event.kind == Kind::CheckFailed);
        let checks = checks.map(|(event, log)| html! { h3 { "Failed " (time::at(event.at)) } .tail tabindex="0" { pre { (log) } } });
        let read: BTreeSet<_> = texts()
            .filter(|(event, _)| event.kind == Kind::Read)
            .flat_map(|(_, paths)| paths.lines())
            .collect();
        let read =
            (!read.is_empty()).then(|| html! { ul.read { @for path in read { li { bdi { (path) } } } } });
        let said = texts().filter_map(|(event, text)| {
            let heading = match &event.kind {
                Kind::Transcript => "Transcript".into(),
                Kind::Message { author, turn: Some(_), .. } => format!("Answer of {author}"),
                _ => return None,
            };
            Some(html! { h3 { (heading) " " (time::at(event.at)) } .text dir="auto" { (markdown::render(text)) } })
        });
        [
            List::new("checks", "Failed checks", "").blocks(checks),
            List::new("diff", "Diff", "No change to show.").blocks(diff::files(diff)),
            List::new("read", "Files read", "").blocks(read.into_iter()),
            List::new("said", "What its agent did and said", "").blocks(said),
        ]
    }
}
