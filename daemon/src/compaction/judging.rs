//! Gets scores from Jev if it is the judge, and prunes with them.

use fjcd_engine::text::one_line;
use fjcd_engine::{Compaction, Judge, OnJevFailure, Options, Summarise};
use tokio_util::sync::CancellationToken;

use super::answer::PendingAnswer;
use crate::jev::{Jev, JevError, Verdict};

/// Under any data rule, `judge = auto` stays on this machine. Returns the reason to give for that.
pub(super) fn apply_data_rules(options: &mut Options, rules: &[String]) -> Option<String> {
    if options.judge != Judge::Auto || rules.is_empty() {
        return None;
    }
    options.judge = Judge::Local;
    Some(format!("your organisation's data rules apply ({})", one_line(&rules.join(", "), 60)))
}

pub(super) fn judge_and_prune(
    pending: &mut PendingAnswer,
    compaction: &Compaction,
    options: &Options,
    summarise: Summarise,
    jev: &Jev,
    cancel: &CancellationToken,
) {
    let mut verdict = Verdict::default();
    if pending.judge == Judge::Jev && compaction.obstacle().is_none() {
        let judged = jev.judge_into(&mut verdict, compaction, options, cancel);
        pending.stats.jev_requests = verdict.requests;
        pending.stats.jev_tokens = verdict.input_tokens;
        match judged {
            Ok(()) => pending.stats.judged_locally = compaction.unanswered(&verdict.scores),
            Err(error) if local_judge_takes_over(options, &error) => {
                verdict.scores.clear();
                pending.judge = Judge::Local;
                pending.reason = Some(error.to_string());
            }
            Err(error) => {
                pending.skip_pruning(compaction, error.to_string());
                return;
            }
        }
    }
    let Some(pruned) = compaction.prune_unless(&verdict.scores, || cancel.is_cancelled()) else { return };
    let needs_summary = pruned.shortfall.is_some();
    pending.set_pruned(pruned);
    if needs_summary
        && summarise == Summarise::Oldest
        && let Some(newest) = compaction.newest_turns(&verdict.scores)
    {
        pending.keep_newest(newest);
    }
}

/// `judge = jev` with no key asks for the summary, whatever `onJevFailure` says.
fn local_judge_takes_over(options: &Options, error: &JevError) -> bool {
    options.on_jev_failure == OnJevFailure::Local && !matches!(error, JevError::NoKey | JevError::Cancelled)
}
