//! How the daemon uses the machine: little memory while it is idle, and the socket before any job.

use std::{panic, thread};

/// A huge page stays resident whole for the sake of one allocation, which suits a command but not a daemon.
pub(crate) fn use_small_pages() {
    mimalloc::option_set(mimalloc::sys::mi_option_allow_thp, 0);
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// The allocator keeps what a long conversation took until it is asked to give it back.
pub(crate) fn release_memory() {
    mimalloc::collect(true);
}

/// Runs work that gives way to the socket's thread. Only Linux has a priority for each thread, and a thread can never
/// raise its own again, so the work gets a new one.
pub(crate) fn in_the_background<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let lowered = || {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        work()
    };
    thread::scope(|scope| scope.spawn(lowered).join()).unwrap_or_else(|failure| panic::resume_unwind(failure))
}
