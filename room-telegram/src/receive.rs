//! Turns an update into a command, and stores it.

use jiff::Timestamp;
use room_core::bot::{Account, Chat, Inbound, News, Refers, Sender};
use room_core::{Attachment, Command, Language, Loss, Role};
use room_runtime::{Error, Names};

use crate::api::{Fault, File, Message, Update, What};
use crate::{Backoff, Context, button};

const DOWNLOAD_TRIES: usize = 3;

/// Fails only if the room could not store it.
pub(crate) async fn receive(context: &Context, username: &str, update: Update) -> Result<(), Error> {
    let key = format!("telegram/{}/update/{}", context.api.bot_id(), update.id);
    let (news, alias) = match update.what {
        What::Press(press) => return button::press(context, press, key).await,
        What::Message(message) => {
            let name = context.name(message.to.chat, message.id);
            (read(context, username, message, &key, false).await?, Some((name, None)))
        }
        What::Edit(message) => (read(context, username, message, &key, true).await?, None),
        What::Moved { from, to } => (Some(News::Moved { from, to }), None),
        What::Membership { chat, is_in: false } => (Some(News::Left { chat }), None),
        What::Membership { .. } | What::Other => (None, None),
    };
    match news {
        Some(news) => context.room.ask(Command::Bot(news), Names { key: Some(key), alias }).await,
        None => Ok(()),
    }
}

/// `None` for what is not meant for the room.
async fn read(
    context: &Context,
    username: &str,
    message: Message,
    key: &str,
    is_edit: bool,
) -> Result<Option<News>, Error> {
    let Message { id, to, from, text, is_forwarded, reply_to, file, .. } = message;
    let Some(from) = from.filter(|user| !user.is_bot) else { return Ok(None) };
    let (chat, account) = (Chat { id: to.chat, thread: to.thread }, Account(from.id));
    let is_insider = context.room.read(|room| {
        room.person_of(account)
            .is_some_and(|person| room.role(&person).is_ok_and(|role| role > Role::Customer))
    });
    let text = match is_forwarded && is_insider {
        // Someone else's words run no command and call no agent.
        true => text.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
        false => match without_bot_name(&text, username) {
            Some(text) => text,
            None if chat == account.into() => text,
            None => return Ok(None),
        },
    };
    let find = async |message| context.room.find(context.name(to.chat, message)).await;
    let refers = match reply_to {
        _ if is_edit => Refers::Edit(find(id).await?),
        Some(reply) => Refers::Reply(find(reply.id).await?),
        None => Refers::Nothing,
    };
    let files = match file.filter(|_| !is_edit) {
        Some(_) if context.room.find(key.into()).await?.is_some() => return Ok(None),
        Some(file) => vec![fetch(context, chat, account, file).await],
        None => Vec::new(),
    };
    let language = from.language.as_deref().and_then(Language::tagged);
    let sender = Sender { account, name: from.name, username: from.username, language };
    Ok(Some(News::Message(Inbound { chat, sender, text, files, refers })))
}

/// `/stop@this_bot` is `/stop`. `None` for a command to another bot.
fn without_bot_name(text: &str, username: &str) -> Option<String> {
    let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    match first.split_once('@').filter(|_| first.starts_with('/')) {
        Some((command, bot)) => bot.eq_ignore_ascii_case(username).then(|| [command, rest].concat()),
        None => Some(text.into()),
    }
}

async fn fetch(context: &Context, chat: Chat, account: Account, file: File) -> Attachment {
    let size = file.size.unwrap_or_default();
    let lost = |loss| Attachment::lost(&file.name, size, loss);
    if let Err(loss) = context.room.read(|room| room.wants_file(chat, account, size, Timestamp::now())) {
        return lost(loss);
    }
    let mut backoff = Backoff::default();
    for tries_left in (0..DOWNLOAD_TRIES).rev() {
        match context.api.download(&file.id).await {
            Ok(content) => return Attachment::new(&file.name, content),
            Err(Fault::TooBig) => return lost(Loss::TooLarge),
            Err(Fault::Unreachable(_) | Fault::Unknown(_) | Fault::Wait(_)) if tries_left > 0 => {
                backoff.wait().await
            }
            Err(_) => break,
        }
    }
    lost(Loss::Download)
}
