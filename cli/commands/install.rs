use std::process::ExitCode;

use anyhow::{Context, Result};
use fjcd_client::wire::Status;
use fjcd_client::{Paths, lock};

use crate::flags;
use crate::output::{self, hinted, plain, wrap};
use crate::setup::disclosure::Disclosure;
use crate::setup::plan::{Manner, Report};
use crate::setup::service::Manager;
use crate::setup::{Site, plugin};

const EXAMPLES: &str = "\
Run it again after an upgrade, or to repair. Your options and archive stay.

Examples:
  fjcd install
  fjcd install --dry-run        Every file and command, and no change
  fjcd install --service none   No login service: the plugin starts the daemon";

/// Start the daemon at login and add the plugin to Claude Code
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The service manager to use [default: the one that answers]
    #[arg(long, value_name = "MANAGER")]
    service: Option<Manager>,
    #[command(flatten)]
    manner: Manner,
}

pub fn run(Args { service, manner }: Args) -> Result<ExitCode> {
    let (site, config) = (Site::find()?, flags::config()?);
    let paths = site.paths();
    paths.socket()?;
    let (manager, previous) = (service.unwrap_or_else(Manager::detect), Manager::installed(&site));
    // A manager that merely does not answer now, as over ssh, keeps its files.
    let is_replaced = service.is_some() && ![manager, Manager::None].contains(&previous);
    let mut parts = Vec::from_iter(is_replaced.then(|| previous.uninstall(&site)));
    parts.extend([manager.install(&site)?, plugin::install(&site)?]);
    if !manner.dry_run {
        paths.create_state().with_context(|| format!("cannot create {}", paths.state.display()))?;
    }
    let reports = manner.carry_out(&site, parts)?;

    // Asking would make systemd start a daemon, which a dry run must not.
    let status = lock::holder(paths).and_then(|_| site.client.get::<Status>("/v1/status").ok());
    let disclosure = Disclosure::new(&site, &config, status.as_ref())?;
    if manner.json {
        output::json(&serde_json::json!({"dryRun": manner.dry_run, "parts": reports, "disclosure": disclosure}))?;
    } else {
        output::print(&format!("\n{}\n{}", disclosure.describe(), wrap("", &closing(&site, manner.dry_run))))?;
    }
    if reports.iter().any(Report::failed) {
        return Err(hinted("fjcd is not fully installed", "mend what failed, then run `fjcd install` again"));
    }
    Ok(ExitCode::SUCCESS)
}

fn closing(site: &Site, is_dry_run: bool) -> String {
    if is_dry_run {
        return "This was a dry run. Nothing has changed.".into();
    }
    let next = "Start Claude Code as usual; `fjcd status` then shows fjcd at work.";
    match &site.paths().state {
        state if *state == Paths::default_state(&site.home) => next.into(),
        state => format!("{next} Claude Code needs FJCD_HOME={} too.", plain(&state.to_string_lossy())),
    }
}
