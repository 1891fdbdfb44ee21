use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::{Client, Paths};
use fjcd_daemon::{AlreadyRunning, ConfigError, Mode};

use crate::output::hinted;

const EXAMPLES: &str = "\
You rarely need this: `fjcd install` starts the daemon at login, and the plugin starts one when none answers.

Examples:
  fjcd serve                       Log to the terminal until Ctrl-C
  FJCD_HOME=/tmp/trial fjcd serve  A second daemon with a store of its own";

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
    if args.managed {
        Client { paths: paths.clone() }.stop()?;
    }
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
