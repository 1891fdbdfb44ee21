//! Draws retention against size as SVG. It holds figures and fixed words only, never a conversation's text.

use fjcd_engine::eval::{Share, Tally};

use super::replay::{Findings, Policy};
use crate::figures::plural;

const PANEL: (f64, f64) = (320.0, 240.0);
const TOP: f64 = 48.0;
/// The right edge of a panel, in percent of tool text left.
const MOST_SIZE: f64 = 80.0;

/// Colours that stay apart for colour-blind readers.
fn colour(policy: Policy) -> &'static str {
    match policy {
        Policy::ThresholdOnly => "#555555",
        Policy::NewestWhole => "#e69f00",
        Policy::HeadAndTail => "#009e73",
        Policy::Local => "#0072b2",
        Policy::Jev => "#cc79a7",
    }
}

pub(super) fn draw(findings: &Findings) -> String {
    let facts = panel(findings, 56.0, "Facts kept, %", |tally| tally.facts);
    let edits = panel(findings, 436.0, "Edit targets kept, %", |tally| tally.edits);
    let keys = findings.policies.keys().rev().zip(0..).map(|(policy, at)| {
        let x = 60 + 145 * at;
        let colour = colour(*policy);
        let name = policy.name();
        format!(
            "<circle cx=\"{x}\" cy=\"350\" r=\"5\" fill=\"{colour}\"/><text x=\"{}\" y=\"354\">{name}</text>\n",
            x + 10
        )
    });
    let keys = keys.collect::<String>();
    let cuts = plural(findings.cuts, "cut");
    let transcripts = plural(findings.transcripts, "transcript");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 780 392\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <title>Retention against size</title>\n<rect width=\"780\" height=\"392\" fill=\"white\"/>\n{facts}{edits}{keys}\
         <text x=\"56\" y=\"378\" fill=\"#666\">{cuts} in {transcripts}. A proxy, not task success.</text>\n</svg>\n"
    )
}

fn panel(findings: &Findings, left: f64, title: &str, measure: fn(&Tally) -> Share) -> String {
    let x = |size: f64| left + PANEL.0 * size.min(MOST_SIZE) / MOST_SIZE;
    let y = |kept: f64| TOP + PANEL.1 * (1.0 - kept / 100.0);
    let label = |x: f64, y: f64, anchor: &str, text: &str| {
        format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\">{text}</text>\n")
    };
    let mut svg = format!("<text x=\"{left}\" y=\"30\" font-size=\"15\" font-weight=\"bold\">{title}</text>\n");
    svg += &label(x(MOST_SIZE / 2.0), y(0.0) + 36.0, "middle", "Old tool text left, %");
    for step in (0..=4).map(f64::from) {
        let size = step * MOST_SIZE / 4.0;
        let kept = step * 25.0;
        svg += &format!(
            "<path d=\"M{left} {}h{}M{} {TOP}v{}\" stroke=\"#e2e2e2\"/>\n",
            y(kept),
            PANEL.0,
            x(size),
            PANEL.1
        );
        svg += &(label(left - 8.0, y(kept) + 4.0, "end", &kept.to_string())
            + &label(x(size), y(0.0) + 18.0, "middle", &size.to_string()));
    }
    for (policy, at_budget) in &findings.policies {
        let curve = findings.curves.range((*policy, 0)..=(*policy, usize::MAX)).map(|(_, tally)| tally);
        // The threshold has no budget to vary, so it is a single point.
        let tallies: Vec<&Tally> = if *policy == Policy::ThresholdOnly { vec![at_budget] } else { curve.collect() };
        let points: Vec<_> = tallies
            .into_iter()
            .filter_map(|tally| Some((x(tally.tool_text.percent()?), y(measure(tally).percent()?))))
            .collect();
        let colour = colour(*policy);
        let line = points.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect::<String>();
        svg += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\"/>\n",
            line.trim_end()
        );
        svg.extend(
            points.iter().map(|(x, y)| format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.5\" fill=\"{colour}\"/>\n")),
        );
    }
    svg
}
