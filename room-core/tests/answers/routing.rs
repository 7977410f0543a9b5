//! Which feature a prompt goes to. The features and prompts are model-labelled.

use std::sync::Arc;

use room_core::story::{ByLikeness, Feature, Router};

use crate::meaning::Fake;

const FEATURES: [[&str; 3]; 5] = [
    ["Login", "Sign in with email and password, and reset a password.", "add a login page"],
    ["Dark mode", "A dark theme, with a toggle in the settings.", "add a dark theme toggle"],
    ["CSV export", "Download the orders table as a CSV file.", "let users export their orders to csv"],
    ["Shopping cart", "Add products to a cart, change quantities and see the total.", "build the cart page"],
    ["Product search", "A search box with filters by price and category.", "add search to the product list"],
];

const PROMPTS: [(&str, Option<&str>); 10] = [
    ("the login page should show an error for a wrong password", Some("Login")),
    ("remember the dark mode toggle between visits", Some("Dark mode")),
    ("include the date in the CSV export", Some("CSV export")),
    ("the cart total is wrong when the quantity changes", Some("Shopping cart")),
    ("filter search results by price", Some("Product search")),
    ("send a weekly newsletter", None),
    ("add a page for customer reviews", None),
    ("set up continuous integration", None),
    ("write me a poem about otters", None),
    ("", None),
];

fn features() -> [Feature; 5] {
    FEATURES.map(|[title, description, example]| Feature {
        title: title.into(),
        description: description.into(),
        examples: vec![example.into()],
    })
}

#[test]
fn a_prompt_goes_to_its_feature_or_is_new_but_never_to_another() {
    let mut missed = 0;
    for (prompt, title) in PROMPTS {
        let route = ByLikeness(None).route(&features(), prompt, 1);
        let chosen = route.feature.map(|at| FEATURES[at][0]);
        assert!(chosen == title || (chosen.is_none() && route.confidence < 0.7), "{prompt}: {route:?}");
        assert!(title.is_none_or(|title| title == FEATURES[route.nearest[0].id][0]), "{prompt}: {route:?}");
        missed += usize::from(chosen != title);
    }
    assert!(missed <= 1, "{missed}");
}

#[test]
fn a_match_is_sure_only_when_no_other_feature_is_as_near() {
    let (router, mut features) = (ByLikeness(None), features().to_vec());
    assert_eq!(router.route(&features, "fix the dark mode toggle", 0).sure_feature(), Some(1));
    features.push(features[1].clone());
    let torn = router.route(&features, "fix the dark mode toggle", 0);
    assert_eq!((torn.feature, torn.sure_feature()), (Some(1), None));
    assert!(torn.confidence <= 0.5);
}

#[test]
fn the_nearest_are_as_many_as_were_asked_for_even_with_nothing_in_common() {
    let nearest = |prompt, count| -> Vec<_> {
        ByLikeness(None).route(&features(), prompt, count).nearest.iter().map(|one| one.id).collect()
    };
    assert_eq!(nearest("csv export of the cart", 2), [2, 3]);
    assert_eq!(nearest("ыыы", 15), [0, 1, 2, 3, 4]);
}

#[test]
fn in_an_empty_project_everything_is_new() {
    for router in [ByLikeness(None), ByLikeness(Some(Arc::new(Fake { unrelated: 0.0 })))] {
        let route = router.route(&[], "add a login page", 15);
        assert_eq!((route.feature, route.confidence, route.nearest.len()), (None, 1.0, 0));
    }
}

#[test]
fn a_model_routes_by_meaning_and_its_failure_by_words() {
    let (router, mut features) = (ByLikeness(Some(Arc::new(Fake { unrelated: 0.0 }))), features());
    assert_eq!(ByLikeness(None).route(&features, "esqueci a senha", 0).feature, None);
    assert_eq!(router.route(&features, "esqueci a senha", 0).sure_feature(), Some(0));
    let by_words = |features: &[_], prompt| ByLikeness(None).route(features, prompt, 5);
    assert_eq!(router.route(&features, "boom: csv export", 5), by_words(&features, "boom: csv export"));
    features[0].title = "Boom".into();
    assert_eq!(router.route(&features, "csv export", 5), by_words(&features, "csv export"));
}
