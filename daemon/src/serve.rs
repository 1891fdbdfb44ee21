//! The daemon's life: take the lock, answer on the socket, tidy up now and then, and finish its work before it stops.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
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
use crate::misconfigured::refuse_until_mended;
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

/// Serves until SIGTERM, SIGINT or `POST /v1/stop`. Under a service manager, a mistake in the config file does not end
/// it: it is the answer to every request until it is mended.
pub fn serve(paths: &Paths, mode: Mode) -> Result<()> {
    resources::keep_memory_low();
    let inherited = listener::inherited().context("cannot use the socket that systemd passed")?;
    let is_managed = mode.managed || inherited.is_some();
    if mode.detached {
        // This fails only for a process that leads its own group, and so is apart already.
        let _ = rustix::process::setsid();
    }
    rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
    let config = match Config::load(paths) {
        Err(mistake) if !is_managed => return Err(mistake.into()),
        loaded => loaded,
    };
    let path = paths.socket()?;
    paths.create_state().with_context(|| format!("cannot create {}", paths.state.display()))?;
    let lock = lock::acquire(paths).with_context(|| format!("cannot lock {}", paths.lock().display()))?;
    let lock = lock.ok_or(AlreadyRunning)?;
    let log_file = if mode.detached || mode.log_to_file { Some(paths.log()) } else { None };

    let runtime =
        tokio::runtime::Builder::new_current_thread().thread_keep_alive(THREADS_LINGER).enable_all().build()?;
    let in_runtime = runtime.enter();
    let mut told_to_stop = Box::pin(told_to_stop(paths, &lock)?);
    let mut socket = Socket::open(inherited, &path).with_context(|| format!("cannot listen on {}", path.display()))?;
    drop(in_runtime);
    sd_notify::notify(&[sd_notify::NotifyState::Ready]).context("cannot tell systemd that the daemon is ready")?;

    let config = config.map(Some).unwrap_or_else(|mistake| {
        logging::early_error(&format!("refusing every request until this is mended: {mistake}"), log_file.as_deref());
        runtime.block_on(async {
            tokio::select! {
                config = refuse_until_mended(&mut socket, paths) => Some(config),
                () = &mut told_to_stop => None,
            }
        })
    });
    let Some(config) = config else { return Ok(()) };
    logging::start(config.log_level, log_file.as_deref());
    let daemon = Arc::new(Daemon::new(paths, config, is_managed));
    info!("fjcd {VERSION} is listening on {}", path.display());
    let outcome = runtime.block_on(run(&daemon, socket, told_to_stop));
    runtime.shutdown_timeout(Duration::from_secs(1));
    let _ = daemon.sessions.save();
    daemon.store.close();
    outcome.inspect(|()| info!("stopped"))
}

async fn run(daemon: &Arc<Daemon>, socket: Socket, told_to_stop: impl Future<Output = ()>) -> Result<()> {
    let stopping = daemon.stop.clone().cancelled_owned();
    let serving = axum::serve(socket, routes::router(daemon.clone())).with_graceful_shutdown(stopping);
    let overdue = async {
        tokio::select! {
            () = told_to_stop => {}
            () = daemon.stop.cancelled() => {}
            () = tidy(daemon) => {}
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

/// Ends at a signal, or when the state folder has been deleted: no client could reach this daemon again, or stop it.
fn told_to_stop(paths: &Paths, lock: &File) -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let deleted = async {
        while listener::inode(&paths.lock()) == lock.metadata().ok().map(|file| file.ino()) {
            sleep(TIDY_EVERY).await;
        }
    };
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            () = deleted => warn!("the lock file is gone"),
        }
    })
}

async fn tidy(daemon: &Arc<Daemon>) {
    let mut expired: Option<Instant> = None;
    loop {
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
        daemon.hints.forget_idle();
        if daemon.sessions.is_unsaved() {
            let daemon = daemon.clone();
            // It fails on a full disk, which costs only estimates.
            tokio::task::spawn_blocking(move || daemon.sessions.save());
        }
        if daemon.health().jobs == 0 {
            let daemon = daemon.clone();
            let _ = tokio::task::spawn_blocking(move || daemon.store.close_index_if_unused()).await;
            resources::release_memory();
        }
        sleep(TIDY_EVERY).await;
    }
}
