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

/// How a message stands to the one before it.
#[derive(Clone, Copy)]
enum Step {
    Leans,
    Stays,
    Switches,
}

/// A subject under way.
struct Strand<'a> {
    topic: u64,
    subject: &'a Subject,
    /// What is left to say, the next turn last.
    turns: Vec<&'a Turn>,
    owner: &'a str,
    speaker: &'a str,
    agent: &'a str,
    /// The longest word of each message so far, and how many remarks are still to pick one up.
    keywords: Vec<&'a str>,
    echoes: u8,
    has_begun: bool,
}

struct Weaver<'a> {
    rng: Rng,
    language: &'a Language,
    people: &'a [&'a str],
    replies: Replies<'a>,
    /// The longest usual pause, in seconds.
    tempo: i64,
    /// How often an agent is called by name: in a message that stands alone, and in one that leans.
    naming: (f32, f32),
    /// Picks the words that are disguised.
    disguise: Option<u8>,
    script: Script,
}

/// With `is_disguised` some words become unknown ones, as other teams' words will be, and some subjects start midway.
/// `asides` are one-off questions, which show far more ways to open a subject than the written ones do.
pub fn conversation(language: &Language, asides: &[Subject], is_disguised: bool, rng: &mut Rng) -> Log {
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
        naming: pick(rng, &[(1., 1.), (0.95, 0.5), (0.8, 0.2), (0.8, 0.2), (0.5, 0.1), (0.1, 0.1)]),
        disguise: is_disguised.then(|| rng.u8(..)),
        script: Script::default(),
        rng: rng.fork(),
    };
    let group = (rng.f32() < 0.4).then(|| language.subjects[rng.usize(..language.subjects.len())].group);
    let mut subjects: Vec<_> =
        language.subjects.iter().filter(|it| group.is_none_or(|g| it.group == g)).collect();
    rng.shuffle(&mut subjects);
    subjects.truncate(pick(rng, &[1, 1, 2, 2, 3, 3, 3, 3, 4, 5, 8, 14]));
    let count = pick(rng, &[0, 1, 2, 3]);
    subjects.extend(rng.choose_multiple(asides, count));
    weaver.weave(&subjects);
    // The same talk among people, whose answers are not tied to what they answer.
    if is_disguised && rng.f32() < 0.15 {
        weaver.script.log.iter_mut().for_each(|(line, _)| (line.agent, line.parent) = (false, None));
    }
    weaver.script.log
}

impl Strand<'_> {
    fn may_echo(&self) -> bool {
        self.echoes > 0 && !self.keywords.is_empty()
    }
}

impl<'a> Weaver<'a> {
    fn weave(&mut self, woven: &[&'a Subject]) {
        let mut strands: Vec<_> = woven.iter().zip(0..).map(|(it, topic)| self.strand(it, topic)).collect();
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
                self.say_turn(strand, turn, "", Step::Leans);
            }
            while self.rng.f32() < chatter {
                let Language { follow_ups, subjects, .. } = self.language;
                let stranger = &subjects[self.rng.usize(..subjects.len())];
                let is_apart = |_: &&str| !woven.iter().any(|it| std::ptr::eq(*it, stranger));
                let text = match keyword(stranger.turns[0].text).filter(is_apart) {
                    Some(word) if self.rng.f32() < 0.3 => self.framed(word),
                    _ => pick(&mut self.rng, follow_ups).into(),
                };
                self.say(strand, &text, None, Step::Leans);
            }
            last = Some(strand.topic);
            strands.retain(|strand| !strand.turns.is_empty() || strand.may_echo());
        }
    }

    fn strand(&mut self, subject: &'a Subject, topic: u64) -> Strand<'a> {
        // Leaving passages out varies how a topic opens, and which words it has when a later passage comes.
        let passages = subject.turns.chunk_by(|_, next| next.leans).enumerate();
        let kept = passages.filter(|(at, _)| (*at == 0 && self.disguise.is_none()) || self.rng.f32() < 0.85);
        let mut turns: Vec<_> = kept.flat_map(|(_, turns)| turns).collect();
        turns.reverse();
        let owner = pick(&mut self.rng, self.people);
        Strand {
            topic,
            subject,
            turns,
            owner,
            speaker: owner,
            agent: pick(&mut self.rng, &AGENTS),
            keywords: Vec::new(),
            echoes: self.rng.u8(..3),
            has_begun: false,
        }
    }

    fn take_turn(&mut self, strand: &mut Strand<'a>, changes_subject: bool) {
        let step = if changes_subject { Step::Switches } else { Step::Stays };
        if strand.may_echo() && (strand.turns.is_empty() || self.rng.f32() < 0.25) {
            strand.echoes -= 1;
            let word = pick(&mut self.rng, &strand.keywords);
            let text = self.framed(word);
            return self.say(strand, &text, None, step);
        }
        let turn = strand.turns.pop().expect("finished strands are dropped");
        let lead_ins = if strand.has_begun { &self.language.returns } else { &self.language.shifts };
        let has_lead_in = changes_subject && self.rng.f32() < 0.18;
        let lead_in = if has_lead_in { pick(&mut self.rng, lead_ins) } else { "" };
        self.say_turn(strand, turn, lead_in, step);
        strand.has_begun = true;
    }

    fn framed(&mut self, word: &str) -> String {
        pick(&mut self.rng, &self.language.frames).replace('_', word)
    }

    fn say_turn(&mut self, strand: &mut Strand<'a>, turn: &Turn, lead_in: &str, step: Step) {
        let before = self.script.log.len();
        self.say(strand, format!("{lead_in} {}", turn.text).trim(), turn.reply, step);
        let is_heard =
            self.script.log.len() > before + 1 && matches!(self.replies, Replies::Written | Replies::Long);
        let said = [(!turn.leans).then_some(turn.text), turn.reply.filter(|_| is_heard)];
        strand.keywords.extend(said.into_iter().flatten().filter_map(keyword));
    }

    fn say(&mut self, strand: &mut Strand<'a>, text: &str, reply: Option<&str>, step: Step) {
        let rng = &mut self.rng;
        // The chances that an hour or more has passed, that the agent is picked anew, and that it is named.
        let (absence, change, naming) = match step {
            Step::Leans => (0.02, 0.25, self.naming.1),
            Step::Stays => (0.05, 0.5, self.naming.0.midpoint(self.naming.1)),
            Step::Switches => (0.15, 0.7, self.naming.0),
        };
        let last = strand.agent;
        strand.agent = if rng.f32() < change { pick(rng, &AGENTS) } else { last };
        let author = if rng.f32() < 0.6 { strand.owner } else { pick(rng, self.people) };
        let (agent, other) = (strand.agent, if rng.bool() { strand.speaker } else { pick(rng, self.people) });
        let called = if other != author && rng.f32() < 0.2 { other } else { agent };
        let away = if rng.f32() < absence { pick(rng, &[1, 1, 2, 5, 24, 72]) * HOUR } else { 0 };
        let (pause, delay) = (away + rng.i64(self.tempo / 10..=self.tempo), rng.i64(0..=self.tempo.min(40)));
        let is_answered = called == agent && (reply.is_some() || rng.f32() < 0.7);
        let is_named = rng.f32() < naming || called != last && self.naming.0 > 0.1;
        let handle = if is_named { format!("@{called} ") } else { String::new() };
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

fn keyword(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 6).max_by_key(|word| word.len())
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}
