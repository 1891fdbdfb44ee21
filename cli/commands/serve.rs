use std::fs::File;
use std::process::ExitCode;

use anyhow::{Context, Result};
use fjcd_client::{Client, Paths, lock};
use fjcd_daemon::{AlreadyRunning, ConfigError, Mode};

use crate::output::hinted;

const EXAMPLES: &str = "\
You rarely need this: `fjcd install` starts the daemon at login, and the plugin starts one when none answers.

Examples:
  fjcd serve                       Log to the terminal until Ctrl-C
  FJCD_HOME=/tmp/trial fjcd serve  A second daemon with a store of its own";

/// A holder of the lock in another container cannot be stopped from here.
const MAX_TAKEOVERS: u32 = 100;

/// Run the daemon in the foreground
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Log to fjcd.log in the state folder instead of standard error
    #[arg(long)]
    log_file: bool,
    /// For a service manager: take over from a daemon that a client started
    #[arg(long)]
    managed: bool,
    /// For a client: leave its terminal, and log to the file
    #[arg(long, hide = true)]
    detached: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let paths = Paths::from_env()?;
    let _lock = if args.managed { Some(take_over(&paths)?) } else { None };
    let mode = Mode { detached: args.detached, managed: args.managed, log_to_file: args.log_file };
    match fjcd_daemon::serve(&paths, mode) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(error) if error.is::<AlreadyRunning>() => {
            Err(hinted(error, "`fjcd status` shows it, and `fjcd stop` ends it"))
        }
        Err(error) if error.is::<ConfigError>() => Err(hinted(error, "mend that line, or remove it for the default")),
        Err(error) => Err(error),
    }
}

/// Stops daemons until this process has the lock, since a client may start another as soon as one has gone.
///
/// The lock belongs to the process, so `serve` gets it too.
fn take_over(paths: &Paths) -> Result<File> {
    paths.create_state().with_context(|| format!("cannot create {}", paths.state.display()))?;
    for _ in 0..MAX_TAKEOVERS {
        match lock::acquire(paths).with_context(|| format!("cannot lock {}", paths.lock().display()))? {
            Some(lock) => return Ok(lock),
            None => drop(Client { paths: paths.clone() }.stop()?),
        }
    }
    Err(AlreadyRunning.into())
}
