//! Puts back what is likeliest to be needed, up to the budget.
//!
//! `survey` reads the conversation once. `claims` lists what stays by right. `appraisal` gives each passage a worth
//! from two small fitted models, and `auction` buys the best passages with what the claims have left.

mod appraisal;
mod auction;
mod claims;
mod edits;
mod index;
mod names;
mod passages;
mod purse;
mod steer;
mod story;
mod survey;
mod topics;
mod verdict;
pub(crate) mod weights;
pub(crate) mod words;

pub(crate) use appraisal::Observer;

use appraisal::Appraisal;
use claims::{Claim, Witnesses};
use purse::Purse;
use survey::Survey;

use crate::compaction::Setting;
use crate::conversation::Conversation;
use crate::draft::Draft;

/// The ranking, as far as it can be made without Jev's scores.
pub(crate) struct Rescue {
    claims: Vec<Claim>,
    witnesses: Vec<Witnesses>,
    appraisal: Appraisal,
    /// Reads of a file that changed later, and calls whose file a later one shows whole.
    stale: Vec<usize>,
    superseded: Vec<usize>,
}

impl Rescue {
    /// Reads the conversation. The drafts are as [`Draft::new`] made them.
    pub fn new<'a>(
        conversation: &Conversation<'a>,
        drafts: &[Draft<'a>],
        setting: &Setting,
        observer: &mut impl Observer,
    ) -> Self {
        let survey = Survey::new(conversation, drafts);
        let (story, weights) = (&survey.story, setting.weights.unwrap_or(&weights::FITTED));
        let drafts_where = |holds: &dyn Fn(usize) -> bool| {
            story.steps.iter().enumerate().filter_map(|(at, step)| step.call.filter(|_| holds(at))).collect()
        };
        Self {
            claims: claims::of_content(story, drafts),
            witnesses: claims::of_stubs(conversation, story),
            appraisal: Appraisal::new(&survey, drafts, setting.instructions, weights, observer),
            stale: drafts_where(&|step| story.is_stale(step)),
            superseded: drafts_where(&|step| story.is_superseded(step)),
        }
    }

    /// Adds to the drafts until those that are not pinned take `budget` characters in all.
    pub fn fill(&self, drafts: &mut [Draft], budget: usize) {
        self.stale.iter().for_each(|draft| drafts[*draft].mark_stale());
        let mut purse = Purse::new(drafts, budget);
        self.claims.iter().for_each(|claim| purse.grant(claim));
        purse.provide_for(&self.witnesses, budget);
        auction::run(&self.appraisal, &mut purse);
        purse.spend_reserves();
        for draft in &self.superseded {
            if !drafts[*draft].is_present() {
                drafts[*draft].why = "a later call shows the file";
            }
        }
    }
}
