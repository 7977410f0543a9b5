//! Conversations of a small team, made by interleaving written subjects with many casts and tempos.

use fastrand::Rng;

use crate::log::{Log, Script};
use crate::subjects::{Language, Subject, Turn};

const PEOPLE: [&str; 6] = ["owner", "marta", "diego", "noor", "felix", "yuki"];
const AGENTS: [&str; 2] = ["claude", "codex"];
const HOUR: i64 = 3600;

#[derive(Clone, Copy)]
enum Replies<'a> {
    Written,
    /// Padded to the length of a real agent's.
    Long,
    Canned(&'a str),
    Absent,
}

/// A subject under way.
struct Strand<'a> {
    topic: u64,
    subject: &'a Subject,
    /// What is left to say, the next turn last.
    turns: Vec<&'a Turn>,
    owner: &'a str,
    speaker: &'a str,
    has_begun: bool,
}

struct Weaver<'a> {
    rng: Rng,
    language: &'a Language,
    people: &'a [&'a str],
    replies: Replies<'a>,
    /// The longest usual pause, in seconds.
    tempo: i64,
    /// Picks the words that are disguised.
    disguise: Option<u8>,
    script: Script,
}

/// With `is_disguised` some words become unknown ones, as other teams' words will be, and some subjects start midway.
pub fn conversation(language: &Language, is_disguised: bool, rng: &mut Rng) -> Log {
    let canned = Replies::Canned(pick(rng, &language.canned));
    let mut weaver = Weaver {
        language,
        people: &PEOPLE[..pick(rng, &[1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 6])],
        replies: pick(
            rng,
            &[
                Replies::Written,
                Replies::Written,
                Replies::Long,
                Replies::Long,
                canned,
                canned,
                Replies::Absent,
            ],
        ),
        tempo: pick(rng, &[0, 0, 3, 30, 90, 90, 300, 900]),
        disguise: is_disguised.then(|| rng.u8(..)),
        script: Script::default(),
        rng: rng.fork(),
    };
    let group = (rng.f32() < 0.2).then(|| language.subjects[rng.usize(..language.subjects.len())].group);
    let mut subjects: Vec<_> =
        language.subjects.iter().filter(|it| group.is_none_or(|g| it.group == g)).collect();
    rng.shuffle(&mut subjects);
    subjects.truncate(pick(rng, &[1, 1, 2, 2, 3, 3, 3, 3, 4, 5, 8, 14]));
    weaver.weave(&subjects);
    weaver.script.log
}

impl<'a> Weaver<'a> {
    fn weave(&mut self, subjects: &[&'a Subject]) {
        let mut strands: Vec<_> =
            subjects.iter().zip(0..).map(|(it, topic)| self.strand(it, topic)).collect();
        let (staying, chatter) =
            (pick(&mut self.rng, &[0., 0.3, 0.6, 0.9]), pick(&mut self.rng, &[0.05, 0.2, 0.45]));
        let mut last = None;
        strands.retain(|strand| !strand.turns.is_empty());
        while !strands.is_empty() {
            let stays =
                strands.iter().position(|it| Some(it.topic) == last).filter(|_| self.rng.f32() < staying);
            // Only a few subjects are under way at once.
            let at = stays.unwrap_or_else(|| self.rng.usize(..strands.len().min(4)));
            let strand = &mut strands[at];
            self.take_turn(strand, last.is_some_and(|last| last != strand.topic));
            while strand.turns.last().is_some_and(|turn| turn.leans) {
                let turn = strand.turns.pop().expect("there is a last");
                self.say(strand, turn.text, turn.reply, 0.02);
            }
            while self.rng.f32() < chatter {
                let text = pick(&mut self.rng, &self.language.follow_ups);
                self.say(strand, text, None, 0.03);
            }
            last = Some(strand.topic);
            strands.retain(|strand| !strand.turns.is_empty());
        }
    }

    fn strand(&mut self, subject: &'a Subject, topic: u64) -> Strand<'a> {
        // Leaving passages out varies how a topic opens, and which words it has when a later passage comes.
        let passages = subject.turns.chunk_by(|_, next| next.leans).enumerate();
        let kept = passages.filter(|(at, _)| (*at == 0 && self.disguise.is_none()) || self.rng.f32() < 0.85);
        let mut turns: Vec<_> = kept.flat_map(|(_, turns)| turns).collect();
        turns.reverse();
        let owner = pick(&mut self.rng, self.people);
        Strand { topic, subject, turns, owner, speaker: owner, has_begun: false }
    }

    fn take_turn(&mut self, strand: &mut Strand<'a>, changes_subject: bool) {
        let turn = strand.turns.pop().expect("finished strands are dropped");
        let lead_ins = if strand.has_begun { &self.language.returns } else { &self.language.shifts };
        let has_lead_in = changes_subject && self.rng.f32() < 0.18;
        let lead_in = if has_lead_in { pick(&mut self.rng, lead_ins) } else { "" };
        let text = format!("{lead_in} {}", turn.text);
        self.say(strand, text.trim(), turn.reply, if changes_subject { 0.15 } else { 0.05 });
        strand.has_begun = true;
    }

    /// `absence` is the chance that an hour or more has passed.
    fn say(&mut self, strand: &mut Strand<'a>, text: &str, reply: Option<&str>, absence: f32) {
        let rng = &mut self.rng;
        let author = if rng.f32() < 0.6 { strand.owner } else { pick(rng, self.people) };
        let (agent, other) =
            (pick(rng, &AGENTS), if rng.bool() { strand.speaker } else { pick(rng, self.people) });
        let called = if other != author && rng.f32() < 0.2 { other } else { agent };
        let away = if rng.f32() < absence { pick(rng, &[1, 1, 2, 5, 24, 72]) * HOUR } else { 0 };
        let (pause, delay) = (away + rng.i64(self.tempo / 10..=self.tempo), rng.i64(0..=self.tempo.min(40)));
        let is_answered = called == agent && (reply.is_some() || rng.f32() < 0.7);
        let handle = if rng.f32() < 0.7 { format!("@{called} ") } else { String::new() };
        self.script.say(strand.topic, pause, author, handle + &self.disguised(text));
        strand.speaker = author;
        let reply = match self.replies {
            Replies::Written => self.disguised(reply.unwrap_or(self.language.canned[1])),
            Replies::Long => {
                let padding = self.padding(strand.subject);
                self.disguised(&format!("{} {padding}", reply.unwrap_or(text)))
            }
            Replies::Canned(line) => line.into(),
            Replies::Absent => return,
        };
        if is_answered {
            self.script.answer(delay, agent, reply);
        }
    }

    /// A long answer foresees some words of its subject, and happens to use words of others.
    fn padding(&mut self, subject: &Subject) -> String {
        let (rng, others) = (&mut self.rng, &self.language.subjects);
        let words = (0..rng.usize(15..70)).map(|_| {
            let source = if rng.f32() < 0.3 { subject } else { &others[rng.usize(..others.len())] };
            let turn = &source.turns[rng.usize(..source.turns.len())];
            let text = turn.reply.filter(|_| rng.bool()).unwrap_or(turn.text);
            pick(rng, &text.split(' ').collect::<Vec<_>>())
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// Alters one longer word in six, and the same way wherever it or another form of it stands.
    fn disguised(&self, text: &str) -> String {
        let words = text.split(' ').map(|word| {
            let start = word.bytes().take(4).map(|byte| u64::from(byte.to_ascii_lowercase()));
            let is_picked =
                |seed| Rng::with_seed(start.fold(u64::from(seed), |all, byte| all << 8 | byte)).u8(..6) == 0;
            let is_long = word.chars().take_while(|c| c.is_alphabetic()).count() > 5;
            if is_long && self.disguise.is_some_and(is_picked) { format!("q{word}") } else { word.into() }
        });
        words.collect::<Vec<_>>().join(" ")
    }
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}
