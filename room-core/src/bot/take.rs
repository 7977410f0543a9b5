//! Posts a message to the bot, once it is known whose it is and where it belongs.

use super::{Inbound, Refers};
use crate::approval::ApprovalId;
use crate::chat::{self, Form};
use crate::room::Decision;
use crate::{ConversationId, Event, Fact, ParticipantId, Post, Refusal, Role, phrase};

impl<'a> Decision<'a> {
    pub(super) fn take(
        &mut self,
        inbound: Inbound,
        author: ParticipantId,
        role: Role,
        conversation: ConversationId,
        earlier: Option<&'a Event>,
    ) -> Result<(), Refusal> {
        let parent = earlier.filter(|event| self.room.may_reply_to(&author, &conversation, event));
        let is_own =
            parent.is_some_and(|it| matches!(&it.fact, Fact::Posted { author: by, .. } if *by == author));
        let Inbound { text, files, refers, .. } = inbound;
        let text = match (earlier.map(|event| &event.fact), refers) {
            (Some(Fact::Proposed { proposal, .. }), Refers::Reply(_)) if role >= Role::Member => {
                numbered(text, proposal.id)
            }
            _ => text,
        };
        let post =
            Post { author, conversation, text, files, parent: parent.map(|event| event.seq), topic: None };
        match refers {
            Refers::Edit(_)
                if is_own && post.files.is_empty() && parent.is_some_and(|it| it.text() == post.text) =>
            {
                Ok(())
            }
            Refers::Edit(_) if is_own || role == Role::Customer => {
                match self.check_post(&post) {
                    // A caption was taken off.
                    Err(Refusal::Empty) => return Ok(()),
                    checked => checked?,
                };
                self.write(post, role, Form::Edit);
                Ok(())
            }
            Refers::Edit(_) => Err(phrase!("edit-ignored").into()),
            _ => {
                let (author, conversation) = (post.author.clone(), post.conversation.clone());
                self.post(post)?;
                self.say_where_it_went(&author, role, &conversation);
                Ok(())
            }
        }
    }

    /// A phone has no composer to show that what was meant for a customer stays with the team.
    fn say_where_it_went(&mut self, author: &ParticipantId, role: Role, conversation: &ConversationId) {
        let has = |is_it: fn(&Fact) -> bool| self.events.iter().any(|event| is_it(&event.fact));
        let is_plain =
            has(|it| matches!(it, Fact::Posted { .. })) && !has(|it| matches!(it, Fact::Called(_)));
        let private = self.origin.as_ref().filter(|origin| origin.chat == origin.answers);
        let Some(chat) = private.map(|origin| origin.chat).filter(|_| is_plain && role >= Role::Approver)
        else {
            return;
        };
        if self.room.customer_of(conversation).is_some() {
            self.tell(chat, &phrase!("saved-as-note", customer = conversation));
        } else if let Some(customer) = self.room.waiting_for(author) {
            self.tell(chat, &phrase!("went-to-general", customer = customer));
        }
    }
}

/// A command about an approval that is sent as a reply to its card needs no number.
fn numbered(text: String, id: ApprovalId) -> String {
    let Ok(Some((command, rest))) = chat::parse(&text) else { return text };
    let given = rest.split_whitespace().next().and_then(|it| it.trim_start_matches('#').parse().ok());
    // In `/edit 10 to 14`, another number is the start of the text.
    let is_numbered = given.is_some_and(|number: u32| number == id.0 || command.name != "edit");
    let takes_one = command.arguments.split(' ').next() == Some("N");
    if takes_one && !is_numbered { format!("/{} {id} {rest}", command.name) } else { text }
}
