//! What a tool is for. A row of a vocabulary gives a name one of these.

use schemars::JsonSchema;
use serde::Deserialize;

/// What a tool is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ToolKind {
    /// Shows a file.
    Read,
    /// Writes a whole file.
    Write,
    /// Replaces parts of a file.
    Edit,
    /// Runs a command.
    Shell,
    /// Looks for files, or for text in them.
    Search,
    /// Hands work to a subagent.
    Delegate,
    /// Replaces the to-do list.
    Todos,
    /// Asks the user.
    Ask,
    /// Loads a skill or a tool.
    Load,
    /// None of these.
    Other,

    // These depend on one tool's own wording, so no description can name them.
    /// Reads, writes or edits, as its `command` says.
    #[serde(skip)]
    TextEditor,
    /// Fetches what a task in the background has printed.
    #[serde(skip)]
    CommandOutput,
    /// Adds a task to the plan.
    #[serde(skip)]
    CreateTask,
    /// Changes or closes a task.
    #[serde(skip)]
    UpdateTask,
    /// Shows the tasks.
    #[serde(skip)]
    ShowTasks,
    /// Puts a plan to the user.
    #[serde(skip)]
    ProposePlan,
}

/// Each kind with the names of its tools.
pub(crate) type ToolTable = &'static [(ToolKind, &'static [&'static str])];
