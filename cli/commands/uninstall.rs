use std::process::ExitCode;

use anyhow::Result;

use crate::output::{self, hinted};
use crate::setup::plan::{Part, PartReport, PlanFlags, Step};
use crate::setup::service::Manager;
use crate::setup::{Installation, plugin};

const EXAMPLES: &str = "\
The config file stays, and `cargo uninstall fjcd` removes the programs.

Examples:
  fjcd uninstall
  fjcd uninstall --purge   And erase the archive";

/// Undo `fjcd install`, keeping the archive
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Erase the archive and the logs too
    #[arg(long)]
    purge: bool,
    #[command(flatten)]
    plan_flags: PlanFlags,
}

pub fn run(Args { purge, plan_flags }: Args) -> Result<ExitCode> {
    let installation = Installation::find()?;
    let archive = if purge {
        // FJCD_HOME may be a folder that holds other things too.
        Part::new("Archive", "erased", installation.paths().stored().into_iter().map(Step::Remove).collect())
    } else {
        let kept = format!(
            "kept in {}; `fjcd uninstall --purge` erases it",
            installation.show(&installation.paths().archive())
        );
        Part::new("Archive", kept, Vec::new())
    };
    let parts =
        vec![plugin::uninstall(&installation), Manager::installed(&installation).uninstall(&installation), archive];
    let reports = plan_flags.execute(&installation, parts)?;
    if plan_flags.json {
        output::json(&serde_json::json!({"dryRun": plan_flags.dry_run, "parts": reports}))?;
    }
    if reports.iter().any(PartReport::failed) {
        return Err(hinted("fjcd is not fully uninstalled", "mend what failed, then run `fjcd uninstall` again"));
    }
    Ok(ExitCode::SUCCESS)
}
