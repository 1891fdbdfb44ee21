//! How the daemon uses the machine: little memory while it is idle, and the socket before any job.

use std::{panic, thread};

/// A huge page stays resident whole for the sake of one allocation, and so does a freed page that is used again before
/// it has been given back. Both suit a command but not a daemon.
pub(crate) fn keep_memory_low() {
    mimalloc::option_set(mimalloc::sys::mi_option_allow_thp, 0);
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// The allocator keeps what a long conversation took until it is asked to give it back.
pub(crate) fn release_memory() {
    mimalloc::collect(true);
}

/// Runs work that gives way to the socket's thread. A thread can never raise its own priority again, so the work gets
/// a new one.
pub(crate) fn in_the_background<T: Send>(jobs_a_core: usize, work: impl FnOnce() -> T + Send) -> T {
    let lowered = || {
        lower_priority(jobs_a_core);
        work()
    };
    thread::scope(|scope| scope.spawn(lowered).join()).unwrap_or_else(|failure| panic::resume_unwind(failure))
}

/// A merely nice thread finishes its time slice before a waking one runs, which a large crowd does all the time.
#[cfg(target_os = "linux")]
fn lower_priority(jobs_a_core: usize) {
    use thread_priority::{NormalThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy};
    const LARGE_CROWD: usize = 4;

    let _ = rustix::process::nice(10);
    if jobs_a_core >= LARGE_CROWD {
        let idle = ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Idle);
        let own = thread_priority::thread_native_id();
        let _ = thread_priority::set_thread_priority_and_policy(own, ThreadPriority::Min, idle);
    }
}

/// Here `nice` would slow the whole process.
#[cfg(not(target_os = "linux"))]
fn lower_priority(_jobs_a_core: usize) {
    let _ = thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Min);
}
