//! Draws one session's context over time as SVG. It holds figures and fixed words only, never a conversation's text.

use super::simulation::{Comparison, Run};
use crate::figures::{count, plural};

const LEFT: f64 = 56.0;
const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 180.0;
/// From the top of one panel to that of the next.
const PITCH: f64 = 260.0;
const BUILT_IN: &str = "#e69f00";
const FJCD: &str = "#0072b2";
const FIXED_TRIGGER: &str = "#9ecae8";

pub fn draw(windows: &[Comparison], sessions: usize) -> String {
    let panels: String = windows.iter().zip(0..).map(|(one, at)| panel(one, 44.0 + PITCH * f64::from(at))).collect();
    let keys = PITCH * windows.len() as f64 + 24.0;
    let height = keys + 40.0;
    let which = if sessions == 1 { "One session".into() } else { format!("The largest of {sessions} sessions") };
    let fixed = if windows.iter().any(|one| one.fixed_trigger.is_some()) {
        format!(
            "<path d=\"M440 -4h20\" stroke=\"{FIXED_TRIGGER}\" stroke-width=\"2\"/><text x=\"466\">fjcd with pruneEarly off</text>"
        )
    } else {
        String::new()
    };
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 780 {height}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <title>Context over time</title>\n<rect width=\"780\" height=\"{height}\" fill=\"white\"/>\n{panels}\
         <g transform=\"translate({LEFT} {keys})\">\n\
         <path d=\"M0 -4h20\" stroke=\"{BUILT_IN}\" stroke-width=\"2\"/><text x=\"26\">built-in</text>\n\
         <path d=\"M110 -4h20\" stroke=\"{FJCD}\" stroke-width=\"2\"/><text x=\"136\">fjcd</text>\n\
         <circle cx=\"210\" cy=\"-4\" r=\"3.5\" fill=\"#555\"/><text x=\"220\">summary</text>\n\
         <path d=\"M320 0v-8\" stroke=\"#555\"/><text x=\"328\">cache expired</text>{fixed}\n\
         <text y=\"24\" fill=\"#666\">{which}. A model, not a bill.</text>\n</g>\n</svg>\n"
    )
}

fn panel(Comparison { window, trigger, built_in, fjcd, fixed_trigger }: &Comparison, top: f64) -> String {
    let last = built_in.points.len() - 1;
    let peak = built_in.points.iter().chain(&fjcd.points).map(|point| point.tokens).fold(0.0, f64::max);
    let most = (peak.max(window.threshold as f64) / 100_000.0).ceil() * 100_000.0;
    let x = |request: usize| LEFT + WIDTH * request as f64 / last as f64;
    let y = |tokens: f64| top + HEIGHT * (1.0 - tokens / most);
    let label = |x: f64, y: f64, anchor: &str, text: &str| {
        format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n")
    };
    let rule = |tokens: f64, style: &str| format!("<path d=\"M{LEFT} {:.1}h{WIDTH}\" {style}/>\n", y(tokens));
    let curve = |run: &Run, colour: &str| {
        let mut line = String::new();
        let mut dots = String::new();
        for (at, point) in run.points.iter().enumerate() {
            line += &format!("{:.1},{:.1} ", x(at), y(point.tokens));
            if point.follows_summary {
                dots += &format!("<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"3.5\"/>", x(at), y(point.tokens));
            }
        }
        format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.5\"/>\n<g fill=\"{colour}\">{dots}</g>\n",
            line.trim_end()
        )
    };

    let mut svg = format!(
        "<text x=\"{LEFT}\" y=\"{}\" font-size=\"15\" font-weight=\"bold\">Tokens in a {} window</text>\n",
        top - 16.0,
        window.name
    );
    let cost = fjcd.totals.cost / built_in.totals.cost;
    let outcome = format!("fjcd: {}, {cost:.2} of the built-in's cost", plural(fjcd.totals.prunes, "prune"));
    svg += &label(x(last), top - 16.0, "end", &outcome);
    for quarter in 0..=4 {
        let tokens = most * quarter as f64 / 4.0;
        let request = last * quarter / 4;
        svg += &rule(tokens, "stroke=\"#e2e2e2\"");
        svg += &label(LEFT - 8.0, y(tokens) + 4.0, "end", &count(tokens as u64).replace(".0", ""));
        svg += &label(x(request), y(0.0) + 18.0, "middle", &(request + 1).to_string());
    }
    svg += &label(LEFT + WIDTH / 2.0, y(0.0) + 36.0, "middle", "Request");
    for (tokens, name) in [(window.threshold, "threshold"), (*trigger, "trigger")] {
        svg += &rule(tokens as f64, "stroke=\"#888\" stroke-dasharray=\"4 4\"");
        svg += &label(x(last) + 8.0, y(tokens as f64) + 4.0, "start", name);
    }
    for (at, _) in built_in.points.iter().enumerate().filter(|(_, point)| point.is_cold) {
        svg += &format!("<path d=\"M{:.1} {}v-8\" stroke=\"#555\"/>\n", x(at), y(0.0));
    }
    let fixed = fixed_trigger.as_ref().map(|run| curve(run, FIXED_TRIGGER)).unwrap_or_default();
    svg + &curve(built_in, BUILT_IN) + &fixed + &curve(fjcd, FJCD)
}
