//! Reads the written subjects in `team/`.

/// A person's message, and what an agent answers.
pub struct Turn {
    pub text: &'static str,
    pub reply: Option<&'static str>,
    /// It makes sense only right after the turn before it.
    pub leans: bool,
}

pub struct Subject {
    pub group: &'static str,
    pub turns: Vec<Turn>,
}

pub struct Language {
    pub follow_ups: Vec<&'static str>,
    /// What may come before a new subject, and before an old one.
    pub shifts: Vec<&'static str>,
    pub returns: Vec<&'static str>,
    pub canned: Vec<&'static str>,
    pub subjects: Vec<Subject>,
}

/// With the subjects and follow-ups whose positions are `wanted`.
pub fn languages(wanted: impl Fn(usize) -> bool) -> [Language; 3] {
    [include_str!("team/en.txt"), include_str!("team/pt.txt"), include_str!("team/es.txt")].map(|file| {
        let mut groups =
            file.split("\n\n# ").skip(1).map(|group| group.split_once('\n').expect("it has lines"));
        let [follow_ups, shifts, returns, canned] = [(); 4].map(|()| {
            let (_, phrases) = groups.next().expect("stock phrases come first");
            phrases.split(['|', '\n']).map(str::trim).collect()
        });
        let subjects = groups.flat_map(|(group, text)| subjects(group, text)).collect();
        let (follow_ups, subjects) = (some(follow_ups, &wanted), some(subjects, &wanted));
        Language { follow_ups, shifts, returns, canned, subjects }
    })
}

fn some<T>(all: Vec<T>, wanted: impl Fn(usize) -> bool) -> Vec<T> {
    all.into_iter().enumerate().filter(|(at, _)| wanted(*at)).map(|(_, item)| item).collect()
}

fn subjects(group: &'static str, text: &'static str) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for (mark, text) in text.lines().map(|line| line.split_once(' ').expect("a mark and a text")) {
        if mark == "=" {
            subjects.push(Subject { group, turns: Vec::new() });
        }
        let turns = &mut subjects.last_mut().expect("a subject is open").turns;
        match mark {
            ">" => turns.last_mut().expect("a reply has a message").reply = Some(text),
            _ => turns.push(Turn { text, reply: None, leans: mark == "+" }),
        }
    }
    subjects
}
