//! pi's session files: JSON Lines whose entries form a tree, of which the newest entry's branch is live.
//!
//! The calls get the ids that `pi/conversation.ts` gives them in a running session, since notes are sealed to those.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::anthropic_messages::result_row;
use super::error::{MAX_MESSAGES, ReadError};
use super::json;
use super::message::items;
use crate::hosts::models::binds_thinking;
use crate::row::{Role, Row};
use crate::text::chars;

/// The versions of the format whose entries form a tree. They differ only in the name of one role.
const VERSIONS: [u64; 2] = [2, 3];
/// A compaction may keep all that came before it, so the histories of a file can be far larger than the file.
const MAX_CHARS_OF_ALL_HISTORIES: usize = 1 << 30;
/// What an entry counts for towards that limit, beside its text.
const CHARS_PER_ENTRY: usize = 200;

/// The live branch of a session.
pub(super) struct Session {
    /// From the root to the newest entry.
    pub entries: Vec<Value>,
    /// The numbers of the lines that cannot be read.
    pub skipped_lines: Vec<usize>,
}

impl Session {
    /// `None` for a text that does not open with pi's header.
    pub fn read(text: &str) -> Result<Option<Self>, ReadError> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(rename = "type")]
            kind: String,
            version: Option<u64>,
        }

        let mut lines = (1..).zip(crate::text::lines(text)).filter(|(_, line)| !line.trim().is_empty());
        let header = lines.next().and_then(|(_, line)| serde_json::from_str::<Header>(line).ok());
        let Some(header) = header.filter(|header| header.kind == "session") else { return Ok(None) };
        let version = header.version.unwrap_or(1);
        if !VERSIONS.contains(&version) {
            let remedy = if version < VERSIONS[0] { "open it in pi once, which converts it" } else { "update fjcd" };
            return Err(ReadError::Malformed(format!("this is a pi session of version {version}; {remedy}")));
        }

        let mut tree: Vec<(Value, Option<usize>)> = Vec::new();
        let mut places: HashMap<String, usize> = HashMap::default();
        let mut skipped_lines = Vec::new();
        for (number, line) in lines {
            let entry = match json::parse::<Value>(line) {
                Err(ReadError::TooDeep) => return Err(ReadError::TooDeep),
                entry => entry.unwrap_or_default(),
            };
            let Some(id) = entry["id"].as_str().filter(|_| entry.get("parentId").is_some()) else {
                skipped_lines.push(number);
                continue;
            };
            let parent = entry["parentId"].as_str().and_then(|parent| places.get(parent).copied());
            places.insert(id.to_owned(), tree.len());
            tree.push((entry, parent));
        }
        if tree.is_empty() && !skipped_lines.is_empty() {
            let problem = "no session entry follows pi's header; name a file from pi's sessions folder";
            return Err(ReadError::Malformed(problem.into()));
        }

        let mut entries = Vec::new();
        let mut next = tree.len().checked_sub(1);
        while let Some(at) = next {
            entries.push(tree[at].0.take());
            next = tree[at].1;
        }
        entries.reverse();
        Ok(Some(Self { entries, skipped_lines }))
    }

    /// The history that the session would go on from.
    pub fn live(&self) -> Result<Vec<Row>, ReadError> {
        context(&self.entries, &self.entries)
    }

    /// One history for each stretch between compactions. Edits made within a stretch are left out, since the calls
    /// before them were made with the whole text in view.
    pub fn histories(&self) -> Result<Vec<Vec<Row>>, ReadError> {
        let mut histories = Vec::new();
        let mut start = 0;
        let mut chars = 0;
        for stretch in self.entries.chunk_by(|_, next| !is_compaction(next)) {
            let end = start + stretch.len();
            let rows = context(&self.entries[..end], &self.entries[..start])?;
            chars += end * CHARS_PER_ENTRY + rows.iter().map(Row::chars).sum::<usize>();
            if chars > MAX_CHARS_OF_ALL_HISTORIES {
                let problem =
                    format!("its histories hold more than the limit of {MAX_CHARS_OF_ALL_HISTORIES} characters");
                return Err(ReadError::Malformed(problem));
            }
            histories.push(rows);
            start = end;
        }
        Ok(histories)
    }

    /// The first history, up to the `count`th entry that holds text, a call or a result.
    pub fn first_messages(&self, count: usize) -> Result<Vec<Row>, ReadError> {
        let length = self.entries.iter().position(is_compaction).unwrap_or(self.entries.len());
        let has_content =
            |at: &usize| RowReader::default().rows_of(&self.entries[*at], None).iter().any(|row| !row.is_empty());
        let last = (0..length).filter(has_content).nth(count.saturating_sub(1));
        context(&self.entries[..last.map_or(length, |last| last + 1)], &[])
    }
}

pub(super) fn is_compaction(entry: &Value) -> bool {
    entry["type"] == "compaction"
}

/// What the model is sent at the end of a branch: the last summary, what that kept and what came since, as changed by
/// the `context_edit` entries among `edits`.
fn context(branch: &[Value], edits: &[Value]) -> Result<Vec<Row>, ReadError> {
    let edits = edits.iter().filter(|entry| entry["type"] == "context_edit");
    let replacements: HashMap<&Value, &Value> = edits.map(|edit| (&edit["targetId"], &edit["replacement"])).collect();
    let mut rows = Vec::new();
    let mut reader = RowReader::default();
    let mut first_kept = 0;
    if let Some(at) = branch.iter().rposition(is_compaction) {
        rows.extend(text_row(Role::User, &branch[at]["summary"]));
        first_kept = branch[..at].iter().position(|entry| entry["id"] == branch[at]["firstKeptEntryId"]).unwrap_or(at);
    }
    for entry in &branch[first_kept..] {
        match replacements.get(&entry["id"]) {
            Some(Value::Null) => {}
            replacement => rows.extend(reader.rows_of(entry, replacement.map(|replacement| &replacement["content"]))),
        }
        if rows.len() > MAX_MESSAGES {
            return Err(ReadError::TooManyMessages);
        }
    }
    Ok(rows)
}

/// Turns entries into rows, in their order.
#[derive(Default)]
pub(super) struct RowReader<'a> {
    /// The entry of the newest reply, which the results that follow belong to.
    reply_id: &'a str,
}

impl<'a> RowReader<'a> {
    /// The rows of an entry, with any `new_content` in place of its own. A compaction has none.
    pub fn rows_of(&mut self, entry: &'a Value, new_content: Option<&Value>) -> Vec<Row> {
        let (role, message) = match entry["type"].as_str() {
            Some("message") => (entry["message"]["role"].as_str().unwrap_or_default(), &entry["message"]),
            Some("custom_message") => ("custom", entry),
            Some("branch_summary") => ("branchSummary", entry),
            _ => return Vec::new(),
        };
        let content = new_content.unwrap_or(&message["content"]);
        match role {
            "user" => vec![prompt_row(content)],
            // pi never sends a reply that failed or was interrupted.
            "assistant" if message["stopReason"] == "error" || message["stopReason"] == "aborted" => Vec::new(),
            "assistant" => {
                self.reply_id = entry["id"].as_str().unwrap_or_default();
                let [api, model] = ["api", "model"].map(|key| message[key].as_str().unwrap_or_default());
                let is_bound = binds_thinking(api, model);
                let blocks = items(content).iter().filter_map(|block| self.reply_row(block, is_bound));
                text_row(Role::Assistant, content).into_iter().chain(blocks).collect()
            }
            "toolResult" => {
                vec![result_row(self.call_id(&message["toolCallId"]), content.clone(), message["isError"] == true)]
            }
            "custom" | "hookMessage" => vec![Row { is_meta: Some(true), ..prompt_row(content) }],
            "bashExecution" if message["excludeFromContext"] != true => {
                let [command, output] = ["command", "output"].map(|key| message[key].as_str().unwrap_or_default());
                vec![Row { is_meta: Some(true), ..Row::user(format!("$ {command}\n{output}")) }]
            }
            "branchSummary" | "compactionSummary" => text_row(Role::User, &message["summary"]).into_iter().collect(),
            // The system prompt is no part of what a prune works on, and pi sends no role that it does not know.
            _ => Vec::new(),
        }
    }

    fn reply_row(&self, block: &Value, is_bound: bool) -> Option<Row> {
        match block["type"].as_str()? {
            "text" => text_row(Role::Assistant, &block["text"]),
            "thinking" => Some(Row::thinking(block["thinking"].as_str().map_or(0, chars), is_bound)),
            "toolCall" => {
                Some(Row::call(self.call_id(&block["id"]), block["name"].as_str()?, block["arguments"].clone()))
            }
            _ => None,
        }
    }

    /// Some providers number the calls of every reply from zero. An entry's id is unique, and a fork keeps it.
    fn call_id(&self, own: &Value) -> String {
        format!("{}:{}", self.reply_id, own.as_str().unwrap_or_default())
    }
}

/// A message on the user's side is one row, whatever its parts.
fn prompt_row(content: &Value) -> Row {
    let parts = items(content).iter().filter_map(|part| part["text"].as_str());
    Row::user(content.as_str().into_iter().chain(parts).collect::<Vec<_>>().join("\n"))
}

fn text_row(role: Role, text: &Value) -> Option<Row> {
    text.as_str().filter(|text| !text.is_empty()).map(|text| Row::new(role, text))
}
