//! `fjcd eval --sessions`: whole sessions under fjcd, beside Claude Code's own compaction.

mod plot;
mod report;
mod session;
mod simulation;

use std::path::PathBuf;

use anyhow::Result;
use fjcd_daemon::PriceTable;
use fjcd_engine::formats::requests;

use super::pruning::Pruning;
use crate::figures::plural;
use crate::output::hinted;
use crate::transcripts;
use report::Report;
use session::{LEAST_STEPS, Session, Unfit};
use simulation::{Comparison, WINDOWS, Window};

/// `fixed_trigger` is the same policy without early prunes, for the plot.
pub fn replay(
    files: &[PathBuf],
    policy: &Pruning,
    fixed_trigger: Option<&Pruning>,
    prices: &PriceTable,
    priced_as: Option<&str>,
) -> Result<Report> {
    let outcomes = transcripts::each_read_by(requests::read, files, "Replaying", |_, requests| {
        Ok(match Session::new(requests, priced_as) {
            Ok(session) => Ok(compare(&session, policy, fixed_trigger, prices)?),
            Err(unfit) => Err(unfit),
        })
    })?;

    let count = |unfit: Unfit| outcomes.iter().filter(|outcome| outcome.as_ref().err() == Some(&unfit)).count();
    let without_usage = count(Unfit::NoUsage);
    let too_short = count(Unfit::TooShort);
    let sessions: Vec<_> = outcomes.into_iter().flatten().collect();
    if !sessions.is_empty() {
        return Ok(Report::new(sessions, without_usage, too_short));
    }
    let transcripts = plural(files.len(), "transcript");
    Err(if without_usage > 0 && too_short == 0 {
        hinted(
            format!("no reply of a main conversation in {transcripts} has usage figures and a time"),
            "name a session's transcript as Claude Code wrote it, or leave out --sessions",
        )
    } else {
        hinted(
            format!("no session in {transcripts} is long enough to replay"),
            format!("it takes more than {LEAST_STEPS} replies with usage figures"),
        )
    })
}

/// The session in each window.
fn compare(
    session: &Session,
    policy: &Pruning,
    fixed_trigger: Option<&Pruning>,
    prices: &PriceTable,
) -> Result<Vec<Comparison>> {
    let in_window = |window: Window| {
        let window = if session.is_from_pi() { window.in_pi() } else { window };
        Ok(Comparison {
            window,
            trigger: window.context().trigger(policy.options.compact_at_percent),
            built_in: simulation::run(session, window, None, prices)?,
            fjcd: simulation::run(session, window, Some(policy), prices)?,
            fixed_trigger: fixed_trigger
                .map(|policy| simulation::run(session, window, Some(policy), prices))
                .transpose()?,
        })
    };
    WINDOWS.into_iter().map(in_window).collect()
}
