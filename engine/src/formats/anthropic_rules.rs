//! What one block of an Anthropic array needs of the others, so that a prune leaves the array valid.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::message::{Message, PartRows, items};
use crate::row::{Role, Row};

/// Each kind of block that a reply can cite, and the key under which a citation gives its place among those.
const CITABLE: [(&str, &str); 2] = [("search_result", "search_result_index"), ("document", "document_index")];
/// The parts of a result that can be cut as text or archived as a file.
const CUTTABLE_PARTS: [&str; 5] = ["text", "image", "document", "search_result", "browser_state"];

/// The rows of the results that have to stay whole.
pub(super) fn protected_results(messages: &[Message], part_rows: &[PartRows]) -> Vec<usize> {
    let blocks = || {
        let messages = messages.iter().zip(part_rows);
        messages.flat_map(|(message, rows)| items(&message.content).iter().zip(rows.iter().copied()))
    };
    let mut protected = Vec::new();
    let mut called_from_code = HashMap::default();
    for (block, row) in blocks() {
        if block["type"] == "tool_use" {
            called_from_code.insert(&block["id"], block["caller"]["tool_id"].is_string());
        } else if block["type"] == "tool_result"
            && (called_from_code.get(&block["tool_use_id"]) == Some(&true) || is_more_than_text(block))
        {
            protected.extend(row);
        }
    }
    // A citation counts from the start of the array, so the sources before the cited one have to stay too.
    for (kind, key) in CITABLE {
        let citations = blocks().flat_map(|(block, _)| items(&block["citations"]));
        let Some(last_cited) = citations.filter_map(|citation| citation[key].as_u64()).max() else { continue };
        let sources = blocks().flat_map(|(block, row)| sources_in(block, kind).map(move |_| (block, row)));
        let needed = sources.zip(0..=last_cited).filter(|((block, _), _)| block["type"] == "tool_result");
        protected.extend(needed.filter_map(|((_, row), _)| row));
    }
    protected
}

/// Where the live history starts, as a message and a block of it. The API ignores all before its own last summary.
pub(super) fn live_start(messages: &[Message]) -> (usize, usize) {
    let is_summary = |block: &Value| block["type"] == "compaction" && !block["content"].is_null();
    let mut newest_first = messages.iter().enumerate().rev();
    newest_first.find_map(|(at, it)| Some((at, items(&it.content).iter().rposition(is_summary)?))).unwrap_or_default()
}

/// The rows of the results whose call or result holds a mark for the prompt cache, which would go with them.
pub(super) fn results_with_cache_mark(messages: &[Message], part_rows: &[PartRows], rows: &[Row]) -> Vec<usize> {
    let has_mark = |block: &Value| block.get("cache_control").is_some();
    let mut ids = HashSet::default();
    for (message, parts) in messages.iter().zip(part_rows) {
        if let ("tool", [Some(row)]) = (message.role.as_str(), &parts[..]) {
            let is_marked = message.field("cache_control").is_some() || items(&message.content).iter().any(has_mark);
            ids.extend(rows[*row].results().iter().filter(|_| is_marked).map(|result| &result.tool_use_id));
            continue;
        }
        for (block, row) in items(&message.content).iter().zip(parts) {
            if let Some(row) = row.filter(|_| has_mark(block) || items(&block["content"]).iter().any(has_mark)) {
                ids.extend(rows[row].tool_uses.iter().map(|call| &call.tool_use_id));
                ids.extend(rows[row].results().iter().map(|result| &result.tool_use_id));
            }
        }
    }
    (0..rows.len()).filter(|row| rows[*row].results().iter().any(|result| ids.contains(&result.tool_use_id))).collect()
}

/// Whether the result keeps its call open, loads a tool, or has a part that no text can stand for.
fn is_more_than_text(result: &Value) -> bool {
    let parts = items(&result["content"]);
    result["status"] == "running"
        || parts.iter().any(|part| !CUTTABLE_PARTS.iter().any(|kind| part["type"] == *kind))
        || matches!(parts, [only] if only["type"] == "browser_state")
}

/// The block itself and those inside it, as far as they are of this kind.
fn sources_in<'a>(block: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    let fetched = &block["content"]["content"];
    [block, fetched].into_iter().chain(items(&block["content"])).filter(move |part| part["type"] == kind)
}

/// The rows of the results whose calls must not be dropped, because a system message has to follow a user turn and
/// be followed by a reply.
pub(super) fn results_beside_system(messages: &[Message], part_rows: &[PartRows], rows: &[Row]) -> Vec<usize> {
    let mut needed = Vec::new();
    // The role of the last message that no prune removes, and the shortest result since.
    let mut lasting_role = "";
    let mut shortest: Option<(usize, usize)> = None;
    for (message, parts) in messages.iter().zip(part_rows) {
        let results = parts.iter().flatten().filter(|row| !rows[**row].results().is_empty());
        shortest = results.map(|row| (rows[*row].chars(), *row)).chain(shortest).min();
        let is_blank = |row: &Row| row.text.trim().is_empty() && row.block.is_none();
        let may_go = |row: &Row| !row.results().is_empty() || (row.role == Role::Assistant && is_blank(row));
        if !parts.is_empty() && parts.iter().all(|row| row.is_some_and(|row| may_go(&rows[row]))) {
            continue;
        }
        if matches!((lasting_role, message.role.as_str()), ("assistant", "system") | ("system", "user")) {
            needed.extend(shortest.map(|(_, row)| row));
        }
        lasting_role = &message.role;
        shortest = None;
    }
    needed
}

/// The first place from `start` on where the array can be parted with no later block in need of an earlier one.
/// The results that open the message at `start` do not count, since the prune has taken those out.
pub(super) fn next_clean_split(messages: &[Message], start: usize) -> usize {
    let mut split = start;
    let mut message_of_call = HashMap::default();
    let mut first_sources = [None; CITABLE.len()];
    for (at, message) in messages.iter().enumerate() {
        for block in items(&message.content) {
            let mut needed: Vec<usize> = Vec::new();
            if at != start || block["type"] != "tool_result" {
                let ids = [&block["tool_use_id"], &block["caller"]["tool_id"]];
                needed.extend(ids.into_iter().filter_map(|id| message_of_call.get(id.as_str()?)));
            }
            for ((kind, key), first_source) in CITABLE.into_iter().zip(&mut first_sources) {
                if sources_in(block, kind).next().is_some() {
                    first_source.get_or_insert(at);
                }
                if items(&block["citations"]).iter().any(|citation| citation[key].is_u64()) {
                    needed.extend(*first_source);
                }
            }
            if at >= split && needed.iter().any(|earlier| *earlier < split) {
                split = at + 1;
            }
            if let Some(id) = block["id"].as_str() {
                message_of_call.insert(id, at);
            }
        }
    }
    split
}
