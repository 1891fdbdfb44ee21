//! A compaction from its request to its answer.
//!
//! ```text
//! request ──resolve──▶ job ──judge──▶ judgement ──prune──▶ outcome ──record──▶ answer
//! ```
//!
//! The socket, a preview, `fjcd compact` and `fjcd eval` all come through [`Compactor::run`]. They differ only in what
//! is recorded.

mod answer;
mod job;
mod judging;
mod media;
mod outcome;
mod picking;
mod recording;

use std::collections::HashMap;

use fjcd_client::wire::{CompactAnswer, CompactRequest, Diff};
use fjcd_engine::formats::Input;
use fjcd_engine::{Compaction, Decision, Judgement, NewestTurns, OptionError, call_text};
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::diff;
use crate::jev::Jev;
pub use job::Job;
pub(crate) use judging::stays_local;
pub use outcome::{Compacted, Mode, Outcome, Reason};
pub(crate) use recording::Records;

/// Why a compaction has no answer, not even a fallback.
#[derive(Debug, thiserror::Error)]
pub enum CompactError {
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error("the client went away")]
    Cancelled,
}

/// Runs compactions.
pub struct Compactor<'a> {
    pub(crate) jev: &'a Jev,
    /// The config file can forbid it, whatever a request asks for.
    pub(crate) may_archive: bool,
    /// Only the daemon keeps any.
    pub(crate) records: Option<Records<'a>>,
}

impl<'a> Compactor<'a> {
    /// One for a command, which records nothing.
    pub fn new(jev: &'a Jev, config: &Config) -> Self {
        Self { jev, may_archive: config.archive, records: None }
    }

    /// Answers a request. `input` is what its `messages` were read into.
    pub fn answer(
        &self,
        request: CompactRequest,
        input: Input,
        cancel: &CancellationToken,
    ) -> Result<CompactAnswer, CompactError> {
        let by_index = request.by_index;
        let job = self.resolve(request, &input);
        let compacted = self.run(&job, cancel)?;
        let toast = answer::toast(&job, &compacted);
        Ok(answer::write(compacted, toast, input, by_index))
    }

    /// Like [`Compactor::answer`], with the lines that stay and go. There are none if no cut would be made.
    pub fn answer_with_diff(
        &self,
        request: CompactRequest,
        input: Input,
        cancel: &CancellationToken,
    ) -> Result<(CompactAnswer, Diff), CompactError> {
        let job = self.resolve(request, &input);
        let compacted = self.run(&job, cancel)?;
        let compaction = job.compaction_of_recent()?.map_or_else(|| job.compaction(), Ok)?;
        let calls: HashMap<&str, _> = compaction.calls().iter().map(|it| (&*it.tool_use.tool_use_id, it)).collect();
        let compare = |decision: &Decision| {
            let before = calls.get(&*decision.tool_use_id).map(|it| call_text(&it.tool_use.input, &it.result.text));
            diff::of_call(decision.clone(), before, &compacted.shortened)
        };
        let cuts = matches!(compacted.outcome, Outcome::Pruned(_) | Outcome::Partial { .. });
        let diff = Diff { calls: compacted.decisions.iter().filter(|_| cuts).map(compare).collect() };
        let toast = answer::toast(&job, &compacted);
        drop(compaction);
        Ok((answer::write(compacted, toast, input, true), diff))
    }

    /// Settles all that a request leaves open: its mode, its options and its host's profile.
    pub fn resolve<'i>(&self, request: CompactRequest, input: &'i Input) -> Job<'i> {
        let mut job = Job::of_request(request, input);
        job.options.archive &= self.may_archive;
        if let Some(records) = &self.records {
            records.add_what_is_known(&mut job);
        }
        job
    }

    /// Judges, prunes and records.
    pub fn run(&self, job: &Job, cancel: &CancellationToken) -> Result<Compacted, CompactError> {
        let mut compaction = job.compaction()?;
        let mut compacted = Compacted::new(job.rows, &compaction, judging::chosen(job));
        let judged = match &job.mode {
            Mode::Summarise(reason) | Mode::Skip(reason) => Err(reason.clone()),
            Mode::Compact | Mode::PruneOnly | Mode::Preview => {
                judging::judge(job, &compaction, self.jev, &mut compacted, cancel)
            }
        };
        compacted.outcome = match judged {
            Ok(judgement) => prune(job, &mut compaction, &judgement, &mut compacted, cancel)?,
            Err(reason) => job.mode.without_prune(reason),
        };
        if cancel.is_cancelled() {
            return Err(CompactError::Cancelled);
        }
        if let Some(records) = &self.records {
            records.record(job, &compaction, &mut compacted);
        }
        Ok(compacted)
    }
}

/// Prunes the old calls, and if that is not enough the recent results too. Failing that, it prunes the newest turns, to
/// follow a summary of the rest. `compaction` becomes the one that the outcome is of.
fn prune<'j>(
    job: &'j Job,
    compaction: &mut Compaction<'j>,
    judgement: &Judgement,
    compacted: &mut Compacted,
    cancel: &CancellationToken,
) -> Result<Outcome, CompactError> {
    let prune = |it: &Compaction| it.prune_by(judgement, || cancel.is_cancelled()).ok_or(CompactError::Cancelled);
    let pruned = prune(compaction)?;
    let shortfall = pruned.shortfall;
    let slots = compacted.take_figures(pruned);
    let Some(reason) = shortfall.map(Reason::Shortfall) else { return Ok(Outcome::Pruned(slots)) };

    if let Some(deeper) = job.compaction_of_recent()?
        && let pruned = prune(&deeper)?
        && pruned.shortfall.is_none()
    {
        *compaction = deeper;
        compacted.cut_recent = true;
        return Ok(Outcome::Pruned(compacted.take_figures(pruned)));
    }

    if job.may_summarise_part()
        && let Some(NewestTurns { first_row, pruned, pinned, pinned_lost }) = compaction.newest_turns(judgement)
        && job.messages_before(first_row).is_some()
    {
        let slots = compacted.take_figures(pruned);
        compacted.map.clear();
        return Ok(Outcome::Partial { reason, first_row, slots, pinned, pinned_lost });
    }
    Ok(job.mode.without_prune(reason))
}
