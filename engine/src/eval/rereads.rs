//! Finds the results that a model would have to read again, because a compaction took what its next call uses.

use foldhash::{HashMap, HashSet};

use crate::hosts::{CallKind, Change, classify};
use crate::rescue::words::{LEAST_LINE_BYTES, bare};
use crate::row::{Row, ToolResult, ToolUse};

/// Where each name and line was last shown, and which lines the context still holds.
#[derive(Default)]
pub(super) struct Sources<'a> {
    calls: HashMap<&'a str, &'a ToolUse>,
    results: HashMap<&'a str, &'a ToolResult>,
    lines_in_rows: HashSet<&'a str>,
}

impl<'a> Sources<'a> {
    pub fn add(&mut self, row: &'a Row) {
        self.calls.extend(row.tool_uses.iter().map(|call| (&*call.tool_use_id, call)));
        self.lines_in_rows.extend(super::cuts::texts(row).flat_map(|(_, text)| lines(text)));
        for result in row.results() {
            self.results.extend(lines(&result.text).map(|line| (line, result)));
        }
    }

    pub fn add_name(&mut self, name: &'a str, result: &'a ToolResult) {
        self.results.insert(name, result);
    }

    pub fn show_again(&mut self, result: &'a ToolResult) {
        self.lines_in_rows.extend(lines(&result.text));
    }

    pub fn keep_only(&mut self, rows: &[Row]) {
        let left: HashSet<&str> = rows.iter().flat_map(super::cuts::texts).flat_map(|(_, text)| lines(text)).collect();
        self.lines_in_rows.retain(|line| left.contains(line));
    }

    /// The lines that this call edits, which a result had shown and the context no longer does.
    pub fn missing_lines(&self, call: &'a ToolUse) -> Vec<&'a str> {
        let CallKind::ChangeFile(Change::Parts(parts)) = classify(&call.tool, &call.input).kind else {
            return Vec::new();
        };
        let edited = parts.into_iter().flat_map(|part| lines(part.old));
        edited.filter(|line| self.results.contains_key(line) && !self.lines_in_rows.contains(line)).collect()
    }

    /// The newest call whose result showed this name or line.
    pub fn of(&self, text: &str) -> Option<(&'a ToolUse, &'a ToolResult)> {
        let result = self.results.get(text)?;
        Some((self.calls.get(&*result.tool_use_id)?, result))
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| bare(line, None)).filter(|line| line.len() >= LEAST_LINE_BYTES)
}
