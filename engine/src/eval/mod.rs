//! Measures how much of what Claude went on to use survives a compaction, and fits rescue's weights to that.
//!
//! It is a proxy: it says nothing about whether the task then succeeds.

mod bare_lines;
mod baselines;
mod cuts;
mod fit;
mod measure;
mod names_in_context;
mod needs;
mod regression;
mod rereads;
mod stub;
mod summaries;

pub use baselines::{head_and_tail, newest_whole};
pub use cuts::{Cut, FIRST_CUT_CHARS, cuts};
pub use fit::{Training, fit_lines, fit_rest};
pub use measure::{LostFact, Share, Tally};
pub use names_in_context::{NameUses, NamesInContext};
pub use needs::{LabelledCut, NeedsTally};
pub use summaries::{Left, Summarised, summarised};
