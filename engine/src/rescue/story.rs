//! Every call in order, protected ones included, and what they did to each file.

use foldhash::{HashMap, HashMapExt};

use crate::conversation::Conversation;
use crate::row::{Row, ToolResult, ToolUse};

/// What one text of a call is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A file as Read showed it.
    Read,
    /// What Write or Edit put into a file.
    Written,
    /// What Edit took out of a file.
    Replaced,
    /// The path that a call names.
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

pub(super) struct Step<'a> {
    pub tool_use: &'a ToolUse,
    pub result: Option<&'a ToolResult>,
    pub row: usize,
    /// An index into the conversation's cuttable calls.
    pub call: Option<usize>,
    /// An index into [`Story::files`].
    pub file: Option<usize>,
}

/// Each time is an index into [`Story::steps`].
#[derive(Default)]
pub(super) struct File<'a> {
    pub path: &'a str,
    pub reads: u32,
    pub changes: u32,
    pub last_touch: usize,
    pub last_change: Option<usize>,
    /// When all of it was last read or written.
    pub last_whole: Option<usize>,
}

pub(super) struct Story<'a> {
    pub steps: Vec<Step<'a>>,
    pub files: Vec<File<'a>>,
}

impl Step<'_> {
    pub fn tool(&self) -> &str {
        &self.tool_use.tool
    }

    pub fn failed(&self) -> bool {
        self.result.is_some_and(ToolResult::failed)
    }

    pub fn changes_a_file(&self) -> bool {
        matches!(self.tool(), "Edit" | "MultiEdit" | "Write" | "NotebookEdit") && !self.failed()
    }

    pub fn reads_a_part(&self) -> bool {
        ["offset", "limit", "pages"].iter().any(|key| self.tool_use.input.get(key).is_some())
    }

    fn shows_a_whole_file(&self) -> bool {
        // A Read of a file that has not changed only points to the earlier one.
        let has_lines = || self.result.is_some_and(|result| result.text.contains('\n'));
        !self.failed() && (self.tool() == "Write" || (self.tool() == "Read" && !self.reads_a_part() && has_lines()))
    }

    /// The kind of the input's string under `key`, or with `None` of the result.
    pub fn kind(&self, key: Option<&str>) -> Kind {
        match (self.tool(), key) {
            (_, Some(key)) if key.ends_with("path") => Kind::Path,
            (_, Some("command" | "pattern")) => Kind::Command,
            ("Edit" | "MultiEdit", Some("old_string")) => Kind::Replaced,
            ("Edit" | "MultiEdit" | "Write" | "NotebookEdit", Some(_)) => Kind::Written,
            (_, Some(_)) => Kind::Brief,
            ("Read", None) if !self.failed() => Kind::Read,
            ("Bash" | "BashOutput" | "TaskOutput" | "Grep" | "Glob" | "LS", None) => Kind::Output,
            ("Agent" | "Task", None) => Kind::Report,
            (_, None) => Kind::Other,
        }
    }
}

impl<'a> Story<'a> {
    pub fn new(conversation: &Conversation<'a>) -> Self {
        let results: HashMap<&str, &ToolResult> =
            conversation.rows.iter().flat_map(Row::results).map(|result| (&*result.tool_use_id, result)).collect();
        let mut cuttable = conversation.calls.iter().enumerate().peekable();
        let (mut steps, mut files, mut known) = (Vec::new(), Vec::<File>::new(), HashMap::new());
        for (row, tool_use) in
            (0..).zip(conversation.rows).flat_map(|(at, row)| row.tool_uses.iter().map(move |c| (at, c)))
        {
            let call = cuttable.next_if(|(_, call)| std::ptr::eq(call.tool_use, tool_use)).map(|(call, _)| call);
            let mut step =
                Step { tool_use, result: results.get(&*tool_use.tool_use_id).copied(), row, call, file: None };
            if let Some(path) = tool_use.path().filter(|_| tool_use.input.get("path").is_none()) {
                let index = *known.entry(path).or_insert(files.len());
                files.extend((index == files.len()).then(|| File { path, ..File::default() }));
                let (file, now) = (&mut files[index], steps.len());
                file.last_touch = now;
                file.reads += u32::from(step.tool() == "Read");
                file.changes += u32::from(step.changes_a_file());
                file.last_change = step.changes_a_file().then_some(now).or(file.last_change);
                file.last_whole = step.shows_a_whole_file().then_some(now).or(file.last_whole);
                step.file = Some(index);
            }
            steps.push(step);
        }
        Self { steps, files }
    }

    /// How many calls came after this one.
    pub fn age(&self, step: usize) -> f32 {
        self.steps.len().saturating_sub(step + 1) as f32
    }

    /// How many calls came after this row.
    pub fn age_of_row(&self, row: usize) -> f32 {
        (self.steps.len() - self.steps.partition_point(|step| step.row < row)) as f32
    }

    pub fn file(&self, step: usize) -> Option<&File<'a>> {
        self.steps[step].file.map(|file| &self.files[file])
    }

    /// Whether it is a read of a file that changed later.
    pub fn is_stale(&self, step: usize) -> bool {
        self.steps[step].kind(None) == Kind::Read && self.file(step).is_some_and(|file| file.last_change > Some(step))
    }

    /// Whether a later call shows all of its file.
    pub fn is_superseded(&self, step: usize) -> bool {
        self.file(step).is_some_and(|file| file.last_whole > Some(step))
    }
}
