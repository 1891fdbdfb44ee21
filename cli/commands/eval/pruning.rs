//! Runs a compaction of a recorded history, as the daemon would.

use anyhow::{Result, bail};
use fjcd_daemon::CancellationToken;
use fjcd_daemon::compaction::{Compacted, Compactor, Job, Outcome, Reason};
use fjcd_engine::hosts::Tools;
use fjcd_engine::{Options, Row, rows_of};

pub struct Pruning<'a> {
    pub compactor: Compactor<'a>,
    pub options: Options,
    pub tools: Tools,
}

impl Pruning<'_> {
    pub fn job<'r>(&self, rows: &'r [Row]) -> Job<'r> {
        let mut job = Job::new(rows, self.options.clone());
        job.tools = self.tools.clone();
        job
    }

    /// A failure of Jev's stops it, since figures with gaps would mislead.
    pub fn run(&self, job: &Job) -> Result<Compacted> {
        let compacted = self.compactor.run(job, &CancellationToken::new())?;
        if let Some(Reason::Jev(error)) = compacted.outcome.reason() {
            bail!("{error}");
        }
        Ok(compacted)
    }
}

/// What is left of the rows. Where there was nothing to prune, that is all of them.
pub fn left<'r>(compacted: &'r Compacted, rows: &'r [Row]) -> Vec<&'r Row> {
    match &compacted.outcome {
        Outcome::Pruned(slots) => rows_of(slots, rows),
        _ => rows.iter().collect(),
    }
}
