//! `fjcd`: the daemon, and the commands that people run.

mod account;
mod commands;
mod figures;
mod flags;
mod input;
mod output;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  fjcd install             Start at login and add the plugin to Claude Code
  fjcd status              See how full each session is
  fjcd compact             Preview a prune of this project's newest transcript
  fjcd search ECONNRESET   Find something that was cut";

/// Prunes old tool calls from Claude Code conversations and keeps every prompt and reply word for word.
#[derive(Parser)]
#[command(name = "fjcd", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Compact(commands::compact::Args),
    Stop(commands::stop::Args),
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| output::fail(&error))
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Compact(args) => commands::compact::run(args),
        Command::Stop(args) => commands::stop::run(args),
    }
}
