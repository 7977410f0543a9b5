//! A customer asks; the team consults Codex, edits and approves, all on Telegram; the customer gets that text.
//!
//! The approver acts as a person would, on nothing but what their phone shows. So the story also goes through
//! when the room is killed in the middle of it.

use std::fs;

use room::core::Seq;
use room::core::api::Kind;
use room_testkit::{Answer, Cli, Home, Model, Person, Sent, Telegram, wait_until};
use room_tui::Client;

use crate::binary::Project;
use crate::cli::run;
use crate::shop::PNG;

const APPROVER: i64 = 2;
const CUSTOMER: i64 = 42;
const QUESTIONS: [&str; 2] = ["Hello there", "How long does shipping take to Zanzibar?"];
pub const DRAFT: &str = "It takes three days, unapproved.";
pub const REVIEW: &str = "The base says working days.";
const APPROVED: &str = "Three working days: 2*3*4 <ok> & that's _all_\n\n- Zanzibar too";
const AS_SHOWN: &str = "Three working days: 2*3*4 <ok> & that's all\n\n- Zanzibar too";
pub const STAGES: usize = 4;

pub struct Story {
    pub telegram: Telegram,
    approver: Person,
    /// The messages on the approver's phone that have been dealt with.
    read: Vec<i32>,
}

impl Story {
    /// Writes the room's files. `agents` is more of its room.toml.
    pub async fn set(project: &Project, agents: &str) -> Self {
        let telegram = Telegram::start().await;
        let write = |name, text: String| fs::write(project.folder.join(name), text).unwrap();
        write(
            "room.toml",
            format!(
                "profile = 'support'\ndesk.burst_seconds = 0\ntelegram.api_url = '{}'\n{agents}",
                telegram.url()
            ),
        );
        write(
            ".env",
            format!("ROOM_TELEGRAM_TOKEN={}\nROOM_APPROVER_TELEGRAM_IDS={APPROVER}\n", telegram.token()),
        );
        write("answers.md", "# Shipping\nQ: How long does shipping take?\nThree working days.\n".into());
        let approver = telegram.user(APPROVER, "Ana");
        approver.unblock();
        approver.say("/start");
        Self { telegram, approver, read: Vec::new() }
    }

    /// `begin` is told the number of each stage.
    pub async fn play(&mut self, begin: impl Fn(usize)) {
        begin(0);
        let customer = self.telegram.user(CUSTOMER, "Cleo");
        for question in QUESTIONS {
            customer.say(question);
        }
        let mut card = self.card(QUESTIONS[1]).await;

        begin(1);
        loop {
            self.approver.reply(card.id, "@codex is this right?");
            let answer = self
                .next(|it| [REVIEW, "not posted", "may be missing"].iter().any(|part| it.text.contains(part)))
                .await;
            if answer.text.contains(REVIEW) {
                break;
            }
            self.approver.say("/inbox");
            card = self.card(QUESTIONS[1]).await;
        }

        begin(2);
        self.approver.say(&format!("/editar {} {APPROVED}", number(&card)));
        let card = self.card(AS_SHOWN).await;

        begin(3);
        self.approver.press(&card, "Approve");
        self.approver.say(&format!("/aprovar {}", number(&card)));
        self.next(|it| it.text.contains("approved by tg-2") || it.text.contains("may be missing")).await;
    }

    /// Where the phone says that something is missing, asks for it again.
    async fn card(&mut self, text: &str) -> Sent {
        loop {
            let next = self
                .next(|it| {
                    (it.text.contains(text) && !it.buttons.is_empty()) || it.text.contains("may be missing")
                })
                .await;
            if !next.buttons.is_empty() {
                return next;
            }
            self.approver.say("/inbox");
        }
    }

    async fn next(&mut self, is_it: impl Fn(&Sent) -> bool) -> Sent {
        let unread =
            || self.telegram.sent(APPROVER).into_iter().find(|it| !self.read.contains(&it.id) && is_it(it));
        let found = wait_until("the approver's phone", unread).await;
        self.read.push(found.id);
        found
    }

    /// Checks the ending, once the reply is out or in doubt. Gives whether it was in doubt, and whether it had arrived.
    pub async fn check(&self, client: &Client) -> Option<(bool, bool)> {
        let events = client.events(Some(&"tg-42".parse().unwrap()), None, Seq(0)).await.ok()?;
        let delivery = events.iter().find(|event| matches!(event.kind, Kind::Delivery { .. }))?;
        let is_in_doubt =
            delivery.kind != Kind::Delivery { state: room::core::api::DeliveryState::Delivered };
        let said_by = |who: &str, reply: Option<&str>| {
            let is_it = |kind: &Kind| matches!(kind, Kind::Message { author, label, .. } if *author == who && label.as_deref() == reply);
            events
                .iter()
                .filter(|it| is_it(&it.kind))
                .map(|it| it.text.as_deref().unwrap())
                .collect::<Vec<_>>()
        };
        assert_eq!(said_by("tg-42", None), QUESTIONS);
        assert_eq!(said_by("tg-2", Some("reply")), [APPROVED]);
        let waiting = client.inbox().await.ok()?.waiting.len();
        assert_eq!(waiting, usize::from(is_in_doubt));
        let received = self.received();
        assert!(received == [AS_SHOWN] || (is_in_doubt && received.is_empty()), "{received:?}");
        assert_eq!(self.telegram.violations(), [""; 0]);
        Some((is_in_doubt, !received.is_empty()))
    }

    /// For a reply that was lost on its way.
    pub async fn resend(&self) {
        self.approver.say("/resend tg-42");
        self.telegram.wait_for(CUSTOMER, AS_SHOWN).await;
        assert_eq!(self.received(), [AS_SHOWN]);
    }

    fn received(&self) -> Vec<String> {
        self.telegram.sent(CUSTOMER).into_iter().map(|sent| sent.text).collect()
    }
}

fn number(card: &Sent) -> &str {
    card.text.split(' ').nth(1).unwrap()
}

pub async fn with_real_clis() -> (Model, Home, Project) {
    let _ = Cli::BOTH.map(Cli::path);
    let model =
        Model::start(|request| Answer::text(if request.cli == Cli::Claude { DRAFT } else { REVIEW })).await;
    let home = Home::new(&model);
    let project = Project { folder: home.project(), environment: home.environment() };
    (model, home, project)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the pinned CLIs: run scripts/test-programs"]
async fn claude_drafts_codex_reviews_a_person_approves_and_it_can_all_be_forgotten() {
    let (model, home, project) = with_real_clis().await;
    let mut story = Story::set(&project, "").await;
    let room = project.serve().await;
    story.play(drop).await;
    story.telegram.wait_for(CUSTOMER, AS_SHOWN).await;
    story.telegram.wait_for(APPROVER, "Add to the answer base?").await;
    assert_eq!(story.check(&room.client).await, Some((false, true)));

    let last = |cli| model.requests().into_iter().rfind(|request| request.cli == cli).unwrap();
    assert!(
        last(Cli::Claude).text().contains("> Three working days.") && last(Cli::Codex).text().contains(DRAFT)
    );
    model.requests().iter().for_each(|request| request.assert_locked_down());
    assert!(model.requests().iter().all(|request| !request.text().contains(&story.telegram.token())));

    story.approver.say("/config agents.claude.model opus");
    story.next(|it| it.text.contains("may not use /config")).await;
    run(&project, &["send", "/config agents.claude.model opus"]).await;
    story.telegram.user(CUSTOMER, "Cleo").send_file("photo", "", PNG, "From Zanzibar");
    story.card("From Zanzibar").await;
    assert!(
        last(Cli::Claude).images().len() == 1
            && last(Cli::Claude).body["model"].as_str().unwrap().contains("opus")
    );

    assert!(!home.files_holding("Zanzibar").is_empty());
    assert_eq!(run(&project, &["forget", "tg-42"]).await.0, 0);
    for text in ["Zanzibar", "Cleo", DRAFT, REVIEW, "IDAT"] {
        let mut files = home.files_holding(text);
        files.retain(|file| text != "IDAT" || file.to_string_lossy().contains("room.db"));
        assert_eq!(files, [""; 0].map(std::path::PathBuf::from), "{text}");
    }
}
