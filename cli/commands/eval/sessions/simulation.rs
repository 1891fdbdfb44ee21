//! Plays one session through one way of compacting, and prices each request.

use std::ops::AddAssign;

use anyhow::Result;
use fjcd_daemon::SessionTrigger;
use fjcd_daemon::compaction::{Mode, Outcome};
use fjcd_engine::eval::{NameUses, NamesInContext};
use fjcd_engine::{Context, Row, Trigger, rows_of};

use super::super::pruning::Pruning;
use super::session::{Session, Step, chars};

// Prices, as multiples of an input token.
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;
const CACHE_WRITE_FOR_AN_HOUR: f64 = 2.0;
const OUTPUT: f64 = 5.0;

/// The tokens that the model writes for a summary.
const SUMMARY_OUTPUT: f64 = 7_000.0;
/// The tokens that a summary leaves over the overhead, with what the host attaches to it.
const AFTER_SUMMARY: f64 = 20_000.0;

/// A context window, and where Claude Code summarises in it.
#[derive(Clone, Copy)]
pub struct Window {
    pub name: &'static str,
    pub tokens: u64,
    pub threshold: u64,
}

pub const WINDOWS: [Window; 2] = [
    Window { name: "200k", tokens: 200_000, threshold: 167_000 },
    Window { name: "1M", tokens: 1_000_000, threshold: 367_000 },
];

/// Sums over any number of sessions.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub requests: usize,
    /// In input tokens.
    pub cost: f64,
    pub context: f64,
    pub summaries: usize,
    pub prunes: usize,
    /// Those of the prunes that an expired cache started.
    pub idle_prunes: usize,
    pub names: NameUses,
}

/// One request of a replay.
#[derive(Clone, Copy)]
pub struct Point {
    pub tokens: f64,
    pub is_cold: bool,
    pub follows_summary: bool,
}

pub struct Run {
    pub totals: Totals,
    pub points: Vec<Point>,
}

/// One session in one window, both ways.
pub struct Comparison {
    pub window: Window,
    pub trigger: u64,
    pub built_in: Run,
    pub fjcd: Run,
}

/// With no policy, only the host compacts.
pub fn run(session: &Session, window: Window, policy: Option<&Pruning>) -> Result<Run> {
    let mut simulation = Simulation {
        session,
        window,
        policy,
        trigger: SessionTrigger::default(),
        rows: Vec::new(),
        tokens: session.overhead,
        counted: None,
        cached: 0.0,
        names: NamesInContext::default(),
        totals: Totals::default(),
    };
    let points = session.steps.iter().map(|step| simulation.step(step)).collect::<Result<_>>()?;
    Ok(Run { totals: Totals { names: simulation.names.uses(), ..simulation.totals }, points })
}

struct Simulation<'a> {
    session: &'a Session,
    window: Window,
    policy: Option<&'a Pruning<'a>>,
    trigger: SessionTrigger,
    rows: Vec<Row>,
    /// The size of the context now.
    tokens: f64,
    /// Its size at the last request, which is all that the host knows; `None` after a compaction.
    counted: Option<u64>,
    /// How much of its start the prompt cache holds.
    cached: f64,
    names: NamesInContext<'a>,
    totals: Totals,
}

impl<'a> Simulation<'a> {
    fn step(&mut self, step: &'a Step) -> Result<Point> {
        let request = &step.request;
        let is_cold = self.session.is_cold(step);
        let summaries_before = self.totals.summaries;
        let (old_turn, new_turn) = request.new_rows.split_at(request.turn_ended_after.unwrap_or(0));
        self.add(old_turn);
        if let (Some(policy), Some(_)) = (self.policy, request.turn_ended_after) {
            self.between_turns(policy, is_cold)?;
        }
        if is_cold {
            self.cached = 0.0;
        }
        self.add(new_turn);
        if self.tokens >= self.window.threshold as f64 {
            self.compact(Trigger::Auto, Mode::Compact)?;
        }

        let write = if self.session.caches_for_an_hour { CACHE_WRITE_FOR_AN_HOUR } else { CACHE_WRITE };
        self.totals.cost += self.input_cost(write) + OUTPUT * request.usage.output as f64;
        self.totals.requests += 1;
        self.totals.context += self.tokens;
        self.cached = self.tokens;
        self.counted = Some(self.tokens as u64);
        Ok(Point { tokens: self.tokens, is_cold, follows_summary: self.totals.summaries > summaries_before })
    }

    /// Asks the trigger what the plugin would: once as the turn ends, and again if the cache then expires.
    fn between_turns(&mut self, policy: &Pruning, cache_expires: bool) -> Result<()> {
        let percent = policy.options.compact_at_percent;
        if let Some(tokens) = self.counted {
            self.trigger.counted(tokens);
        }
        if self.trigger.after_turn(&self.context(), percent) {
            self.compact(Trigger::Plugin, Mode::Compact)?;
        }
        if cache_expires && policy.options.prune_when_idle && self.trigger.when_idle(&self.context(), percent) {
            let prunes_before = self.totals.prunes;
            self.compact(Trigger::Plugin, Mode::PruneOnly)?;
            self.totals.idle_prunes += self.totals.prunes - prunes_before;
        }
        Ok(())
    }

    fn compact(&mut self, trigger: Trigger, mode: Mode) -> Result<()> {
        let Some(policy) = self.policy else {
            self.summarise(Vec::new());
            return Ok(());
        };
        let mut job = policy.job(&self.rows);
        (job.trigger, job.mode, job.context) = (trigger, mode, Some(self.context()));
        match policy.run(&job)?.outcome {
            Outcome::Pruned(slots) => {
                self.totals.prunes += 1;
                self.replace_rows(rows_of(&slots, &self.rows).into_iter().cloned().collect());
            }
            Outcome::Partial { first_row, slots, .. } => {
                let newest = rows_of(&slots, &self.rows).into_iter().cloned().collect();
                // The cache ends at the newest rows, so a request for the oldest alone is taken to miss it.
                self.cached = self.cached.min(self.session.overhead);
                self.rows.truncate(first_row);
                self.tokens = self.size_of(&self.rows);
                self.summarise(newest);
            }
            Outcome::Summary(_) => self.summarise(Vec::new()),
            Outcome::Skipped(_) => {}
        }
        Ok(())
    }

    /// Replaces the rows with a summary of them, followed by `newest`.
    fn summarise(&mut self, newest: Vec<Row>) {
        self.totals.summaries += 1;
        self.totals.cost += self.input_cost(1.0) + OUTPUT * SUMMARY_OUTPUT;
        self.names.summarise(&self.rows);
        let summary = Row::user("x".repeat((AFTER_SUMMARY * self.session.chars_per_token) as usize));
        self.replace_rows([summary].into_iter().chain(newest).collect());
    }

    fn size_of(&self, rows: &[Row]) -> f64 {
        self.session.overhead + chars(rows) / self.session.chars_per_token
    }

    fn add(&mut self, rows: &'a [Row]) {
        self.names.add(rows);
        self.rows.extend_from_slice(rows);
        self.tokens += chars(rows) / self.session.chars_per_token;
    }

    fn replace_rows(&mut self, rows: Vec<Row>) {
        self.names.keep_only(&rows);
        self.tokens = self.size_of(&rows);
        self.rows = rows;
        self.counted = None;
        self.cached = self.cached.min(self.session.overhead);
        self.trigger.compacted(self.tokens as u64);
    }

    /// What it costs to send the context, at this price for the part that is not cached.
    fn input_cost(&self, uncached_price: f64) -> f64 {
        CACHE_READ * self.cached + uncached_price * (self.tokens - self.cached)
    }

    fn context(&self) -> Context {
        self.window.context(self.counted, self.session.overhead as u64)
    }
}

impl Window {
    pub fn context(self, tokens: Option<u64>, overhead: u64) -> Context {
        Context { tokens, window: self.tokens, threshold: Some(self.threshold), overhead, ..Context::default() }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.cost += other.cost;
        self.context += other.context;
        self.summaries += other.summaries;
        self.prunes += other.prunes;
        self.idle_prunes += other.idle_prunes;
        self.names += other.names;
    }
}
