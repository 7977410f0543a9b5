//! The router's accuracy and calibration, and the odds that fit the data best.

use std::collections::BTreeMap;

use room_core::story::{ByLikeness, Feature, Odds, Route, Router, SURE};
use serde::Deserialize;

use crate::{Data, Model, Result, percent, prepare, timed};

#[derive(Deserialize)]
struct Project {
    features: BTreeMap<String, Vec<String>>,
    new: Vec<String>,
}

#[derive(Deserialize)]
struct Query {
    text: String,
    intent: Option<String>,
}

struct Outcome {
    route: Route,
    /// `None` is also right for what is off-topic, since a router does not reject.
    right: Option<usize>,
    is_off_topic: bool,
}

pub fn off_topic(data: &Data) -> Result<Vec<String>> {
    let queries = data.read::<Query>("routing-queries")?.into_iter();
    Ok(queries.filter(|query| query.intent.is_none()).map(|query| query.text).collect())
}

pub fn score(data: &Data, model: &Model) -> Result<()> {
    let queries: Vec<Query> = data.read("routing-queries")?;
    prepare(model, queries.iter().map(|query| &query.text))?;
    let (router, mut all) = (ByLikeness(model.clone()), Vec::new());
    let projects: Vec<Project> = data.read("routing-projects")?;
    let ((), time) = timed(|| {
        for Project { features, new } in projects {
            // A feature's name is its label, so it gets no title.
            let (names, features): (Vec<_>, Vec<_>) = features
                .into_iter()
                .map(|(name, examples)| (name, Feature { examples, ..Feature::default() }))
                .unzip();
            for Query { text, intent } in &queries {
                let right = names.iter().position(|name| Some(name) == intent.as_ref());
                if right.is_some() || intent.as_ref().is_none_or(|intent| new.contains(intent)) {
                    let route = router.route(&features, text, usize::MAX);
                    all.push(Outcome { route, right, is_off_topic: intent.is_none() });
                }
            }
        }
    });
    report(&all);
    println!("Best fit: {:?}", fit(&all));
    println!("A route takes {:.2?}, without embedding the prompt\n", time / all.len() as u32);
    Ok(())
}

fn report(all: &[Outcome]) {
    let is_right = |it: &Outcome| it.route.feature == it.right;
    let right_among =
        |is_in: &dyn Fn(&Outcome) -> bool| percent(all.iter().filter(|it| is_in(it)).map(is_right));
    let existing = || all.iter().filter(|it| it.right.is_some());
    println!(
        "\nRouting, {} prompts: nearest is right {:.1}; routed right: existing {:.1}, new {:.1}, off-topic {:.1}",
        all.len(),
        percent(existing().map(|it| it.right == it.route.nearest.first().map(|one| one.id))),
        right_among(&|it| it.right.is_some()),
        right_among(&|it| it.right.is_none() && !it.is_off_topic),
        right_among(&|it| it.is_off_topic),
    );
    let is_sure = |it: &Outcome| it.route.sure_feature().is_some();
    println!(
        "Sure, from {SURE}: {:.1} are right; {:.1} of existing prompts, {:.1} of off-topic ones",
        right_among(&is_sure),
        percent(existing().map(is_sure)),
        percent(all.iter().filter(|it| it.is_off_topic).map(is_sure)),
    );
    println!("| Confidence | Features chosen | Right | \"New\" chosen | Right |");
    for [low, high] in [[0.0, 0.5], [0.5, 0.8], [0.8, 0.9], [0.9, 1.01]] {
        let [feature, new] = [true, false].map(|is_feature| {
            let is_in = |it: &Outcome| {
                it.route.feature.is_some() == is_feature && (low..high).contains(&it.route.confidence)
            };
            format!("{} | {:.1}", all.iter().filter(|it| is_in(it)).count(), right_among(&is_in))
        });
        println!("| From {low} | {feature} | {new} |");
    }
}

/// The odds under which the labels are likeliest.
fn fit(all: &[Outcome]) -> Option<Odds> {
    let loss = |odds: Odds| {
        all.iter().map(|it| -odds.chance(it.right, &it.route.nearest).max(1e-6).ln()).sum::<f32>()
    };
    let grid = (20..70).flat_map(|even| (4..24).map(move |power| (even as f32 / 100.0, power as f32 / 2.0)));
    let losses = grid.map(|(even, power)| Odds { even, power }).map(|odds| (odds, loss(odds)));
    losses.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(odds, _)| odds)
}
