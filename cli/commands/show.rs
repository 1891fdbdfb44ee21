use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{Balance, FullReport, Outcome, Report, Summary};
use fjcd_client::{Client, Error};

use crate::decisions;
use crate::figures::{self, ago, count, millis, plural};
use crate::output::{self, BOLD, GOOD, WARN, hinted, paint, plain, wrap};

const EXAMPLES: &str = "\
Examples:
  fjcd show      The latest
  fjcd show 12   One that `fjcd status` lists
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
}

pub fn run(args: Args) -> Result<ExitCode> {
    let route = format!("/v1/compactions/{}", args.id.map_or("latest".into(), |id| id.to_string()));
    let report: FullReport = Client::from_env()?.get(&route).map_err(|error| match error {
        Error::Refused(reason) => {
            hinted(reason, "`fjcd status` lists the recent ones, and `fjcd compact` previews one")
        }
        other => other.into(),
    })?;
    if args.json { output::json(&report) } else { output::print(&describe(&report)) }?;
    Ok(ExitCode::SUCCESS)
}

fn describe(FullReport { report, balance, .. }: &FullReport) -> String {
    let Report { summary, decisions, map } = report;
    let session = figures::session(summary.project.as_deref(), summary.session_id.as_deref());
    let agent = if summary.agent_id.is_some() { " (a subagent)" } else { "" };
    let trigger = format!("{:?}", summary.trigger).to_lowercase();
    let title = format!(
        "{} in {session}{agent}, {trigger}, {}",
        paint(BOLD, format!("Compaction {}", summary.id)),
        ago(summary.at)
    );
    let outcome = match summary.outcome {
        Outcome::Pruned => paint(GOOD.bold(), format!("Pruned {:.0}%", summary.stats.reduction() * 100.0)),
        Outcome::Fallback if summary.kept_newest_turns() => paint(WARN.bold(), "Kept the newest turns"),
        Outcome::Fallback => paint(WARN.bold(), "Fell back to the summary"),
    };
    let reason = summary.reason.as_deref().map(|reason| format!(": {}", plain(reason))).unwrap_or_default();
    let mut conclusion =
        format!("{outcome} with {} in {}{reason}.", decisions::judge_name(summary.judge), millis(summary.millis));
    if let Some(fate) = summary.taken_back() {
        let fate = paint(WARN.bold(), format!("This prune was {fate}"));
        conclusion = format!("{fate}, so its cuts are not in the conversation.");
    }
    if summary.stats.jev_requests > 0 {
        let requests = plural(summary.stats.jev_requests, "request");
        conclusion += &format!(" {requests} to Jev, {} tokens.", count(summary.stats.jev_tokens));
    }
    if summary.kept_newest_turns() && !decisions.is_empty() {
        conclusion += " The calls and sizes above are those of the newest turns.";
    }
    let fell_back = summary.outcome == Outcome::Fallback && summary.taken_back().is_none();
    if fell_back && !summary.kept_newest_turns() && !decisions.is_empty() {
        conclusion += " The cuts above were not made.";
    } else if decisions.iter().any(|decision| decision.reference.is_some()) {
        conclusion += " `fjcd recall REF` prints what was cut.";
    }
    let table = decisions::table(decisions, true);
    let overview = decisions::overview(map, decisions, &summary.stats);
    let mut text = format!("{}\n{table}{overview}{}", wrap("", &title), wrap("", &conclusion));
    if summary.outcome == Outcome::Pruned && summary.taken_back().is_none() {
        text += &format!("\n{}", wrap("", &paint(BOLD, "Prompt cache, in estimated tokens")));
        text += &balance.as_ref().map_or_else(|| wrap("  ", why_unknown(summary)), cost);
    }
    text
}

fn why_unknown(summary: &Summary) -> &'static str {
    match (&summary.session_id, &summary.agent_id) {
        (None, _) => "Unknown: it belongs to no session.",
        (_, Some(_)) => "Unknown: a subagent's cache and requests are not reported.",
        _ => "Unknown: the daemon has been restarted since.",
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
    wrap("  Rewritten    ", &rewritten)
        + &wrap("  Reads saved  ", &saved)
        + &wrap("  Balance      ", &figures::break_even(balance))
}
