//! Runs slow requests on threads of their own, a bounded number at a time, so that the socket always answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::resources;

/// The most requests that may be running or waiting in one queue.
pub(crate) const MAX_JOBS: usize = 64;
/// The bodies of a queue's running jobs add up to no more than this, which bounds its memory at about 20 times as much.
const RUNNING_MIB: usize = 160;
/// What the smallest job counts as, so that 16 run at once.
const LEAST_MIB: usize = 10;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum JobError {
    #[error("the daemon has reached its limit of {MAX_JOBS} requests at once")]
    Busy,
    #[error("the daemon failed on this request, which is a bug; its log says where")]
    Panicked,
}

pub(crate) struct JobQueue {
    admitted: Arc<AtomicUsize>,
    running: Arc<Semaphore>,
    /// This many jobs leave no core for the socket's thread.
    crowd: usize,
}

/// The right to run one job.
pub(crate) struct Permit {
    _counted: CountedJob,
    _memory: OwnedSemaphorePermit,
    /// When it got its turn, rounded down.
    jobs_a_core: usize,
}

/// Counts a job as running or waiting until it is dropped.
struct CountedJob(Arc<AtomicUsize>);

impl Drop for CountedJob {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl JobQueue {
    pub fn new() -> Self {
        let crowd = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
        Self { admitted: Arc::default(), running: Arc::new(Semaphore::new(RUNNING_MIB)), crowd }
    }

    pub fn jobs(&self) -> usize {
        self.admitted.load(Ordering::Relaxed)
    }

    /// Waits for room for a job whose request has this many bytes.
    pub async fn wait(&self, bytes: usize) -> Result<Permit, JobError> {
        let before = self.admitted.fetch_add(1, Ordering::Relaxed);
        let counted = CountedJob(self.admitted.clone());
        if before >= MAX_JOBS {
            return Err(JobError::Busy);
        }
        let memory = self.running.clone().acquire_many_owned((bytes >> 20).clamp(LEAST_MIB, RUNNING_MIB) as u32);
        let memory = memory.await.map_err(|_| JobError::Busy)?;
        Ok(Permit { _memory: memory, _counted: counted, jobs_a_core: self.jobs() / self.crowd })
    }
}

impl Permit {
    /// The job's token is cancelled when the caller stops waiting, as it does when its client goes away.
    pub async fn run<T, F>(self, job: F) -> Result<T, JobError>
    where
        T: Send + 'static,
        F: FnOnce(&CancellationToken) -> T + Send + 'static,
    {
        let cancel = CancellationToken::new();
        let _on_leaving = cancel.clone().drop_guard();
        let held = move || {
            let permit = self;
            // Somebody waits for each job, and a low priority gives way to their builds too. So it is only for a crowd.
            match permit.jobs_a_core {
                0 => job(&cancel),
                jobs => resources::in_the_background(jobs, || job(&cancel)),
            }
        };
        tokio::task::spawn_blocking(held).await.map_err(|_| JobError::Panicked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn only_a_job_in_a_crowd_gives_way() {
        let niceness = |_: &CancellationToken| rustix::process::getpriority_process(None).unwrap();
        let usual = niceness(&CancellationToken::new());
        let queue = JobQueue { crowd: 2, ..JobQueue::new() };
        let alone = queue.wait(0).await.unwrap();
        assert_eq!(queue.wait(0).await.unwrap().run(niceness).await, Ok((usual + 10).min(19)));
        assert_eq!(alone.run(niceness).await, Ok(usual));
    }

    #[tokio::test]
    async fn a_panic_costs_one_job_and_frees_its_room() {
        let queue = JobQueue::new();
        let whole_queue = RUNNING_MIB << 20;
        let panicked = queue.wait(whole_queue).await.unwrap().run(|_| -> u8 { panic!("on purpose") }).await;
        assert_eq!(panicked, Err(JobError::Panicked));
        assert_eq!(queue.jobs(), 0);
        assert_eq!(queue.wait(whole_queue).await.unwrap().run(|_| 7).await, Ok(7));
    }
}
