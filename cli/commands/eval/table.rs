//! A replay's findings as people read them.

use fjcd_client::wire::DOLLARS_PER_JEV_TOKEN;
use fjcd_engine::eval::{Share, Tally};

use super::replay::{Findings, Policy};
use crate::figures::{count, some};
use crate::output::{BOLD, DIM, pad, paint, plain, wrap};

const NAME_COLUMNS: usize = 18;
/// A smaller difference, in points, is within what a few cuts more or less would change.
const NOTABLE: f64 = 2.0;
const LEGEND: &str = "Percent kept. facts: paths, identifiers and ids that later calls used. edits: edits whose old \
    lines were all there. backed: replies that still follow a call. size: old tool text left. reach: facts in the \
    context or the archive. This is a proxy, not task success.";

pub(super) fn describe(findings: &Findings) -> String {
    let local = findings.policies[&Policy::Local];
    let (cuts, transcripts) = (some(findings.cuts, "cut"), some(findings.transcripts, "transcript"));
    let needs =
        format!("{cuts} in {transcripts} need {} and {}.", some(local.facts.of, "fact"), some(local.edits.of, "edit"));
    let rows = findings.policies.iter().map(|(policy, tally)| (policy.name(), *tally, *policy >= Policy::Local));
    let jev =
        findings.policies.get(&Policy::Jev).map(|jev| wrap("", &what_jev_added(&local, jev, findings.jev_tokens)));
    format!("{}\n{}\n{}{}", wrap("", &needs), table(rows), jev.unwrap_or_default(), paint(DIM, wrap("", LEGEND)))
}

/// A line for each name and tally, and whether it stands out.
pub fn table<'a>(rows: impl Iterator<Item = (&'a str, Tally, bool)>) -> String {
    let line = |name: &str, cells: [String; 5]| {
        cells.iter().fold(pad(&plain(name), NAME_COLUMNS), |line, cell| format!("{line} {cell:>6}"))
    };
    let heading = paint(DIM, line("", ["facts", "edits", "backed", "size", "reach"].map(str::to_owned))) + "\n";
    rows.fold(heading, |text, (name, tally, stands_out)| {
        let cell = |share: Share| share.percent().map_or("-".into(), |percent| format!("{percent:.1}"));
        let line = line(name, [tally.facts, tally.edits, tally.backed, tally.tool_text, tally.recoverable].map(cell));
        text + &if stands_out { paint(BOLD, line) } else { line } + "\n"
    })
}

fn what_jev_added(local: &Tally, jev: &Tally, tokens: u64) -> String {
    let gain =
        |of: fn(&Tally) -> Share| of(jev).percent().unwrap_or_default() - of(local).percent().unwrap_or_default();
    let (facts, edits, size) = (gain(|tally| tally.facts), gain(|tally| tally.edits), gain(|tally| tally.tool_text));
    let verdict = match (facts + edits) / 2.0 {
        NOTABLE.. if size > NOTABLE => "Jev kept more, in more room",
        NOTABLE.. => "Jev added something",
        gain if gain <= -NOTABLE => "Jev did worse than the local judge",
        _ => "Jev added nothing to speak of",
    };
    let cost = format!("{} tokens, ${:.4}", count(tokens), tokens as f64 * DOLLARS_PER_JEV_TOKEN);
    format!("{verdict}: {facts:+.1} points of facts, {edits:+.1} of edits and {size:+.1} of size, for {cost}.")
}
