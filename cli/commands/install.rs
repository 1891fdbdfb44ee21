use std::process::ExitCode;

use anyhow::{Context, Result};
use fjcd_client::wire::Status;
use fjcd_client::{Paths, lock};

use crate::flags;
use crate::output::{self, hinted, plain, wrap};
use crate::setup::disclosure::Disclosure;
use crate::setup::plan::{PartReport, PlanFlags};
use crate::setup::service::Manager;
use crate::setup::{Host, Installation};

const EXAMPLES: &str = "\
Run it again after an upgrade, or to repair. Your options and archive stay.

Examples:
  fjcd install
  fjcd install --host pi        Into pi
  fjcd install --dry-run        Every file and command, and no change
  fjcd install --service none   No login service: a session starts the daemon";

/// Start the daemon at login and add fjcd to Claude Code or pi
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The agent to add it to [default: those that have it, or else claude-code]
    #[arg(long)]
    host: Option<Host>,
    /// The service manager to use [default: the one that answers]
    #[arg(long, value_name = "MANAGER")]
    service: Option<Manager>,
    #[command(flatten)]
    plan_flags: PlanFlags,
}

pub fn run(Args { host, service, plan_flags }: Args) -> Result<ExitCode> {
    let installation = Installation::find()?;
    let config = flags::config()?;
    let paths = installation.paths();
    paths.socket()?;
    let manager = service.unwrap_or_else(Manager::detect);
    let previous = Manager::installed(&installation);
    // A manager that merely does not answer now, as over ssh, keeps its files.
    let is_replaced = service.is_some() && ![manager, Manager::None].contains(&previous);
    let mut parts = Vec::new();
    if is_replaced {
        parts.push(previous.uninstall(&installation));
    }
    parts.push(manager.install(&installation)?);
    let hosts = host.map_or_else(|| Host::in_use(&installation), |host| vec![host]);
    for host in &hosts {
        parts.push(host.install(&installation)?);
    }
    if !plan_flags.dry_run {
        paths.create_state().with_context(|| format!("cannot create {}", paths.state.display()))?;
    }
    let reports = plan_flags.execute(&installation, parts)?;

    // Asking would make systemd start a daemon, which a dry run must not.
    let status = lock::holder(paths).and_then(|_| installation.client.get::<Status>("/v1/status").ok());
    let disclosure = Disclosure::new(&installation, &hosts, &config, status.as_ref())?;
    if plan_flags.json {
        output::json(&serde_json::json!({"dryRun": plan_flags.dry_run, "parts": reports, "disclosure": disclosure}))?;
    } else {
        output::print(&format!(
            "\n{}\n{}",
            disclosure.describe(),
            wrap("", &closing(&installation, &hosts, plan_flags.dry_run))
        ))?;
    }
    if reports.iter().any(PartReport::failed) {
        return Err(hinted("fjcd is not fully installed", "mend what failed, then run `fjcd install` again"));
    }
    Ok(ExitCode::SUCCESS)
}

fn closing(installation: &Installation, hosts: &[Host], is_dry_run: bool) -> String {
    if is_dry_run {
        return "This was a dry run. Nothing has changed.".into();
    }
    let names = hosts.iter().map(|host| host.name()).collect::<Vec<_>>().join(" or ");
    let next = format!("Start {names} as usual; `fjcd status` then shows fjcd at work.");
    match &installation.paths().state {
        state if *state == Paths::default_state(&installation.home) => next,
        state => format!("{next} It needs FJCD_HOME={} too.", plain(&state.to_string_lossy())),
    }
}
