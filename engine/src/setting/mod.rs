//! All that a compaction is told besides its rows and options.

pub(crate) mod context_size;
mod view;

use std::collections::HashMap;

pub use context_size::{CacheLifetime, Context, PromptCache, Trigger};
pub use view::{Host, Seen};

use crate::hosts::Tools;
use crate::machine_output::MachineOutput;

/// Why a conversation is being compacted, and in what surroundings. Every part is optional.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting<'a> {
    pub trigger: Trigger,
    /// What the person typed after `/compact`.
    pub instructions: Option<&'a str>,
    pub host: Option<&'a Host>,
    pub context: Option<&'a Context>,
    /// Describes the tools that fjcd does not know by their names.
    pub tools: Option<&'a Tools>,
    /// Calls that match one of these stay whole, outside the budget.
    pub pins: &'a [Pin],
    /// The output in user rows that may be cut, from [`find_output`](crate::find_output).
    pub machine_output: &'a [MachineOutput],
    /// The images and documents in each result, by `tool_use_id`. A result's image that is not here weighs a screenshot.
    pub files: Option<&'a HashMap<String, Files>>,
    /// Take out hidden content that a later copy replaces, or that the host sends again after a compaction.
    pub drop_repeated_hidden: bool,
    /// Take out reminders that are out of date, such as an old list of tasks.
    pub drop_stale_hidden: bool,
    /// Results among the newest messages may be shortened too, once the model has answered them.
    pub cuts_recent: bool,
    /// A summary comes before the first row, so that row is not protected and all thinking is stale.
    pub follows_summary: bool,
}

/// The images and documents of one result.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub tokens: u64,
    /// Of their contents, so that two results that differ only in those have different references.
    pub hash: String,
    /// The data of one did not arrive, so it cannot be archived.
    pub is_incomplete: bool,
}

impl<'a> Setting<'a> {
    pub(crate) fn files_of(&self, call_id: &str) -> Option<&'a Files> {
        self.files?.get(call_id)
    }
}

/// Names the calls that no prune may cut.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub kind: PinKind,
    pub text: String,
}

/// How a pin's text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinKind {
    /// Every call of this tool.
    Tool,
    /// Calls on a path that matches as in `neverCut`, and commands that name it.
    Path,
    /// Calls that hold all of these words, in any case and order.
    Words,
}
