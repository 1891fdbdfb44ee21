//! fjcd's own side: config, socket, daemon, service, hook client and store.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use fjcd_client::wire::{Health, Status, StoreStatus};
use fjcd_client::{Error, Probe, VERSION, is_older};
use fjcd_daemon::Config;

use super::{Check, REINSTALL};
use crate::figures::{bytes, some, span};
use crate::input;
use crate::setup::Site;
use crate::setup::plan;
use crate::setup::service::Manager;

pub(super) fn config(site: &Site, checks: &mut Vec<Check>) -> Config {
    let (loaded, file) = (Config::load(site.paths()), site.paths().config().filter(|file| file.exists()));
    checks.push(match &loaded {
        Ok(_) => Check::ok("config", file.map_or("the defaults".into(), |file| site.show(&file))),
        Err(error) => Check::fault("config", error, "mend that line, or remove it for the default"),
    });
    loaded.unwrap_or_default()
}

/// Starts a daemon if none is running, as the plugin would: only it can open the store.
pub(super) fn examine(site: &Site, checks: &mut Vec<Check>) -> Option<Status> {
    // A daemon that starts makes its folder private, which would hide that it was not.
    checks.push(socket(site));
    let started = match site.client.probe() {
        Probe::Unreachable(Error::NotRunning) => site.client.ensure_running(),
        Probe::Unreachable(error) => Err(error),
        Probe::Ready(_) | Probe::Outdated(_) => Ok(()),
    };
    let status = started.and_then(|()| site.client.get::<Status>("/v1/status"));
    checks.push(match &status {
        Ok(status) => version(&status.daemon),
        Err(error) => Check::fault("daemon", error, "run `fjcd stop`, then `fjcd serve` to see why"),
    });
    let status = status.ok();
    checks.extend([service(site, status.as_ref().map(|status| &status.daemon)), hook(site)]);
    checks.extend(status.as_ref().map(|status| store(site, &status.store)));
    status
}

fn socket(site: &Site) -> Check {
    let socket = match site.paths().socket() {
        Ok(socket) => socket,
        Err(error) => return Check::fault("socket", error, format!("set FJCD_HOME, then {REINSTALL}")),
    };
    let exposed = |(path, mode): (&Path, &str)| {
        let (file, quoted) = (fs::metadata(path).ok()?, shlex::try_quote(path.to_str()?).ok()?);
        let fault = |problem: &str, fix: String| Check::fault("socket", format!("{} {problem}", site.show(path)), fix);
        match () {
            () if file.uid() != rustix::process::geteuid().as_raw() => {
                Some(fault("belongs to another user", format!("sudo chown -R \"$USER\" {quoted}")))
            }
            () if file.mode() & 0o077 != 0 => Some(fault("is open to other users", format!("chmod {mode} {quoted}"))),
            () => None,
        }
    };
    let private = || Check::ok("socket", format!("{}, private", site.show(&socket)));
    [(&*site.paths().state, "700"), (&socket, "600")].into_iter().find_map(exposed).unwrap_or_else(private)
}

fn version(Health { version, uptime_seconds, executable, .. }: &Health) -> Check {
    match () {
        () if is_older(version, VERSION) => {
            Check::warning("daemon", format!("{version} is running, and this is {VERSION}"), REINSTALL)
        }
        () if is_older(VERSION, version) => Check::warning(
            "daemon",
            format!("{version} is running, and this is {VERSION}"),
            format!("use {executable}"),
        ),
        () => Check::ok("daemon", format!("{version}, up {}", span(*uptime_seconds))),
    }
}

fn service(site: &Site, daemon: Option<&Health>) -> Check {
    match Manager::installed(site) {
        Manager::None if Manager::detect() == Manager::None => {
            Check::ok("service", "there is no service manager, so the plugin starts the daemon when needed")
        }
        Manager::None => Check::warning("service", "not installed; the plugin starts the daemon instead", REINSTALL),
        manager if !manager.is_enabled() => Check::fault("service", "installed, but not enabled", REINSTALL),
        _ if daemon.is_some_and(|daemon| !daemon.managed) => {
            Check::warning("service", "enabled, but the running daemon was started without it", REINSTALL)
        }
        _ => Check::ok("service", "starts at login"),
    }
}

/// Looks where the plugin does.
fn hook(site: &Site) -> Check {
    let record = input::json_or_null(&site.paths().install_record());
    let program = record["hook"].as_str().filter(|hook| Path::new(hook).exists()).unwrap_or("fjc-hook");
    let said = plan::run(&[program.into(), "--version".into()]);
    match said.as_deref().map(|said| said.trim().trim_start_matches("fjc-hook ")) {
        Ok(VERSION) => Check::ok("hook client", site.show(Path::new(program))),
        Ok(other) => Check::warning("hook client", format!("{program} is {other}, and this is {VERSION}"), REINSTALL),
        Err(error) => Check::fault("hook client", error, REINSTALL),
    }
}

fn store(site: &Site, store: &StoreStatus) -> Check {
    let (archive, state) = (site.paths().archive(), &site.paths().state);
    let folder = if archive.is_dir() { &archive } else { state };
    let trial = tempfile::tempfile_in(folder).and_then(|mut file| std::io::Write::write_all(&mut file, &[0; 4096]));
    let fix = format!("make sure that {} is writable and its disk has room", site.show(folder));
    let files = fs::read_dir(&archive).into_iter().flatten().filter_map(|file| file.ok()?.metadata().ok());
    let missing = store.archive_bytes.saturating_sub(files.map(|file| file.len()).sum());
    match (&store.problem, trial) {
        (Some(problem), _) => Check::fault("store", problem, format!("{fix}; `fjcd purge --all` starts it afresh")),
        (None, Err(error)) => Check::fault("store", format!("cannot be written: {}", error.kind()), fix),
        (None, Ok(())) if missing > 0 => Check::warning(
            "store",
            format!("{} of what was written to {} is gone", bytes(missing), site.show(&archive)),
            "restore it from a backup; the rest can still be recalled, and `fjcd purge --all` starts it afresh",
        ),
        (None, Ok(())) => {
            let (used, most) = (bytes(store.archive_bytes), bytes(store.max_bytes));
            Check::ok("store", format!("{used} of {most}, kept {}", some(store.max_days, "day")))
        }
    }
}
