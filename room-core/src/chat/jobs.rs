//! The commands about jobs that do more than hand their words on.

use super::command::Request;
use crate::job::{Job, JobId, escape};
use crate::room::Decision;
use crate::{Phrase, Refusal, Role, Room, Seq, phrase};

/// The job that `/stop N` means: an open one of that number, or else that of the turn.
pub fn numbered(room: &Room, request: &Request<'_>, number: Seq) -> Option<JobId> {
    let open = u32::try_from(number.0).ok().and_then(|id| room.job(JobId(id))).map(|job| job.id);
    let of_turn = || Some(room.turns().find(|turn| turn.id == number && turn.is_jobs())?.duty?.job());
    open.or_else(of_turn).filter(|_| request.role >= Role::Member)
}

pub fn list(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let line = |job: &Job| {
        let feature = job.ties.feature.and_then(|id| decision.room.story().feature(id)).map(|it| &it.title);
        let words = [feature, job.product.title.as_ref(), job.product.reason.as_ref()];
        let words = words.into_iter().flatten().map(|it| format!(" · {}", escape(it)));
        format!("- {} · {} · {}{}", job.id, escape(&job.author), job.stage, words.collect::<String>())
    };
    Ok(match request.word(0) {
        Some(word) => line(&decision.find_job(word)?).into(),
        None if decision.room.jobs().next().is_none() => phrase!("no-jobs"),
        None => Phrase::join("\n", decision.room.jobs().map(line)),
    })
}

pub fn why(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let call = decision.explainer(request.author, request.words[0])?;
    let place = decision.record_command(request);
    decision.call(place, call);
    Ok(Phrase::NOTHING)
}

pub fn ship(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let round = decision.record_command(request).round;
    decision.owe_shipping(None, round);
    Ok(phrase!("shipping"))
}
