//! A compaction as people read it: what happened to each call, and a map of the conversation.

use anstyle::Style;
use fjcd_client::wire::Stats;
use fjcd_engine::{Action, Decision, Judge};
use unicode_width::UnicodeWidthStr;

use crate::figures::{count, plural};
use crate::output::{ACCENT, DIM, GOOD, WARN, clip, pad, paint, plain, width, wrap};

const TOOL_COLUMNS: usize = 14;
/// With less room than this for its target, a call takes two lines.
const LEAST_TARGET_COLUMNS: usize = 24;
const NAME_COLUMNS: usize = 64;
const MAP_COLUMNS: usize = 72;

pub fn judge_name(judge: Judge) -> &'static str {
    if judge == Judge::Jev { "Jev" } else { "the local judge" }
}

pub fn label_and_style(action: Action) -> (&'static str, Style) {
    match action {
        Action::Keep => ("keep", GOOD),
        Action::Shorten => ("shorten", WARN),
        Action::Drop => ("drop", DIM),
    }
}

/// One entry for each decision, oldest first. References are shown only where they lead somewhere.
pub fn table(decisions: &[Decision], with_references: bool) -> String {
    if decisions.is_empty() {
        return String::new();
    }
    let scored = decisions.iter().any(|decision| decision.keep_call.is_some());
    let with_references = with_references && decisions.iter().any(|decision| decision.reference.is_some());
    let widest = |cell: fn(&Decision) -> &str| decisions.iter().map(|decision| cell(decision).width()).max();
    let tool = widest(|decision| &decision.tool).unwrap_or(0).clamp(4, TOOL_COLUMNS);
    let why = widest(|decision| &decision.why).unwrap_or(0);
    let figures = |before: &str, after: &str, call: &str, result: &str, reference: &str| {
        let scores = if scored { format!("  {call:>4} {result:>6}") } else { String::new() };
        let reference = if with_references { format!("  {reference:<12}") } else { String::new() };
        format!("{before:>6} {after:>6}{scores}{reference}")
    };
    let heading = figures("chars", "left", "call", "result", "ref");
    let targets = widest(|decision| decision.target.as_deref().unwrap_or_default()).unwrap_or(0).max(6);
    let free_columns = width().saturating_sub(7 + 2 + tool + 2 + 2 + heading.len() + 2 + why);
    let columns = (free_columns >= LEAST_TARGET_COLUMNS.min(targets)).then_some(free_columns.min(targets));

    let heading = |target| format!("action   {}  {}  {heading}  why", pad("tool", tool), pad("target", target));
    let mut text = columns.map(|target| paint(DIM, heading(target)) + "\n").unwrap_or_default();
    for decision in decisions {
        let (action, style) = label_and_style(decision.action);
        let target = plain(decision.target.as_deref().unwrap_or_default());
        let before = count(decision.chars_before);
        let after = count(decision.chars_after);
        let why = plain(&decision.why);
        let score = |score: Option<f64>| score.map_or("-".into(), |score| format!("{score:.2}"));
        let call = score(decision.keep_call);
        let result = score(decision.keep_result);
        let reference = plain(decision.reference.as_deref().filter(|_| with_references).unwrap_or_default());
        text += &format!("{}  {}  ", paint(style, pad(action, 7)), pad(&plain(&decision.tool), tool));
        if let Some(columns) = columns {
            let figures = figures(&before, &after, &call, &result, &reference);
            text += &format!("{}  {figures}  {}\n", pad(&target, columns), paint(DIM, why));
        } else {
            let scores = if scored { format!(", call {call}, result {result}") } else { String::new() };
            let reference = if reference.is_empty() { reference } else { format!(", ref {reference}") };
            text += &(clip(&target, width() - (7 + 2 + tool + 2)) + "\n");
            text += &paint(DIM, wrap("         ", &format!("{before} → {after}{scores}{reference}: {why}")));
        }
    }
    text + "\n"
}

/// The map, and the sums of what was kept and cut.
pub fn overview(map: &[u8], decisions: &[Decision], stats: &Stats) -> String {
    if decisions.is_empty() {
        return String::new();
    }
    let tally = |action: Action| decisions.iter().filter(|decision| decision.action == action).count();
    let kept = tally(Action::Keep);
    let shortened = tally(Action::Shorten);
    let dropped = tally(Action::Drop);
    let calls =
        format!("{}: {kept} kept, {shortened} shortened, {dropped} dropped.", plural(decisions.len(), "old call"));
    let before = count(stats.chars_before);
    let after = count(stats.chars_after);
    let sizes =
        format!("{before} → {after} characters, {} → {} messages.", stats.messages_before, stats.messages_after);
    draw(map) + &wrap("", &format!("{calls} {sizes}"))
}

/// Names the tools that were not recognised, if there are any.
pub fn unrecognised(tools: &[String]) -> String {
    if tools.is_empty() {
        return String::new();
    }
    let names: Vec<String> = tools.iter().map(|tool| clip(&plain(tool), NAME_COLUMNS)).collect();
    let advice = "Their calls are cut like any text. If one reads, edits or runs something, describe it with --tools.";
    wrap("", &format!("{} {}. {advice}", paint(WARN, "Tools not recognised:"), names.join(", ")))
}

/// One line, oldest first: the higher a bar, the more of that stretch was kept.
fn draw(map: &[u8]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    if map.is_empty() {
        return String::new();
    }
    let columns = width().min(MAP_COLUMNS).min(map.len());
    let bar = |column: usize| {
        let cells = &map[column * map.len() / columns..(column + 1) * map.len() / columns];
        let kept = cells.iter().map(|kept| usize::from(*kept)).sum::<usize>() / cells.len();
        BARS[(kept.min(100) * 7 + 50) / 100]
    };
    let legend = format!("oldest{:^1$}newest", "█ kept  ▁ cut", columns.saturating_sub(12));
    format!("{}\n{}\n", paint(ACCENT, (0..columns).map(bar).collect::<String>()), paint(DIM, legend))
}
