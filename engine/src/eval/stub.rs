//! Made-up scores in the ranges that Jev really gives, to see what rescue makes of good ones and of noise.

use foldhash::HashSet;

use super::cuts::{Cut, cuttable, texts};
use crate::judgement::{Score, Scores};

impl Cut<'_> {
    /// Scores that rank a needed call above another with the probability `auc`, from 0.5 for noise to 1.
    pub fn stub_scores(&self, auc: f64, seed: u32) -> Scores {
        let needs = || self.facts.iter().chain(self.edits.iter().flatten());
        let holders = self.rows.iter().flat_map(texts).filter(|(_, text)| needs().any(|need| text.contains(need)));
        let needed: HashSet<&str> = holders.filter_map(|(id, _)| id).collect();
        // The distance between two uniform spreads of width 1 that gives this AUC.
        let lead = 1.0 - (2.0 * (1.0 - auc)).sqrt();
        let score = |id: &str| {
            let chances = blake3::hash(format!("{seed} {id} {}", self.rows.len()).as_bytes());
            let head_start = if needed.contains(id) { lead } else { 0.0 };
            let level = |at: usize| (f64::from(chances.as_bytes()[at]) / 255.0 + head_start) / (1.0 + lead);
            Score { keep_call: 0.2 + 0.2 * level(0), keep_result: 0.04 + 0.25 * level(1) }
        };
        cuttable(self.rows).into_iter().map(|(id, _)| (id.to_owned(), score(id))).collect()
    }
}
