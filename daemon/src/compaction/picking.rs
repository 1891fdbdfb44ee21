//! Adds the model's picks to a judgement.

use fjcd_engine::picks::MAX_PICKS;
use fjcd_engine::text::{head, one_line};
use fjcd_engine::{Compaction, Judgement};

use super::job::Picks;
use super::outcome::{Compacted, NoPicks};

/// Enough for an answer of as many lines as are read.
const STORED_CHARS: usize = MAX_PICKS * 250;

/// Without a new answer, the last prune's holds: the model has passed none of its passages over.
pub(super) fn add(picks: &Picks, compaction: &Compaction, judgement: &mut Judgement, compacted: &mut Compacted) {
    judgement.stands_in_for_picks = picks.is_stand_in;
    let mut go_by = |answer: &str| {
        let found = compaction.find_picks(answer);
        judgement.passages = found.passages;
        compacted.stats.picks = found.picks;
        compacted.picks = (found.picks > 0).then(|| head(answer, STORED_CHARS).to_owned());
        found.picks > 0
    };
    let not_passed_over = picks.earlier.as_deref().filter(|_| picks.is_cut_off).unwrap_or_default();
    let answer = picks.answer.as_ref().map(|answer| format!("{}\n{not_passed_over}", head(answer, STORED_CHARS * 4)));
    let no_picks = match &answer {
        None => picks.why_none.as_deref().map(|why| NoPicks::Caller(one_line(why, 100))),
        Some(_) if picks.up_to.as_deref().is_some_and(|id| !compaction.has_call(id)) => Some(NoPicks::OtherHistory),
        Some(answer) if go_by(answer) => {
            judgement.seen_up_to.clone_from(&picks.up_to);
            return;
        }
        Some(_) => Some(NoPicks::NoneFound),
    };
    if let Some(earlier) = &picks.earlier {
        go_by(earlier);
    }
    compacted.no_picks = no_picks;
}
