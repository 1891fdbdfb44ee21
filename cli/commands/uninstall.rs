use std::process::ExitCode;

use anyhow::Result;

use crate::output::{self, hinted};
use crate::setup::plan::{Part, PartReport, PlanFlags, Step};
use crate::setup::service::Manager;
use crate::setup::{Host, Installation};

const EXAMPLES: &str = "\
The config file stays, and so do the programs: delete fjcd and fjc-hook, or run
`cargo uninstall fjcd` if cargo installed them.

Examples:
  fjcd uninstall
  fjcd uninstall --host pi   Only from pi
  fjcd uninstall --purge     And erase the archive";

/// Undo `fjcd install`, keeping the archive
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Remove it from this agent only; the daemon stays while another uses it [default: all]
    #[arg(long)]
    host: Option<Host>,
    /// Erase the archive and the logs too
    #[arg(long)]
    purge: bool,
    #[command(flatten)]
    plan_flags: PlanFlags,
}

pub fn run(Args { host, purge, plan_flags }: Args) -> Result<ExitCode> {
    let installation = Installation::find()?;
    let hosts = host.map_or_else(|| Host::in_use(&installation), |host| vec![host]);
    let staying = Host::ALL.into_iter().find(|other| !hosts.contains(other) && other.is_installed(&installation));
    if let Some(other) = staying.filter(|_| purge) {
        let problem = format!("{} still uses the archive", other.name());
        return Err(hinted(problem, "leave out --purge; `fjcd purge` erases sessions, or everything"));
    }
    let daemon = match staying {
        Some(other) => Part::new("Daemon", format!("kept, since {} uses it", other.name()), Vec::new()),
        None => {
            let mut part = Manager::installed(&installation).uninstall(&installation);
            part.steps.insert(0, Step::Remove(installation.paths().install_record()));
            part
        }
    };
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
    let parts = hosts.iter().map(|host| host.uninstall(&installation)).chain([daemon, archive]).collect();
    let reports = plan_flags.execute(&installation, parts)?;
    if plan_flags.json {
        output::json(&serde_json::json!({"dryRun": plan_flags.dry_run, "parts": reports}))?;
    }
    if reports.iter().any(PartReport::failed) {
        return Err(hinted("fjcd is not fully uninstalled", "mend what failed, then run `fjcd uninstall` again"));
    }
    Ok(ExitCode::SUCCESS)
}
