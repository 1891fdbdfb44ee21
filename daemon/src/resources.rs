//! How the daemon uses the machine: little memory while it is idle, and the socket before any job.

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

/// Has the calling thread give way to the socket's. Only Linux has a priority for each thread.
pub(crate) fn run_in_the_background() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
