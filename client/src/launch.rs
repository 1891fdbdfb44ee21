//! Gets a daemon to answer: starts one, or replaces one that is outdated, hung or has lost its socket.

use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::error::Error;
use crate::lock;
use crate::socket::{Client, HUNG_AFTER};
use crate::version::{VERSION, is_older};
use crate::wire::Health;

/// A daemon binds its socket right after it takes the lock. If it is unreachable for this long, the socket is lost.
const SOCKET_LOST_AFTER: Duration = Duration::from_secs(1);
/// How long to wait for a daemon to stop. It finishes its compactions first, which by default may wait 20 s for Jev.
const STOP_WITHIN: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);
/// How often to try before giving up. While the service manager starts its own daemon, it stops each one that a client
/// starts, and on a busy machine that can happen several times in a row.
const TRIES: u32 = 12;

/// What answers on the socket.
#[derive(Debug)]
pub enum Probe {
    Ready(Health),
    /// Older than this client.
    Outdated(Health),
    Unreachable(Error),
}

impl Client {
    pub fn probe(&self) -> Probe {
        match self.send("/v1/health", None, HUNG_AFTER).and_then(|response| response.json::<Health>()) {
            Ok(health) if is_older(&health.version, VERSION) => Probe::Outdated(health),
            Ok(health) => Probe::Ready(health),
            Err(error) => Probe::Unreachable(error),
        }
    }

    /// Returns once a daemon answers.
    pub fn ensure_running(&self) -> Result<(), Error> {
        match self.probe() {
            Probe::Ready(_) => return Ok(()),
            // Keep an older daemon while it is busy; the API only grows, so it can still serve. Also keep one that a
            // service manager runs from another path, since the manager would only start it again.
            Probe::Outdated(old) if old.jobs > 0 || (old.managed && Path::new(&old.executable) != daemon_program()) => {
                return Ok(());
            }
            Probe::Outdated(_) => drop(self.stop()?),
            Probe::Unreachable(Error::Hung) => drop(self.kill()),
            Probe::Unreachable(Error::NotRunning | Error::Dropped) => {}
            Probe::Unreachable(other) => return Err(other),
        }
        self.start()
    }

    /// Makes a request, starting the daemon if needed. Retries if the daemon exits before it has read the request.
    pub fn with_daemon<T>(&self, request: impl Fn(&Self) -> Result<T, Error>) -> Result<T, Error> {
        let attempt = || self.ensure_running().and_then(|()| request(self));
        for _ in 1..TRIES {
            match attempt() {
                Err(Error::NotRunning) => {}
                outcome => return outcome,
            }
        }
        attempt()
    }

    /// Lets the daemon finish its work and waits until it is gone. Returns whether one was running.
    ///
    /// It signals the holder of the lock: connecting to a socket that systemd holds would start a daemon.
    pub fn stop(&self) -> Result<bool, Error> {
        let Some(holder) = lock::holder(&self.paths) else { return Ok(false) };
        // It may have gone in the meantime, which the wait below notices.
        let _ = kill_process(holder, Signal::TERM);
        if self.still_runs_after(holder, STOP_WITHIN) && !self.kill() { Err(Error::Hung) } else { Ok(true) }
    }

    /// Ends a hung daemon. Nothing that it acknowledged is lost by that.
    pub fn kill(&self) -> bool {
        let killed =
            |holder: Pid| kill_process(holder, Signal::KILL).is_ok() && !self.still_runs_after(holder, HUNG_AFTER);
        lock::holder(&self.paths).is_none_or(killed)
    }

    fn still_runs_after(&self, holder: Pid, timeout: Duration) -> bool {
        let started = Instant::now();
        while lock::holder(&self.paths) == Some(holder) {
            if started.elapsed() > timeout {
                return true;
            }
            sleep(POLL);
        }
        false
    }

    fn start(&self) -> Result<(), Error> {
        let started = Instant::now();
        let mut child: Option<Child> = None;
        let mut failures = 0;
        let mut holder_since: Option<(Pid, Instant)> = None;
        while started.elapsed() < STOP_WITHIN {
            match self.probe() {
                Probe::Unreachable(Error::NotRunning | Error::Dropped) => {}
                Probe::Unreachable(other) => return Err(other),
                Probe::Ready(_) | Probe::Outdated(_) => return Ok(()),
            }
            let holder = lock::holder(&self.paths);
            if let Some(mut exited) = child.take_if(|child| !matches!(child.try_wait(), Ok(None))) {
                // If another process holds the lock, the child only lost a race to it, which is no failure.
                failures += u32::from(holder.is_none());
                if failures == TRIES {
                    return Err(Error::Start(exit_message(&mut exited)));
                }
            }
            match (holder, holder_since) {
                (None, _) if child.is_none() => child = Some(self.spawn()?),
                (None, _) => {}
                (Some(holder), Some((known, since))) if known == holder => {
                    if since.elapsed() > SOCKET_LOST_AFTER && child.is_none() {
                        self.stop()?;
                    }
                }
                (Some(holder), _) => holder_since = Some((holder, Instant::now())),
            }
            sleep(POLL);
        }
        Err(Error::Hung)
    }

    /// Starts the daemon without the caller's environment, which holds keys, or its pipes, which Claude Code waits on.
    fn spawn(&self) -> Result<Child, Error> {
        let program = daemon_program();
        let mut command = Command::new(&program);
        command.args(["serve", "--detached"]).current_dir("/").env_clear().env("FJCD_HOME", &self.paths.state);
        if let Some(home) = &self.paths.home {
            command.env("HOME", home);
        }
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        child.map_err(|error| Error::Start(format!("cannot run {}: {error}", program.display())))
    }
}

/// `fjcd` is installed beside whichever of the two binaries is running.
fn daemon_program() -> PathBuf {
    env::current_exe().and_then(|own| own.canonicalize()).unwrap_or_default().with_file_name("fjcd")
}

fn exit_message(child: &mut Child) -> String {
    let mut said = String::new();
    match child.stderr.take().map(|mut stderr| stderr.read_to_string(&mut said)) {
        Some(Ok(1..)) => said.trim().trim_start_matches("error: ").replace('\n', "; "),
        _ => "it exited without a word".into(),
    }
}
