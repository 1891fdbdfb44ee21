use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{Balance, FullStatus, Heard, Outcome, Session, Status, Summary, Totals};
use fjcd_client::{Client, Error};
use fjcd_engine::Judge;
use unicode_width::UnicodeWidthStr;

use crate::figures::{self, ago, bytes, count, duration, millis, plural};
use crate::output::{self, BAD, BOLD, DIM, GOOD, WARN, pad, paint, plain, width, wrap};
use crate::setup::Host;

const EXAMPLES: &str = "\
Examples:
  fjcd status
  fjcd status --json | jq '.sessions[0].turnsLeft'";

const SHOWN_COMPACTIONS: usize = 5;
const SHOWN_SESSIONS: usize = 10;
const BAR_CELLS: usize = 20;
/// A narrower terminal gets each entry's name on a line of its own.
const ONE_LINE_COLUMNS: usize = 80;

/// See whether fjcd is working, how full each session is, and what happened lately
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let status = Client::from_env()?.get::<FullStatus>("/v1/status");
    match (status, args.json) {
        (Ok(status), true) => output::json(&status)?,
        (Ok(status), false) => output::print(&describe(&status))?,
        (Err(Error::NotRunning), true) => {
            output::json(&serde_json::json!({"daemon": null, "error": Error::NotRunning.to_string()}))?;
            return Ok(ExitCode::FAILURE);
        }
        (Err(error), _) => return Err(error.into()),
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(full: &FullStatus) -> String {
    let FullStatus { status: Status { daemon, sessions, compactions, totals, store, .. }, balances, .. } = full;
    let how = if daemon.managed { "as a login service" } else { "on demand" };
    let running = format!("fjcd {} is running {how}, up {}.", plain(&daemon.version), duration(daemon.uptime_seconds));
    let mut text = wrap(&paint(GOOD, "● "), &running);
    let loaded: String = Host::ALL.iter().filter_map(|host| Some(last_load(*host, host.heard(full)?))).collect();
    if loaded.is_empty() {
        text +=
            &wrap(&paint(WARN, "! "), "No session has been heard from. Start Claude Code or pi, or run `fjcd doctor`.");
    }
    text += &loaded;
    if let Some(problem) = &store.problem {
        text += &wrap(&paint(BAD, "✗ "), &format!("The store has a problem: {}", plain(problem)));
    }

    let sessions = &sessions[..sessions.len().min(SHOWN_SESSIONS)];
    let compactions = &compactions[..compactions.len().min(SHOWN_COMPACTIONS)];
    let names = sessions.iter().map(session_name).chain(compactions.iter().map(compaction_name));
    let columns = names.map(|name| name.width()).max().unwrap_or(0);
    let section = |title: &str, lines: String, empty: &str| {
        let lines = if lines.is_empty() { paint(DIM, wrap("  ", empty)) } else { lines };
        format!("\n{}\n{lines}", paint(BOLD, title))
    };
    let fills = sessions.iter().map(|session| entry(&session_name(session), columns, &fill(session)));
    text += &section("Sessions", fills.collect(), "None has finished a turn lately.");
    let recent = compactions.iter().map(|summary| {
        let reason = summary.reason.as_deref().map(|reason| paint(DIM, wrap("    ", &plain(reason))));
        entry(&compaction_name(summary), columns, &happening(summary)) + &reason.unwrap_or_default()
    });
    text += &section("Recent compactions", recent.collect(), "None yet.");
    let prunes =
        compactions.iter().filter(|summary| summary.outcome == Outcome::Pruned && summary.taken_back().is_none());
    let balances: String = prunes
        .map(|prune| {
            wrap(&format!("  #{:<3} ", prune.id), &cost(balances.iter().find(|balance| balance.id == prune.id)))
        })
        .collect();
    if !balances.is_empty() {
        text += &section("Prompt cache, in estimated tokens", balances, "");
    }
    let archive = format!(
        "Archive: {} of {}, kept {}.",
        bytes(store.archive_bytes),
        bytes(store.max_bytes),
        plural(store.max_days, "day")
    );
    text + &section("Totals", wrap("  ", &sums(totals)) + &wrap("  ", &archive), "")
}

fn last_load(host: Host, Heard { at, hello }: &Heard) -> String {
    let asks_jev = hello.has_key && hello.judge != Judge::Local;
    let judge = if asks_jev || hello.judge == Judge::Jev { "Jev" } else { "local" };
    let version = plain(hello.pi_version().unwrap_or(&hello.host_version));
    wrap("  ", &format!("{} {version} loaded the {} {}. Judge: {judge}.", host.name(), host.adapter(), ago(*at)))
}

fn entry(name: &str, columns: usize, rest: &str) -> String {
    if width() >= ONE_LINE_COLUMNS {
        return wrap(&format!("  {}  ", pad(name, columns)), rest);
    }
    wrap("  ", name) + &wrap("    ", rest)
}

fn session_name(session: &Session) -> String {
    figures::session(session.project.as_deref(), Some(&session.session_id))
}

fn compaction_name(summary: &Summary) -> String {
    figures::session(summary.project.as_deref(), summary.session_id.as_deref())
}

/// The bar is the window, with a tick at the trigger.
fn fill(session: &Session) -> String {
    let share = |tokens: u64| tokens as f64 / session.window.max(1) as f64;
    let cells = |tokens: u64| ((share(tokens) * BAR_CELLS as f64).round() as usize).min(BAR_CELLS);
    let used = cells(session.tokens);
    let tick = cells(session.trigger);
    let free: String = (used..BAR_CELLS).map(|cell| if cell == tick { '│' } else { '░' }).collect();
    let style = if session.tokens as f64 >= 0.8 * session.trigger as f64 { WARN } else { GOOD };
    let about = if session.estimated { "~" } else { "" };
    let outlook = match session.turns_left {
        _ if session.tokens >= session.trigger => "compaction due".to_owned(),
        Some(turns) => format!("~{} left", plural(turns, "turn")),
        None => format!("compacts at {:.0}%", share(session.trigger) * 100.0),
    };
    let bar = paint(style, "█".repeat(used)) + &paint(DIM, free);
    let percent = share(session.tokens) * 100.0;
    format!("{bar} {about}{percent:.0}% of {}, {outlook}", count(session.window))
}

fn happening(summary: &Summary) -> String {
    let outcome = match summary.outcome {
        _ if summary.taken_back().is_some() => paint(WARN, pad(summary.taken_back().unwrap_or_default(), 10)),
        Outcome::Pruned => paint(GOOD, pad(&format!("pruned {:.0}%", summary.stats.reduction() * 100.0), 10)),
        Outcome::Fallback if summary.kept_newest_turns() => paint(WARN, pad("oldest", 10)),
        Outcome::Fallback => paint(WARN, pad("summary", 10)),
    };
    let judge = if summary.judge == Judge::Jev { "Jev" } else { "local" };
    let agent = if summary.agent_id.is_some() { ", subagent" } else { "" };
    format!("#{:<3} {outcome}  {judge:<5} {:>6}  {}{agent}", summary.id, millis(summary.millis), ago(summary.at))
}

fn cost(balance: Option<&Balance>) -> String {
    let Some(balance) = balance else { return paint(DIM, "unknown") };
    let rewritten = match balance.tokens_rewritten {
        None => "rewrite unknown".into(),
        Some(0) => "cold anyway".into(),
        Some(tokens) => format!("rewrote ~{}", count(tokens)),
    };
    let saved = match balance.reads_saved {
        None => "savings unknown".into(),
        Some(0) => "no reads saved".into(),
        Some(tokens) => format!("saved ~{} in reads", count(tokens)),
    };
    format!("{rewritten}, {saved}, {}", figures::break_even(balance))
}

fn sums(totals: &Totals) -> String {
    let avoided = format!("{} of {}", totals.summaries_avoided, plural(totals.compactions, "compaction"));
    let jev = match totals.jev_tokens {
        0 => "Nothing spent on Jev.".to_owned(),
        tokens => format!("Jev: {} tokens, ${:.4}.", count(tokens), totals.jev_dollars),
    };
    format!("~{} tokens freed. {avoided} avoided a summary. {jev}", count(totals.tokens_freed))
}
