//! Chooses what a compaction archives.

use std::collections::{HashMap, HashSet, VecDeque};

use fjcd_client::wire::Media;
use fjcd_engine::hosts::{classify, user_rows};
use fjcd_engine::note::{DroppedLine, Earlier};
use fjcd_engine::text::one_line;
use fjcd_engine::{Action, Compaction, Decision, DroppedList, Reference, Role, Row, ToolResult, ToolUse};

use super::media;
use crate::store::{Item, OUTLINE, PackContents, Trail, turns_by_row};

const OUTLINE_CHARS: usize = 100;

/// The calls that a prune cuts and the repeats that it takes out. `history` is what it leaves.
pub(crate) fn of_prune<'a>(
    rows: &[Row],
    history: &[&Row],
    files: &'a [Media],
    compaction: &'a Compaction<'a>,
    decisions: &[Decision],
    dropped_lists: &[DroppedList],
) -> PackContents<'a> {
    let mut items = Vec::new();
    let mut references = HashMap::new();
    let (trail, turns) = (Trail::new(history.iter().copied()), turns_by_row(rows));
    let mut in_use: Vec<Reference> = trail.outlines.iter().filter_map(|it| Reference::parse(it)).collect();
    for (call, decision) in compaction.calls().iter().zip(decisions) {
        let reference = decision.reference.as_deref().and_then(Reference::parse);
        if decision.action == Action::Keep {
            in_use.extend(reference);
            continue;
        }
        let item =
            Item { turn: turns[call.call_row], ..of_call(compaction, call.tool_use, Some(call.result), reference) };
        references.insert(call.tool_use.tool_use_id.as_str(), item.reference);
        items.push(item);
    }
    items.extend(compaction.repeats().map(|text| notice(text, &turns)));
    items.extend(dropped_lists.iter().map(of_list));
    // A list that a line still leads to, by itself or as part of a newer one, has to outlast its own pack.
    let lines = compaction.calls().iter().flat_map(|call| &call.dropped_lines);
    in_use.extend(lines.filter_map(|line| line.reference));
    in_use.extend(notes_on_protected(history, decisions));
    PackContents { items, media: media::of_results(files, &references), trail, in_use, ..PackContents::default() }
}

/// The references in the notes of calls that no decision is about.
fn notes_on_protected(history: &[&Row], decisions: &[Decision]) -> Vec<Reference> {
    let decided: HashSet<&str> = decisions.iter().map(|decision| decision.tool_use_id.as_str()).collect();
    let results: HashMap<&str, &ToolResult> =
        history.iter().flat_map(|row| row.results()).map(|result| (result.tool_use_id.as_str(), result)).collect();
    let calls = history.iter().flat_map(|row| &row.tool_uses).filter(|call| !decided.contains(&*call.tool_use_id));
    calls.filter_map(|call| Earlier::find(call, results.get(&*call.tool_use_id).copied())?.reference).collect()
}

/// The whole conversation, for when a summary is about to replace it, and the reference of an outline of it. `kept` is
/// what stays of the rows from `first_kept` on.
pub(crate) fn of_everything<'a>(
    rows: &'a [Row],
    (first_kept, kept): (usize, &[&Row]),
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
    let turns = turns_by_row(rows);
    for (row, &turn) in rows.iter().zip(&turns) {
        if !row.text.trim().is_empty() {
            let kind = match row.role {
                Role::Assistant => "reply",
                Role::User if user_rows::typed(row).is_some() => "prompt",
                Role::User => "notice",
            };
            let reference = Reference::of_text(kind, &row.text);
            add_to_outline(reference, kind, &row.text);
            items.push(Item { turn, ..prose(reference, kind, &row.text) });
        }
        for call in &row.tool_uses {
            let result = results.get_mut(call.tool_use_id.as_str()).and_then(VecDeque::pop_front);
            let item = Item { turn, ..of_call(compaction, call, result, None) };
            let reference = item.reference;
            items.push(item);
            references.insert(call.tool_use_id.as_str(), reference);
            add_to_outline(reference, &call.tool, classify(&call.tool, &call.input).target);
        }
    }
    let without_call = rows.iter().flat_map(Row::results).filter(|result| !results[&*result.tool_use_id].is_empty());
    for text in compaction.hidden().chain(without_call.map(|result| result.text.as_str())) {
        let item = notice(text, &turns);
        add_to_outline(item.reference, "notice", text);
        items.push(item);
    }
    // The newest turns may stay, and their notes lead to the output alone.
    for call in compaction.calls().iter().filter(|call| call.is_machine_output()) {
        items.push(Item { turn: turns[call.call_row], ..of_call(compaction, call.tool_use, Some(call.result), None) });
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
    let mut trail = Trail::new(kept.iter().copied());
    trail.outlines = vec![reference.to_string()];
    let summarised_turns = turns[..first_kept].last().copied().unwrap_or(0);
    (PackContents { items, media, trail, summarised_turns, ..PackContents::default() }, reference)
}

fn of_list<'a>(list: &DroppedList) -> Item<'a> {
    Item { result: list.text.clone().into(), ..prose(list.reference, OUTLINE, "") }
}

/// Which turn it is from is not known, so it counts as the last one's.
fn notice<'a>(text: &'a str, turns: &[u32]) -> Item<'a> {
    Item { turn: turns.last().copied().unwrap_or(0), ..prose(Reference::of_text("notice", text), "notice", text) }
}

fn prose<'a>(reference: Reference, kind: &'a str, text: &'a str) -> Item<'a> {
    Item { reference, tool: kind, is_error: false, input: None, result: text.into(), is_remainder: false, turn: 0 }
}

/// What is left of a call goes by the reference in its note. `known` spares hashing any other call again.
fn of_call<'a>(
    compaction: &Compaction,
    call: &'a ToolUse,
    result: Option<&'a ToolResult>,
    known: Option<Reference>,
) -> Item<'a> {
    let earlier = Earlier::find(call, result).and_then(|earlier| earlier.reference);
    let (text, _) = DroppedLine::split_off(result.map_or("", |result| &result.text), &call.tool_use_id);
    Item {
        reference: earlier
            .or(known)
            .unwrap_or_else(|| Reference::of_answer(call, text, compaction.files_hash(&call.tool_use_id))),
        tool: &call.tool,
        is_error: result.is_some_and(ToolResult::failed),
        input: Some(call.input.to_string()),
        result: text.into(),
        is_remainder: earlier.is_some(),
        turn: 0,
    }
}
