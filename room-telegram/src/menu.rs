//! Keeps each chat's menu of commands in step with its person's role. Customers get the default one, which
//! names nothing of the team's.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use room_core::chat::COMMANDS;
use room_core::settings::Strangers;
use room_core::{Role, Room, phrase};

use crate::Context;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Telegram refuses a menu for someone who has not started the bot yet.
const AGAIN_AFTER: Duration = Duration::from_secs(60);

type Menu = Vec<(String, String)>;

pub(crate) async fn run(context: &Context) -> Infallible {
    let (mut set, mut commits) = (BTreeMap::<Option<i64>, Menu>::new(), context.room.commits());
    let mut refused = BTreeMap::new();
    loop {
        context.online().await;
        let mut wanted: BTreeMap<_, _> = set.keys().map(|chat| (*chat, Menu::new())).collect();
        wanted.extend(context.room.read(menus));
        refused.retain(|_, at: &mut tokio::time::Instant| at.elapsed() < AGAIN_AFTER);
        for (chat, menu) in wanted {
            if set.get(&chat) != Some(&menu) && !refused.contains_key(&chat) {
                match context.api.set_commands(chat, &menu).await {
                    Ok(()) => drop(set.insert(chat, menu)),
                    Err(_) => drop(refused.insert(chat, tokio::time::Instant::now())),
                }
            }
        }
        tokio::time::sleep(LOOK_EVERY).await;
        let _ = commits.changed().await;
    }
}

fn menus(room: &Room) -> BTreeMap<Option<i64>, Menu> {
    let (language, strangers) = (room.settings().language, room.settings().telegram.strangers);
    let join = COMMANDS.iter().find(|it| it.name == "join" && strangers == Strangers::Guest);
    let join = join.map(|it| (it.name_in(language), it.about()));
    let default = [("start", phrase!("about-start"))].into_iter().chain(join);
    let default = default.map(|(name, about)| (name.into(), about.say(language))).collect();
    let own = room.accounts().map(|(account, person)| {
        let role = room.role(person).unwrap_or(Role::Customer);
        let offered = COMMANDS.iter().filter(|command| command.is_offered(role));
        (Some(account.0), offered.map(|it| (it.name_in(language).into(), it.about().say(language))).collect())
    });
    own.chain([(None, default)]).collect()
}
