//! How events and answers change what is known.

use room_core::api::{Approval, ApprovalState, Event, Invited, Job, Jobs, Kind, Signal, TurnState};
use room_core::approval::ApprovalId;
use room_core::job::Stage;
use room_core::{Role, mention};

use super::{Activity, Effect, State};
use crate::ClientError;
use crate::ui::request::{Action, Answer, Query};

/// How many jobs are kept, beside those that are open.
const JOBS_KEPT: usize = 2000;

impl State {
    /// Asks for what every screen depends on, and gives what is to be remembered.
    pub fn keep_up(&mut self) {
        let mut queries = vec![Query::Overview, Query::Approvals, Query::Activity(self.activity.live_from)];
        queries.extend(self.is_team().then_some(Query::Jobs(None)));
        queries.extend((self.room.role >= Role::Approver).then_some(Query::Inbox));
        for query in queries.into_iter().chain(self.conversations.to_count()) {
            self.need(query);
        }
        self.effects.extend(self.conversations.take_changes().map(Effect::Remember));
        self.send_next();
    }

    pub fn lose(&mut self, error: ClientError) {
        if error.is_final() {
            return self.effects.push(Effect::Quit(Err(error)));
        }
        if self.lost.replace(error).is_none() {
            self.effects.push(Effect::Abort);
            self.queries.abort();
            self.outbox.abort();
            self.presence.clear();
        }
    }

    /// Events that were missed follow. The room's file may have changed too, and no event tells of that.
    pub fn reconnect(&mut self) {
        if self.lost.take().is_some() {
            self.queries.spoil(|query| !matches!(query, Query::Activity(_) | Query::Jobs(_)));
        }
    }

    pub fn take_signal(&mut self, signal: Signal) {
        match signal {
            Signal::Presence { people } => self.presence = people,
            delta => self.turns.stream(delta, self.heard),
        }
    }

    /// Whether this person sees more, or less, of what has been.
    pub fn changes_sight(&self, event: &Event) -> bool {
        matches!(&event.kind, Kind::Role { person, .. } | Kind::Admitted { person } if *person == self.room.you)
    }

    pub fn take_event(&mut self, event: &Event) {
        self.heard = event.seq;
        if self.changes_sight(event) {
            self.activity = Activity::new(event.seq);
            self.jobs.clear();
            self.presence.clear();
            self.queries.forget(|_| true);
        }
        event.conversation.iter().for_each(|id| self.conversations.open(id));
        self.conversations.hear(event, &self.room.you);
        self.outbox.hear(event, &self.room.you);
        self.turns.hear(event);
        self.activity.hear(event);
        self.queries.spoil(|query| spoils(event, query));
        match (&event.kind, &event.conversation) {
            (Kind::Job { now }, _) => self.take_job(now),
            (Kind::Approval { id, state: ApprovalState::Ended(_), .. }, _) => self.end_approval(*id),
            (Kind::Message { author, .. }, _) if *author != self.room.you => {
                let mentions = mention::find(event.text.as_deref().unwrap_or_default());
                if mentions.iter().any(|it| it.name.to_lowercase() == *self.room.you) {
                    self.ring();
                }
            }
            (Kind::Role { person, role }, _) if *person == self.room.you => {
                self.warn(format!("Your role is now {role}."))
            }
            (Kind::Role { person, role }, _) if *role > Role::Customer => {
                self.say(format!("{person} is in the room, with the role {role}."));
            }
            (Kind::Forgotten { .. }, Some(id)) => {
                self.activity.erase(id);
                self.conversations.name(id, None);
                self.queries.forget(|it| matches!(it, Query::Search(..) | Query::Topics(_) | Query::Flow(_)));
            }
            _ => {}
        }
    }

    fn ring(&mut self) {
        if !self.effects.iter().any(|it| matches!(it, Effect::Ring)) {
            self.effects.push(Effect::Ring);
        }
    }

    fn take_job(&mut self, job: &Job) {
        let before = self.jobs.remove(&job.id);
        let is_news = before.as_ref().is_none_or(|it| it.state != job.state);
        if is_news && job.author == self.room.you && job.part_of.is_none() {
            match job.state {
                Stage::Landed => self.say(format!("Job {} has landed.", job.id)),
                Stage::Failed => self.warn(format!("Job {} has failed.", job.id)),
                _ => {}
            }
            if matches!(job.state, Stage::Landed | Stage::Failed | Stage::Rejected) {
                self.ring();
            }
        }
        if let Some(undone) = job.undoes.filter(|_| job.state == Stage::Landed) {
            self.jobs.entry(undone).and_modify(|it| it.undone_by = Some(job.id));
        }
        let (feature, undone_by) = before.map(|it| (it.feature, it.undone_by)).unwrap_or_default();
        self.jobs.insert(job.id, Job { feature, undone_by, ..job.clone() });
        if self.jobs.len() > JOBS_KEPT
            && let Some(oldest) = self.jobs.values().find(|it| it.state.is_final()).map(|it| it.id)
        {
            self.jobs.remove(&oldest);
        }
        self.revision += 1;
    }

    fn end_approval(&mut self, id: ApprovalId) {
        self.approvals.retain(|it| it.id != id);
        self.ended.insert(id);
        self.revision += 1;
    }

    pub fn take_answer(&mut self, query: &Query, result: Result<Answer, ClientError>) {
        if let Query::Unread(id) = query
            && result.as_ref().err().is_none_or(ClientError::is_final)
        {
            self.conversations.counted(id);
        }
        let kept = result.map(|answer| self.absorb(query, answer));
        self.queries.finish(query, kept, self.now);
        self.revision += 1;
    }

    /// Gives back an answer that is only for a view.
    fn absorb(&mut self, query: &Query, answer: Answer) -> Option<Answer> {
        match (query, answer) {
            (_, Answer::Overview(room)) => {
                self.conversations.list(&room);
                self.room = *room;
            }
            (_, Answer::Approvals(approvals)) => self.take_approvals(approvals),
            (_, Answer::Inbox(inbox)) => self.conversations.take_inbox(&inbox),
            (Query::Name(id), Answer::Name(name)) => self.conversations.name(id, name.as_deref()),
            (_, Answer::Events(events)) => {
                events.iter().for_each(|event| self.conversations.hear(event, &self.room.you));
                if let Query::Activity(_) = query {
                    events.iter().for_each(|event| self.activity.hear(event));
                }
            }
            (_, Answer::Jobs(Jobs { jobs, earlier })) => {
                self.earlier_jobs = earlier.filter(|_| self.jobs.len() + jobs.len() < JOBS_KEPT);
                // What the feed has said may be newer, and if not, the feed goes on to say the rest.
                jobs.into_iter().for_each(|job| _ = self.jobs.entry(job.id).or_insert(job));
            }
            (_, Answer::Job(detail)) => {
                let job = self.jobs.entry(detail.job.id).or_insert_with(|| detail.job.clone());
                (job.feature, job.undone_by) = (detail.job.feature.clone(), detail.job.undone_by);
                return Some(Answer::Job(detail));
            }
            (_, answer) => return Some(answer),
        }
        None
    }

    fn take_approvals(&mut self, mut approvals: Vec<Approval>) {
        self.ended.retain(|id| approvals.iter().any(|it| it.id == *id));
        approvals.retain(|it| !self.ended.contains(&it.id));
        if self.last_approval.is_some_and(|last| approvals.iter().any(|it| it.id > last && it.may_decide)) {
            self.ring();
        }
        let newest = approvals.iter().map(|it| it.id).max().unwrap_or_default();
        self.last_approval = self.last_approval.max(Some(newest));
        for approval in &approvals {
            if let (Some(id), Some(name)) = (&approval.conversation, &approval.name) {
                self.conversations.name(id, Some(name));
            }
        }
        self.approvals = approvals;
    }

    pub fn take_result(&mut self, action: &Action, result: Result<Option<Invited>, ClientError>) {
        self.queries.spoil(|query| matches!(query, Query::Approvals | Query::Invitations));
        if let Action::Decide(id, _) = action {
            self.deciding.remove(id);
        }
        match (action, result) {
            (Action::Decide(id, _), Err(error)) if !error.is_final() => {
                self.warn(format!(
                    "The room did not confirm your decision on approval {id}. See whether it still waits."
                ));
            }
            (_, Err(error)) => self.warn(error),
            (Action::Decide(id, _), Ok(_)) => self.end_approval(*id),
            (Action::Invite(_), Ok(invited)) => self.invited = invited,
            (Action::Revoke(id), Ok(_)) => {
                self.invited.take_if(|it| it.invitation.id == *id);
                self.say("The invitation is revoked. Those who came in by it stay.");
            }
        }
    }
}

/// Whether the answer to a query may be another after this event.
fn spoils(event: &Event, query: &Query) -> bool {
    let is_about_people =
        matches!(event.kind, Kind::Role { .. } | Kind::Removed { .. } | Kind::Admitted { .. });
    let is_setting = matches!(event.kind, Kind::Setting { .. });
    match (query, &event.kind) {
        // A new customer changes nothing else, and the list of them may be long.
        (Query::Overview, Kind::Role { role: Role::Customer, .. }) => false,
        (Query::Overview, Kind::Opened) => event.text.is_none(),
        (Query::Overview, _) => is_about_people || is_setting,
        (Query::Approvals, Kind::Approval { .. } | Kind::Forgotten { .. }) => true,
        (Query::Approvals, _) => is_about_people || is_setting,
        (Query::Invitations, _) => is_about_people,
        (Query::Usage, Kind::Turn { state, .. }) => *state != TurnState::Queued,
        (Query::Usage, _) => is_setting,
        (Query::Story, Kind::Job { now }) => now.state == Stage::Landed,
        (Query::Story, kind) => matches!(kind, Kind::Feature { .. } | Kind::Sorted { .. }),
        (Query::Job(id), _) => event.job == Some(*id),
        (Query::Flow(round), _) => event.round == Some(*round),
        (Query::Topics(_), _) => event.topic.is_some(),
        _ => false,
    }
}
