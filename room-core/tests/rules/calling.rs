//! Who is called by what.

use room_core::budget::Usage;
use room_core::port::Failure;
use room_core::turn::Outcome;
use room_core::{Command, Fact, Post, Refusal};

use crate::world::{World, called, id};

#[test]
fn a_person_calls_from_anywhere_in_prose() {
    for (text, expected) in [
        ("**@codex** look", "codex"),
        ("_@codex_", "codex"),
        ("(@Codex)", "codex"),
        ("what do you think, @codex?", "codex"),
        ("ask @codex.", "codex"),
        ("@codex's turn", "codex"),
        ("@codex--please", "codex"),
        ("@codex and @codex again", "codex"),
        ("@critic/@codex", "critic codex"),
        ("＠ＣＯＤＥＸ hi", "codex"),
        ("请@codex看一下", "codex"),
        ("[@codex](https://x.test)", "codex"),
        ("# Title\r\n- @codex\r\n", "codex"),
        ("| a |\n|---|\n| @codex |", "codex"),
        ("> @claude said so\n@codex is that right?", "codex"),
        ("see https://x.test/@claude and @codex", "codex"),
        ("@all hi", "claude codex critic"),
        ("@todos olá", "claude codex critic"),
        ("bob@claude.ai", ""),
        ("josé@claude", ""),
        ("npm i @claude/sdk", ""),
        ("mail @claude.ai", ""),
        ("https://x.test/@claude", ""),
        ("https://x.test/?to=(@claude)", ""),
        ("`@claude`", ""),
        ("```\n@claude\n```", ""),
        ("~~~\n@claude", ""),
        ("> @claude", ""),
        ("> one\n> @claude", ""),
        ("\\@claude", ""),
        ("waiting on claude", ""),
        ("@claudette", ""),
        ("@claude-code", ""),
        ("@", ""),
    ] {
        assert_eq!(called(&World::new("routes.owner = ''").say(text)), expected, "{text:?}");
    }
}

#[test]
fn an_agent_calls_only_at_the_start_of_a_sentence_line_or_item() {
    for (text, expected) in [
        ("The owner has yet to approve @critic.", ""),
        ("Done. @codex, can you review this?", "codex"),
        ("@critic and @codex, please review", "codex critic"),
        ("@critic, @codex e @claude: revisem", "codex critic"),
        ("Next:\n- @codex writes the tests\n- ask @critic", "codex"),
        ("1. **@codex**: write the tests", "codex"),
        ("Here it is\n@codex review it", "codex"),
        ("Listo. ¿@codex, puedes revisarlo?", "codex"),
        ("完成了。@codex 请检查", "codex"),
        ("@codex please ask @critic", "codex"),
        ("@all review this", "codex critic"),
        ("@codex's version is better.", ""),
        ("Ask a reviewer, e.g. @codex.", ""),
        ("\"@codex do it\" is what you would write.", ""),
        ("`x` @codex knows", ""),
        ("| Who |\n|---|\n| @codex |", ""),
        ("> @codex do it", ""),
        ("@claude think harder", ""),
        ("@codex okay, now rewrite the intro in French", "codex"),
        ("@codex thanks, and please fix the tests", "codex"),
        ("@codex I will wait while you rewrite the intro", "codex"),
        ("@codex combinado, agora traduza o texto", "codex"),
        ("@codex ok?", "codex"),
        ("@codex ok thanks for checking please fix the tests", "codex"),
        ("@codex thanks for that now rewrite it in French", "codex"),
        ("@codex waiting for your review of the patch", "codex"),
        ("@codex aguardo sua revisão do texto", "codex"),
    ] {
        let mut world = World::new("");
        world.say("@claude go");
        let events = world.reply("claude", text);
        assert_eq!(called(&events), expected, "{text:?}");
        assert!(matches!(events[0].fact, Fact::Replied { confirmation: false, .. }), "{text:?}");
    }
}

#[test]
fn a_confirmation_is_labelled_and_calls_nobody() {
    for text in [
        "@codex okay, I will wait for the Owner",
        "@codex combinado",
        "@codex Got it, thanks!",
        "**@codex** Sounds good to me. I’ll wait.",
        "@codex Tá bom, fico no aguardo da aprovação.",
        "@codex de acuerdo, quedo a la espera",
        "@codex and @critic, thank you for the review",
        "@codex 👍",
        "@codex thanks for your review",
        "Noted.",
    ] {
        let mut world = World::new("");
        world.say("@claude go");
        let events = world.reply("claude", text);
        assert!(matches!(events[0].fact, Fact::Replied { confirmation: true, .. }), "{text:?}");
        assert_eq!(called(&events), "", "{text:?}");
    }
}

#[test]
fn the_caller_is_called_back_only_with_a_question() {
    for (text, expected) in [
        ("@claude here it is", ""),
        ("@claude which file?", "claude"),
        ("@claude here it is. Which one do you want?", "claude"),
        ("@claude okay, now rewrite the intro in French", ""),
        ("@claude here it is. @critic is it good?", "critic"),
        ("@claude see https://x.test/?q=1 and `a ? b : c`", ""),
    ] {
        let mut world = World::new("");
        world.say("@claude go");
        world.reply("claude", "@codex find it");
        assert_eq!(called(&world.reply("codex", text)), expected, "{text:?}");
    }
}

#[test]
fn the_route_applies_unless_the_message_is_for_someone_else() {
    for (author, text, expected) in [
        ("owner", "hello", "claude"),
        ("owner", "what does @Override do", "claude"),
        ("owner", "/clear", "claude"),
        ("owner", "@alll hello", ""),
        (
            "owner",
            &format!("{}@codex review", (0..30).map(|n| format!("@param{n} ")).collect::<String>()),
            "codex",
        ),
        ("owner", "@codex hello", "codex"),
        ("owner", "@mel hello", ""),
        ("mel", "hello", "codex"),
        ("gus", "hello", ""),
        ("gus", "@all hello", ""),
        ("gus", "@codex hello", "codex"),
    ] {
        let events = World::new("routes.member = '@Codex'").post(author, "general", text).unwrap();
        assert_eq!(called(&events), expected, "{author}: {text}");
    }
}

#[test]
fn a_slip_calls_nobody_and_offers_the_name_to_its_author_alone() {
    let mut world = World::new("routes.member = 'claude'");
    assert_eq!(called(&world.post("mel", "general", "@cluade hi").unwrap()), "");
    assert_eq!(
        world.read_by("mel"),
        ["@cluade hi", "Nobody here is called `@cluade`. Did you mean `@claude`?"]
    );
    assert_eq!(world.read_by("ana"), ["@cluade hi"]);
}

#[test]
fn a_removed_agent_is_nobody() {
    let mut world = World::new("agents.claude.enabled = false");
    assert_eq!(called(&world.say("hello")), "");
    assert_eq!(called(&world.say("@claude hello")), "");
    assert_eq!(world.notices(), ["`@claude` is turned off in this room, so it was not called."]);
}

#[test]
fn a_reply_calls_the_agent_that_it_answers() {
    let mut world = World::new("");
    let from_mel = world.post("mel", "general", "@codex hi").unwrap().remove(0);
    let from_codex = world.reply("codex", "Hello.").remove(0);
    let from_cleo = world.post("cleo", "cleo", "private").unwrap().remove(0);
    let mut reply = |parent: room_core::Event| {
        world.decide(Post { parent: Some(parent.seq), ..Post::new(id("owner"), "why?") }.into())
    };

    let events = reply(from_codex.clone()).unwrap();
    assert_eq!((called(&events).as_str(), events[0].place.parent), ("codex", Some(from_codex.seq)));
    assert_eq!(called(&reply(from_mel).unwrap()), "");
    assert_eq!(reply(from_cleo), Err(Refusal::UnknownMessage));
}

#[test]
fn each_reply_records_its_round_and_parent() {
    let mut world = World::new("");
    let asked = world.say("@claude go")[0].seq;
    let first = world.reply("claude", "@codex go on").remove(0);
    let last = world.reply("codex", "The end.");
    assert_eq!((first.place.round, first.place.parent), (Some(asked), Some(asked)));
    assert_eq!((last[0].place.round, last[0].place.parent), (Some(asked), Some(first.seq)));
    assert_eq!(last.last().unwrap().fact, Fact::RoundEnded);
}

#[test]
fn an_agent_may_stay_silent() {
    let mut world = World::new("");
    world.say("@claude @codex anything?");
    world.reply("claude", " [silent]\n");
    world.reply("codex", "");
    assert_eq!((world.replies(), world.outcomes()), (0, vec![Outcome::Silent; 2]));
}

#[test]
fn each_failure_gets_one_notice_which_calls_nobody() {
    let mut world = World::new("timezone = 'America/Sao_Paulo'");
    world.say("@all hi");
    let resets_at = Some("2027-01-02T18:00:00Z".parse().unwrap());
    world.finish("claude", Usage::default(), Err(Failure::LoggedOut { cure: "@codex run `login`.".into() }));
    world.finish("codex", Usage::default(), Err(Failure::LoggedOut { cure: "Run `codex login`.".into() }));
    world.finish("critic", Usage::default(), Err(Failure::OutOfQuota { resets_at }));
    assert_eq!(
        world.notices(),
        [
            "claude could not reply: it is not logged in. @codex run `login`.",
            "codex could not reply: it is not logged in. Run `codex login`.",
            "critic could not reply: it is out of quota until 15:00 -03 on 2027-01-02. Ask again then, or ask another agent.",
        ]
    );
    assert_eq!(world.room.turns().count(), 0);
}

#[test]
fn messages_wait_for_a_busy_agent_in_order() {
    let mut world = World::new("");
    let asked = ["one", "two", "three", "four"].map(|text| world.say(text)[0].seq);
    assert_eq!(world.running(), ["claude"]);
    let answered = asked.map(|_| world.reply("claude", "Here.")[0].place.parent.unwrap());
    assert_eq!(answered, asked);
}

#[test]
fn a_reply_that_comes_after_stop_is_not_posted() {
    let mut world = World::new("");
    world.say("hello");
    let turn = world.turn("claude");
    world.say("/stop");
    world.decide(Command::reply(turn, "@codex too late")).unwrap();
    assert_eq!((world.replies(), world.outcomes()), (0, vec![Outcome::Stopped]));
}
