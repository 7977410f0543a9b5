use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use room_core::chat::COMMANDS;
use room_core::{Language, Phrase};

/// Each key, with the arguments that its message uses.
fn messages(language: Language) -> BTreeMap<&'static str, BTreeSet<&'static str>> {
    let path = format!("{}/words/{}.ftl", env!("CARGO_MANIFEST_DIR"), language.tag());
    let text: &'static str = fs::read_to_string(path).unwrap().leak();
    let (mut messages, mut key) = (BTreeMap::<_, BTreeSet<_>>::new(), "");
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with(char::is_alphabetic) {
            key = line.split(' ').next().unwrap();
        }
        messages
            .entry(key)
            .or_default()
            .extend(line.split('$').skip(1).map(|it| it.split(' ').next().unwrap()));
    }
    messages
}

fn source(folder: &Path) -> String {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .filter(|path| path.is_dir() || path.extension().is_some_and(|it| it == "rs"))
        .map(|path| if path.is_dir() { source(&path) } else { fs::read_to_string(path).unwrap() })
        .collect()
}

#[test]
fn every_language_has_every_message_with_the_same_arguments() {
    for language in Language::ALL {
        assert_eq!(messages(language), messages(Language::En));
        for (key, arguments) in messages(language) {
            let said = Phrase::Message(key, arguments.into_iter().map(|name| (name, 7u32.into())).collect())
                .say(language);
            assert!(said != key && !said.contains(['{', '$']) || key == "expired", "{key}: {said}");
        }
    }
}

#[test]
fn the_code_and_the_words_name_the_same_messages() {
    let crates = ["room-core", "room-runtime", "room-telegram", "room-tui", "room-web"];
    let code: String = crates
        .map(|it| source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(it).join("src")))
        .concat();
    let calls = code
        .split("phrase!(")
        .skip(1)
        .filter_map(|call| call.trim_start().strip_prefix('"')?.split('"').next());
    let used: BTreeSet<String> =
        calls.map(Into::into).chain(COMMANDS.iter().map(|it| format!("about-{}", it.name))).collect();
    let known: BTreeSet<String> = messages(Language::En).into_keys().map(Into::into).collect();
    assert_eq!(used.symmetric_difference(&known).collect::<Vec<_>>(), [""; 0]);
}
