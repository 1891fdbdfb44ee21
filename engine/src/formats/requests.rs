//! Reads a transcript or a pi session as the requests that the session made, with its own compactions taken out.

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::Value;

use super::error::ReadError;
use super::json;
use super::pi_session::{self, Session};
use super::transcript::{MessageLine, entries, in_order};
use super::transcript_lines::{self as lines, Line};
use crate::hosts::user_rows::is_summary;
use crate::row::{Role, Row};

/// One request to the model.
#[derive(Debug)]
pub struct Request {
    /// What came since the request before: that one's reply, then results and prompts.
    pub new_rows: Vec<Row>,
    /// How many of `new_rows` belong to a turn that then ended; `None` if the turn went on.
    pub turn_ended_after: Option<usize>,
    /// Whether the session was really compacted since the request before.
    pub follows_compaction: bool,
    /// As the transcript has it, which is RFC 3339.
    pub timestamp: String,
    pub usage: Usage,
    pub model: Option<String>,
    /// pi made it, and not Claude Code.
    pub is_from_pi: bool,
}

/// The tokens that a request was billed for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// All of the input, cached or not.
    pub context: u64,
    pub output: u64,
    pub cache_written: u64,
    /// The part of `cache_written` that was to last an hour.
    pub cache_written_for_an_hour: u64,
}

/// The main conversation's requests that have a time and usage figures. A subagent's file has none.
pub fn read(text: &str) -> Result<Vec<Request>, ReadError> {
    let text = json::mend(text);
    if let Some(session) = Session::read(&text)? {
        return Ok(of_pi(&session));
    }
    let (mut lines, mut skipped) = lines::read(&text, 0)?;
    lines.retain(|line| line.is_sidechain != Some(true));

    let mut requests: Vec<Request> = Vec::new();
    let mut reply_ids = HashSet::default();
    let mut pending: Vec<MessageLine> = Vec::new();
    for stretch in lines.chunk_by(|_, next| !next.is_boundary()) {
        let mut follows_compaction = stretch[0].is_boundary();
        let before_compaction = pending.len();
        for entry in entries(stretch.iter(), &mut skipped)? {
            let billed = billed(entry.line);
            let is_new_reply = billed.is_some() && entry.reply_id.clone().is_none_or(|id| reply_ids.insert(id));
            match billed {
                Some((timestamp, usage, model)) if is_new_reply => {
                    let turn_ended_after = pending.iter().position(is_prompt);
                    let next_turn = in_order(pending.split_off(turn_ended_after.unwrap_or(pending.len())));
                    let mut new_rows = in_order(std::mem::take(&mut pending));
                    let turn_ended_after = turn_ended_after.map(|_| new_rows.len());
                    new_rows.extend(next_turn);
                    requests.push(Request {
                        new_rows,
                        turn_ended_after,
                        follows_compaction,
                        timestamp,
                        usage,
                        model,
                        is_from_pi: false,
                    });
                    follows_compaction = false;
                }
                // Up to the first new reply, a summary, a reply or a result was put there by the compaction, and so
                // was all that stands before it.
                _ if follows_compaction && !is_plain_user_text(&entry) => {
                    pending.truncate(before_compaction);
                    continue;
                }
                // Each line of a reply has the output so far.
                Some((_, usage, _)) => {
                    if let Some(request) = requests.last_mut() {
                        request.usage.output = request.usage.output.max(usage.output);
                    }
                }
                None => {}
            }
            pending.push(entry);
        }
    }
    Ok(requests)
}

fn is_plain_user_text(entry: &MessageLine) -> bool {
    entry.rows.iter().all(|row| row.role == Role::User && row.results().is_empty() && !is_summary(row))
}

fn is_prompt(entry: &MessageLine) -> bool {
    entry.line.is_meta != Some(true) && !entry.rows.is_empty() && is_plain_user_text(entry)
}

/// The time, usage and model of a line that is part of a real reply.
fn billed(line: &Line) -> Option<(String, Usage, Option<String>)> {
    #[derive(Deserialize)]
    struct Message {
        usage: Value,
        #[serde(default)]
        model: Value,
    }

    if line.role() != Some(Role::Assistant) {
        return None;
    }
    let timestamp = serde_json::from_str(line.timestamp?.get()).ok()?;
    let Message { usage: figures, model } = serde_json::from_str(line.message?.get()).ok()?;
    let cache_written = tokens(&figures["cache_creation_input_tokens"]);
    let usage = Usage {
        context: tokens(&figures["input_tokens"]) + tokens(&figures["cache_read_input_tokens"]) + cache_written,
        output: tokens(&figures["output_tokens"]),
        cache_written,
        cache_written_for_an_hour: tokens(&figures["cache_creation"]["ephemeral_1h_input_tokens"]),
    };
    (usage.context > 0).then_some((timestamp, usage, model.as_str().map(str::to_owned)))
}

/// The requests on a pi session's live branch. Its edits are taken out like its compactions.
fn of_pi(session: &Session) -> Vec<Request> {
    let mut requests = Vec::new();
    let mut pending = Vec::new();
    let mut turn_ended_after = None;
    let mut follows_compaction = false;
    let mut reader = pi_session::RowReader::default();
    for entry in &session.entries {
        let rows = reader.rows_of(entry, None);
        follows_compaction |= pi_session::is_compaction(entry);
        if entry["message"]["role"] == "user" {
            turn_ended_after.get_or_insert(pending.len());
        }
        if let Some((timestamp, usage)) = billed_by_pi(entry).filter(|_| !rows.is_empty()) {
            let new_rows = std::mem::take(&mut pending);
            let turn_ended_after = turn_ended_after.take();
            let model = entry["message"]["model"].as_str().map(str::to_owned);
            requests.push(Request {
                new_rows,
                turn_ended_after,
                follows_compaction,
                timestamp,
                usage,
                model,
                is_from_pi: true,
            });
            follows_compaction = false;
        }
        pending.extend(rows);
    }
    requests
}

fn billed_by_pi(entry: &Value) -> Option<(String, Usage)> {
    let figures = &entry["message"]["usage"];
    let cache_written = tokens(&figures["cacheWrite"]);
    let usage = Usage {
        context: tokens(&figures["input"]) + tokens(&figures["cacheRead"]) + cache_written,
        output: tokens(&figures["output"]),
        cache_written,
        cache_written_for_an_hour: tokens(&figures["cacheWrite1h"]),
    };
    let timestamp = entry["timestamp"].as_str()?.to_owned();
    (entry["message"]["role"] == "assistant" && usage.context > 0).then_some((timestamp, usage))
}

/// No real figure comes near 32 bits, and sums of these cannot overflow.
fn tokens(figure: &Value) -> u64 {
    figure.as_u64().filter(|count| *count <= u32::MAX.into()).unwrap_or(0)
}
