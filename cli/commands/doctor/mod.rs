mod daemon;
mod host;
mod judge;

use std::fmt::Display;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use crate::figures::some;
use crate::output::{self, ACCENT, BAD, GOOD, WARN, pad, paint, plain, wrap};
use crate::setup::Site;

const EXAMPLES: &str = "\
The exit code is 1 on a fault. Jev is contacted only when a key is set, with a fixed word and no conversation.

Examples:
  fjcd doctor
  fjcd doctor --json | jq '.checks[] | select(.level != \"ok\")'";

const NAME_COLUMNS: usize = 13;
const REINSTALL: &str = "run `fjcd install`";

/// Check each link from Claude Code to the archive, and say how to mend it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Warning,
    Fault,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    level: Level,
    finding: String,
    fix: Option<String>,
}

impl Check {
    fn ok(name: &'static str, finding: impl Display) -> Self {
        Self { name, level: Level::Ok, finding: format!("{finding:#}"), fix: None }
    }

    fn warning(name: &'static str, finding: impl Display, fix: impl Display) -> Self {
        Self { level: Level::Warning, fix: Some(fix.to_string()), ..Self::ok(name, finding) }
    }

    fn fault(name: &'static str, finding: impl Display, fix: impl Display) -> Self {
        Self { level: Level::Fault, ..Self::warning(name, finding, fix) }
    }

    fn describe(&self) -> String {
        let mark = match self.level {
            Level::Ok => paint(GOOD, "✓"),
            Level::Warning => paint(WARN, "!"),
            Level::Fault => paint(BAD, "✗"),
        };
        let fix = |fix: &String| wrap(&format!("  {}{} ", pad("", NAME_COLUMNS), paint(ACCENT, "fix:")), &plain(fix));
        wrap(&format!("{mark} {}", pad(self.name, NAME_COLUMNS)), &plain(&self.finding))
            + &self.fix.as_ref().map(fix).unwrap_or_default()
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (site, mut checks) = (Site::find()?, Vec::new());
    let config = daemon::config(&site, &mut checks);
    let status = daemon::examine(&site, &mut checks);
    host::examine(status.as_ref(), &mut checks);
    checks.push(judge::examine(&config, status.as_ref()));

    let faults = checks.iter().filter(|check| check.level == Level::Fault).count();
    if args.json {
        output::json(&serde_json::json!({"ok": faults == 0, "checks": checks}))?;
    } else {
        let verdict = if faults == 0 { "No faults".into() } else { some(faults, "fault") };
        output::print(&format!("{}\n{verdict}.\n", checks.iter().map(Check::describe).collect::<String>()))?;
    }
    Ok(ExitCode::from(u8::from(faults > 0)))
}
