//! What a message to the bot becomes. None is ever refused to the bot: the sender is told instead, so that
//! an update that comes again is never decided twice.

use jiff::{SignedDuration, Timestamp};

use super::{Account, Chat, View};
use crate::access::Audience;
use crate::chat;
use crate::id::is_plain;
use crate::room::Decision;
use crate::settings::Strangers;
use crate::{
    Attachment, ConversationId, Event, Fact, Language, Loss, MAX_FILE_BYTES, ParticipantId, Phrase, Refusal,
    Role, Room, Seq, phrase,
};

/// How often a group is told that a message of theirs was not taken.
const HINT_EVERY: SignedDuration = SignedDuration::from_hours(1);
const MAX_LABEL_CHARS: usize = 80;

#[derive(Debug, Clone)]
pub struct Inbound {
    pub chat: Chat,
    pub sender: Sender,
    pub text: String,
    pub files: Vec<Attachment>,
    pub refers: Refers,
}

#[derive(Debug, Clone)]
pub struct Sender {
    pub account: Account,
    pub name: String,
    pub username: Option<String>,
    pub language: Option<Language>,
}

/// What a message says about an earlier one. `None` is one that the room has no record of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refers {
    Nothing,
    Reply(Option<Seq>),
    Edit(Option<Seq>),
}

pub(crate) struct Origin {
    pub chat: Chat,
    /// Where answers to commands go. From a group that is the sender's private chat, as they may be private.
    pub answers: Chat,
    pub language: Language,
}

impl Sender {
    /// How they call themselves, on one line.
    pub(super) fn label(&self) -> String {
        let name: String = self.name.chars().filter(is_plain).take(MAX_LABEL_CHARS).collect();
        self.username.as_ref().map_or(name.clone(), |username| format!("{name} @{username}"))
    }
}

impl Room {
    /// Whether a file is worth downloading. If it is not, its message may still be stored, with this loss.
    pub fn wants_file(&self, chat: Chat, account: Account, size: u64, now: Timestamp) -> Result<(), Loss> {
        let is_private = chat == account.into();
        let person = self.person_of(account).or_else(|| self.customer_for(account).filter(|_| is_private));
        let person = person.filter(|_| is_private || self.state.bot.group(chat).is_some());
        match person {
            _ if size > MAX_FILE_BYTES as u64 => Err(Loss::TooLarge),
            Some(person) if self.has_room_for(&person, size, now) => Ok(()),
            _ => Err(Loss::Quota),
        }
    }

    /// The customer that a stranger would become.
    fn customer_for(&self, account: Account) -> Option<ParticipantId> {
        let id = ParticipantId::of(account);
        let may = self.settings.telegram.strangers == Strangers::Customer;
        (may && self.role(&id).is_err() && !self.state.roster.is_blocked(&id)).then_some(id)
    }
}

impl<'a> Decision<'a> {
    pub(super) fn receive(&mut self, inbound: Inbound) -> Result<(), Refusal> {
        let earlier = match inbound.refers {
            Refers::Reply(Some(seq)) | Refers::Edit(Some(seq)) => Some(self.read(seq)?),
            _ => None,
        };
        let (chat, account) = (inbound.chat, inbound.sender.account);
        let person = self.room.person_of(account).and_then(|id| Some((self.room.role(&id).ok()?, id)));
        let insider = person.filter(|(role, _)| *role > Role::Customer);
        let own_language = inbound.sender.language.filter(|_| insider.is_none());
        let language = own_language.unwrap_or(self.room.settings.language);
        self.origin = Some(Origin { chat, answers: account.into(), language });

        let taken = match chat == account.into() {
            true => self.receive_in_private(inbound, insider, earlier),
            false => self.receive_in_group(inbound, insider, earlier),
        };
        let lost = self.events.iter().flat_map(|event| &event.files).find_map(|file| file.lost);
        match (taken, lost) {
            (Err(unread @ Refusal::Unread(_)), _) => return Err(unread),
            (Err(refusal), _) => self.tell(account.into(), &refusal.phrase()),
            (Ok(()), Some(loss)) => self.tell(chat, &loss.into()),
            (Ok(()), None) => {}
        }
        if chat == account.into() && self.room.state.bot.muted.contains(&account) {
            self.emit(Audience::internal(), Fact::Muted { account, is_muted: false });
        }
        Ok(())
    }

    fn receive_in_private(
        &mut self,
        inbound: Inbound,
        insider: Option<(Role, ParticipantId)>,
        earlier: Option<&'a Event>,
    ) -> Result<(), Refusal> {
        let (chat, account) = (inbound.chat, inbound.sender.account);
        let is_edit = matches!(inbound.refers, Refers::Edit(_));
        let mut words = inbound.text.split_whitespace().filter(|_| !is_edit && inbound.files.is_empty());
        let (command, argument) = (words.next().unwrap_or_default().to_lowercase(), words.next());
        let has_more = words.next().is_some();

        if let Some(code) = argument.filter(|code| command == "/start" && code.starts_with("room_")) {
            let person = self.link_by_code(code, account)?;
            self.origin.iter_mut().for_each(|origin| origin.language = self.room.settings.language);
            self.greet(chat, &person);
            return Ok(());
        }
        match insider {
            Some((_, person)) if command == "/start" => self.greet(chat, &person),
            Some((role, person)) => {
                let about = earlier.and_then(|event| self.room.conversation_of(event));
                // What was meant for a job's agent, or as a note on a customer, must not land in `general`.
                if matches!(inbound.refers, Refers::Reply(_)) && chat::parse(&inbound.text)?.is_none() {
                    if earlier.is_some_and(|event| self.room.is_private_to_job(event)) {
                        return Err(phrase!("reply-to-job").into());
                    }
                    if role >= Role::Approver && about.is_none() {
                        return Err(phrase!("reply-to-what").into());
                    }
                }
                self.take(inbound, person, role, about.unwrap_or_else(ConversationId::general), earlier)?;
            }
            None if command == "/id" => self.tell(chat, &phrase!("your-account", account = account.0)),
            None => {
                let command = Some(command).filter(|it| argument.is_none() || (it == "/start" && !has_more));
                self.receive_from_outside(inbound, &command.unwrap_or_default(), earlier)?;
            }
        }
        Ok(())
    }

    /// From a customer, or a stranger.
    fn receive_from_outside(
        &mut self,
        inbound: Inbound,
        command: &str,
        earlier: Option<&'a Event>,
    ) -> Result<(), Refusal> {
        let (chat, account) = (inbound.chat, inbound.sender.account);
        let known = self.room.person_of(account);
        let Some(customer) = known.clone().or_else(|| self.room.customer_for(account)) else {
            let answer = match self.room.settings.telegram.strangers {
                _ if self.room.state.roster.is_blocked(&ParticipantId::of(account)) => return Ok(()),
                Strangers::Guest if chat::names_command(&inbound.text, "join") => {
                    self.ask_to_join(&inbound.sender)
                }
                Strangers::Guest => phrase!("private-may-join"),
                Strangers::Customer | Strangers::Nobody => phrase!("private"),
            };
            self.tell(chat, &answer);
            return Ok(());
        };
        if command == "/start" || chat::names_command(command, "help") {
            self.tell(chat, &phrase!("welcome-customer"));
            return Ok(());
        }
        let conversation = ConversationId::of(&customer);
        if known.is_none() {
            // A former colleague may have left a conversation behind, and nothing may be refused after this.
            self.room.check_followed(&conversation)?;
            self.add_customer(&customer, Some(&inbound.sender.label()))?;
        }
        self.take(inbound, customer, Role::Customer, conversation, earlier)
    }

    fn receive_in_group(
        &mut self,
        inbound: Inbound,
        insider: Option<(Role, ParticipantId)>,
        earlier: Option<&'a Event>,
    ) -> Result<(), Refusal> {
        let chat = inbound.chat;
        let view = self.room.state.bot.group(chat).map(|group| group.view.clone());
        let is_command = !matches!(chat::parse(&inbound.text), Ok(None));
        let about = earlier.and_then(|event| self.room.conversation_of(event));
        let conversation = match (&view, &insider) {
            (None, Some((Role::Owner, _))) if chat::names_command(&inbound.text, "bind") => {
                ConversationId::general()
            }
            (None, _) => return Ok(()),
            (Some(View::Conversation(id)), _) => id.clone(),
            (Some(View::Desk), _) => match about.filter(|id| self.room.customer_of(id).is_some()) {
                Some(id) => id,
                None if is_command => ConversationId::general(),
                None => {
                    self.hint(chat, &phrase!("desk-group-hint"));
                    return Ok(());
                }
            },
        };
        match insider.filter(|(_, person)| self.room.is_reader(person, &conversation)) {
            Some((role, person)) => self.take(inbound, person, role, conversation, earlier)?,
            None => self.hint(chat, &phrase!("group-hint")),
        }
        Ok(())
    }

    fn hint(&mut self, chat: Chat, hint: &Phrase) {
        let last = self.room.state.bot.group(chat).and_then(|group| group.hinted);
        if last.is_none_or(|last| last + HINT_EVERY <= self.now) {
            self.emit(Audience::internal(), Fact::Hinted { chat });
            self.tell(chat, hint);
        }
    }

    fn greet(&mut self, chat: Chat, person: &ParticipantId) {
        self.tell(chat, &self.welcome(person));
        if self.room.role(person).is_ok_and(|role| role >= Role::Member) {
            self.show_what_waits(chat, person);
        }
    }

    pub(crate) fn welcome(&self, person: &ParticipantId) -> Phrase {
        let role = self.room.role(person).unwrap_or(Role::Guest);
        let has_desk = role >= Role::Approver && self.room.settings.telegram.strangers == Strangers::Customer;
        phrase!("welcome", room = &self.room.settings.name, person = person, role = role)
            .and(has_desk.then(|| phrase!("welcome-desk")))
            .and(self.room.private_conversation(person).map(|_| phrase!("welcome-jobs")))
    }
}

impl Room {
    /// The conversation that an event is part of, for all of its readers.
    fn conversation_of(&self, event: &Event) -> Option<ConversationId> {
        let id = event.place.conversation.clone().filter(|id| self.state.roster.has_conversation(id))?;
        self.agent_audiences(&id).includes(&event.place.audience).then_some(id)
    }
}
