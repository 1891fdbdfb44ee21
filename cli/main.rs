//! `fjcd`: the daemon, and the commands that people run.

mod commands;
mod decisions;
mod diff;
mod figures;
mod flags;
mod input;
mod output;
mod setup;
mod transcripts;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// It takes memory from the system in huge pages. With the system's allocator, page faults are a third of a prune.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  fjcd install             Start at login and add the plugin to Claude Code
  fjcd status              See how full each session is
  fjcd compact             Preview a prune of this project's newest transcript
  fjcd search ECONNRESET   Find something that was cut";

/// Prunes old tool calls from the conversations of Claude Code, pi and other agents, and keeps every prompt and
/// reply word for word.
#[derive(Parser)]
#[command(name = "fjcd", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Install(commands::install::Args),
    Doctor(commands::doctor::Args),
    Status(commands::status::Args),
    Show(commands::show::Args),
    Compact(commands::compact::Args),
    Recall(commands::recall::Args),
    Search(commands::search::Args),
    Eval(commands::eval::Args),
    Purge(commands::purge::Args),
    Serve(commands::serve::Args),
    Stop(commands::stop::Args),
    Uninstall(commands::uninstall::Args),
    Completions(commands::generate::Completions),
    Man(commands::generate::Man),
    Schema(commands::generate::Schema),
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| output::fail(&error))
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Install(args) => commands::install::run(args),
        Command::Uninstall(args) => commands::uninstall::run(args),
        Command::Doctor(args) => commands::doctor::run(args),
        Command::Compact(args) => commands::compact::run(args),
        Command::Status(args) => commands::status::run(args),
        Command::Show(args) => commands::show::run(args),
        Command::Recall(args) => commands::recall::run(args),
        Command::Search(args) => commands::search::run(args),
        Command::Eval(args) => commands::eval::run(args),
        Command::Purge(args) => commands::purge::run(args),
        Command::Serve(args) => commands::serve::run(args),
        Command::Stop(args) => commands::stop::run(args),
        Command::Completions(args) => commands::generate::completions(&args, Cli::command()),
        Command::Man(args) => commands::generate::man(&args, Cli::command()),
        Command::Schema(_) => commands::generate::schema(),
    }
}
