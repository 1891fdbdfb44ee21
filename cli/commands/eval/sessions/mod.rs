//! `fjcd eval --sessions`: whole sessions under fjcd, beside Claude Code's own compaction.

mod plot;
mod report;
mod session;
mod simulation;

use std::path::PathBuf;

use anyhow::Result;
use fjcd_engine::formats::requests;
use fjcd_engine::{Extras, Options, Summarise};

use crate::figures::plural;
use crate::output::hinted;
use crate::transcripts;
use report::Report;
use session::{LEAST_STEPS, Session, Unfit};
use simulation::{Comparison, Policy, WINDOWS, Window};

#[derive(clap::Args)]
#[group(id = "whole_sessions")]
#[command(next_help_heading = "Whole sessions")]
pub struct Args {
    /// Replay whole sessions with the local judge, and price them beside Claude Code's own compaction
    #[arg(long, conflicts_with = "judge")]
    pub sessions: bool,
    /// Whether to prune once the prompt cache has expired
    #[arg(long, requires = "sessions", value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    prune_when_idle: bool,
    /// What a summary replaces when a prune cannot make room
    #[arg(long, requires = "sessions", value_name = "PART", default_value = "oldest", value_parser = ["oldest", "all"])]
    summarise: String,
    /// Whether task notifications and the output of commands may be cut
    #[arg(long, requires = "sessions", value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    cut_machine_output: bool,
}

pub fn replay(files: &[PathBuf], args: &Args, options: &Options, mut extras: Extras) -> Result<Report> {
    extras.options.prune_when_idle = args.prune_when_idle;
    extras.options.summarise = if args.summarise == "all" { Summarise::All } else { Summarise::Oldest };
    extras.options.cut_machine_output = args.cut_machine_output;
    let policy = Policy { options, extras };
    let outcomes = transcripts::each_read_by(requests::read, files, "Replaying", |_, requests| {
        Ok(match Session::new(requests) {
            Ok(session) => Ok(compare(&session, &policy)?),
            Err(unfit) => Err(unfit),
        })
    })?;

    let count = |unfit: Unfit| outcomes.iter().filter(|outcome| outcome.as_ref().err() == Some(&unfit)).count();
    let without_usage = count(Unfit::NoUsage);
    let too_short = count(Unfit::TooShort);
    let sessions: Vec<_> = outcomes.into_iter().flatten().collect();
    if !sessions.is_empty() {
        return Ok(Report::new(sessions, without_usage, too_short));
    }
    let transcripts = plural(files.len(), "transcript");
    Err(if without_usage > 0 && too_short == 0 {
        hinted(
            format!("no reply of a main conversation in {transcripts} has usage figures and a time"),
            "name a session's transcript as Claude Code wrote it, or leave out --sessions",
        )
    } else {
        hinted(
            format!("no session in {transcripts} is long enough to replay"),
            format!("it takes more than {LEAST_STEPS} replies with usage figures"),
        )
    })
}

/// The session in each window.
fn compare(session: &Session, policy: &Policy) -> Result<Vec<Comparison>> {
    let in_window = |window: Window| {
        Ok(Comparison {
            window,
            trigger: window.context(None, 0).trigger(policy.options.compact_at_percent),
            built_in: simulation::run(session, window, None)?,
            fjcd: simulation::run(session, window, Some(policy))?,
        })
    };
    WINDOWS.into_iter().map(in_window).collect()
}
