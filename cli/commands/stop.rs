use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::Client;

use crate::output;

/// Stop the daemon, once it has finished the compactions that it is working on
#[derive(clap::Args)]
#[command(after_help = "The daemon starts again when Claude Code next needs it.\n\nExamples:\n  fjcd stop")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let stopped = Client::from_env()?.stop()?;
    match (args.json, stopped) {
        (true, _) => output::json(&serde_json::json!({"stopped": stopped}))?,
        (false, true) => output::print("Stopped the daemon.\n")?,
        (false, false) => output::print("The daemon is not running.\n")?,
    }
    Ok(ExitCode::SUCCESS)
}
