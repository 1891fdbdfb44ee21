//! What a call does, in terms that are the same for every agent.

use super::gutter::Gutter;

/// A call's kind, and what it is about.
#[derive(Clone, Debug, PartialEq)]
pub struct CallInfo<'a> {
    pub kind: CallKind<'a>,
    /// The file or folder that the call names.
    pub path: Option<&'a str>,
    /// The path, if it is that of one file and not a place to search.
    pub file: Option<&'a str>,
    /// Its command, pattern, address or path: what a person would know the call by.
    pub target: &'a str,
    /// For a read: the number of the first line that it asked for.
    pub first_line: usize,
    /// False if a description of its tool could tell fjcd more.
    pub(crate) is_recognised: bool,
    pub(super) is_claude_codes: bool,
    pub(super) keys: InputKeys<'a>,
}

/// How a call's input spells the keys that its tool is understood by.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct InputKeys<'a> {
    pub path: Option<&'a str>,
    pub command: Option<&'a str>,
    pub old_text: Option<&'a str>,
}

/// What a call does.
#[derive(Clone, Debug, PartialEq)]
pub enum CallKind<'a> {
    ReadFile {
        /// It asked for a range of lines or pages.
        is_partial: bool,
    },
    ChangeFile(Change<'a>),
    RunCommand {
        command: &'a str,
    },
    /// Fetches what a command or an agent in the background has printed.
    CommandOutput,
    /// Looks for files, or for text in them.
    Search,
    /// Hands work to a subagent, whose report is the result.
    Delegate,
    Plan(PlanStep<'a>),
    AskUser,
    /// Loads a skill or a tool. Rebuilding its result would unload that.
    Load,
    Other,
}

/// How a call changes a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Change<'a> {
    /// The file's new text.
    Whole(&'a str),
    Parts(Vec<Replacement<'a>>),
}

/// One part of a file, before and after an edit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replacement<'a> {
    /// Empty where the call does not say what it replaces.
    pub old: &'a str,
    pub new: &'a str,
}

/// How a call changes the plan. Each `text_key` is the input's key under which the planned work is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlanStep<'a> {
    /// Replaces the whole to-do list.
    SetTodos {
        text_key: &'a str,
    },
    CreateTask {
        text_key: &'a str,
    },
    /// Completes or deletes a task.
    CloseTask {
        id: &'a str,
    },
    /// Changes a task that stays open.
    UpdateTask {
        id: &'a str,
        sets_status: bool,
    },
    /// Shows the tasks as they stand.
    ShowTasks,
    /// Puts a plan to the user.
    Propose {
        text_key: &'a str,
    },
}

/// What one text of a call is: one string of its input, or its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextKind {
    /// A file as a read showed it.
    Read,
    /// What the call put into a file.
    Written,
    /// What the call took out of a file.
    Replaced,
    /// The path that the call names.
    Path,
    /// A command or a search pattern.
    Command,
    /// Any other input, such as a plan or a brief for a subagent.
    Brief,
    /// What a command or a search printed.
    Output,
    /// What a subagent reported.
    Report,
    Other,
}

impl<'a> CallInfo<'a> {
    /// For what stands in for a call, and has no input.
    pub(crate) fn without_input(kind: CallKind<'a>, target: &'a str) -> Self {
        let keys = InputKeys::default();
        Self { kind, path: None, file: None, target, first_line: 1, is_recognised: true, is_claude_codes: false, keys }
    }

    /// How its result numbers the file's lines, if it is a read.
    pub fn gutter(&self, result: &str) -> Option<Gutter> {
        match self.kind {
            CallKind::ReadFile { .. } if self.is_claude_codes => Some(Gutter::Tab),
            CallKind::ReadFile { .. } => Some(Gutter::of_read(result)),
            _ => None,
        }
    }

    /// What the string under this key of its input is.
    pub(crate) fn input_kind(&self, key: &str) -> TextKind {
        match self.kind {
            _ if Some(key) == self.keys.path || key.ends_with("path") => TextKind::Path,
            _ if Some(key) == self.keys.command || matches!(key, "command" | "pattern") => TextKind::Command,
            CallKind::ChangeFile(Change::Parts(_)) if Some(key) == self.keys.old_text => TextKind::Replaced,
            CallKind::ChangeFile(_) => TextKind::Written,
            _ => TextKind::Brief,
        }
    }
}

impl CallKind<'_> {
    /// What the result of such a call is.
    pub(crate) fn result_kind(&self, failed: bool) -> TextKind {
        match self {
            Self::ReadFile { .. } if !failed => TextKind::Read,
            Self::RunCommand { .. } | Self::CommandOutput | Self::Search => TextKind::Output,
            Self::Delegate => TextKind::Report,
            _ => TextKind::Other,
        }
    }
}

pub(crate) fn is_prose_file(path: &str) -> bool {
    [".md", ".mdx", ".txt", ".rst"].iter().any(|extension| path.ends_with(extension))
}
