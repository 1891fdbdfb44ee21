//! Chooses the judge, and gets its judgement.

use fjcd_engine::{Compaction, Judge, Judgement, OnJevFailure};
use tokio_util::sync::CancellationToken;

use super::job::Job;
use super::outcome::{Compacted, Mode, Reason};
use super::picking;
use crate::jev::{Jev, JevError, Verdict};

/// Under any data rule, `judge = auto` sends nothing from this machine.
pub(crate) fn stays_local(judge: Judge, data_rules: &[String]) -> bool {
    judge == Judge::Auto && !data_rules.is_empty()
}

/// Whether Jev is the judge of this job, or would be if it were no preview.
pub(super) fn wants_jev(job: &Job) -> bool {
    job.options.wants_jev() && !stays_local(job.options.judge, &job.data_rules)
}

pub(super) fn chosen(job: &Job) -> Judge {
    if wants_jev(job) && !matches!(job.mode, Mode::Preview) { Judge::Jev } else { Judge::Local }
}

/// The judgement, or why there can be no prune. What Jev cost is noted in `compacted` either way.
pub(super) fn judge(
    job: &Job,
    compaction: &Compaction,
    jev: &Jev,
    compacted: &mut Compacted,
    cancel: &CancellationToken,
) -> Result<Judgement, Reason> {
    let mut judgement = Judgement::default();
    if let Some(scores) = job.scores {
        judgement.scores.clone_from(scores);
    } else if stays_local(job.options.judge, &job.data_rules) && !matches!(job.mode, Mode::Preview) {
        compacted.setbacks.push(Reason::DataRules(job.data_rules.clone()));
    } else if compacted.judge == Judge::Jev && compaction.obstacle().is_none() {
        let mut verdict = Verdict::default();
        let asked = jev.judge(&mut verdict, compaction, &job.options, cancel);
        compacted.stats.jev_requests = verdict.requests;
        compacted.stats.jev_tokens = verdict.input_tokens;
        match asked {
            Ok(()) => {
                compacted.stats.judged_locally = compaction.unanswered(&verdict.scores);
                judgement.scores = verdict.scores;
            }
            Err(error) if local_judge_takes_over(job, &error) => {
                compacted.judge = Judge::Local;
                compacted.setbacks.push(Reason::Jev(error.into()));
            }
            Err(error) => return Err(Reason::Jev(error.into())),
        }
    }
    picking::add(&job.picks, compaction, &mut judgement, compacted);
    Ok(judgement)
}

/// `judge = jev` with no key asks for the summary, whatever `onJevFailure` says.
fn local_judge_takes_over(job: &Job, error: &JevError) -> bool {
    job.options.on_jev_failure == OnJevFailure::Local && !matches!(error, JevError::NoKey | JevError::Cancelled)
}
