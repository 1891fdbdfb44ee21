//! Sums the replayed sessions up, as JSON and as a table.

use fjcd_engine::eval::NameUses;
use serde::Serialize;

use super::plot;
use super::simulation::{Comparison, Totals, WINDOWS};
use crate::figures::{count, plural};
use crate::output::{BOLD, DIM, paint, wrap};

const LEGEND: &str = "cost: as a multiple of the built-in's. idle: those of the prunes that an expired cache started. \
    rereads: further requests for what was no longer there. context: mean tokens of a request. \
    names: percent of the paths, identifiers and ids that calls used again which were in the context just then. \
    Otherwise what Claude does is held fixed, so this is a model, not a bill.";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    sessions: usize,
    requests: usize,
    /// Transcripts that were left out.
    without_usage: usize,
    too_short: usize,
    windows: Vec<InWindow>,
    /// The session that sent the most tokens.
    #[serde(skip)]
    largest: Vec<Comparison>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InWindow {
    window: u64,
    built_in: Figures,
    fjcd: Figures,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures {
    /// As a multiple of the built-in's.
    cost: f64,
    cost_in_input_tokens: u64,
    summaries: usize,
    prunes: usize,
    idle_prunes: usize,
    rereads: usize,
    mean_context: u64,
    names: NameUses,
}

impl Report {
    /// Each session has one comparison for each of [`WINDOWS`].
    pub fn new(sessions: Vec<Vec<Comparison>>, without_usage: usize, too_short: usize) -> Self {
        let mut windows = Vec::new();
        for (at, window) in WINDOWS.iter().enumerate() {
            let mut built_in = Totals::default();
            let mut fjcd = Totals::default();
            for session in &sessions {
                built_in += session[at].built_in.totals;
                fjcd += session[at].fjcd.totals;
            }
            windows.push(InWindow {
                window: window.tokens,
                built_in: Figures::new(built_in, built_in.cost),
                fjcd: Figures::new(fjcd, built_in.cost),
            });
        }
        Self {
            sessions: sessions.len(),
            requests: sessions.iter().map(|session| session[0].built_in.totals.requests).sum(),
            without_usage,
            too_short,
            windows,
            largest: sessions.into_iter().max_by_key(|all| all[0].built_in.totals.context as u64).unwrap_or_default(),
        }
    }

    pub fn describe(&self) -> String {
        let mut opening = format!("{} in {}.", plural(self.requests, "request"), plural(self.sessions, "session"));
        for (left_out, why) in [(self.too_short, "too short"), (self.without_usage, "a subagent's, or without usage")] {
            if left_out > 0 {
                opening += &format!(" {} left out: {why}.", plural(left_out, "transcript"));
            }
        }
        let heading =
            line("", ["cost", "summaries", "prunes", "idle", "rereads", "context", "names"].map(str::to_owned));
        let mut table = paint(DIM, heading) + "\n";
        for (window, figures) in WINDOWS.iter().zip(&self.windows) {
            table += &(line(&format!("{:4} built-in", window.name), figures.built_in.cells()) + "\n");
            table += &(paint(BOLD, line(&format!("{:4} fjcd", window.name), figures.fjcd.cells())) + "\n");
        }
        format!("{}\n{table}\n{}", wrap("", &opening), paint(DIM, wrap("", LEGEND)))
    }

    pub fn draw(&self) -> String {
        plot::draw(&self.largest, self.sessions)
    }
}

fn line(name: &str, [cost, summaries, prunes, idle, rereads, context, names]: [String; 7]) -> String {
    format!("{name:13} {cost:>6} {summaries:>10} {prunes:>7} {idle:>5} {rereads:>8} {context:>8} {names:>7}")
}

impl Figures {
    fn new(totals: Totals, built_in_cost: f64) -> Self {
        Self {
            cost: totals.cost / built_in_cost,
            cost_in_input_tokens: totals.cost.round() as u64,
            summaries: totals.summaries,
            prunes: totals.prunes,
            idle_prunes: totals.idle_prunes,
            rereads: totals.rereads,
            mean_context: (totals.context / totals.requests as f64).round() as u64,
            names: totals.names,
        }
    }

    fn cells(&self) -> [String; 7] {
        [
            format!("{:.3}", self.cost),
            self.summaries.to_string(),
            self.prunes.to_string(),
            self.idle_prunes.to_string(),
            self.rereads.to_string(),
            count(self.mean_context),
            self.names.percent().map_or("-".into(), |percent| format!("{percent:.2}")),
        ]
    }
}
