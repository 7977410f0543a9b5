//! The one table of chat commands, for every surface, its help and its completion.

use crate::access::Audience;
use crate::room::Decision;
use crate::{ConversationId, Fact, NoticeKind, ParticipantId, Place, Post, Refusal, Role, Seq, spelling};

pub struct ChatCommand {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// As shown in help: `[OPTIONAL]`, `REQUIRED`, or `WORDS…`.
    pub arguments: &'static str,
    pub about: &'static str,
    /// The least role that may use it.
    pub role: Role,
    /// Gives the answer for the author.
    run: fn(&mut Decision<'_>, &Request<'_>) -> Result<String, Refusal>,
}

struct Request<'a> {
    author: &'a ParticipantId,
    role: Role,
    conversation: &'a ConversationId,
    words: &'a [&'a str],
}

pub const COMMANDS: &[ChatCommand] = &[
    ChatCommand {
        name: "stop",
        aliases: &["parar"],
        arguments: "[AGENT|TURN]",
        about: "Stop the agents in this conversation",
        role: Role::Guest,
        run: stop,
    },
    ChatCommand {
        name: "open",
        aliases: &["abrir"],
        arguments: "NAME…",
        about: "Start a conversation",
        role: Role::Member,
        run: open,
    },
    ChatCommand {
        name: "admit",
        aliases: &["admitir"],
        arguments: "GUEST",
        about: "Let a guest into this conversation, history included",
        role: Role::Owner,
        run: admit,
    },
    ChatCommand {
        name: "role",
        aliases: &["papel"],
        arguments: "NAME ROLE",
        about: "Change someone's role",
        role: Role::Owner,
        run: role,
    },
    ChatCommand {
        name: "revoke",
        aliases: &["revogar"],
        arguments: "NAME",
        about: "End someone's tokens and browser sessions",
        role: Role::Owner,
        run: revoke,
    },
    ChatCommand {
        name: "remove",
        aliases: &["remover"],
        arguments: "NAME",
        about: "Remove someone from the room",
        role: Role::Owner,
        run: remove,
    },
    ChatCommand {
        name: "id",
        aliases: &[],
        arguments: "",
        about: "Show your name and role",
        role: Role::Guest,
        run: |_, Request { author, role, conversation, .. }| {
            Ok(format!("You are `{author}` ({role}), in `{conversation}`."))
        },
    },
    ChatCommand {
        name: "help",
        aliases: &["ajuda"],
        arguments: "",
        about: "List agents and commands",
        role: Role::Guest,
        run: help,
    },
];

impl ChatCommand {
    pub fn usage(&self) -> String {
        format!("/{} {}", self.name, self.arguments).trim_end().into()
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.aliases.iter().copied().chain([self.name])
    }

    fn takes(&self, count: usize) -> bool {
        let arguments = self.arguments.split_whitespace();
        let least = arguments.clone().filter(|argument| !argument.starts_with('[')).count();
        least <= count && (count <= arguments.count() || self.arguments.ends_with('…'))
    }
}

/// Finds a command and its words. Other text that starts with a slash, such as a path, is a message.
pub(super) fn parse(text: &str) -> Result<Option<(&'static ChatCommand, Vec<&str>)>, Refusal> {
    let Some(rest) = text.strip_prefix('/').filter(|rest| rest.starts_with(char::is_alphabetic)) else {
        return Ok(None);
    };
    let mut words = rest.split_whitespace();
    let typed = words.next().unwrap_or_default();
    if let Some(command) = COMMANDS.iter().find(|it| it.names().any(|name| name.eq_ignore_ascii_case(typed)))
    {
        return Ok(Some((command, words.collect())));
    }
    match spelling::within(
        1,
        typed,
        COMMANDS.iter().flat_map(ChatCommand::names).filter(|name| name.len() > 3),
    ) {
        Some(meant) => Err(Refusal::Usage(format!(
            "`/{typed}` is not a command. Did you mean `/{meant}`? To send it as text, put a space before it."
        ))),
        None => Ok(None),
    }
}

impl Decision<'_> {
    pub(super) fn obey(
        &mut self,
        command: &ChatCommand,
        words: &[&str],
        post: &Post,
        role: Role,
    ) -> Result<(), Refusal> {
        let Post { author, conversation, text, .. } = post;
        role.require(command.role, &format!("use `/{}`", command.name))?;
        if !command.takes(words.len()) {
            return Err(Refusal::Usage(format!("Write it as `{}`.", command.usage())));
        }
        let answer = (command.run)(self, &Request { author, role, conversation, words })?;

        // Recorded after its effects, since only by then is it known not to be refused.
        let seq = Some(self.room.seq().next());
        let place =
            Place { conversation: Some(conversation.clone()), round: seq, ..Audience::person(author).into() };
        self.say(place.clone(), Fact::Commanded { author: author.clone() }, text.as_str());
        self.notice(Place { parent: seq, ..place }, NoticeKind::Info, answer);
        Ok(())
    }
}

fn stop(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<String, Refusal> {
    let agents = &decision.room.settings.agents;
    let named: Option<ParticipantId> = request.words.first().map(|it| it.parse()).transpose()?;
    let named = named.filter(|name| !crate::mention::means_all(name));
    let number = named.as_ref().and_then(|name| name.parse().ok()).map(Seq);
    if let Some(name) = named.as_ref().filter(|name| number.is_none() && !agents.contains_key(*name)) {
        let hint = spelling::offer(name, agents.keys().map(|id| &**id));
        return Err(Refusal::UnknownParticipant { name: name.to_string(), hint });
    }
    let stopped = decision.stop(request.author, |turn| {
        turn.conversation == *request.conversation
            && named.as_ref().is_none_or(|name| turn.agent == *name || Some(turn.id) == number)
            && (request.role >= Role::Member || turn.person == *request.author)
    });
    Ok(match stopped {
        0 => "Nothing that you can stop is running in this conversation.".into(),
        1 => "Stopped 1 turn.".into(),
        _ => format!("Stopped {stopped} turns."),
    })
}

fn open(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<String, Refusal> {
    let id = request.words.join("-").parse()?;
    decision.open(&id)?;
    Ok(format!("Opened `{id}`."))
}

fn admit(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<String, Refusal> {
    let guest = decision.room.person(request.words[0])?;
    let conversation = request.conversation;
    if decision.room.role(&guest)? != Role::Guest
        || decision.room.state.roster.customer_of(conversation).is_some()
    {
        return Err(Refusal::Usage("Only guests are admitted, and only to shared conversations.".into()));
    }
    decision.admit(&guest, conversation);
    Ok(format!("`{guest}` can now read and write in `{conversation}`."))
}

fn role(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<String, Refusal> {
    let (person, role) = (decision.room.person(request.words[0])?, request.words[1].parse()?);
    if decision.room.role(&person)? != role {
        decision.give_role(&person, role)?;
    }
    Ok(format!("`{person}` now has the role {role}."))
}

fn revoke(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<String, Refusal> {
    let person = decision.room.person(request.words[0])?;
    decision.emit(Audience::internal(), Fact::CredentialsRevoked { person: person.clone() });
    let spared = if person == ParticipantId::owner() {
        " The token in `.room/token` still works: to replace it, delete it and restart the room."
    } else {
        ""
    };
    Ok(format!("Ended the tokens and browser sessions of `{person}`.{spared}"))
}

fn remove(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<String, Refusal> {
    let person = decision.room.person(request.words[0])?;
    decision.remove(request.author, person.clone())?;
    Ok(format!("Removed `{person}`. What they wrote stays."))
}

fn help(decision: &mut Decision<'_>, request: &Request<'_>) -> Result<String, Refusal> {
    let agents =
        decision.room.settings.agents.iter().map(|(id, agent)| (format!("@{id}"), agent.role.as_str()));
    let all = (request.role >= Role::Member).then(|| ("@all".into(), "every agent at once"));
    let commands = COMMANDS.iter().filter(|it| request.role >= it.role).map(|it| (it.usage(), it.about));
    let lines: Vec<_> =
        agents.chain(all).chain(commands).map(|(name, about)| format!("- `{name}` {about}")).collect();
    Ok(lines.join("\n"))
}
