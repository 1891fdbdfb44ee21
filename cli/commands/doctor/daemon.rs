//! fjcd's own side: config, socket, daemon, service, hook client and store.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use fjcd_client::wire::{Health, Status, StoreStatus};
use fjcd_client::{Error, Probe, VERSION, is_older};
use fjcd_daemon::Config;

use super::check::{Check, REINSTALL};
use crate::figures::{bytes, duration, plural};
use crate::input;
use crate::setup::plan;
use crate::setup::service::Manager;
use crate::setup::{Installation, is_installed};

pub(super) fn config(installation: &Installation, checks: &mut Vec<Check>) -> Config {
    let loaded = Config::load(installation.paths());
    let file = installation.paths().config().filter(|file| file.exists());
    checks.push(match &loaded {
        Ok(_) => Check::ok("config", file.map_or("the defaults".into(), |file| installation.show(&file))),
        Err(error) => Check::fault("config", error, "mend that line, or remove it for the default"),
    });
    loaded.unwrap_or_default()
}

/// Starts an installed daemon if none is running, as the plugin would: only it can open the store.
pub(super) fn examine(installation: &Installation, checks: &mut Vec<Check>) -> Option<Status> {
    // A daemon that starts makes its folder private, which would hide that it was not.
    checks.push(socket(installation));
    let started = match installation.client.probe() {
        Probe::Unreachable(Error::NotRunning) if !is_installed(installation) => {
            checks.push(Check::fault("daemon", "fjcd is not installed, so it is not running", REINSTALL));
            return None;
        }
        Probe::Unreachable(Error::NotRunning) => installation.client.ensure_running(),
        Probe::Unreachable(error) => Err(error),
        Probe::Ready(_) | Probe::Outdated(_) => Ok(()),
    };
    let status = started.and_then(|()| installation.client.get::<Status>("/v1/status"));
    checks.push(match &status {
        Ok(status) => version(&status.daemon),
        Err(error) => Check::fault("daemon", error, "run `fjcd stop`, then `fjcd serve` to see why"),
    });
    let status = status.ok();
    checks.extend([service(installation, status.as_ref().map(|status| &status.daemon)), hook(installation)]);
    if let Some(status) = &status {
        checks.push(store(installation, &status.store));
    }
    status
}

fn socket(installation: &Installation) -> Check {
    let socket = match installation.paths().socket() {
        Ok(socket) => socket,
        Err(error) => return Check::fault("socket", error, format!("set FJCD_HOME, then {REINSTALL}")),
    };
    let exposed = |(path, mode): (&Path, &str)| {
        let file = fs::metadata(path).ok()?;
        let quoted = shlex::try_quote(path.to_str()?).ok()?;
        let fault =
            |problem: &str, fix: String| Check::fault("socket", format!("{} {problem}", installation.show(path)), fix);
        if file.uid() != rustix::process::geteuid().as_raw() {
            Some(fault("belongs to another user", format!("sudo chown -R \"$USER\" {quoted}")))
        } else if file.mode() & 0o077 != 0 {
            Some(fault("is open to other users", format!("chmod {mode} {quoted}")))
        } else {
            None
        }
    };
    let private = || Check::ok("socket", format!("{}, private", installation.show(&socket)));
    [(&*installation.paths().state, "700"), (&socket, "600")].into_iter().find_map(exposed).unwrap_or_else(private)
}

fn version(Health { version, uptime_seconds, executable, .. }: &Health) -> Check {
    let mismatch = format!("{version} is running, and this is {VERSION}");
    if is_older(version, VERSION) {
        Check::warning("daemon", mismatch, REINSTALL)
    } else if is_older(VERSION, version) {
        Check::warning("daemon", mismatch, format!("use {executable}"))
    } else {
        Check::ok("daemon", format!("{version}, up {}", duration(*uptime_seconds)))
    }
}

fn service(installation: &Installation, daemon: Option<&Health>) -> Check {
    match Manager::installed(installation) {
        Manager::None if Manager::detect() == Manager::None => {
            Check::ok("service", "there is no service manager, so a session starts the daemon when needed")
        }
        Manager::None => Check::warning("service", "not installed; a session starts the daemon instead", REINSTALL),
        manager if !manager.is_enabled() => Check::fault("service", "installed, but not enabled", REINSTALL),
        _ if daemon.is_some_and(|daemon| !daemon.managed) => {
            Check::warning("service", "enabled, but the running daemon was started without it", REINSTALL)
        }
        _ => Check::ok("service", "starts at login"),
    }
}

/// Looks where the plugin does.
fn hook(installation: &Installation) -> Check {
    let record = input::json_or_null(&installation.paths().install_record());
    let program = record["hook"].as_str().filter(|hook| Path::new(hook).exists()).unwrap_or("fjc-hook");
    let said = plan::run(&[program.into(), "--version".into()]);
    match said.as_deref().map(|said| said.trim().trim_start_matches("fjc-hook ")) {
        Ok(VERSION) => Check::ok("hook client", installation.show(Path::new(program))),
        Ok(other) => Check::warning("hook client", format!("{program} is {other}, and this is {VERSION}"), REINSTALL),
        Err(error) => Check::fault("hook client", error, REINSTALL),
    }
}

fn store(installation: &Installation, store: &StoreStatus) -> Check {
    let archive = installation.paths().archive();
    let state = &installation.paths().state;
    let folder = if archive.is_dir() { &archive } else { state };
    let trial = tempfile::tempfile_in(folder).and_then(|mut file| std::io::Write::write_all(&mut file, &[0; 4096]));
    let fix = format!("make sure that {} is writable and its disk has room", installation.show(folder));
    let files = fs::read_dir(&archive).into_iter().flatten().filter_map(|file| file.ok()?.metadata().ok());
    let missing = store.archive_bytes.saturating_sub(files.map(|file| file.len()).sum());
    match (&store.problem, trial) {
        (Some(problem), _) if problem.contains("newer fjcd") => Check::fault("store", problem, "upgrade fjcd"),
        (Some(problem), _) => Check::fault("store", problem, format!("{fix}; `fjcd purge --all` starts it afresh")),
        (None, Err(error)) => Check::fault("store", format!("cannot be written: {}", error.kind()), fix),
        (None, Ok(())) if missing > 0 => Check::warning(
            "store",
            format!("{} of what was written to {} is gone", bytes(missing), installation.show(&archive)),
            "restore it from a backup; the rest can still be recalled, and `fjcd purge --all` starts it afresh",
        ),
        (None, Ok(())) => {
            let used = bytes(store.archive_bytes);
            let most = bytes(store.max_bytes);
            Check::ok("store", format!("{used} of {most}, kept {}", plural(store.max_days, "day")))
        }
    }
}
