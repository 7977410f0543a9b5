//! The desk's tools, files and commands.

use std::fs;

use futures_util::StreamExt;
use room::agents::Scripted;
use room::core::api::{Decision, NewMessage};
use room::core::approval::{ApprovalId, Choice, Verdict};
use room::core::{Attachment, MAX_FILE_BYTES, Role, Seq};
use room_testkit::Telegram;
use room_tui::Client;

use crate::cli::{outcome, project, run};
use crate::inside::{Inside, patiently};
use crate::shop::{CUSTOMER, OWNER, PNG, Shop};

#[tokio::test]
async fn a_customers_agent_reads_only_that_customers_notes() {
    let shop = Shop::open("").await;
    shop.say("@claude say:TOOL: notes | the team's secret").await;
    shop.telegram.user(43, "Carl").say("say:TOOL: notes | Carl's secret");
    shop.customer.say("say:Let me save that.\nTOOL: notes | Cleo's own");
    shop.settle().await;
    shop.customer.say("say:TOOL: notes | list");
    shop.settle().await;
    let draft = shop.room.owner().approvals().await.unwrap().pop().unwrap().text;
    assert!(draft.contains("Cleo's own") && !draft.contains("secret"), "{draft}");
    let drafts = shop.room.owner().events(Some("tg-42"), Seq(0), 100).await.unwrap();
    assert_eq!(
        drafts.iter().filter(|it| it.text().contains("Let me save")).count(),
        1,
        "only the customer said so"
    );
}

#[tokio::test]
async fn a_correction_goes_into_the_base_and_serves_the_next_customer() {
    let shop = Shop::open("").await;
    let owner = shop.room.owner();
    shop.customer.say("Do you deliver to the Azores?");
    shop.settle().await;
    assert_eq!(owner.approvals().await.unwrap()[0].sources, Some(vec![]));
    assert!(shop.prompts.lock().unwrap()[0].input.ends_with("> No entry matches.\n"));
    owner.decide(ApprovalId(1), Choice::Approve(Some("Yes Cleo, by boat.".into()))).await.unwrap();
    shop.telegram.wait_for(OWNER, "Any customer may get this").await;
    shop.owner.say("/edit 2 Do you deliver to the Azores?\nYes, by boat.");
    shop.owner.say("/approve 3");
    shop.settle().await;
    let base = fs::read_to_string(shop.folder.path().join("answers.md")).unwrap();
    assert!(base.contains("Yes, by boat.") && !base.contains("Cleo"), "{base}");

    shop.telegram.user(43, "Carl").say("hello, can you deliver to azores");
    shop.settle().await;
    assert_eq!(
        owner.approvals().await.unwrap()[0].sources,
        Some(vec!["Do you deliver to the Azores?".into()])
    );
    assert!(shop.prompts.lock().unwrap()[1].input.contains("> Yes, by boat."));
    assert_eq!(shop.chat(CUSTOMER).await, ["Yes Cleo, by boat."]);

    // The entry's heading is Cleo's words, and it has been in Carl's conversation too.
    assert!(
        owner
            .forget("tg-42".parse().unwrap())
            .await
            .unwrap()
            .copies
            .iter()
            .any(|it| it.starts_with("1 entry"))
    );
    owner.forget("tg-43".parse().unwrap()).await.unwrap();
    for file in fs::read_dir(shop.folder.path().join(".room")).unwrap().flatten() {
        assert!(!String::from_utf8_lossy(&fs::read(file.path()).unwrap()).contains("Azores"), "{file:?}");
    }
}

#[tokio::test]
async fn the_tools_have_portuguese_names_and_a_ticket_reaches_the_inbox() {
    let shop = Shop::open("agents.claude.tools = ['base', 'chamado']").await;
    shop.customer.say("say:FERRAMENTA: chamado | Reembolso do pedido 7");
    shop.telegram.wait_for(OWNER, "Ticket 1, by claude\nReembolso do pedido 7").await;
    shop.telegram.wait_for(OWNER, "It is ticket 1.").await;
    shop.owner.say("/history tg-42");
    assert!(
        shop.telegram
            .wait_for(OWNER, "The last messages")
            .await
            .text
            .ends_with("Ticket 1, by claude\nReembolso do pedido 7")
    );
    let inbox = shop.room.owner().inbox().await.unwrap();
    assert_eq!(
        (&*inbox.tickets[0].text, inbox.waiting[0].name.as_deref()),
        ("Reembolso do pedido 7", Some("Cleo"))
    );
}

#[tokio::test]
async fn a_live_setting_reaches_the_next_prompt() {
    let shop = Shop::open("").await;
    for text in ["/config agents.claude.model opus", "/config agents.claude.persona Rhyme.", "@claude hi"] {
        shop.say(text).await;
    }
    shop.settle().await;
    let prompt = shop.prompts.lock().unwrap().pop().unwrap();
    assert!(prompt.model.as_deref() == Some("opus") && prompt.instructions.contains("Rhyme."));
}

#[tokio::test]
async fn of_two_approvers_at_once_one_sends_and_the_other_is_told_who() {
    let shop = Shop::open("").await;
    shop.room
        .owner()
        .issue(room::core::access::CredentialKind::Token, "ana".parse().unwrap(), Some(Role::Approver))
        .await
        .unwrap();
    shop.customer.say("Hello?");
    shop.settle().await;
    let (ana, owner) = (shop.room.seat("ana".parse().unwrap()), shop.room.owner());
    let (first, second) =
        tokio::join!(ana.decide(ApprovalId(1), Choice::Approve(None)), owner.post("general", "/approve 1"));
    let refusal = first.and(second).unwrap_err().to_string();
    assert!(refusal.contains("approved by owner"), "{refusal}");
    assert_eq!(shop.chat(CUSTOMER).await, ["Draft."]);
}

#[tokio::test]
async fn the_desks_routes_and_files_are_for_those_who_may_see_them() {
    let room = Inside::with_bot("routes.customer = ''", Scripted::new(|_| Ok("".into()))).await;
    let tokens = [
        room.token_for("cleo", Role::Customer).await,
        room.token_for("carl", Role::Customer).await,
        room.token_for("mel", Role::Member).await,
    ];
    let [cleo, carl, mel] = tokens.each_ref().map(|token| Client::new(&room.url, token).unwrap());
    let post = async |files| {
        cleo.post(&"cleo".parse().unwrap(), &NewMessage { files, ..NewMessage::default() }).await
    };
    let seq = post(vec![
        Attachment::new("../<b>é\".png", PNG),
        Attachment::new("x.png", &b"<svg onload=alert(1)>"[..]),
    ])
    .await
    .unwrap();

    let get = async |token: &str, index| {
        let request = reqwest::Client::builder()
            .no_proxy()
            .build()
            .unwrap()
            .get(format!("{}/api/v1/files/{seq}/{index}", room.url));
        let answer = request.bearer_auth(token).send().await.unwrap();
        let header = |name| answer.headers().get(name).map_or("", |it| it.to_str().unwrap());
        (
            format!(
                "{} {} {}",
                answer.status().as_u16(),
                header("content-type"),
                header("content-disposition")
            ),
            answer.bytes().await.unwrap(),
        )
    };
    assert_eq!(
        get(&room.token, 0).await,
        ("200 image/png inline; filename*=UTF-8''%3Cb%3E%C3%A9%22%2Epng".into(), PNG.into())
    );
    assert_eq!(
        get(&tokens[0], 1).await.0,
        "200 application/octet-stream attachment; filename*=UTF-8''x%2Epng"
    );
    for (token, index) in [(&tokens[1], 0), (&tokens[2], 0), (&room.token, 2)] {
        assert!(get(token, index).await.0.starts_with("404"));
    }
    for files in
        [vec![Attachment::new("big", vec![1; MAX_FILE_BYTES + 1])], vec![Attachment::new("a", PNG); 11]]
    {
        assert!(post(files).await.unwrap_err().to_string().starts_with("A file may be 20 MB at most"));
    }
    let approve = Decision { verdict: Verdict::Approved, text: None };
    for client in [&cleo, &carl, &mel] {
        assert!(client.inbox().await.is_err() && client.forget(&"cleo".parse().unwrap()).await.is_err());
        assert!(client.decide(ApprovalId(1), &approve).await.is_err());
    }
    assert_eq!(room.client().inbox().await.unwrap().waiting.len(), 1);
}

#[tokio::test]
async fn a_guest_who_leaves_loses_their_open_socket() {
    let room = Inside::empty().await;
    let guest = Client::new(&room.url, &room.token_for("gus", Role::Guest).await).unwrap();
    let frames = guest.subscribe(Seq(u64::MAX)).await.unwrap();
    guest.post(&"general".parse().unwrap(), &"/leave".into()).await.unwrap();
    room.say("after").await;
    assert_eq!(patiently(frames.collect::<Vec<_>>()).await, []);
}

const DRAFTER: &str = "
[agents.drafter]
engine = 'command'
command = ['/bin/sh', '-c', 'printf \"A draft\\033[2J\"']
tools = ['answers']
[routes]
customer = 'drafter'
";

#[tokio::test]
async fn a_shop_runs_from_the_command_line() {
    let (project, _folder) = project("");
    let mut session = String::new();
    let mut show = async |args: &[&str]| {
        let (status, output) = run(&project, args).await;
        session += &format!("$ room {}\n{output}[{status}]\n\n", args.join(" "));
    };
    show(&["init", "support"]).await;
    show(&["answers", "search", "is this a bot?"]).await;
    show(&["answers", "search", "--json", "when", "are", "you", "open"]).await;
    let toml = fs::read_to_string(project.folder.join("room.toml")).unwrap();
    fs::write(project.folder.join("room.toml"), toml + "burst_seconds = 0\n" + DRAFTER).unwrap();
    fs::write(project.folder.join("order.txt"), "xyzzy in a file").unwrap();

    let room = project.serve().await;
    let token = run(&project, &["token", "cleo", "--role", "customer"]).await.1;
    let ask = async |args: &[&str]| {
        assert_eq!(outcome(project.room(args).env("ROOM_TOKEN", token.trim())).await.0, 0);
        while room.client.approvals().await.unwrap().is_empty() {}
    };
    patiently(ask(&["send", "Can I talk to a human? xyzzy", "--file", "order.txt"])).await;
    show(&["approvals"]).await;
    show(&["send", "--in", "cleo", "--wait", "@drafter shorter"]).await;
    show(&["approve", "1"]).await;
    show(&["approve", "2", "--text", "- Yes, xyzzy."]).await;
    show(&["approvals"]).await;
    show(&["reject", "3"]).await;
    show(&["reject", "9"]).await;
    show(&["send", "--file", "missing.txt"]).await;
    show(&["open", "--telegram"]).await;
    assert!(
        outcome(project.room(&["log"]).env("ROOM_TOKEN", token.trim()))
            .await
            .1
            .ends_with("owner: - Yes, xyzzy. (reply)\n")
    );

    let holding = || {
        let files = fs::read_dir(project.folder.join(".room")).unwrap().flatten();
        files
            .filter(|file| fs::read(file.path()).is_ok_and(|bytes| bytes.windows(5).any(|it| it == b"xyzzy")))
            .count()
    };
    assert!(holding() > 0);
    show(&["forget", "clea"]).await;
    show(&["forget", "cleo"]).await;
    assert_eq!(holding(), 0);
    insta::assert_snapshot!(session);
}

#[tokio::test]
async fn doctor_spots_what_is_wrong_with_the_bot_and_a_link_links() {
    let telegram = Telegram::start().await;
    let (project, _folder) = project(&format!(
        "agents = {{ claude.enabled = false, codex.enabled = false }}\ntelegram.api_url = '{}'",
        telegram.url()
    ));
    let doctor = async |env: &str| {
        fs::write(project.folder.join(".env"), env).unwrap();
        let (status, output) = run(&project, &["doctor"]).await;
        assert!(!output.contains("only-for-the-tests"));
        format!("{status} {}", output.lines().find(|line| line.contains(" telegram ")).unwrap())
    };
    let token = format!("ROOM_TELEGRAM_TOKEN={}\r\n", telegram.token());
    for bad in ["ROOM_TELEGRAM_TOKEN=7000000001:wrong", "ROOM_TELEGRAM_TOKEN=@my_bot"] {
        assert_eq!(
            doctor(bad).await,
            "1 ✗ telegram  This is not a working bot token. Copy it again from @BotFather."
        );
    }
    assert!(doctor(&format!("{token}ROOM_OWNER_TELEGRAM_ID=@olga")).await.contains("numeric ids"));
    let ids = doctor(&format!("{token}ROOM_APPROVER_TELEGRAM_IDS=2, 3")).await;
    assert!(ids.ends_with("should read ROOM_APPROVER_TELEGRAM_IDS='value', with those quotes."), "{ids}");
    assert_eq!(doctor(&token).await, "0 ✓ telegram  @room_test_bot");
    telegram.set_privacy(true);
    assert!(doctor(&token).await.contains("privacy mode is on"));

    let room = project.serve().await;
    let link = patiently(async {
        loop {
            if let Ok(link) = room.client.telegram_link().await {
                break link;
            }
        }
    });
    let link = link.await;
    telegram
        .user(5, "Olga")
        .say(&format!("/start {}", link.strip_prefix("https://t.me/room_test_bot?start=").unwrap()));
    telegram.wait_for(5, "You are owner here").await;
}
