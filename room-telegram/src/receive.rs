//! Turns an update into a command, and stores it.

use jiff::Timestamp;
use room_core::bot::{Account, Chat, Inbound, News, Refers, Sender};
use room_core::{Attachment, Command, Language, Loss, MAX_UPLOAD_BYTES, Role};
use room_runtime::{Error, Names};

use crate::api::{Fault, File, Message, Update, What};
use crate::{Backoff, Context, button};

const DOWNLOAD_TRIES: usize = 3;

/// `rest` are the other messages of its album. Fails only if the room could not store it.
pub(crate) async fn receive(
    context: &Context,
    username: &str,
    update: Update,
    rest: Vec<Message>,
) -> Result<(), Error> {
    let key = format!("telegram/{}/update/{}", context.api.bot_id(), update.id);
    let mut aliases = Vec::new();
    let news = match update.what {
        What::Press(press) => return button::press(context, press, key).await,
        // Its files need not be fetched again.
        _ if context.room.find(key.clone()).await?.is_some() => None,
        What::Message(message) => {
            aliases.extend([&message].into_iter().chain(&rest).map(|it| context.name(it.to.chat, it.id)));
            aliases.extend(album_name(context, &message));
            let refers = refers(context, &message).await?;
            read(context, username, message, rest, refers).await
        }
        What::Edit(mut message) => {
            let original = context.room.find(context.name(message.to.chat, message.id)).await?;
            let sizes = context.room.view(|_, records| {
                let files =
                    original.and_then(|seq| records.get(seq)).into_iter().flat_map(|event| &event.files);
                files.map(|file| file.size).collect::<Vec<_>>()
            });
            // An edit names its file whether or not that has changed.
            let sizes = sizes.await?;
            message.file.take_if(|file| file.size.is_none_or(|size| sizes.contains(&size)));
            read(context, username, message, rest, Refers::Edit(original)).await
        }
        What::Moved { from, to } => Some(News::Moved { from, to }),
        What::Membership { chat, is_in: false } => Some(News::Left { chat }),
        What::Membership { .. } | What::Other => None,
    };
    match news {
        Some(news) => {
            context.room.ask(Command::Bot(news), Names { key: Some(key), aliases, event: None }).await
        }
        None => Ok(()),
    }
}

fn album_name(context: &Context, message: &Message) -> Option<String> {
    Some(format!("telegram/{}/{}/album/{}", context.api.bot_id(), message.to.chat, message.album.as_ref()?))
}

/// A part that comes after its album was stored counts as a reply to it, and so goes nowhere else.
async fn refers(context: &Context, message: &Message) -> Result<Refers, Error> {
    if let Some(name) = album_name(context, message)
        && let Some(album) = context.room.find(name).await?
    {
        return Ok(Refers::Reply(Some(album)));
    }
    Ok(match message.reply_to {
        Some(reply) => Refers::Reply(context.room.find(context.name(message.to.chat, reply)).await?),
        None => Refers::Nothing,
    })
}

/// `None` for what is not meant for the room.
async fn read(
    context: &Context,
    username: &str,
    first: Message,
    rest: Vec<Message>,
    refers: Refers,
) -> Option<News> {
    let from = first.from.clone().filter(|user| !user.is_bot)?;
    let (chat, account) = (Chat { id: first.to.chat, thread: first.to.thread }, Account(from.id));
    let is_insider = context.room.read(|room| {
        room.person_of(account)
            .is_some_and(|person| room.role(&person).is_ok_and(|role| role > Role::Customer))
    });
    let is_quote = first.is_forwarded && is_insider;
    let (texts, sent): (Vec<_>, Vec<_>) =
        [first].into_iter().chain(rest).map(|it| (it.text, it.file)).unzip();
    let text = texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
    let text = match without_bot_name(&text, username) {
        // Someone else's words run no command, and their mentions call nobody.
        _ if is_quote => text.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
        Some(text) => text,
        None if chat == account.into() => text,
        None => return None,
    };
    let mut files: Vec<Attachment> = Vec::new();
    for file in sent.into_iter().flatten() {
        let before = files.iter().filter(|it| it.lost.is_none()).map(|it| it.size).sum();
        files.push(fetch(context, chat, account, file, before).await);
    }
    let language = from.language.as_deref().and_then(Language::tagged);
    let sender = Sender { account, name: from.name, username: from.username, language };
    Some(News::Message(Inbound { chat, sender, text, files, refers }))
}

/// `/stop@this_bot` is `/stop`. `None` for a command to another bot.
fn without_bot_name(text: &str, username: &str) -> Option<String> {
    let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    match first.split_once('@').filter(|_| first.starts_with('/')) {
        Some((command, bot)) => bot.eq_ignore_ascii_case(username).then(|| [command, rest].concat()),
        None => Some(text.into()),
    }
}

/// `before` is the size of the same message's files so far.
async fn fetch(context: &Context, chat: Chat, account: Account, file: File, before: u64) -> Attachment {
    let size = file.size.unwrap_or_default();
    let lost = |loss| Attachment::lost(&file.name, size, loss);
    if before + size > MAX_UPLOAD_BYTES as u64 {
        return lost(Loss::TooLarge);
    }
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
