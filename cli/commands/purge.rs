use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{PurgeRequest, Purged};

use super::request::ask;
use crate::figures::{bytes, plural};
use crate::output;

const EXAMPLES: &str = "\
Claude Code's own transcripts are not touched.

Examples:
  fjcd purge 3f2a9c1e   One session, as `fjcd status` shows it
  fjcd purge --all      The whole archive, the log of compactions and the totals";

/// Erase what fjcd has stored, for one session or all
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A session's id, or the start of it
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    session: Option<String>,
    /// Erase everything
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let request = PurgeRequest { session_id: args.session, all: args.all };
    let purged: Purged = ask("/v1/purge", &request, "`fjcd status --json` has each session's whole id")?;
    let sentence = format!("Erased {} and {}.\n", plural(purged.compactions, "compaction"), bytes(purged.bytes));
    if args.json { output::json(&purged) } else { output::print(&sentence) }?;
    Ok(ExitCode::SUCCESS)
}
