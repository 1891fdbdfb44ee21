use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{RecallRequest, Recalled};

use super::request::ask;
use crate::output;

const EXAMPLES: &str = "\
A pipe or file gets the text byte for byte. On a terminal, control codes are spelled out.

Examples:
  fjcd recall 7k2m9x4q0b1c                           The call's result
  fjcd recall 7k2m9x4q0b1c --input | jq -r .content  What a Write wrote";

/// Print something that was cut
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// From a note in the conversation, `fjcd show` or `fjcd search`
    #[arg(value_name = "REF")]
    reference: String,
    /// Print the call's input, as JSON, instead of its result
    #[arg(long, conflicts_with = "json")]
    input: bool,
    /// Print the input, the result and where they came from, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let hint = "`fjcd search TEXT` finds what the archive still has";
    let recalled: Recalled = ask("/v1/recall", &RecallRequest { reference: args.reference }, hint)?;
    match (args.json, args.input) {
        (true, _) => output::json(&recalled),
        (_, true) => output::json(&recalled.input),
        _ => output::exact(&recalled.result),
    }?;
    Ok(ExitCode::SUCCESS)
}
