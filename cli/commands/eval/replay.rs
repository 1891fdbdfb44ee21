//! Runs every policy on every cut, and sums up.

use std::collections::BTreeMap;

use anyhow::Result;
use fjcd_engine::eval::{self, Cut, LostFact, Tally};
use fjcd_engine::{Decision, Judge, Row, Score, Scores};
use serde::Serialize;

use super::pruning::{Pruning, left};
use super::summaries::Summaries;

/// The budgets along a plot.
const CURVE: [f64; 7] = [0.05, 0.1, 0.15, 0.25, 0.35, 0.5, 0.7];
/// How many lost facts are shown.
pub const EXAMPLES: usize = 4;
/// The middle of what the live service is reported to give.
const TYPICAL: Score = Score { keep_call: 0.3, keep_result: 0.15 };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Policy {
    ThresholdOnly,
    NewestWhole,
    HeadAndTail,
    Local,
    Jev,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// Those that were long enough.
    pub transcripts: usize,
    pub cuts: usize,
    pub policies: BTreeMap<Policy, Tally>,
    pub jev_tokens: u64,
    pub summaries: Summaries,
    /// What the local judge lost: the first few facts of each transcript.
    #[serde(skip)]
    pub lost: Vec<LostFact>,
    /// By policy and the number of the budget.
    #[serde(skip)]
    pub curves: BTreeMap<(Policy, usize), Tally>,
}

pub struct Replay<'a> {
    pub pruning: &'a Pruning<'a>,
    pub asks_jev: bool,
    pub with_curves: bool,
}

impl Policy {
    pub fn name(self) -> &'static str {
        match self {
            Self::ThresholdOnly => "threshold only",
            Self::NewestWhole => "newest calls whole",
            Self::HeadAndTail => "head and tail",
            Self::Local => "fjcd, local judge",
            Self::Jev => "fjcd with Jev",
        }
    }
}

impl Replay<'_> {
    pub fn run(&self, histories: &[Vec<Row>]) -> Result<Findings> {
        let summaries = Summaries::compare(histories, self.pruning)?;
        let mut findings = Findings { summaries, ..Findings::default() };
        for cut in histories.iter().flat_map(|rows| eval::cuts(rows, &self.pruning.tools)) {
            findings.transcripts = 1;
            findings.cuts += 1;
            let scores = if self.asks_jev { Some(self.ask_jev(&cut, &mut findings)?) } else { None };
            let calls = cut.rows.iter().flat_map(|row| &row.tool_uses);
            let typical = calls.map(|call| (call.tool_use_id.clone(), TYPICAL)).collect();
            let threshold_only = (Policy::ThresholdOnly, self.prune(&cut, 0.0, scores.as_ref().unwrap_or(&typical))?);
            for (policy, tally) in
                self.compare(&cut, self.pruning.options.keep_share(), scores.as_ref())?.chain([threshold_only])
            {
                *findings.policies.entry(policy).or_default() += tally;
            }
            if findings.lost.len() < EXAMPLES {
                let pruned = self.pruning.run(&self.pruning.job(cut.rows))?;
                let is_new = |lost: &LostFact| findings.lost.iter().all(|known| known.fact != lost.fact);
                findings.lost.extend(cut.lost_facts(&left(&pruned, cut.rows)).into_iter().find(is_new));
            }
            if !self.with_curves {
                continue;
            }
            for (number, budget) in CURVE.iter().enumerate() {
                for (policy, tally) in self.compare(&cut, *budget, scores.as_ref())? {
                    *findings.curves.entry((policy, number)).or_default() += tally;
                }
            }
        }
        Ok(findings)
    }

    /// The simple policies may keep as much text as the local judge kept.
    fn compare(
        &self,
        cut: &Cut,
        budget: f64,
        scores: Option<&Scores>,
    ) -> Result<impl Iterator<Item = (Policy, Tally)> + use<>> {
        let local = self.prune(cut, budget, &Scores::new())?;
        let share = local.tool_text.percent().unwrap_or_default() / 100.0;
        let simple =
            |policy: fn(&[Row], f64) -> Vec<Row>| cut.measure(&policy(cut.rows, share).iter().collect::<Vec<_>>());
        let jev = scores.map(|scores| self.prune(cut, budget, scores)).transpose()?;
        let others =
            [(Policy::NewestWhole, simple(eval::newest_whole)), (Policy::HeadAndTail, simple(eval::head_and_tail))];
        Ok(others.into_iter().chain([(Policy::Local, local)]).chain(jev.map(|tally| (Policy::Jev, tally))))
    }

    fn prune(&self, cut: &Cut, keep_budget: f64, scores: &Scores) -> Result<Tally> {
        let mut job = self.pruning.job(cut.rows);
        job.scores = Some(scores);
        job.options.keep_budget = Some(keep_budget);
        // Without rescue it stands for a compactor that has no archive either.
        job.options.archive &= keep_budget > 0.0;
        Ok(cut.measure(&left(&self.pruning.run(&job)?, cut.rows)))
    }

    /// Jev is asked once, and its scores serve every budget.
    fn ask_jev(&self, cut: &Cut, findings: &mut Findings) -> Result<Scores> {
        let mut job = self.pruning.job(cut.rows);
        job.options.judge = Judge::Jev;
        let compacted = self.pruning.run(&job)?;
        findings.jev_tokens += compacted.stats.jev_tokens;
        let score = |call: Decision| {
            Some((call.tool_use_id, Score { keep_call: call.keep_call?, keep_result: call.keep_result? }))
        };
        Ok(compacted.decisions.into_iter().filter_map(score).collect())
    }
}

impl std::iter::Sum for Findings {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.transcripts += part.transcripts;
            all.cuts += part.cuts;
            all.summaries += part.summaries;
            all.jev_tokens += part.jev_tokens;
            all.lost.extend(part.lost);
            for (policy, tally) in part.policies {
                *all.policies.entry(policy).or_default() += tally;
            }
            for (point, tally) in part.curves {
                *all.curves.entry(point).or_default() += tally;
            }
        }
        all
    }
}
