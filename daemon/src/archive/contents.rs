//! Chooses what a compaction archives.

use std::collections::{HashMap, VecDeque};

use fjcd_client::wire::Media;
use fjcd_engine::note::{Earlier, MARK_CHARS, SEARCHABLE};
use fjcd_engine::text::{head, one_line};
use fjcd_engine::{Action, Compaction, Decision, Reference, Role, Row, ToolResult, ToolUse, voice};

use super::media;
use crate::store::{Item, PackContents, Store};

const OUTLINE_CHARS: usize = 100;

/// Texts that tie a conversation to packs of the session it was forked from. The plugin finds the same for a search.
pub(crate) fn scope_marks(rows: &[Row]) -> Vec<String> {
    let first_call = calls(rows).next().map(|call| call.tool_use_id.as_str());
    first_call.into_iter().chain(opening_text(rows)).chain(outlines(rows)).map(str::to_owned).collect()
}

/// The references in the notices that follow summaries.
pub(crate) fn outlines<'a>(rows: impl IntoIterator<Item = &'a Row>) -> impl Iterator<Item = &'a str> {
    let notices = rows.into_iter().filter(|row| row.text.starts_with(SEARCHABLE));
    notices.filter_map(|row| row.text.trim_end().trim_end_matches(']').rsplit(' ').next())
}

/// The calls that a prune cuts, unless the archive has their originals already, and the repeats that it takes out.
pub(crate) fn of_prune<'a>(
    store: &Store,
    rows: &'a [Row],
    files: &'a [Media],
    compaction: &'a Compaction<'a>,
    decisions: &[Decision],
) -> PackContents<'a> {
    let cut = compaction.calls().iter().zip(decisions).filter(|(_, decision)| decision.action != Action::Keep);
    let fresh = cut.filter(|(call, _)| archived_reference(store, call.tool_use, Some(call.result)).is_none());
    let mut items = Vec::new();
    let mut references = HashMap::new();
    for (call, _) in fresh {
        let item = of_call(call.tool_use, Some(call.result));
        references.insert(call.tool_use.tool_use_id.as_str(), item.reference);
        items.push(item);
    }
    items.extend(compaction.repeats().map(|text| prose(Reference::of_text("notice", text), "notice", text)));

    let dropped = decisions.iter().filter(|decision| decision.action == Action::Drop);
    let mut dropped = dropped.map(|decision| decision.tool_use_id.as_str()).peekable();
    let first_left = calls(rows).map(|call| call.tool_use_id.as_str()).find(|id| dropped.next_if_eq(id).is_none());
    // Two conversations can open with the same words, so those serve only where nothing else does.
    PackContents {
        items,
        media: media::of_results(files, &references),
        marks: first_left.or(opening_text(rows)).map(str::to_owned).into_iter().collect(),
        undo: None,
    }
}

/// The whole conversation, for when a summary is about to replace it, and the reference of an outline of it.
pub(crate) fn of_everything<'a>(
    store: &Store,
    rows: &'a [Row],
    files: &'a [Media],
    compaction: &'a Compaction<'a>,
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
                Role::User if voice::typed(row).is_some() => "prompt",
                Role::User => "notice",
            };
            let reference = Reference::of_text(kind, &row.text);
            add_to_outline(reference, kind, &row.text);
            items.push(prose(reference, kind, &row.text));
        }
        for call in &row.tool_uses {
            let result = results.get_mut(call.tool_use_id.as_str()).and_then(VecDeque::pop_front);
            let reference = match archived_reference(store, call, result) {
                Some(reference) => reference,
                None => {
                    let item = of_call(call, result);
                    let reference = item.reference;
                    items.push(item);
                    reference
                }
            };
            references.insert(call.tool_use_id.as_str(), reference);
            add_to_outline(reference, &call.tool, call.target());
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
        if archived_reference(store, call.tool_use, Some(call.result)).is_none() {
            items.push(of_call(call.tool_use, Some(call.result)));
        }
    }
    for file in files.iter().filter(|file| file.tool_use_id.is_none()) {
        let reference = media::pasted_reference(file);
        add_to_outline(reference, "attachment", &file.media_type);
        items.push(prose(reference, "attachment", ""));
    }

    let reference = Reference::of_text("outline", &outline);
    items.push(Item { result: outline.into(), ..prose(reference, "outline", "") });
    let media = media::of_everything(files, &references);
    (PackContents { items, media, marks: vec![reference.to_string()], undo: None }, reference)
}

/// Where an earlier compaction put the call. If that has expired or was never stored, what is left is the only copy.
fn archived_reference(store: &Store, call: &ToolUse, result: Option<&ToolResult>) -> Option<Reference> {
    Earlier::find(call, result)?.reference.filter(|reference| store.has(*reference))
}

fn prose<'a>(reference: Reference, kind: &'a str, text: &'a str) -> Item<'a> {
    Item { reference, tool: kind, is_error: false, input: None, result: text.into() }
}

fn of_call<'a>(call: &'a ToolUse, result: Option<&'a ToolResult>) -> Item<'a> {
    Item {
        reference: Reference::of_call(call, result),
        tool: &call.tool,
        is_error: result.is_some_and(ToolResult::failed),
        input: Some(call.input.to_string()),
        result: result.map_or("", |result| &result.text).into(),
    }
}

fn calls(rows: &[Row]) -> impl Iterator<Item = &ToolUse> {
    rows.iter().flat_map(|row| &row.tool_uses)
}

fn opening_text(rows: &[Row]) -> Option<&str> {
    rows.first().map(|row| head(&row.text, MARK_CHARS)).filter(|text| !text.is_empty())
}
