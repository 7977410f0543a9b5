//! A list is sent as its rows and an order that names them, so that a change costs one row.

use std::fmt::Display;

use maud::{Markup, html};

pub struct List {
    id: &'static str,
    title: &'static str,
    when_empty: &'static str,
    /// By their elements' ids.
    rows: Vec<(String, Markup)>,
}

impl List {
    pub fn new(id: &'static str, title: &'static str, when_empty: &'static str) -> Self {
        Self { id, title, when_empty, rows: Vec::new() }
    }

    /// Rows that each lead to the page of their key, under the path `to`.
    pub fn links(self, to: &str, rows: impl Iterator<Item = (impl Display, Markup)>) -> Self {
        self.with(rows, |into, id, key, cells| {
            html! { a.line id=(id) href={ (to) (key) } data-into=(into) data-part { (cells) } }
        })
    }

    /// Rows that keep their places.
    pub fn blocks(self, rows: impl Iterator<Item = Markup>) -> Self {
        self.with(rows.enumerate(), |into, id, _, content| {
            html! { .block id=(id) data-into=(into) data-part { (content) } }
        })
    }

    fn with<K: Display>(
        self,
        rows: impl Iterator<Item = (K, Markup)>,
        draw: impl Fn(&str, &str, K, Markup) -> Markup,
    ) -> Self {
        let rows = rows.map(|(key, content)| {
            let id = format!("{}:{key}", self.id);
            let row = draw(self.id, &id, key, content);
            (id, row)
        });
        Self { rows: rows.collect(), ..self }
    }

    pub fn section(&self) -> Markup {
        html! {
            section aria-label=(self.title) {
                h2 { (self.title) }
                .lines id=(self.id) { @for (_, row) in &self.rows { (row) } }
                @if !self.when_empty.is_empty() { p.empty { (self.when_empty) } }
            }
        }
    }

    pub fn fragments(self) -> impl Iterator<Item = Markup> {
        let (ids, rows): (Vec<_>, Vec<_>) = self.rows.into_iter().unzip();
        rows.into_iter().chain([html! { i data-order=(ids.join(" ")) data-of=(self.id) {} }])
    }
}
