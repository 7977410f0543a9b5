//! The network's inputs. All lie near 0 to 1, and are 0 where they do not apply.
//!
//! The weights must be trained again after any change here.

use super::Ranker;
use super::overlap::Overlap;
use super::people::Person;
use super::reading::Reading;
use super::thread::{Moment, Post, Thread};
use super::vocabulary::{CUES, Cue};
use crate::topic::TopicId;

pub(super) const OF_MESSAGE: usize = 38 + CUES;
pub(super) const OF_TOPIC: usize = WORDS + COURSE + TIES;
const WORDS: usize = 19;
const COURSE: usize = 19;
const TIES: usize = 28;

/// So many of the latest topics are always scored. An older one needs a tie to the message.
const LATEST: usize = 8;
const MAX_SCORED: usize = 20;

/// A message, and the topics that it might join.
#[derive(Debug, PartialEq)]
pub struct Choices {
    pub message: [f32; OF_MESSAGE],
    pub topics: Vec<(TopicId, [f32; OF_TOPIC])>,
}

impl Choices {
    pub(super) fn new(ranker: &Ranker, reading: &Reading, now: Moment) -> Self {
        let (overlaps, unseen) = Overlap::with_each(reading, &ranker.threads);
        let author = ranker.people.get(reading.author);
        let best = |measure: fn(&Overlap) -> f32| overlaps.iter().map(measure).fold(0., f32::max);
        let scene = Scene {
            ranker,
            reading,
            now,
            author,
            named: reading.to.map(|name| ranker.people.get(name?)),
            partner: author.and_then(|author| ranker.people.get(author.partner?)),
            telling: reading.telling() as f32,
            unseen,
            best_overlap: best(Overlap::total),
            best_kinship: best(Overlap::kinship),
        };
        let threads = ranker.threads.iter().zip(&overlaps).enumerate();
        let likely =
            threads.filter(|(rank, (thread, overlap))| *rank < LATEST || scene.is_tied(thread, overlap));
        let topics = likely.take(MAX_SCORED).map(|(rank, (thread, overlap))| {
            let parts = [&scene.words(thread, overlap)[..], &scene.course(thread, rank), &scene.ties(thread)];
            (thread.topic, joined(&parts))
        });
        Self { message: joined(&[&scene.message(), &reading.cues.all().map(flag)]), topics: topics.collect() }
    }
}

struct Scene<'a> {
    ranker: &'a Ranker,
    reading: &'a Reading,
    now: Moment,
    author: Option<&'a Person>,
    named: [Option<&'a Person>; 2],
    /// Whom the author was last talking with.
    partner: Option<&'a Person>,
    /// How many telling words the message has, and how many of them no topic does.
    telling: f32,
    unseen: f32,
    best_overlap: f32,
    best_kinship: f32,
}

impl Scene<'_> {
    fn is_tied(&self, thread: &Thread, overlap: &Overlap) -> bool {
        let people = [self.author, self.named[0], self.named[1]];
        let mut posts = people.into_iter().flatten().flat_map(|person| [Some(person.last), person.called]);
        overlap.total() >= (0.6 * self.best_overlap).max(0.3)
            || posts.any(|post| post.is_some_and(|post| post.topic == thread.topic))
    }

    /// The message itself, its author, and what kind of place this is: a crowd, or a few people with agents.
    fn message(&self) -> [f32; OF_MESSAGE - CUES] {
        let (people, reading, last) = (&self.ranker.people, self.reading, self.ranker.last.as_ref());
        let others = || people.people.iter().filter(|person| person.last.author != reading.author);
        let lately = others().take_while(|person| self.now.count - person.last.when.count <= 20).count();
        let (own, called) = (self.author.map(|it| &it.last), self.author.and_then(|it| it.called.as_ref()));
        let habit =
            |of: fn(&Person) -> f32| self.author.map_or(0., |author| of(author) / (author.posts + 1.));
        let named = self.named[0];
        [
            1.,
            (others().count().saturating_sub(3) as f32 / 4.).min(1.),
            flag(others().count() == 0),
            flag(!people.agents.is_empty()),
            amount(lately as f32),
            amount(f32::from(reading.length.min(60))),
            flag(reading.length <= 3),
            flag(reading.cues.leans()),
            amount(reading.terms.len().min(24) as f32),
            people.switching,
            people.addressing,
            amount(self.telling.min(16.)),
            flag(self.telling == 0.),
            flag(self.telling <= 1.),
            amount(self.unseen.min(12.)),
            self.unseen / self.telling.max(1.),
            amount(reading.fields.len().min(4) as f32),
            strength(self.best_overlap),
            strength(self.best_kinship),
            self.recent(last),
            self.quiet(last),
            flag(last.is_some_and(|last| last.author == reading.author)),
            flag(last.is_some_and(|last| last.cues.has(Cue::Commands))),
            flag(own.is_none()),
            self.near(own),
            self.recent(own),
            flag(own.is_some_and(|own| own.to[0].is_some())),
            self.near(called),
            flag(called.zip(own).is_some_and(|(called, own)| called.when.count > own.when.count)),
            self.author.map_or(0., |author| amount(author.posts)),
            habit(|author| author.addressed),
            habit(|author| author.opened),
            habit(|author| author.switched),
            flag(named.is_some()),
            flag(self.named[1].is_some()),
            self.near(named.map(|named| &named.last)),
            named.map_or(0., |named| named.switched / (named.posts + 1.)),
            flag(named.zip(self.partner).is_some_and(|(named, partner)| std::ptr::eq(named, partner))),
        ]
    }

    fn words(&self, thread: &Thread, overlap: &Overlap) -> [f32; WORDS] {
        let (total, kinship, profile) = (overlap.total(), overlap.kinship(), &thread.profile);
        let is_foreign = self.reading.fields.len() > 0 && !self.reading.fields.meets(profile.said);
        [
            strength(overlap.said),
            strength(overlap.answered),
            strength(overlap.akin),
            strength(overlap.general),
            strength(overlap.founding),
            strength(overlap.fresh),
            strength(overlap.repeated),
            strength(overlap.central),
            strength(overlap.related),
            strength(overlap.related_by_agent),
            strength(total),
            (total / self.telling.max(1.)).min(1.),
            (3. * total / ((self.telling + 1.) * (profile.len() as f32 + 4.)).sqrt()).min(2.),
            total / self.best_overlap.max(0.5),
            flag(total >= self.best_overlap.max(0.3)),
            kinship / self.best_kinship.max(1.),
            (kinship / self.telling.max(1.)).min(1.),
            flag(is_foreign && profile.said.len() > 0),
            amount(profile.len() as f32) / 2.,
        ]
    }

    /// How the topic has gone, whoever speaks now.
    fn course(&self, thread: &Thread, rank: usize) -> [f32; COURSE] {
        let last = thread.posts.front();
        let last_has = |cue| flag(last.is_some_and(|last| last.cues.has(cue)));
        let is_monologue = thread.posts.iter().all(|post| post.author == thread.first.author);
        [
            flag(rank == 0),
            1. / (1. + rank as f32),
            flag(self.ranker.last.is_some_and(|last| last.topic == thread.topic)),
            self.near(last),
            fading(self.seconds_since(thread.active), 60.),
            fading(self.seconds_since(thread.active), 900.),
            thread.posts.iter().map(|post| fading(self.since(post), 3.).powi(2)).sum::<f32>() / 2.,
            amount(thread.posts.len() as f32),
            flag(thread.posts.len() == 1),
            flag(is_monologue),
            flag(thread.first.cues.has(Cue::Asks)),
            flag(thread.first.cues.has(Cue::Greets)),
            amount(f32::from(thread.first.length.min(60))),
            last.map_or(0., |last| amount(f32::from(last.length.min(60)))),
            last_has(Cue::Asks),
            last_has(Cue::Commands),
            last_has(Cue::Thanks),
            last_has(Cue::Links),
            flag(last.is_some_and(|last| last.to[0].is_some() && !last.names(self.reading.author))),
        ]
    }

    /// What the author, and those whom the message names, have had to do with the topic.
    fn ties(&self, thread: &Thread) -> [f32; TIES] {
        let (me, you) = (self.reading.author, self.reading.to[0]);
        let is_here = |post: Option<&Post>| flag(post.is_some_and(|post| post.topic == thread.topic));
        let was_last_here = |person: Option<&Person>| is_here(person.map(|person| &person.last));
        let was_called_here = |person: Option<&Person>| is_here(person.and_then(|it| it.called.as_ref()));
        let mine = thread.latest(|post| post.author == me);
        let to_me = thread.latest(|post| post.names(me));
        let yours = thread.latest(|post| Some(post.author) == you);
        let you_to_me = thread.latest(|post| Some(post.author) == you && post.names(me));
        let me_to_you = thread.latest(|post| post.author == me && you.is_some_and(|you| post.names(you)));
        let to_you = thread.latest(|post| you.is_some_and(|you| post.names(you)));
        let my_posts = thread.posts.iter().filter(|post| post.author == me).count() as f32;
        let count = |post: Option<&Post>| post.map(|post| post.when.count);
        [
            flag(mine.is_some()),
            self.near(mine),
            self.recent(mine),
            amount(my_posts),
            my_posts / thread.posts.len().max(1) as f32,
            was_last_here(self.author),
            was_last_here(self.author) * flag(you.is_none()),
            flag(thread.first.author == me),
            flag(thread.posts.front().is_some_and(|last| last.author == me)),
            flag(mine.is_some_and(|mine| mine.to[0].is_some() && you.is_some_and(|you| !mine.names(you)))),
            self.near(to_me),
            self.recent(to_me),
            was_called_here(self.author),
            flag(count(to_me) > count(self.author.map(|author| &author.last))),
            flag(yours.is_some()),
            self.near(yours),
            self.recent(yours),
            flag(yours.is_some_and(|yours| yours.to[0].is_some() && !yours.names(me))),
            flag(yours.is_some_and(|yours| yours.cues.has(Cue::Asks))),
            was_last_here(self.named[0]),
            was_last_here(self.named[1]),
            was_called_here(self.named[0]),
            flag(Some(thread.first.author) == you),
            self.near(you_to_me),
            self.near(me_to_you),
            self.near(to_you),
            flag(you_to_me.or(me_to_you).is_some()),
            was_last_here(self.partner),
        ]
    }

    /// A clock that went backwards is taken to have stood still.
    fn seconds_since(&self, then: Moment) -> f32 {
        (self.now.second - then.second).max(0) as f32
    }

    /// How many messages have come between.
    fn since(&self, post: &Post) -> f32 {
        (self.now.count - post.when.count - 1) as f32
    }

    fn near(&self, post: Option<&Post>) -> f32 {
        post.map_or(0., |post| fading(self.since(post), 8.))
    }

    fn recent(&self, post: Option<&Post>) -> f32 {
        post.map_or(0., |post| fading(self.seconds_since(post.when), 180.))
    }

    fn quiet(&self, post: Option<&Post>) -> f32 {
        post.map_or(1., |post| 1. - fading(self.seconds_since(post.when), 1800.))
    }
}

fn flag(is: bool) -> f32 {
    f32::from(is)
}

/// 1 at first, and a half at `half`.
fn fading(value: f32, half: f32) -> f32 {
    half / (half + value)
}

/// For evidence, of which the first piece matters most.
fn strength(sum: f32) -> f32 {
    2. * sum / (1. + sum)
}

fn amount(count: f32) -> f32 {
    count.ln_1p() / 2.5
}

fn joined<const N: usize>(parts: &[&[f32]]) -> [f32; N] {
    let (mut all, mut at) = ([0.; N], 0);
    for part in parts {
        all[at..][..part.len()].copy_from_slice(part);
        at += part.len();
    }
    all
}
