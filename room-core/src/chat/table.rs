//! The one table of chat commands, for every surface, its help and its completion.

use super::command::{ChatCommand, Request};
use super::{jobs, people};
use crate::approval::Choice;
use crate::desk::Handling;
use crate::room::Decision;
use crate::topic::TopicId;
use crate::{ConversationId, ParticipantId, Phrase, Refusal, Role, Seq, phrase, spelling};

macro_rules! commands {
    ($($name:literal $arguments:literal, $aliases:literal, $role:ident => $run:expr;)*) => {
        &[$(ChatCommand {
            name: $name,
            aliases: $aliases,
            arguments: $arguments,
            role: Role::$role,
            about: concat!("about-", $name),
            run: $run,
        }),*]
    };
}

#[rustfmt::skip]
pub const COMMANDS: &[ChatCommand] = commands! {
    "stop" "[AGENT|TURN|JOB]", "parar", Guest => stop;
    "open" "NAME…", "abrir", Member => open;

    "build" "PROMPT…", "construir", Member => |it, ask| it.build(ask.author, ask.conversation, ask.words[0]);
    "jobs" "[JOB]", "tarefas tareas", Member => jobs::list;
    "follow" "JOB PROMPT…", "continuar", Member => |it, ask| it.follow_up(ask.author, ask.conversation, ask.words[0], ask.words[1]);
    "retry" "JOB", "repetir reintentar", Member => |it, ask| it.retry(ask.author, ask.conversation, ask.words[0]);
    "undo" "JOB", "desfazer deshacer", Member => |it, ask| it.undo(ask.author, ask.conversation, ask.words[0]);
    "why" "JOB", "porque", Member => jobs::why;
    "ship" "", "publicar", Owner => jobs::ship;

    "rename" "TOPIC TEXT…", "renomear renombrar", Member => |it, ask| it.rename(ask.author, topic(ask.words[0])?, ask.words[1]);
    "merge" "TOPIC INTO", "juntar unir", Member => |it, ask| it.merge(ask.author, topic(ask.words[0])?, topic(ask.words[1])?);
    "move" "MESSAGE [TOPIC]", "mover", Member => move_round;

    "approve" "N", "aprovar aprobar", Member => |it, ask| it.choose(ask.author, ask.approval()?, Choice::Approve(None));
    "reject" "N", "recusar rechazar", Member => |it, ask| it.choose(ask.author, ask.approval()?, Choice::Reject);
    "edit" "N TEXT…", "editar", Approver => |it, ask| it.edit(ask.author, ask.approval()?, ask.words[1]);
    "inbox" "", "fila bandeja", Approver => inbox;
    "history" "[CUSTOMER]", "historico historial", Approver => history;
    "reply" "CUSTOMER [TEXT…]", "responder", Approver => reply;
    "take" "[CUSTOMER]", "assumir tomar", Approver => |it, ask| handle(it, ask, Handling::Taken);
    "release" "[CUSTOMER]", "devolver", Approver => |it, ask| handle(it, ask, Handling::Released);
    "close" "[CUSTOMER]", "fechar cerrar", Approver => |it, ask| handle(it, ask, Handling::Closed);
    "resend" "[CUSTOMER]", "reenviar", Approver => |it, ask| it.resend(ask.author, &customer(it, ask)?);
    "forget" "CUSTOMER", "esquecer olvidar", Owner => forget;

    "accept" "N [DAYS]", "aceitar aceptar", Approver => people::accept;
    "admit" "GUEST", "admitir", Owner => people::admit;
    "role" "NAME ROLE [NEW-NAME]", "papel rol", Owner => people::role;
    "revoke" "NAME", "revogar revocar", Owner => people::revoke;
    "remove" "NAME", "remover quitar", Owner => people::remove;
    "bind" "[CONVERSATION|desk]", "vincular", Owner => |it, ask| it.bind(ask.author, ask.word(0).or(Some("general")));
    "unbind" "", "desvincular", Owner => |it, ask| it.bind(ask.author, None);
    "config" "[KEY] [VALUE…]", "", Owner => config;
    "propose" "KEY VALUE…", "propor proponer", Member => |it, ask| it.propose_setting(ask.author, ask.words[0], ask.words[1]);

    "join" "", "entrar", Guest => people::id;
    "leave" "[NAME]", "sair salir", Guest => people::leave;
    "id" "", "", Guest => people::id;
    "help" "", "ajuda ayuda", Guest => help;
};

impl ChatCommand {
    /// Whether help and completion offer it to this role. Those who are in need not join.
    pub fn is_offered(&self, role: Role) -> bool {
        role >= self.role && self.name != "join"
    }
}

fn stop(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let agents = &decision.room.settings.agents;
    let named: Option<ParticipantId> = request.word(0).map(str::parse).transpose()?;
    let named = named.filter(|name| !crate::mention::means_all(name));
    let number = named.as_ref().and_then(|name| name.parse().ok()).map(Seq);
    if let Some(name) = named.as_ref().filter(|name| number.is_none() && !agents.contains_key(*name)) {
        let hint = spelling::offer(name, agents.keys().map(|id| &**id));
        return Err(Refusal::UnknownParticipant { name: name.to_string(), hint });
    }
    if let Some(job) = number.and_then(|number| jobs::numbered(decision.room, request, number)) {
        return decision.stop_job(request.author, job);
    }
    let is_own = |job: &crate::job::Job| {
        job.author == *request.author && job.place.conversation.as_ref() == Some(request.conversation)
    };
    let stopped = decision.stop(request.author, |turn| {
        turn.conversation == *request.conversation
            && (turn.duty.is_none() || !turn.is_jobs() && turn.person == *request.author)
            && named.as_ref().is_none_or(|name| turn.agent == *name || Some(turn.id) == number)
            && (request.role >= Role::Member || turn.person == *request.author)
    });
    // Whoever stops a reply does not mean their jobs too.
    Ok(match decision.stop_jobs(request.author, |job| stopped == 0 && named.is_none() && is_own(job)) {
        0 => phrase!("stopped", count = stopped),
        jobs => phrase!("jobs-stopped", count = jobs),
    })
}

fn open(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let id = request.words[0].split_whitespace().collect::<Vec<_>>().join("-").parse()?;
    decision.open(&id)?;
    let stays = decision.origin.is_some().then(|| phrase!("chat-stays", conversation = &id));
    Ok(phrase!("opened", conversation = &id).and(stays))
}

fn topic(word: &str) -> Result<TopicId, Refusal> {
    word.trim_start_matches('#').parse().map(TopicId).map_err(|_| phrase!("not-a-topic").into())
}

fn move_round(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let message = request.words[0].trim_start_matches('#').parse().map_err(|_| Refusal::UnknownMessage)?;
    decision.move_round(request.author, Seq(message), request.word(1).map(topic).transpose()?)
}

fn customer(decision: &Decision<'_>, request: &Request<'_>) -> Result<ConversationId, Refusal> {
    decision.room.customer_conversation(request.word(0), request.conversation)
}

fn inbox(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    if let Some(chat) = decision.origin.as_ref().map(|origin| origin.answers) {
        decision.show_what_waits(chat, request.author);
    }
    Ok(decision.room.inbox_summary(decision.now))
}

fn history(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let conversation = customer(decision, request)?;
    if let Some(chat) = decision.origin.as_ref().map(|origin| origin.answers) {
        decision.show_history(chat, &conversation);
    }
    Ok(phrase!("history-is-at", customer = &conversation))
}

fn reply(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    // As in `/reply Cleo will call you`, where the name was left out.
    if decision
        .room
        .customer_of(request.conversation)
        .is_some_and(|here| request.words[0].parse().as_ref() != Ok(here))
    {
        return Err(phrase!("reply-to-another", here = request.conversation).into());
    }
    let conversation = customer(decision, request)?;
    if request.word(1).is_none() && request.files.is_empty() {
        return Err(Refusal::Empty);
    }
    decision.reply_to(
        request.author,
        &conversation,
        request.word(1).unwrap_or_default(),
        request.files.to_vec(),
        request.topic.filter(|_| conversation == *request.conversation),
    )
}

fn handle(decision: &mut Decision<'_>, request: &Request<'_>, how: Handling) -> Result<Phrase, Refusal> {
    let customer = &customer(decision, request)?;
    decision.room.require_answering(request.author)?;
    let taken_by = decision.room.case(customer).and_then(|case| case.taken_by.clone());
    if how == Handling::Released && taken_by.is_none() {
        return Err(phrase!("not-taken", customer = customer).into());
    }
    decision.handle(request.author, customer, how);
    Ok(match how {
        Handling::Taken => phrase!("you-took", customer = customer)
            .and(taken_by.filter(|by| by != request.author).map(|by| phrase!("was-with", by = &by))),
        Handling::Released => phrase!("you-released", customer = customer),
        Handling::Closed => phrase!("you-closed", customer = customer),
    })
}

fn forget(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let customer = request.words[0].parse()?;
    let copies = decision.room.copies_of(&customer).into_iter().map(|copy| Phrase::from("-").and(copy));
    decision.forget(request.author, &customer)?;
    Ok(Phrase::join("\n", [phrase!("you-forgot", customer = &customer)].into_iter().chain(copies)))
}

fn config(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    match request.words[..] {
        [key, value] => decision.configure(request.author, key, value),
        _ => decision.show_settings(request.word(0)),
    }
}

fn help(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<Phrase, Refusal> {
    let agents =
        decision.room.settings.agents.iter().map(|(id, agent)| (format!("@{id}"), (&agent.role).into()));
    let all = (request.role >= Role::Member).then(|| ("@all".into(), phrase!("about-all")));
    let commands = COMMANDS
        .iter()
        .filter(|it| it.is_offered(request.role))
        .map(|it| (it.usage(decision.room.settings.language), it.about()));
    let lines =
        agents.chain(all).chain(commands).map(|(name, about)| Phrase::from(format!("- `{name}`")).and(about));
    Ok(Phrase::join("\n", lines))
}
