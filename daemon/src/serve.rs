//! The daemon's life: take the lock, answer on the socket, tidy up now and then, and finish its work before it stops.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fjcd_client::{Paths, VERSION, lock};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::sleep;
use tracing::{info, warn};

use crate::config::Config;
use crate::daemon::Daemon;
use crate::listener::{self, Socket};
use crate::{logging, resources, routes};

const TIDY_EVERY: Duration = Duration::from_secs(5);
/// A job's memory can be given back only once its thread has ended.
const THREADS_LINGER: Duration = Duration::from_secs(2);
const EXPIRE_EVERY: Duration = Duration::from_secs(60 * 60);
/// What a stopping daemon allows its compactions beyond their wait for Jev.
const GRACE: Duration = Duration::from_secs(8);

/// How the daemon was started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    /// By a client: it leaves that client's terminal, and logs to the file.
    pub detached: bool,
    /// By a service manager.
    pub managed: bool,
    pub log_to_file: bool,
}

/// Another daemon holds the lock.
#[derive(Debug, thiserror::Error)]
#[error("the daemon is already running")]
pub struct AlreadyRunning;

/// Serves until SIGTERM, SIGINT or `POST /v1/stop`.
pub fn serve(paths: &Paths, mode: Mode) -> Result<()> {
    resources::use_small_pages();
    let inherited = listener::inherited().context("cannot use the socket that systemd passed")?;
    if mode.detached {
        // This fails only for a process that leads its own group, and so is apart already.
        let _ = rustix::process::setsid();
    }
    rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
    let config = Config::load(paths)?;
    paths.socket()?;
    paths.create_state().with_context(|| format!("cannot create {}", paths.state.display()))?;
    let lock = lock::acquire(paths).with_context(|| format!("cannot lock {}", paths.lock().display()))?;
    let lock = lock.ok_or(AlreadyRunning)?;
    let log_file = if mode.detached || mode.log_to_file { Some(paths.log()) } else { None };
    logging::start(config.log_level, log_file.as_deref());

    let daemon = Arc::new(Daemon::new(paths, config, mode.managed || inherited.is_some()));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .on_thread_start(resources::run_in_the_background)
        .thread_keep_alive(THREADS_LINGER)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(run(&daemon, paths, inherited, &lock));
    runtime.shutdown_timeout(Duration::from_secs(1));
    daemon.store.close();
    outcome.inspect(|()| info!("stopped"))
}

async fn run(daemon: &Arc<Daemon>, paths: &Paths, inherited: Option<UnixListener>, lock: &File) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let path = paths.socket()?;
    let socket = Socket::open(inherited, &path).with_context(|| format!("cannot listen on {}", path.display()))?;
    sd_notify::notify(&[sd_notify::NotifyState::Ready]).context("cannot tell systemd that the daemon is ready")?;
    info!("fjcd {VERSION} is listening on {}", path.display());

    let stopping = daemon.stop.clone().cancelled_owned();
    let serving = axum::serve(socket, routes::router(daemon.clone())).with_graceful_shutdown(stopping);
    let overdue = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            () = daemon.stop.cancelled() => {}
            () = tidy(daemon, paths, lock) => {}
        }
        daemon.stop.cancel();
        sleep(Duration::from_secs(daemon.config.jev_deadline_seconds) + GRACE).await;
    };
    tokio::select! {
        served = serving => served?,
        () = overdue => warn!("stopping with requests still open"),
    }
    Ok(())
}

/// Returns when the state folder has been deleted: no client could reach this daemon again, or stop it.
async fn tidy(daemon: &Arc<Daemon>, paths: &Paths, lock: &File) {
    let mut expired: Option<Instant> = None;
    while listener::inode(&paths.lock()) == lock.metadata().ok().map(|file| file.ino()) {
        if expired.is_none_or(|then| then.elapsed() >= EXPIRE_EVERY) {
            expired = Some(Instant::now());
            let daemon = daemon.clone();
            tokio::task::spawn_blocking(move || {
                if let Err(error) = daemon.store.expire() {
                    warn!("cannot expire the oldest of the archive: {error}");
                }
            });
        }
        daemon.sessions.forget_idle(Instant::now());
        if daemon.health().jobs == 0 {
            resources::release_memory();
        }
        sleep(TIDY_EVERY).await;
    }
    warn!("the lock file is gone");
}
