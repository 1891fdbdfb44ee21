//! The lock that makes the daemon a single instance.
//!
//! It is a POSIX record lock, so the kernel can name its holder: there is no pid file to go stale.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;
use rustix::process::{Flock, FlockType, Pid, fcntl_getlk};

use crate::paths::Paths;

/// Takes the lock for as long as the file stays open; `None` if another process holds it.
pub fn acquire(paths: &Paths) -> io::Result<Option<File>> {
    let file = OpenOptions::new().create(true).truncate(false).write(true).mode(0o600).open(paths.lock())?;
    match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
        Ok(()) => Ok(Some(file)),
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The process that holds the lock. The holder must not call this: closing the file would release its lock.
pub fn holder(paths: &Paths) -> Option<Pid> {
    let file = File::open(paths.lock()).ok()?;
    fcntl_getlk(&file, &Flock::from(FlockType::WriteLock)).ok()??.pid
}
