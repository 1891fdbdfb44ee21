//! Compares the summaries that the transcripts hold with a prune at the same points.

use std::ops::AddAssign;

use anyhow::Result;
use fjcd_engine::Row;
use fjcd_engine::eval::{self, Left};
use serde::Serialize;

use super::pruning::{Pruning, left};
use crate::figures::{count, plural};
use crate::output::wrap;

/// Sums over the real compactions.
#[derive(Default, Serialize)]
pub struct Summaries {
    compactions: usize,
    summary: Left,
    /// With the local judge.
    prune: Left,
}

impl Summaries {
    pub fn compare(histories: &[Vec<Row>], pruning: &Pruning) -> Result<Self> {
        let mut all = Self::default();
        for real in eval::summarised(histories) {
            let compacted = pruning.run(&pruning.job(real.before))?;
            all +=
                Self { compactions: 1, summary: real.summary(), prune: real.measure(&left(&compacted, real.before)) };
        }
        Ok(all)
    }

    /// A paragraph for under the table, or nothing if there was no real compaction.
    pub fn describe(&self) -> String {
        if self.compactions == 0 {
            return String::new();
        }
        let figures = |left: Left| {
            let percent = left.names.percent().unwrap_or_default();
            format!("{percent:.1}% in {} characters", count(left.chars / self.compactions))
        };
        let text = format!(
            "After {}, Claude used {} from before. The summary had {}; a prune with the local judge would have had {}. \
             Sizes are means, of the whole history.",
            plural(self.compactions, "real compaction"),
            plural(self.summary.names.of, "name"),
            figures(self.summary),
            figures(self.prune),
        );
        format!("\n{}", wrap("", &text))
    }
}

impl AddAssign for Summaries {
    fn add_assign(&mut self, other: Self) {
        self.compactions += other.compactions;
        self.summary += other.summary;
        self.prune += other.prune;
    }
}
