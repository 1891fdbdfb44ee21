use std::process::ExitCode;

use anyhow::Result;

use crate::output::{self, hinted};
use crate::setup::plan::{Manner, Part, Report, Step};
use crate::setup::service::Manager;
use crate::setup::{Site, plugin};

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
    manner: Manner,
}

pub fn run(Args { purge, manner }: Args) -> Result<ExitCode> {
    let site = Site::find()?;
    let archive = match purge {
        // FJCD_HOME may be a folder that holds other things too.
        true => Part::new("Archive", "erased", site.paths().stored().into_iter().map(Step::Remove).collect()),
        false => {
            let kept = format!("kept in {}; `fjcd uninstall --purge` erases it", site.show(&site.paths().archive()));
            Part::new("Archive", kept, Vec::new())
        }
    };
    let parts = vec![plugin::uninstall(&site), Manager::installed(&site).uninstall(&site), archive];
    let reports = manner.carry_out(&site, parts)?;
    if manner.json {
        output::json(&serde_json::json!({"dryRun": manner.dry_run, "parts": reports}))?;
    }
    if reports.iter().any(Report::failed) {
        return Err(hinted("fjcd is not fully uninstalled", "mend what failed, then run `fjcd uninstall` again"));
    }
    Ok(ExitCode::SUCCESS)
}
