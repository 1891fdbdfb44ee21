//! Splits a transcript into lines, and reads of each only what places it in the history.

use foldhash::HashSet;
use memchr::{memchr_iter, memmem, memrchr};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::error::ReadError;
use super::other_shapes;
use crate::row::Role;

/// Prose or a log of many lines is refused without reading it all.
const MOST_BAD_LINES_AT_THE_START: usize = 1_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    subtype: Option<&'a str>,
    pub uuid: Option<&'a str>,
    pub parent_uuid: Option<&'a str>,
    #[serde(borrow)]
    pub timestamp: Option<&'a RawValue>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    origin: Option<Value>,
    pub compact_metadata: Option<Value>,
    #[serde(borrow)]
    pub message: Option<&'a RawValue>,
    #[serde(skip)]
    pub number: usize,
}

impl Line<'_> {
    pub fn is_boundary(&self) -> bool {
        self.subtype == Some("compact_boundary")
    }

    pub fn is_notification(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin["kind"] == "task-notification")
    }

    pub fn role(&self) -> Option<Role> {
        match self.kind {
            "user" => Some(Role::User),
            "assistant" => Some(Role::Assistant),
            _ => None,
        }
    }
}

/// An offset above which nothing is part of the live history. Most of a long transcript lies there.
pub(super) fn live_start(text: &str) -> usize {
    let start_of_line = |at: usize| memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1);
    let from_last_boundary = || {
        let start = start_of_line(memmem::find_iter(text.as_bytes(), r#""subtype":"compact_boundary""#).last()?);
        let line: Line = serde_json::from_str(text[start..].lines().next()?).ok()?;
        if !line.is_boundary() || line.is_sidechain == Some(true) {
            return None;
        }
        match line.compact_metadata.unwrap_or_default()["preservedSegment"]["headUuid"].as_str() {
            Some(head) => memmem::find(&text.as_bytes()[..start], head.as_bytes()).map(start_of_line),
            None => Some(start),
        }
    };
    from_last_boundary().unwrap_or(0)
}

/// The main conversation's lines from offset `start` on, and the numbers of those that cannot be read.
pub(super) fn read(text: &str, start: usize) -> Result<(Vec<Line<'_>>, Vec<usize>), ReadError> {
    let mut lines = Vec::new();
    let mut skipped = Vec::new();
    let mut first_problem = None;
    let mut seen = HashSet::default();
    let first_number = 1 + memchr_iter(b'\n', &text.as_bytes()[..start]).count();
    let sources = (first_number..).zip(crate::text::lines(&text[start..]));
    for (number, source) in sources.filter(|(_, source)| !source.trim().is_empty()) {
        match serde_json::from_str::<Line>(source) {
            Ok(line) if line.uuid.is_some_and(|uuid| !seen.insert(uuid)) => {}
            Ok(line) => lines.push(Line { number, ..line }),
            Err(problem) => {
                skipped.push(number);
                first_problem.get_or_insert(problem);
            }
        }
        if lines.is_empty() && skipped.len() > MOST_BAD_LINES_AT_THE_START {
            break;
        }
    }
    if start == 0 && !lines.iter().any(|line| line.role().is_some() && line.message.is_some()) {
        other_shapes::check_file(text)?;
    }
    if let Some(problem) = first_problem.filter(|_| lines.is_empty()) {
        let problem = crate::text::one_line(&problem.to_string(), 200).replace(" at line 1 column", " at column");
        let shapes = "a Claude Code transcript, a pi session, an array of rows or messages, or a session.compact event";
        return Err(ReadError::Malformed(format!("this is not {shapes} (line {}: {problem})", skipped[0])));
    }
    // A subagent's own file has nothing but its sidechain.
    if start > 0 || lines.iter().any(|line| line.role().is_some() && line.is_sidechain != Some(true)) {
        lines.retain(|line| line.is_sidechain != Some(true));
    }
    Ok((lines, skipped))
}
