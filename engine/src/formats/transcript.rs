//! Claude Code's transcripts: JSON Lines that hold every branch and every compaction of a session.
//!
//! The public functions read pi's session files too.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::anthropic_messages::row_of;
use super::error::{MAX_MESSAGES, ReadError};
use super::json;
use super::pi_session::Session;
use super::transcript_lines::{self as lines, Line};
use crate::row::{Role, Row};

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    content: Value,
}

/// A line that holds a message, as rows.
pub(super) struct MessageLine<'a> {
    pub line: &'a Line<'a>,
    pub reply_id: Option<String>,
    pub rows: Vec<Row>,
}

/// The history that the session would go on from: what follows the last compaction, less what a rewind abandoned.
/// With it come the numbers of the lines that cannot be read.
pub(super) fn live(text: &str) -> Result<(Vec<Row>, Vec<usize>), ReadError> {
    let (lines, mut skipped_lines) = lines::read(text, lines::live_start(text))?;
    let start = lines.iter().rposition(Line::is_boundary).unwrap_or(0);
    let rows = stretch(&lines[..start], &lines[start..], &mut skipped_lines)?;
    skipped_lines.sort_unstable();
    Ok((rows, skipped_lines))
}

/// Every history that the session had, one for each stretch between compactions.
pub fn histories(text: &str) -> Result<Vec<Vec<Row>>, ReadError> {
    let text = json::mend(text);
    if let Some(session) = Session::read(&text)? {
        return session.histories();
    }
    let (lines, mut skipped) = lines::read(&text, 0)?;
    let mut start = 0;
    let read = |part: &[Line]| {
        start += part.len();
        stretch(&lines[..start - part.len()], part, &mut skipped)
    };
    lines.chunk_by(|_, next| !next.is_boundary()).map(read).collect()
}

/// The session's first history, up to the `count`th line of the file that holds text, a call or a result.
pub fn first_messages(text: &str, count: usize) -> Result<Vec<Row>, ReadError> {
    let text = json::mend(text);
    if let Some(session) = Session::read(&text)? {
        return session.first_messages(count);
    }
    let (lines, mut skipped) = lines::read(&text, 0)?;
    let first_history = &lines[..lines.iter().position(Line::is_boundary).unwrap_or(lines.len())];
    let messages = entries(first_history.iter(), &mut skipped)?;
    let mut with_content = messages.iter().filter(|message| message.rows.iter().any(|row| !row.is_empty()));
    let last_number = with_content.nth(count.saturating_sub(1)).map_or(usize::MAX, |message| message.line.number);
    let before_cut = messages.into_iter().take_while(|message| message.line.number <= last_number);
    Ok(in_order(before_cut.collect()))
}

fn stretch(above: &[Line], lines: &[Line], skipped: &mut Vec<usize>) -> Result<Vec<Row>, ReadError> {
    let mut entries = entries(lines.iter(), skipped)?;
    let abandoned = abandoned(lines, &entries);
    entries.retain(|entry| entry.line.uuid.is_none_or(|uuid| !abandoned.contains(uuid)));
    if let Some(metadata) = lines.first().and_then(|boundary| boundary.compact_metadata.as_ref()) {
        let anchor = &metadata["preservedSegment"]["anchorUuid"];
        let at = entries.iter().position(|entry| entry.line.uuid.is_some_and(|uuid| anchor == uuid));
        let at = at.map_or(0, |anchor| anchor + 1);
        entries.splice(at..at, self::entries(preserved(above, metadata), skipped)?);
    }
    Ok(in_order(entries))
}

pub(super) fn entries<'a>(
    lines: impl Iterator<Item = &'a Line<'a>>,
    skipped: &mut Vec<usize>,
) -> Result<Vec<MessageLine<'a>>, ReadError> {
    let mut entries = Vec::new();
    let mut count = 0;
    for line in lines {
        let Some(role) = line.role() else { continue };
        let message = match json::parse::<Message>(line.message.map_or("", RawValue::get)) {
            Err(ReadError::TooDeep) => return Err(ReadError::TooDeep),
            message => message.ok(),
        };
        let Some((reply_id, mut rows)) = message.and_then(|message| Some((message.id, rows(role, message.content)?)))
        else {
            skipped.push(line.number);
            continue;
        };
        for row in &mut rows {
            row.is_meta = line.is_meta.filter(|is_meta| *is_meta);
            row.is_notification = line.is_notification().then_some(true);
        }
        count += rows.len();
        if count > MAX_MESSAGES {
            return Err(ReadError::TooManyMessages);
        }
        entries.push(MessageLine { line, reply_id, rows });
    }
    Ok(entries)
}

fn rows(role: Role, content: Value) -> Option<Vec<Row>> {
    match content {
        Value::String(text) => Some(vec![Row::new(role, text)]),
        Value::Array(blocks) => {
            blocks.into_iter().filter_map(|block| row_of(role, block).transpose()).map(Result::ok).collect()
        }
        _ => None,
    }
}

/// The lines above a boundary that its compaction carried over.
fn preserved<'a>(above: &'a [Line<'a>], metadata: &Value) -> impl Iterator<Item = &'a Line<'a>> {
    let find = |key: &str| {
        above.iter().rposition(|line| line.uuid.is_some_and(|uuid| metadata["preservedSegment"][key] == uuid))
    };
    find("headUuid").zip(find("tailUuid")).and_then(|(head, tail)| above.get(head..=tail)).into_iter().flatten()
}

/// A rewind leaves a prompt, and all that followed it, on a branch off the path to the newest message.
/// Other branches are live: the results of parallel calls sit on them.
fn abandoned<'a>(lines: &[Line<'a>], entries: &[MessageLine<'a>]) -> HashSet<&'a str> {
    const ROOT: &str = "";
    let parent_of = |line: &Line<'a>| line.parent_uuid.unwrap_or(ROOT);
    let parents: HashMap<&str, &str> = lines.iter().filter_map(|line| Some((line.uuid?, parent_of(line)))).collect();
    let mut path = HashSet::default();
    let mut next = entries.last().and_then(|entry| entry.line.uuid);
    while let Some(uuid) = next.filter(|uuid| path.insert(*uuid)) {
        next = parents.get(uuid).copied();
    }
    // Lines that were never chained all hang from the root, and none of them replaced another.
    if lines.iter().all(|line| line.parent_uuid.is_none()) {
        return HashSet::default();
    }

    let is_prompt = |entry: &&MessageLine| {
        entry.line.role() == Some(Role::User)
            && entry.line.is_meta != Some(true)
            && entry.rows.iter().all(|row| row.results().is_empty())
    };
    let prompts: HashSet<&str> = entries.iter().filter(is_prompt).filter_map(|entry| entry.line.uuid).collect();
    let mut branches = HashSet::default();
    let mut abandoned = HashSet::default();
    for (uuid, parent) in lines.iter().filter_map(|line| Some((line.uuid?, parent_of(line)))) {
        if !path.contains(uuid) && (path.contains(parent) || branches.contains(parent)) {
            branches.insert(uuid);
            if prompts.contains(uuid) || abandoned.contains(parent) {
                abandoned.insert(uuid);
            }
        }
    }
    abandoned
}

/// Puts each reply's lines together with its results behind them, wherever in the file those stand.
pub(super) fn in_order(entries: Vec<MessageLine>) -> Vec<Row> {
    let mut groups: Vec<(Vec<Row>, Vec<Row>)> = Vec::new();
    let mut group_of_call: HashMap<String, usize> = HashMap::default();
    let mut open_reply: Option<(String, usize)> = None;
    let mut results = Vec::new();
    for entry in entries {
        let (own_results, rows): (Vec<Row>, Vec<Row>) =
            entry.rows.into_iter().partition(|row| !row.results().is_empty());
        results.extend(own_results.into_iter().map(|row| (groups.len(), row)));
        if rows.is_empty() {
            continue;
        }
        let continued = open_reply.as_ref().filter(|(id, _)| Some(id) == entry.reply_id.as_ref());
        let group = continued.map_or(groups.len(), |(_, group)| *group);
        if group == groups.len() {
            groups.push(Default::default());
        }
        if entry.line.is_meta != Some(true) {
            open_reply = entry.reply_id.map(|id| (id, group));
        }
        for call in rows.iter().flat_map(|row| &row.tool_uses) {
            // Where an id is used twice, each result stays where it stands.
            group_of_call.entry(call.tool_use_id.clone()).and_modify(|group| *group = usize::MAX).or_insert(group);
        }
        groups[group].0.extend(rows);
    }
    let mut ordered = Vec::new();
    for (groups_before, row) in results {
        let home = group_of_call.get(&row.results()[0].tool_use_id).copied().filter(|group| *group != usize::MAX);
        match home.or(groups_before.checked_sub(1)) {
            Some(group) => groups[group].1.push(row),
            None => ordered.push(row),
        }
    }
    ordered.extend(groups.into_iter().flat_map(|(rows, results)| rows.into_iter().chain(results)));
    ordered
}
