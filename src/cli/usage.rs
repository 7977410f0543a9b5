//! `room usage`.

use std::io;

use room_core::api::UsageReport;
use room_core::budget::Tally;

use super::Output;

pub fn print(report: &UsageReport, output: Output) -> io::Result<()> {
    output.prose(&format!("{}\n", today(report)))?;
    let width = report.totals.iter().map(|total| total.agent.chars().count()).fold("agent".len(), usize::max);
    let row = |[day, agent, replies, read, written, time, cost]: [&str; 7]| {
        format!("{day:10}  {agent:width$}  {replies:>7}  {read:>10}  {written:>10}  {time:>8}  {cost:>8}")
    };
    if !report.totals.is_empty() {
        output.prose(&format!(
            "\n{}\n",
            row(["day", "agent", "replies", "tokens in", "tokens out", "seconds", "cost"])
        ))?;
    }
    for total in &report.totals {
        let Tally { replies, millis, usage } = total.tally;
        let cells = [
            total.day.to_string(),
            total.agent.to_string(),
            replies.to_string(),
            usage.input_tokens.to_string(),
            usage.output_tokens.to_string(),
            format!("{:.1}", millis as f64 / 1e3),
            usage.cost_usd.map_or("unknown".into(), |cost| cost.to_string()),
        ];
        output.line(total, row(cells.each_ref().map(String::as_str)))?;
    }
    Ok(())
}

fn today(report: &UsageReport) -> String {
    let tallies = report.totals.iter().filter(|total| total.day == report.today).map(|total| total.tally);
    let Tally { replies, usage, .. } = tallies.clone().fold(Tally::default(), |sum, tally| sum + tally);
    let cost = match (usage.cost_usd, tallies.clone().any(|tally| tally.usage.cost_usd.is_none())) {
        (None, true) => "cost unknown".into(),
        (Some(cost), true) => format!("at least {cost}"),
        (cost, false) => cost.unwrap_or_default().to_string(),
    };
    format!(
        "Today: {replies} of {} replies, {}{} tokens, {cost}{}.",
        report.daily,
        usage.tokens(),
        report.daily_tokens.map(|cap| format!(" of {cap}")).unwrap_or_default(),
        report.daily_usd.map(|cap| format!(" (the cap is {cap})")).unwrap_or_default(),
    )
}
