//! The one parser of chat commands, for every surface.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::COMMANDS;
use crate::access::Audience;
use crate::approval::ApprovalId;
use crate::room::Decision;
use crate::topic::TopicId;
use crate::{
    Attachment, ConversationId, Fact, Language, NoticeKind, ParticipantId, Phrase, Place, Post, Refusal,
    Role, phrase, spelling,
};

/// Gives the answer for the author.
pub(super) type Run = fn(&mut Decision<'_>, &Request<'_>) -> Result<Phrase, Refusal>;

pub struct ChatCommand {
    pub name: &'static str,
    /// In Portuguese, and in Spanish if that differs, with a space between.
    pub aliases: &'static str,
    /// As shown in help: `[OPTIONAL]` or `REQUIRED`. One that ends in `…` is the rest of the message.
    pub arguments: &'static str,
    /// The least role that may use it.
    pub role: Role,
    pub(super) about: &'static str,
    pub(super) run: Run,
}

pub(super) struct Request<'a> {
    pub author: &'a ParticipantId,
    pub role: Role,
    pub conversation: &'a ConversationId,
    /// One for each of the command's arguments that was given.
    pub words: Vec<&'a str>,
    pub files: &'a [Attachment],
    pub topic: Option<TopicId>,
    /// As it is kept in the log.
    pub text: &'a str,
}

impl Request<'_> {
    pub fn word(&self, index: usize) -> Option<&str> {
        self.words.get(index).copied()
    }

    pub fn approval(&self) -> Result<ApprovalId, Refusal> {
        let number = self.words[0].trim_start_matches('#').parse();
        number.map(ApprovalId).map_err(|_| phrase!("not-a-number").into())
    }
}

impl ChatCommand {
    pub fn name_in(&self, language: Language) -> &'static str {
        self.names().take(language as usize + 1).last().unwrap_or(self.name)
    }

    pub fn usage(&self, language: Language) -> String {
        let [english, own] = [Language::En, language].map(|it| phrase!("argument-names").say(it));
        let words = self.arguments.split_inclusive([' ', '[', ']', '|', '…']).map(|piece| {
            let word = piece.trim_end_matches([' ', '[', ']', '|', '…']);
            let found = english.split(' ').zip(own.split(' ')).find(|(english, _)| *english == word);
            piece.replacen(word, found.map_or(word, |(_, own)| own), 1)
        });
        format!("/{} {}", self.name_in(language), words.collect::<String>()).trim_end().into()
    }

    pub fn about(&self) -> Phrase {
        Phrase::Message(self.about, Vec::new())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.aliases.split_whitespace())
    }

    /// `None` if `text` has too few words, or too many.
    fn split<'a>(&self, mut text: &'a str) -> Option<Vec<&'a str>> {
        let mut words = Vec::new();
        for argument in self.arguments.split_whitespace() {
            text = text.trim();
            let is_rest = argument.trim_end_matches(']').ends_with('…');
            let (word, rest) =
                text.split_once(char::is_whitespace).filter(|_| !is_rest).unwrap_or((text, ""));
            match word {
                "" if argument.starts_with('[') => break,
                "" => return None,
                _ => words.push(word),
            }
            text = rest;
        }
        text.trim().is_empty().then_some(words)
    }
}

/// Finds a command, and what follows its name. Other text that starts with a slash, such as a path, is a message.
pub(crate) fn parse(text: &str) -> Result<Option<(&'static ChatCommand, &str)>, Refusal> {
    let Some(rest) = text.strip_prefix('/').filter(|rest| rest.starts_with(char::is_alphabetic)) else {
        return Ok(None);
    };
    let (typed, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let bare: String = typed.nfd().filter(|c| !is_combining_mark(*c)).collect();
    if let Some(command) = COMMANDS.iter().find(|it| it.names().any(|name| name.eq_ignore_ascii_case(&bare)))
    {
        return Ok(Some((command, rest)));
    }
    let names = COMMANDS.iter().flat_map(ChatCommand::names).filter(|name| name.len() > 3);
    match spelling::within(1, typed, names) {
        Some(meant) => Err(phrase!("not-a-command", typed = typed, meant = meant).into()),
        None => Ok(None),
    }
}

/// Whether `text` gives this command, in any language.
pub(crate) fn names_command(text: &str, name: &str) -> bool {
    matches!(parse(text), Ok(Some((command, _))) if command.name == name)
}

impl Decision<'_> {
    pub(super) fn obey(
        &mut self,
        command: &ChatCommand,
        rest: &str,
        post: &Post,
        role: Role,
    ) -> Result<(), Refusal> {
        let Post { author, conversation, text, files, .. } = post;
        role.require(command.role, phrase!("to-use", command = command.name))?;
        let Some(words) = command.split(rest) else {
            let instead = (command.name == "approve").then(|| phrase!("approve-takes-no-text"));
            return Err(phrase!("write-it-as", usage = command.usage(self.room.settings.language))
                .and(instead)
                .into());
        };
        if !files.is_empty() && command.name != "reply" {
            return Err(phrase!("command-takes-no-files").into());
        }
        // Words for a customer are kept in that customer's conversation alone, where they can be erased.
        let kept = match words.as_slice() {
            [first, _] if command.arguments.contains("TEXT") => format!("/{} {first} …", command.name),
            _ => text.clone(),
        };
        let request = Request { author, role, conversation, words, files, topic: post.topic, text: &kept };
        let answer = (command.run)(self, &request)?;
        let place = self.record_command(&request);
        if answer != Phrase::NOTHING {
            self.notice(place, NoticeKind::Info, &answer);
        }
        Ok(())
    }

    /// Records a command once it is known not to be refused, and gives the place for what answers it. That is after
    /// its effects, unless they need its round. A job's prompt stands for its command.
    pub(super) fn record_command(&mut self, request: &Request<'_>) -> Place {
        let place = |seq| Place {
            round: Some(seq),
            ..Place::at(request.conversation, Audience::person(request.author))
        };
        let recorded =
            self.events.iter().find(|it| matches!(it.fact, Fact::Commanded { .. } | Fact::Asked { .. }));
        let seq = recorded.map(|event| event.seq).unwrap_or_else(|| {
            self.say(
                place(self.room.seq().next()),
                Fact::Commanded { author: request.author.clone() },
                request.text,
            )
        });
        Place { parent: Some(seq), ..place(seq) }
    }
}
