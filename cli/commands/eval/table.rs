//! A replay's findings as people read them.

use fjcd_client::wire::DOLLARS_PER_JEV_TOKEN;
use fjcd_engine::eval::{Share, Tally};

use super::replay::{EXAMPLES, Findings, Policy};
use crate::figures::{count, plural};
use crate::output::{BOLD, DIM, pad, paint, plain, wrap};

const NAME_COLUMNS: usize = 18;
/// A smaller difference, in points, is within what a few cuts more or less would change.
const NOTABLE: f64 = 2.0;
const LEGEND: &str = "Percent kept. facts: paths, identifiers and ids that later calls used. edits: edits whose old \
    lines were all there. backed: replies that still follow a call. size: old tool text left. This is a proxy, \
    not task success.";

pub(super) fn describe(findings: &Findings) -> String {
    let local = findings.policies[&Policy::Local];
    let cuts = plural(findings.cuts, "cut");
    let transcripts = plural(findings.transcripts, "transcript");
    let needs = format!(
        "{cuts} in {transcripts} need {} and {}.",
        plural(local.facts.of, "fact"),
        plural(local.edits.of, "edit")
    );
    let jev =
        findings.policies.get(&Policy::Jev).map(|jev| wrap("", &what_jev_added(&local, jev, findings.jev_tokens)));
    format!("{}\n{}\n{}{}", wrap("", &needs), table(findings), jev.unwrap_or_default(), paint(DIM, wrap("", LEGEND)))
}

/// A few of the lost facts, spread over the transcripts.
pub(super) fn examples(findings: &Findings) -> String {
    if findings.lost.is_empty() {
        return String::new();
    }
    let title = "Examples of what the local judge would have cut, and Claude used later. The archive would have them.";
    let mut text = format!("\n{}", wrap("", title));
    for lost in findings.lost.iter().step_by(findings.lost.len().div_ceil(EXAMPLES)) {
        text += &wrap("  ", &format!("{}, from {}", paint(BOLD, plain(&lost.fact)), plain(&lost.call)));
        text += &wrap("    ", &paint(DIM, plain(&lost.line)));
    }
    text
}

fn table(findings: &Findings) -> String {
    let write =
        |name: &str, cells: [String; 4]| pad(name, NAME_COLUMNS) + &cells.map(|cell| format!(" {cell:>6}")).concat();
    let mut text = paint(DIM, write("", ["facts", "edits", "backed", "size"].map(str::to_owned))) + "\n";
    for (policy, tally) in &findings.policies {
        let shares = [tally.facts, tally.edits, tally.backed, tally.tool_text];
        let line = write(
            policy.name(),
            shares.map(|share| share.percent().map_or("-".into(), |percent| format!("{percent:.1}"))),
        );
        text += &if *policy >= Policy::Local { paint(BOLD, line) } else { line };
        text.push('\n');
    }
    text
}

fn what_jev_added(local: &Tally, jev: &Tally, tokens: u64) -> String {
    let gain =
        |of: fn(&Tally) -> Share| of(jev).percent().unwrap_or_default() - of(local).percent().unwrap_or_default();
    let facts = gain(|tally| tally.facts);
    let edits = gain(|tally| tally.edits);
    let size = gain(|tally| tally.tool_text);
    let conclusion = match (facts + edits) / 2.0 {
        NOTABLE.. if size > NOTABLE => "Jev kept more, in more room",
        NOTABLE.. => "Jev added something",
        gain if gain <= -NOTABLE => "Jev did worse than the local judge",
        _ => "Jev added nothing to speak of",
    };
    let cost = format!("{} tokens, ${:.4}", count(tokens), tokens as f64 * DOLLARS_PER_JEV_TOKEN);
    format!("{conclusion}: {facts:+.1} points of facts, {edits:+.1} of edits and {size:+.1} of size, for {cost}.")
}
