use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{Balance, DiffRequest, Effect, LogEntry, Report};
use fjcd_client::{Client, Error};

use crate::figures::{self, ago, count, millis, plural};
use crate::output::{self, BOLD, GOOD, WARN, hinted, paint, plain, wrap};
use crate::{decisions, diff};

const EXAMPLES: &str = "\
Examples:
  fjcd show          The latest
  fjcd show 12       One that `fjcd status` lists
  fjcd show --diff   The lines that stayed and went
  fjcd show --json | jq '.decisions[] | select(.action == \"drop\")'";

/// See what one compaction kept and cut, and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The compaction's number [default: the latest]
    #[arg(value_parser = |id: &str| id.trim_start_matches('#').parse::<u64>())]
    id: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the lines that stayed and went, as a diff
    #[arg(long, conflicts_with = "json")]
    diff: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let route = format!("/v1/compactions/{}", args.id.map_or("latest".into(), |id| id.to_string()));
    let client = Client::from_env()?;
    let report: Report = client.get(&route).map_err(|error| match error {
        Error::Refused(reason) => {
            hinted(reason, "`fjcd status` lists the recent ones, and `fjcd compact` previews one")
        }
        other => other.into(),
    })?;
    if args.diff {
        let lines = client.post("/v1/diff", &DiffRequest { id: report.entry.id, tool_use_id: None })?;
        diff::print(&wrap("", &format!("{}\n{}", title(&report.entry), conclusion(&report.entry))), &lines)?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.json { output::json(&report) } else { output::print(&describe(&report)) }?;
    Ok(ExitCode::SUCCESS)
}

fn title(entry: &LogEntry) -> String {
    let session = figures::session(entry.project.as_deref(), entry.session_id.as_deref());
    let agent = if entry.agent_id.is_some() { " (a subagent)" } else { "" };
    let trigger = format!("{:?}", entry.trigger).to_lowercase();
    format!("{} in {session}{agent}, {trigger}, {}", paint(BOLD, format!("Compaction {}", entry.id)), ago(entry.at))
}

fn conclusion(entry: &LogEntry) -> String {
    let reason = entry.reason.as_deref().map(|reason| format!(": {}", plain(reason))).unwrap_or_default();
    let how = format!("with {} in {}{reason}.", decisions::judge_name(entry.judge), millis(entry.millis));
    let warn = |text: &str| paint(WARN.bold(), text);
    let not_applied = "so its cuts are not in the conversation.";
    let mut conclusion = match entry.effect {
        Effect::Pruned => {
            format!("{} {how}", paint(GOOD.bold(), format!("Pruned {:.0}%", entry.stats.reduction() * 100.0)))
        }
        Effect::Partial => format!("{} {how}", warn("Kept the newest turns")),
        Effect::Summary => format!("{} {how}", warn("Fell back to the summary")),
        Effect::Rejected => format!("{}, {not_applied}", warn("This prune was rejected")),
        Effect::Undone => format!("{}, {not_applied}", warn("This prune was undone")),
    };
    if entry.stats.picks > 0 {
        conclusion += &format!(" The model picked {}.", plural(entry.stats.picks, "passage"));
    }
    if entry.stats.jev_requests > 0 {
        let requests = plural(entry.stats.jev_requests, "request");
        conclusion += &format!(" {requests} to Jev, {} tokens.", count(entry.stats.jev_tokens));
    }
    conclusion
}

fn describe(Report { entry, decisions, map, balance }: &Report) -> String {
    let mut conclusion = conclusion(entry);
    if entry.effect == Effect::Partial && !decisions.is_empty() {
        conclusion += " The calls and sizes above are those of the newest turns.";
    }
    if entry.effect == Effect::Summary && !decisions.is_empty() {
        conclusion += " The cuts above were not made.";
    } else if decisions.iter().any(|decision| decision.reference.is_some()) {
        conclusion += " `fjcd recall REF` prints what was cut.";
    }
    let table = decisions::table(decisions, true);
    let overview = decisions::overview(map, decisions, &entry.stats);
    let mut text = format!("{}\n{table}{overview}{}", wrap("", &title(entry)), wrap("", &conclusion));
    if entry.effect == Effect::Pruned {
        text += &format!("\n{}", wrap("", &paint(BOLD, "Prompt cache, in estimated tokens")));
        text += &balance.as_ref().map_or_else(|| wrap("  ", why_unknown(entry)), cost);
    }
    text
}

fn why_unknown(entry: &LogEntry) -> &'static str {
    match (&entry.session_id, &entry.agent_id) {
        (None, _) => "Unknown: it belongs to no session.",
        (_, Some(_)) => "Unknown: a subagent's cache and requests are not reported.",
        _ => "Unknown: it is too old.",
    }
}

fn cost(balance: &Balance) -> String {
    let rewritten = match balance.tokens_rewritten {
        None => "unknown: the client did not say whether the cache was warm".into(),
        Some(0) => "nothing extra: the cache was cold anyway".into(),
        Some(tokens) => format!("~{}, once", count(tokens)),
    };
    let each = format!("~{} a request", count(balance.tokens_freed));
    let until = if balance.is_final { "until the next compaction" } else { "so far" };
    let saved = match balance.reads_saved.zip(balance.requests) {
        None => format!("{each}, over an unknown number of requests"),
        Some((_, 0)) => format!("{each}, but no request {until}"),
        Some((tokens, requests)) => format!("~{}: {each}, over {} {until}", count(tokens), plural(requests, "request")),
    };
    let net = balance.saving.map(|saving| figures::saving(saving) + "; ");
    wrap("  Rewritten    ", &rewritten)
        + &wrap("  Reads saved  ", &saved)
        + &wrap("  Question     ", &format!("~{}", count(balance.question_cost)))
        + &wrap("  Balance      ", &(net.unwrap_or_default() + &figures::break_even(balance)))
}
