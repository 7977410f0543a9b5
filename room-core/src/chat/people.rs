//! The commands about who is in the room.

use super::command::Request;
use crate::access::Audience;
use crate::room::Decision;
use crate::{Fact, ParticipantId, Phrase, Refusal, Role, phrase};

pub fn accept(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let approval = decision.decidable(request.author, request.approval()?)?;
    let days = request.word(1).map(str::parse).transpose().map_err(|_| phrase!("not-days"))?;
    decision.accept(request.author, &approval, days.or(decision.room.settings.limits.guest_days))
}

pub fn admit(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let (guest, conversation) = (decision.room.person(request.words[0])?, request.conversation);
    if decision.room.role(&guest)? != Role::Guest || decision.room.customer_of(conversation).is_some() {
        return Err(phrase!("only-guests-admitted").into());
    }
    decision.admit(&guest, conversation);
    Ok(phrase!("admitted", guest = &guest, conversation = conversation))
}

pub fn role(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let blocked = request.words[0].parse().ok().filter(|id| decision.room.state.roster.is_blocked(id));
    let person = blocked.map_or_else(|| decision.room.person(request.words[0]), Ok)?;
    let role = request.words[1].parse()?;
    let name = request.word(2).map(str::parse).transpose()?.unwrap_or_else(|| person.clone());
    let before = decision.room.role(&person).ok();
    let own_account =
        person.account().filter(|account| decision.room.person_of(*account).is_none_or(|it| it == person));
    let account = decision.room.account_of(&person).or(own_account).filter(|_| role > Role::Customer);

    let relinking = decision.relinking(&person).filter(|_| role < Role::Approver);
    if name != person {
        // A token or a history would not follow, so this is only for someone known by a Telegram id alone.
        if person.account().is_none() || account.is_none() {
            return Err(phrase!("only-telegram-names-change").into());
        }
        // Or else it is someone of that role who has lost their link.
        let is_unlinked = decision.room.role(&name) == Ok(role) && decision.room.account_of(&name).is_none();
        if !decision.room.is_unused(&name) && !is_unlinked {
            return Err(Refusal::NameTaken(name.to_string()));
        }
    }
    if decision.room.role(&name) != Ok(role) {
        decision.give_role(request.author, &name, role, None)?;
    }
    if let Some(account) = account.filter(|_| decision.room.account_of(&name).is_none()) {
        decision.move_link(account, &name);
        decision.tell(account.into(), &decision.welcome(&name));
    }
    if name != person && before > Some(Role::Customer) {
        decision.remove(request.author, person)?;
    }
    Ok(phrase!("role-given", person = &name, role = role).and(relinking))
}

pub fn revoke(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let person = decision.room.person(request.words[0])?;
    let spared = (person == ParticipantId::owner()).then(|| phrase!("host-token-spared"));
    let answer = phrase!("revoked", person = &person).and(spared).and(decision.relinking(&person));
    decision.emit(Audience::internal(), Fact::CredentialsRevoked { person: person.clone() });
    decision.emit(Audience::internal(), Fact::Unlinked { person });
    Ok(answer)
}

pub fn remove(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let person = decision.room.person(request.words[0])?;
    let is_blocked = decision.room.role(&person)? == Role::Customer;
    let answer = phrase!("removed", person = &person)
        .and(is_blocked.then(|| phrase!("now-blocked", person = &person)))
        .and(decision.relinking(&person));
    decision.remove(request.author, person.clone())?;
    Ok(answer.and(decision.revoke_invitation_of(request.author, &person)))
}

pub fn leave(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    // In Portuguese and Spanish it also reads as "sign out".
    let is_sure = request.role == Role::Guest
        || request.word(0).is_some_and(|name| name.parse().as_ref() == Ok(request.author));
    if !is_sure && *request.author != ParticipantId::owner() {
        return Err(phrase!("confirm-leaving", person = request.author).into());
    }
    decision.remove(request.author, request.author.clone())?;
    Ok(phrase!("you-left"))
}

pub fn id(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let Request { author, role, conversation, .. } = *request;
    let account = decision.room.account_of(author).map(|it| phrase!("your-account", account = it.0));
    Ok(phrase!("you-are", person = author, role = role, conversation = conversation).and(account))
}
