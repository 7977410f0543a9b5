//! How an account comes to be someone's, and a group to show a conversation.

use super::{Account, Chat, View};
use crate::access::{Audience, CredentialKind, Digest};
use crate::room::Decision;
use crate::{ConversationId, Fact, ParticipantId, Phrase, Refusal, Role, phrase};

const DESK_IN_OTHER_WORDS: [&str; 2] = ["atendimento", "atención"];

impl Decision<'_> {
    pub(crate) fn link(&mut self, person: &ParticipantId, account: Account, is_listed: bool) {
        let customer = ParticipantId::of(account);
        if self.room.role(&customer) == Ok(Role::Customer) {
            self.stop_serving(person, &customer);
        }
        self.emit(Audience::internal(), Fact::Linked { person: person.clone(), account, is_listed });
    }

    /// Uses up the code of a `t.me` link.
    pub(super) fn link_by_code(&mut self, code: &str, account: Account) -> Result<ParticipantId, Refusal> {
        let digest = Digest::of(code);
        let person = self.room.state.credentials.holder(&digest, CredentialKind::Telegram, self.now);
        let person = person.cloned().ok_or(phrase!("telegram-link-spent"))?;
        // Or else a guest could take over the owner's chat by sending them a link.
        let link = self.room.state.bot.accounts.get(&account);
        if let Some(other) = link.filter(|link| link.person != person) {
            return Err(phrase!("already-linked", person = &other.person).into());
        }
        let is_listed = link.is_some_and(|link| link.is_listed);
        self.emit(Audience::internal(), Fact::CredentialSpent { digest });
        self.link(&person, account, is_listed);
        Ok(person)
    }

    pub(super) fn link_listed(&mut self, owner: Option<Account>, approvers: &[Account]) {
        let linked = self.room.state.bot.accounts.clone();
        for (account, link) in linked.iter().filter(|(_, link)| link.is_listed) {
            let is_owner = link.person == ParticipantId::owner();
            if (is_owner && owner != Some(*account)) || (!is_owner && !approvers.contains(account)) {
                self.emit(Audience::internal(), Fact::Unlinked { person: link.person.clone() });
            }
        }
        let approvers = approvers.iter().filter(|account| Some(**account) != owner);
        for (account, role) in
            owner.iter().map(|it| (*it, Role::Owner)).chain(approvers.map(|it| (*it, Role::Approver)))
        {
            let link = self.room.state.bot.accounts.get(&account).cloned();
            let person = match (role, &link) {
                (Role::Owner, _) => ParticipantId::owner(),
                (_, Some(link)) if link.person == ParticipantId::owner() => continue,
                (_, Some(link)) => link.person.clone(),
                (_, None) => ParticipantId::of(account),
            };
            let has_role = self.room.role(&person).is_ok_and(|held| held >= role);
            if (has_role || self.give_role(&ParticipantId::owner(), &person, role, None).is_ok())
                && link.is_none_or(|link| link.person != person || !link.is_listed)
            {
                self.link(&person, account, true);
            }
        }
    }

    /// The account is listed in the environment, so the next start links it again.
    pub(crate) fn relinking(&self, person: &ParticipantId) -> Option<Phrase> {
        let mut links = self.room.state.bot.accounts.values();
        links.any(|link| link.person == *person && link.is_listed).then(|| phrase!("still-listed"))
    }

    /// Moves a person's account, and their place in the environment's list, to another name.
    pub(crate) fn move_link(&mut self, account: Account, to: &ParticipantId) {
        let is_listed = self.room.state.bot.accounts.get(&account).is_some_and(|link| link.is_listed);
        self.link(to, account, is_listed);
    }

    /// `name` is a conversation's, or `desk`. `None` unbinds.
    pub(crate) fn bind(&mut self, by: &ParticipantId, name: Option<&str>) -> Result<Phrase, Refusal> {
        let in_group = self.origin.as_ref().filter(|origin| origin.chat != origin.answers);
        let chat: Chat = in_group.ok_or(phrase!("bind-in-a-group"))?.chat;
        let view = match name.map(str::parse::<ConversationId>).transpose()? {
            None => None,
            Some(id) if id == ConversationId::DESK => Some(View::Desk),
            Some(id)
                if DESK_IN_OTHER_WORDS.contains(&&*id) && !self.room.state.roster.has_conversation(&id) =>
            {
                Some(View::Desk)
            }
            Some(id) if self.room.is_private(&id) => {
                return Err(phrase!("conversation-is-private", conversation = &id).into());
            }
            Some(id) => Some(View::Conversation(self.room.conversation(by, &id)?)),
        };
        let answer = match &view {
            None => phrase!("unbound"),
            Some(View::Desk) => phrase!("bound-to-desk"),
            Some(View::Conversation(id)) => phrase!("bound", conversation = id),
        };
        self.emit(Audience::internal(), Fact::Bound { chat, view });
        // Everyone there should know who reads along.
        self.origin.iter_mut().for_each(|origin| origin.answers = chat);
        Ok(answer)
    }
}
