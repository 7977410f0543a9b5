//! `room approvals`, `approve`, `reject`, `forget` and `answers`.

use std::io;

use anyhow::{Result, anyhow};
use clap::{Args, Subcommand};
use room_core::ParticipantId;
use room_core::api::{Decision, Stored};
use room_core::approval::{ApprovalId, Verdict};
use room_tui::{card, harmless};
use serde_json::json;

use super::Output;
use super::connect::connect;
use super::talk::read_stdin;
use crate::Builder;
use crate::folder::Folder;

const ENTRIES_SHOWN: usize = 3;

pub async fn approvals(output: Output) -> Result<()> {
    let approvals = connect()?.approvals().await?;
    if approvals.is_empty() {
        output.prose("Nothing awaits approval.\n")?;
    }
    Ok(approvals.iter().try_for_each(|approval| output.line(approval, card(approval)))?)
}

pub async fn decide(id: u32, verdict: Verdict, text: Option<String>, output: Output) -> Result<()> {
    let text = text.map(|text| if text == "-" { read_stdin() } else { Ok(text) }).transpose()?;
    let seq = connect()?.decide(ApprovalId(id), &Decision { verdict, text }).await?;
    let done = if verdict == Verdict::Approved { "Approved" } else { "Rejected" };
    Ok(output.line(&Stored { seq }, format!("{done} {id}."))?)
}

pub async fn forget(customer: &ParticipantId, output: Output) -> Result<()> {
    let forgotten = connect()?.forget(customer).await?;
    let copies: String = forgotten.copies.iter().map(|copy| format!("\n- {}", harmless(copy))).collect();
    Ok(output.line(
        &forgotten,
        format!("Erased {customer}'s text and files. Copies that the room cannot reach:{copies}"),
    )?)
}

#[derive(Args)]
pub struct Answers {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show the best entries for a question; needs no running room
    Search {
        /// `-` reads one question a line from standard input
        #[arg(required = true)]
        question: Vec<String>,
    },
}

impl Answers {
    pub fn run(self, output: Output) -> Result<()> {
        let Action::Search { question } = self.action;
        let builder = Builder::load(Folder::here()?.path(), None)?;
        let base = builder.answer_base()?;
        if base.entries().is_empty() {
            let path = builder.settings.answers.path.display();
            return Err(anyhow!(
                "{path} is missing, or has no entries. In Markdown, write a heading for each, with its answer under \
                it. In CSV, write a row for each, under the header `question,answer`."
            ));
        }
        let is_many = question == ["-"];
        let questions: Box<dyn Iterator<Item = io::Result<String>>> = if is_many {
            Box::new(io::stdin().lines())
        } else {
            Box::new([Ok(question.join(" "))].into_iter())
        };
        for question in questions {
            let question = question?;
            let question = question.trim_start_matches('\u{FEFF}');
            let hits = base.search(question, ENTRIES_SHOWN);
            let lines = hits.iter().map(|hit| {
                let weak = match hit.matches {
                    true => "",
                    false if hit.entry.answer.is_empty() => " (has no answer yet)",
                    false => " (too weak for a draft)",
                };
                format!("- {}{weak}", harmless(&hit.entry.heading))
            });
            let heading = is_many.then(|| harmless(question));
            let none = hits.is_empty().then(|| "No entry matches.".into());
            let text: Vec<String> = heading.into_iter().chain(lines).chain(none).collect();
            let entries: Vec<_> = hits.iter().map(|hit| &hit.entry.heading).collect();
            let matching = hits.iter().filter(|hit| hit.matches).count();
            output.line(
                &json!({ "question": question, "entries": entries, "matching": matching }),
                text.join("\n"),
            )?;
        }
        Ok(())
    }
}
