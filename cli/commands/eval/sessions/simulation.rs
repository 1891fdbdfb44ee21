//! Plays one session through one way of compacting, and prices each request.

use std::ops::AddAssign;

use anyhow::Result;
use fjcd_daemon::compaction::{Mode, Outcome};
use fjcd_daemon::{ANSWER_TOKENS, Due, PriceTable, Prices, Rule, SessionTrigger};
use fjcd_engine::eval::{NameUses, NamesInContext};
use fjcd_engine::{Context, PromptCache, Row, ToolResult, ToolUse, Trigger, rows_of};

use super::super::pruning::Pruning;
use super::session::{Session, Step, chars};

/// The tokens that the model writes for a summary.
const SUMMARY_OUTPUT: f64 = 7_000.0;
/// The tokens that a summary leaves over the overhead, with what the host attaches to it.
const AFTER_SUMMARY: f64 = 20_000.0;
/// The tokens of a call that reads something again.
const REREAD_OUTPUT: f64 = 100.0;
const RESERVED_BY_PI: u64 = 16_384;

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
    /// The further requests in which the model read something again.
    pub rereads: usize,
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
    pub fixed_trigger: Option<Run>,
}

/// With no policy, only the host compacts.
pub fn run(session: &Session, window: Window, policy: Option<&Pruning>, table: &PriceTable) -> Result<Run> {
    let mut simulation = Simulation {
        session,
        window,
        policy,
        table,
        prices: table.of(Some(&session.model)),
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
    table: &'a PriceTable,
    prices: Prices,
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
        // pi reports its size after every reply.
        let reported_after = request.turn_ended_after.or(request.is_from_pi.then_some(request.new_rows.len()));
        let (old_turn, new_turn) = request.new_rows.split_at(reported_after.unwrap_or(0));
        self.add(old_turn);
        if let (Some(policy), Some(_)) = (self.policy, reported_after) {
            self.between_turns(policy, is_cold && !request.is_from_pi)?;
        }
        if is_cold {
            self.cached = 0.0;
        }
        self.add(new_turn);
        if self.tokens >= self.window.threshold as f64 {
            match self.policy.filter(|_| !request.is_from_pi) {
                Some(policy) => self.compact(policy, Trigger::Auto, Mode::Compact)?,
                None => self.summarise(Vec::new()),
            }
        }

        self.send(request.usage.output as f64);
        self.totals.requests += 1;
        self.totals.context += self.tokens;
        Ok(Point { tokens: self.tokens, is_cold, follows_summary: self.totals.summaries > summaries_before })
    }

    fn send(&mut self, output: f64) {
        self.totals.cost +=
            self.input_cost(self.prices.write(self.session.cache_lifetime)) + self.prices.output * output;
        self.cached = self.tokens;
        self.counted = Some(self.tokens as u64);
    }

    /// Asks the trigger what the plugin would: once as the turn ends, and again if the cache then expires.
    fn between_turns(&mut self, policy: &Pruning, cache_expires: bool) -> Result<()> {
        let context = self.context();
        self.trigger.counted(&context);
        match self.trigger.after_turn(&Rule::new(&context, &policy.options, self.table)) {
            Some(Due::Full) if !self.session.is_from_pi() => self.compact(policy, Trigger::Plugin, Mode::Compact)?,
            Some(_) => self.compact(policy, Trigger::Plugin, Mode::PruneOnly)?,
            None => {}
        }
        let context = self.context();
        if cache_expires && self.trigger.when_idle(&Rule::new(&context, &policy.options, self.table)).is_some() {
            let prunes_before = self.totals.prunes;
            self.compact(policy, Trigger::Plugin, Mode::PruneOnly)?;
            self.totals.idle_prunes += self.totals.prunes - prunes_before;
        }
        Ok(())
    }

    fn compact(&mut self, policy: &Pruning, trigger: Trigger, mode: Mode) -> Result<()> {
        let mut job = policy.job(&self.rows);
        (job.trigger, job.mode, job.context) = (trigger, mode, Some(self.context()));
        job.picks.is_stand_in = Rule::new(&self.context(), &policy.options, self.table).asks();
        let outcome = policy.run(&job)?.outcome;
        // A preview comes before the question of a prune that can be left out.
        if job.picks.is_stand_in && !matches!(outcome, Outcome::Skipped(_)) {
            self.totals.cost += self.prices.cache_read * self.tokens + self.prices.output * ANSWER_TOKENS;
        }
        match outcome {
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
        self.totals.cost += self.input_cost(1.0) + self.prices.output * SUMMARY_OUTPUT;
        self.names.summarise(&self.rows);
        let summary = Row::user("x".repeat((AFTER_SUMMARY * self.session.chars_per_token) as usize));
        self.replace_rows([summary].into_iter().chain(newest).collect());
    }

    fn size_of(&self, rows: &[Row]) -> f64 {
        self.session.overhead + chars(rows) / self.session.chars_per_token
    }

    fn add(&mut self, rows: &'a [Row]) {
        if let Some(results) = self.names.add(rows) {
            self.read_again(&results);
        }
        self.push(rows);
    }

    /// Charges the request in which the model fetches what it lacks, and puts the results into the context.
    fn read_again(&mut self, results: &[(&ToolUse, &ToolResult)]) {
        self.totals.rereads += 1;
        self.send(REREAD_OUTPUT);
        for (call, result) in results {
            let id = format!("again-{}-{}", self.totals.rereads, call.tool_use_id);
            self.push(&[Row::call(&id, &call.tool, call.input.clone()), Row::result(&id, &result.text)]);
        }
    }

    fn push(&mut self, rows: &[Row]) {
        self.rows.extend_from_slice(rows);
        self.tokens += chars(rows) / self.session.chars_per_token;
    }

    fn replace_rows(&mut self, rows: Vec<Row>) {
        self.names.keep_only(&rows);
        self.tokens = self.size_of(&rows);
        self.rows = rows;
        self.counted = None;
        self.cached = self.cached.min(self.session.overhead);
        self.trigger.compacted(self.tokens as u64, self.context().requests);
    }

    /// What it costs to send the context, at this price for the part that is not cached.
    fn input_cost(&self, uncached_price: f64) -> f64 {
        self.prices.cache_read * self.cached + uncached_price * (self.tokens - self.cached)
    }

    fn context(&self) -> Context {
        Context {
            tokens: self.counted,
            overhead: self.session.overhead as u64,
            requests: Some((self.totals.requests + self.totals.rereads) as u64),
            cache: Some(PromptCache { is_warm: true, ttl: self.session.cache_lifetime }),
            model: Some(self.session.model.clone()),
            ..self.window.context()
        }
    }
}

impl Window {
    pub fn context(self) -> Context {
        Context { window: self.tokens, threshold: Some(self.threshold), ..Context::default() }
    }

    /// The same window with pi's threshold.
    pub fn in_pi(self) -> Self {
        Self { threshold: self.tokens - RESERVED_BY_PI, ..self }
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
        self.rereads += other.rereads;
        self.names += other.names;
    }
}
