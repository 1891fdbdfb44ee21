use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{Balance, Effect, Heard, LogEntry, Session, Status, Totals, Usage};
use fjcd_client::{Client, Error};
use fjcd_engine::Judge;
use fjcd_engine::hosts::PI_VERSION_PREFIX;
use unicode_width::UnicodeWidthStr;

use crate::figures::{self, ago, bytes, count, duration, millis, plural};
use crate::output::{self, BAD, BOLD, DIM, GOOD, WARN, hinted, pad, paint, plain, width, wrap};
use crate::setup::{Host, Installation, is_installed};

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
    let status = Client::from_env()?.get::<Status>("/v1/status");
    match (status, args.json) {
        (Ok(status), true) => output::json(&status)?,
        (Ok(status), false) => output::print(&describe(&status))?,
        (Err(Error::NotRunning), json) => {
            let error = match Installation::find().is_ok_and(|installation| !is_installed(&installation)) {
                true => hinted("fjcd is not installed, so the daemon is not running", "run `fjcd install`"),
                false => Error::NotRunning.into(),
            };
            if !json {
                return Err(error);
            }
            output::json(&serde_json::json!({"daemon": null, "error": error.to_string()}))?;
            return Ok(ExitCode::FAILURE);
        }
        (Err(error), _) => return Err(error.into()),
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(status: &Status) -> String {
    let Status { daemon, sessions, compactions, balances, totals, store, .. } = status;
    let how = if daemon.managed { "as a login service" } else { "on demand" };
    let running = format!("fjcd {} is running {how}, up {}.", plain(&daemon.version), duration(daemon.uptime_seconds));
    let mut text = wrap(&paint(GOOD, "● "), &running);
    let loaded: String = Host::ALL.iter().filter_map(|host| Some(last_load(*host, host.heard(status)?))).collect();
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
    let recent = compactions.iter().map(|logged| {
        let reason = logged.reason.as_deref().map(|reason| paint(DIM, wrap("    ", &plain(reason))));
        entry(&compaction_name(logged), columns, &happening(logged)) + &reason.unwrap_or_default()
    });
    text += &section("Recent compactions", recent.collect(), "None yet.");
    let prunes = compactions.iter().filter(|logged| logged.effect == Effect::Pruned);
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
    let saving = match status.saving {
        0 => String::new(),
        saving => wrap("  ", &format!("Pruning has {} so far, at each model's prices.", figures::saving(saving))),
    };
    text + &section("Totals", wrap("  ", &sums(totals)) + &saving + &wrap("  ", &archive), "")
}

fn last_load(host: Host, Heard { at, hello }: &Heard) -> String {
    let asks_jev = hello.has_key && hello.judge != Judge::Local;
    let judge = if asks_jev || hello.judge == Judge::Jev { "Jev" } else { "local" };
    let version = plain(hello.host_version.trim_start_matches(PI_VERSION_PREFIX));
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

fn compaction_name(logged: &LogEntry) -> String {
    figures::session(logged.project.as_deref(), logged.session_id.as_deref())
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
        _ if session.is_manual_only => "automatic compaction off".to_owned(),
        _ if session.tokens >= session.trigger => "compaction due".to_owned(),
        Some(turns) => format!("~{} left", plural(turns, "turn")),
        None => format!("compacts at {:.0}%", share(session.trigger) * 100.0),
    };
    let bar = paint(style, "█".repeat(used)) + &paint(DIM, free);
    let percent = share(session.tokens) * 100.0;
    format!("{bar} {about}{percent:.0}% of {}, {outlook}", count(session.window))
}

fn happening(logged: &LogEntry) -> String {
    let outcome = match logged.effect {
        Effect::Rejected => paint(WARN, pad("rejected", 10)),
        Effect::Undone => paint(WARN, pad("undone", 10)),
        Effect::Pruned => paint(GOOD, pad(&format!("pruned {:.0}%", logged.stats.reduction() * 100.0), 10)),
        Effect::Partial => paint(WARN, pad("oldest", 10)),
        Effect::Summary => paint(WARN, pad("summary", 10)),
    };
    let judge = if logged.judge == Judge::Jev { "Jev" } else { "local" };
    let agent = if logged.agent_id.is_some() { ", subagent" } else { "" };
    format!("#{:<3} {outcome}  {judge:<5} {:>6}  {}{agent}", logged.id, millis(logged.millis), ago(logged.at))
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
    let Usage { input, cache_read, cache_write, output } = totals.question_tokens;
    let asking = match totals.questions {
        0 => String::new(),
        questions => format!(
            " Asking the model for picks: {}, {} tokens read from the cache, {} uncached, {} of answer.",
            plural(questions, "question"),
            count(cache_read),
            count(input.saturating_add(cache_write)),
            count(output)
        ),
    };
    format!("~{} tokens freed. {avoided} avoided a summary. {jev}{asking}", count(totals.tokens_freed))
}
