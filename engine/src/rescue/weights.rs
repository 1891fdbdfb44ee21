//! The fitted models: what each looks at, and the checked-in weights.
//!
//! All are logistic. An age is the logarithm of a number of calls; a recency runs from 0 (never) to 1 (just now).
//! `said`, `planned`, `sought`, `printed`, `written` and `removed` are the recencies that `mentions.rs` explains.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// One number for each feature: its value for a sample, or its weight.
macro_rules! features {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $feature:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(crate) struct $name { $($(#[$doc])* pub $feature: f32,)* }

        impl $name {
            pub fn dot(&self, other: &Self) -> f32 {
                0.0 $(+ self.$feature * other.$feature)*
            }

            pub fn values(&self) -> impl Iterator<Item = f32> + use<> {
                [$(self.$feature),*].into_iter()
            }

            pub fn take_from(values: &mut impl Iterator<Item = f32>) -> Self {
                Self { $($feature: values.next().unwrap_or_default(),)* }
            }
        }
    };
}

features! {
    /// What all lines of one text have in common.
    TextFeatures {
        bias,
        is_read,
        is_written,
        is_replaced,
        is_output,
        age,
        size,
        /// It came after the last prompt.
        in_this_turn,
        is_partial_read,
        /// A later call shows the whole file.
        is_superseded,
        file_age,
        file_changes,
        file_reads,
        #[serde(alias = "file_change_heat")]
        file_change_recency,
        /// The file changed after this text.
        file_changed_since,
        /// Another file of its folder changed.
        #[serde(alias = "folder_change_heat")]
        folder_change_recency,
        file_said,
        file_planned,
        file_topic,
        file_sought,
        file_printed,
        /// It is in the plan, and has not changed yet.
        file_pending,
        /// It has not changed yet, while files that were read around the same time have.
        batch_changed,
        file_is_prose,
    }
}

features! {
    /// Whether an edit will replace a line. A recency here is that of the rare words in and around it.
    LineFeatures {
        said,
        planned,
        sought,
        printed,
        written,
        removed,
        /// The last prompt has the stems of its words.
        topic_asked,
        /// An edit has replaced it already.
        is_gone,
        /// It is close to lines that an edit touched.
        near_edit,
        /// Output names the file with a line number close to it.
        near_cited,
        is_import,
        is_declaration,
        near_end,
        length,
        copies,
    }
}

features! {
    /// Whether a later call will use a path, an identifier or an id.
    NameFeatures {
        bias,
        /// It is the path of a file that was read or changed.
        is_touched_file,
        is_absolute,
        has_digits,
        is_shouted,
        length,
        age,
        lines,
        calls,
        files,
        /// The calls whose input has it.
        times_typed,
        /// The size of the smallest text that has it.
        text_size,
        in_read,
        in_import,
        /// It stands on a line that declares something.
        in_declaration,
        in_changed_file,
        in_report,
        planned,
        sought,
        printed,
        written,
        removed,
        /// The last prompt has the stems of its words.
        topic_asked,
        near_planned,
        near_sought,
        /// By the line model: how likely an edit is in the likeliest text that has it.
        text_odds,
    }
}

features! {
    /// Whether a reader would miss a passage, judged by its call. If no kind is set, the text is a command's output.
    CallFeatures {
        bias,
        is_read,
        is_written,
        is_replaced,
        is_command,
        is_path,
        is_brief,
        is_report,
        /// A plan, a to-do list, a task, or a question to the user.
        is_plan,
        /// What a tool answered to a change of a file.
        is_confirmation,
        /// It came from elsewhere than the disk: an issue, a page, an MCP tool.
        is_fetched,
        /// It was read from a file of prose.
        is_document,
        /// It shows an issue or a ticket.
        is_issue,
        /// Its file is named as a project's rules are, such as AGENTS.md or CONTRIBUTING.md.
        is_rules,
        /// Its path says that it is a plan, a spec or a design.
        is_spec,
        is_deed,
        is_newest_check,
        is_older_check,
        /// A command that does more than look at files.
        runs_a_program,
        failed,
        age,
        /// The age once more, for prose only, so that prose can lose its worth more slowly than code.
        age_of_prose,
        /// How many prompts came after it.
        prompts_since,
        /// How often its program has been run, if this is the last time.
        program_runs,
        is_partial_read,
        calls_after_prompt,
        in_this_turn,
        /// The prompt before it names its file, issue or address.
        named_by_prompt,
        file_said,
        file_changes,
        file_age,
        is_stale,
        is_superseded,
        size,
    }
}

features! {
    /// Whether a reader would miss a passage, judged by its own text. Most are means over its lines.
    PassageFeatures {
        prose,
        list,
        /// Prose with a word such as "must" or "never".
        obligation,
        has_heading,
        /// Recent prompts and replies have the stems of its words.
        topic_said,
        topic_asked,
        said,
        planned,
        sought,
        near_edit,
        is_gone,
        imports,
        copies,
        /// By the line model: how likely an edit is here.
        edit_odds,
        /// It speaks of commits, branches, reviews or releases.
        workflow,
        /// An unticked box, or words such as "acceptance" and "requirement".
        task_words,
        near_start,
    }
}

/// The weights by which rescue ranks text. The default is those that were fitted for this release.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    pub(crate) text: TextFeatures,
    pub(crate) line: LineFeatures,
    pub(crate) name: NameFeatures,
    /// Paths are needed for other reasons than identifiers are.
    pub(crate) path: NameFeatures,
    /// Weights that were saved before there was a passage model get this release's.
    #[serde(default = "fitted_call")]
    pub(crate) call: CallFeatures,
    #[serde(default = "fitted_passage")]
    pub(crate) passage: PassageFeatures,
}

pub(crate) static FITTED: LazyLock<Weights> =
    LazyLock::new(|| serde_json::from_str(include_str!("weights.json")).expect("the checked-in weights are valid"));

fn fitted_call() -> CallFeatures {
    FITTED.call
}

fn fitted_passage() -> PassageFeatures {
    FITTED.passage
}

impl Default for Weights {
    fn default() -> Self {
        FITTED.clone()
    }
}

/// A yes or no as a feature.
pub(super) fn flag(is_so: bool) -> f32 {
    f32::from(u8::from(is_so))
}

pub(crate) fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
