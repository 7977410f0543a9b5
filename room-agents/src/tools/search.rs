use async_trait::async_trait;
use room_core::port::{Scope, Tool, ToolOutput};
use room_core::prompt::byline;

const FOUND: usize = 10;
/// A message up to this long is given whole, and a longer one by its match.
const WHOLE_BYTES: usize = 1200;

/// Reaches what has left an agent's history.
pub(super) struct Search;

#[async_trait]
impl Tool for Search {
    fn name(&self) -> &str {
        "search"
    }

    fn aliases(&self) -> &[&str] {
        &["buscar"]
    }

    fn about(&self) -> &str {
        "finds earlier messages of this conversation that have every word of its input. Give one to three words."
    }

    async fn run(&self, input: &str, scope: &dyn Scope) -> ToolOutput {
        let search: room_core::search::Search = match input.parse() {
            Ok(search) => search,
            Err(refusal) => return refusal.to_string().into(),
        };
        let Ok(events) = scope.search(search.clone(), FOUND).await else {
            return "The search failed.".into();
        };
        let zone = scope.now().time_zone().clone();
        let lines = events.iter().rev().map(|event| {
            let (at, who) = (zone.to_datetime(event.at), byline(event));
            // On one line, so that no message can pose as another result.
            let text = match event.is_said() && event.text().len() <= WHOLE_BYTES && event.files.is_empty() {
                true => event.text().split_whitespace().collect::<Vec<_>>().join(" "),
                false => search.excerpt(event).0,
            };
            format!("- #{} {} {who}: {text}\n", event.seq, at.strftime("%F %H:%M"))
        });
        match lines.collect::<String>() {
            found if found.is_empty() => "Nothing has all of those words. Try fewer, or others.".into(),
            found => found.into(),
        }
    }
}
