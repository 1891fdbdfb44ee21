//! Chooses what a compaction archives.

use std::collections::{HashMap, HashSet, VecDeque};

use fjcd_client::wire::Media;
use fjcd_engine::hosts::results::is_api_error;
use fjcd_engine::hosts::{classify, user_rows};
use fjcd_engine::note::{DroppedLine, Earlier, MARK_CHARS, SEARCHABLE};
use fjcd_engine::text::{chars, head, one_line};
use fjcd_engine::{Action, Compaction, Decision, DroppedList, Reference, Role, Row, ToolResult, ToolUse};

use super::media;
use crate::store::{Item, OUTLINE, PackContents};

const OUTLINE_CHARS: usize = 100;

/// Texts that tie a conversation to packs of the session it was forked from. The plugin finds the same for a search.
pub(crate) fn scope_marks(rows: &[Row]) -> Vec<String> {
    let first_call = first_call_id(rows);
    first_call.into_iter().chain(first_long_reply(rows)).chain(outlines(rows)).map(str::to_owned).collect()
}

/// The references in the notices that follow summaries.
pub(crate) fn outlines<'a>(rows: impl IntoIterator<Item = &'a Row>) -> impl Iterator<Item = &'a str> {
    let notices = rows.into_iter().filter(|row| row.text.starts_with(SEARCHABLE));
    notices.filter_map(|row| row.text.trim_end().trim_end_matches(']').rsplit(' ').next())
}

/// The calls that a prune cuts and the repeats that it takes out. `history` is what it leaves.
pub(crate) fn of_prune<'a>(
    history: &[&Row],
    files: &'a [Media],
    compaction: &'a Compaction<'a>,
    decisions: &[Decision],
    dropped_lists: &[DroppedList],
) -> PackContents<'a> {
    let mut items = Vec::new();
    let mut references = HashMap::new();
    let mut in_use: Vec<Reference> = outlines(history.iter().copied()).filter_map(Reference::parse).collect();
    for (call, decision) in compaction.calls().iter().zip(decisions) {
        let reference = decision.reference.as_deref().and_then(Reference::parse);
        if decision.action == Action::Keep {
            in_use.extend(reference);
            continue;
        }
        let item = of_call(call.tool_use, Some(call.result), reference);
        references.insert(call.tool_use.tool_use_id.as_str(), item.reference);
        items.push(item);
    }
    items.extend(compaction.repeats().map(|text| prose(Reference::of_text("notice", text), "notice", text)));
    items.extend(dropped_lists.iter().map(of_list));
    // A list that a line still leads to, by itself or as part of a newer one, has to outlast its own pack.
    let lines = compaction.calls().iter().flat_map(|call| &call.dropped_lines);
    in_use.extend(lines.filter_map(|line| line.reference));
    in_use.extend(notes_on_protected(history, decisions));

    let rows = || history.iter().copied();
    let marks = first_call_id(rows()).or_else(|| first_long_reply(rows())).map(str::to_owned).into_iter().collect();
    PackContents { items, media: media::of_results(files, &references), marks, undo: None, in_use }
}

/// The references in the notes of calls that no decision is about.
fn notes_on_protected(history: &[&Row], decisions: &[Decision]) -> Vec<Reference> {
    let decided: HashSet<&str> = decisions.iter().map(|decision| decision.tool_use_id.as_str()).collect();
    let results: HashMap<&str, &ToolResult> =
        history.iter().flat_map(|row| row.results()).map(|result| (result.tool_use_id.as_str(), result)).collect();
    let calls = history.iter().flat_map(|row| &row.tool_uses).filter(|call| !decided.contains(&*call.tool_use_id));
    calls.filter_map(|call| Earlier::find(call, results.get(&*call.tool_use_id).copied())?.reference).collect()
}

/// The whole conversation, for when a summary is about to replace it, and the reference of an outline of it.
pub(crate) fn of_everything<'a>(
    rows: &'a [Row],
    files: &'a [Media],
    compaction: &'a Compaction<'a>,
    dropped_lists: &[DroppedList],
) -> (PackContents<'a>, Reference) {
    let mut results: HashMap<&str, VecDeque<&ToolResult>> = HashMap::new();
    for result in rows.iter().flat_map(Row::results) {
        results.entry(&result.tool_use_id).or_default().push_back(result);
    }
    let mut items = Vec::new();
    let mut references = HashMap::new();
    let mut outline = String::new();
    let mut add_to_outline = |reference: Reference, tool: &str, about: &str| {
        outline += &format!("{reference} {}: {}\n", one_line(tool, OUTLINE_CHARS), one_line(about, OUTLINE_CHARS));
    };
    for row in rows {
        if !row.text.trim().is_empty() {
            let kind = match row.role {
                Role::Assistant => "reply",
                Role::User if user_rows::typed(row).is_some() => "prompt",
                Role::User => "notice",
            };
            let reference = Reference::of_text(kind, &row.text);
            add_to_outline(reference, kind, &row.text);
            items.push(prose(reference, kind, &row.text));
        }
        for call in &row.tool_uses {
            let result = results.get_mut(call.tool_use_id.as_str()).and_then(VecDeque::pop_front);
            let item = of_call(call, result, None);
            let reference = item.reference;
            items.push(item);
            references.insert(call.tool_use_id.as_str(), reference);
            add_to_outline(reference, &call.tool, classify(&call.tool, &call.input).target);
        }
    }
    let without_call = rows.iter().flat_map(Row::results).filter(|result| !results[&*result.tool_use_id].is_empty());
    for text in compaction.hidden().chain(without_call.map(|result| result.text.as_str())) {
        let reference = Reference::of_text("notice", text);
        add_to_outline(reference, "notice", text);
        items.push(prose(reference, "notice", text));
    }
    // The newest turns may stay, and their notes lead to the output alone.
    for call in compaction.calls().iter().filter(|call| call.is_machine_output()) {
        items.push(of_call(call.tool_use, Some(call.result), None));
    }
    items.extend(dropped_lists.iter().map(of_list));
    for file in files.iter().filter(|file| file.tool_use_id.is_none()) {
        let reference = media::pasted_reference(file);
        add_to_outline(reference, "attachment", &file.media_type);
        items.push(prose(reference, "attachment", ""));
    }

    let reference = Reference::of_text(OUTLINE, &outline);
    items.push(Item { result: outline.into(), ..prose(reference, OUTLINE, "") });
    let media = media::of_everything(files, &references);
    (PackContents { items, media, marks: vec![reference.to_string()], ..PackContents::default() }, reference)
}

fn of_list<'a>(list: &DroppedList) -> Item<'a> {
    Item { result: list.text.clone().into(), ..prose(list.reference, OUTLINE, "") }
}

fn prose<'a>(reference: Reference, kind: &'a str, text: &'a str) -> Item<'a> {
    Item { reference, tool: kind, is_error: false, input: None, result: text.into(), is_remainder: false }
}

/// What is left of a call goes by the reference in its note. `known` spares hashing any other call again.
fn of_call<'a>(call: &'a ToolUse, result: Option<&'a ToolResult>, known: Option<Reference>) -> Item<'a> {
    let earlier = Earlier::find(call, result).and_then(|earlier| earlier.reference);
    let (text, _) = DroppedLine::split_off(result.map_or("", |result| &result.text), &call.tool_use_id);
    Item {
        reference: earlier.or(known).unwrap_or_else(|| Reference::of_answer(call, text)),
        tool: &call.tool,
        is_error: result.is_some_and(ToolResult::failed),
        input: Some(call.input.to_string()),
        result: text.into(),
        is_remainder: earlier.is_some(),
    }
}

/// An id such as `call_0` or `functions.Bash:0` is only a count, which every conversation of that client has.
fn first_call_id<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<&'a str> {
    let id = rows.into_iter().flat_map(|row| &row.tool_uses).next()?.tool_use_id.as_str();
    let mut parts = id.rsplit(|letter: char| !letter.is_ascii_alphanumeric());
    let ends_in_count = parts.next().is_some_and(|last| last.parse::<u32>().is_ok());
    let is_word_or_count = |part: &str| part.parse::<u16>().is_ok() || part.chars().all(char::is_alphabetic);
    (!ends_in_count || !parts.all(is_word_or_count)).then_some(id)
}

/// The mark of a history without calls. People repeat their prompts, but a model does not write this much twice.
fn first_long_reply<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<&'a str> {
    let replies = rows.into_iter().filter(|row| row.role == Role::Assistant && !is_api_error(&row.text));
    replies.map(|row| head(&row.text, MARK_CHARS)).find(|start| chars(start) == MARK_CHARS)
}
