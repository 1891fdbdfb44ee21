//! Chooses what a compaction archives.

use std::collections::{HashMap, VecDeque};

use fjcd_engine::note::{Earlier, SEARCHABLE};
use fjcd_engine::text::{head, one_line};
use fjcd_engine::{Action, Call, Decision, Reference, Role, Row, ToolResult, ToolUse, voice};

use crate::store::{Deposit, Item};

/// The plugin sends the same number of characters of the first row.
const MARK_CHARS: usize = 200;
const OUTLINE_CHARS: usize = 100;

/// What a conversation that comes in is known by. The plugin finds the same marks for a search.
pub(crate) fn scope_marks(rows: &[Row]) -> Vec<String> {
    let notices = rows.iter().filter(|row| row.text.starts_with(SEARCHABLE));
    let outlines = notices.filter_map(|row| row.text.trim_end().trim_end_matches(']').rsplit(' ').next());
    let first_call = calls(rows).next().map(|call| call.tool_use_id.as_str());
    first_call.into_iter().chain(opening(rows)).chain(outlines).map(str::to_owned).collect()
}

/// The calls that a prune cuts for the first time.
pub(crate) fn of_prune<'a>(rows: &'a [Row], cuttable: &[Call<'a>], decisions: &[Decision]) -> Deposit<'a> {
    let cut = cuttable.iter().zip(decisions).filter(|(_, decision)| decision.action != Action::Keep);
    let fresh = cut.filter(|(call, _)| Earlier::find(call.tool_use, Some(call.result)).is_none());
    let items = fresh.filter_map(|(call, decision)| {
        Some(of_call(Reference::parse(decision.reference.as_deref()?)?, call.tool_use, Some(call.result)))
    });

    let dropped = decisions.iter().filter(|decision| decision.action == Action::Drop);
    let mut dropped = dropped.map(|decision| decision.tool_use_id.as_str()).peekable();
    let first_left = calls(rows).map(|call| call.tool_use_id.as_str()).find(|id| dropped.next_if_eq(id).is_none());
    // Two conversations can open with the same words, so those serve only where nothing else does.
    Deposit { items: items.collect(), marks: first_left.or(opening(rows)).map(str::to_owned).into_iter().collect() }
}

/// The whole conversation, for when a summary is about to replace it, and the reference of an outline of it.
pub(crate) fn of_everything<'a>(rows: &'a [Row], hidden: impl Iterator<Item = &'a str>) -> (Deposit<'a>, Reference) {
    let mut results: HashMap<&str, VecDeque<&ToolResult>> = HashMap::new();
    for result in rows.iter().flat_map(Row::results) {
        results.entry(&result.tool_use_id).or_default().push_back(result);
    }
    let (mut items, mut outline) = (Vec::new(), String::new());
    let mut list = |reference: Reference, tool: &str, about: &str| {
        outline += &format!("{reference} {}: {}\n", one_line(tool, OUTLINE_CHARS), one_line(about, OUTLINE_CHARS));
        reference
    };
    let prose = |reference: Reference, kind: &'a str, text: &'a str| Item {
        reference,
        tool: kind,
        is_error: false,
        input: None,
        result: text.into(),
    };
    for row in rows {
        if !row.text.trim().is_empty() {
            let kind = match row.role {
                Role::Assistant => "reply",
                Role::User if voice::typed(row).is_some() => "prompt",
                Role::User => "notice",
            };
            items.push(prose(list(Reference::of_text(kind, &row.text), kind, &row.text), kind, &row.text));
        }
        for call in &row.tool_uses {
            let result = results.get_mut(call.tool_use_id.as_str()).and_then(VecDeque::pop_front);
            let original = Earlier::find(call, result).and_then(|earlier| earlier.reference);
            let reference =
                list(original.unwrap_or_else(|| Reference::of_call(call, result)), &call.tool, call.target());
            items.extend(original.is_none().then(|| of_call(reference, call, result)));
        }
    }
    let unasked = rows.iter().flat_map(Row::results).filter(|result| !results[&*result.tool_use_id].is_empty());
    for text in hidden.chain(unasked.map(|result| result.text.as_str())) {
        items.push(prose(list(Reference::of_text("notice", text), "notice", text), "notice", text));
    }

    let reference = Reference::of_text("outline", &outline);
    items.push(Item { result: outline.into(), ..prose(reference, "outline", "") });
    (Deposit { items, marks: vec![reference.to_string()] }, reference)
}

fn of_call<'a>(reference: Reference, call: &'a ToolUse, result: Option<&'a ToolResult>) -> Item<'a> {
    Item {
        reference,
        tool: &call.tool,
        is_error: result.is_some_and(ToolResult::failed),
        input: Some(call.input.to_string()),
        result: result.map_or("", |result| &result.text).into(),
    }
}

fn calls(rows: &[Row]) -> impl Iterator<Item = &ToolUse> {
    rows.iter().flat_map(|row| &row.tool_uses)
}

fn opening(rows: &[Row]) -> Option<&str> {
    rows.first().map(|row| head(&row.text, MARK_CHARS)).filter(|text| !text.is_empty())
}
