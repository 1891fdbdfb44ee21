mod check;
mod claude_code;
mod daemon;
mod judge;
mod pi;
mod trigger;

use std::process::ExitCode;

use anyhow::Result;

use crate::figures::plural;
use crate::output;
use crate::setup::{Host, Installation};
use check::{Check, Level};

const EXAMPLES: &str = "\
The exit code is 1 on a fault. Jev is contacted only when a key is set, with a fixed word and no conversation.

Examples:
  fjcd doctor
  fjcd doctor --json | jq '.checks[] | select(.level != \"ok\")'";

/// Check each link from Claude Code or pi to the archive, and say how to mend it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let installation = Installation::find()?;
    let mut checks = Vec::new();
    let config = daemon::config(&installation, &mut checks);
    let status = daemon::examine(&installation, &mut checks);
    let status = status.as_ref();
    for host in Host::in_use(&installation) {
        match host {
            Host::ClaudeCode => claude_code::examine(status, &mut checks),
            Host::Pi => pi::examine(&installation, status, &mut checks),
        }
        checks.extend(trigger::examine(&installation, host));
        checks.push(judge::examine(&installation, host, &config, status));
    }
    checks.extend(status.and_then(trigger::of_sessions));

    let faults = checks.iter().filter(|check| check.level == Level::Fault).count();
    if args.json {
        output::json(&serde_json::json!({"ok": faults == 0, "checks": checks}))?;
    } else {
        let conclusion = if faults == 0 { "No faults".into() } else { plural(faults, "fault") };
        output::print(&format!("{}\n{conclusion}.\n", checks.iter().map(Check::describe).collect::<String>()))?;
    }
    Ok(ExitCode::from(u8::from(faults > 0)))
}
