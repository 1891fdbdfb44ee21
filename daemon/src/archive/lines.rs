//! An archived call as numbered lines.

use std::iter;

use fjcd_engine::hosts::Gutter;
use fjcd_engine::note::lines_cut;
use fjcd_engine::text::head;
use serde_json::{Map, Value};

use crate::store::Archived;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    /// The same as `number`, except for a marker, which stands for the lines up to this one.
    pub last_number: usize,
    /// Without its line break, and without the number that a read put before it.
    pub text: &'a str,
    /// As it is stored.
    pub stored: &'a str,
    pub is_marker: bool,
    /// The read tool added this line around the file's text. It takes the number of the file's line next to it.
    pub is_frame: bool,
}

/// The result's lines, numbered as Claude saw them: a read has the file's numbers. If only a pruned copy of the call
/// was archived, its lines keep the numbers that they had in the original.
pub(super) fn of_result(archived: &Archived) -> impl Iterator<Item = Line<'_>> {
    let call = archived.call();
    let gutter = call.gutter(&archived.result);
    let first_number = if gutter == Some(Gutter::Tab) { 1 } else { call.first_line };
    numbered(&archived.result, gutter, first_number, archived.is_remainder())
}

/// The lines of an [`input_text`].
pub(super) fn of_input(text: &str) -> impl Iterator<Item = Line<'_>> {
    numbered(text, None, 1, false)
}

fn numbered(
    text: &str,
    gutter: Option<Gutter>,
    first_number: usize,
    has_markers: bool,
) -> impl Iterator<Item = Line<'_>> {
    let split = move |line| gutter.unwrap_or(Gutter::Bare).split(line);
    let mut stored_lines = text.split_inclusive('\n').peekable();
    let mut previous = first_number - 1;
    let mut is_inside_line = false;
    iter::from_fn(move || {
        let stored = stored_lines.next()?;
        let (own_number, text) = split(stored.trim_end_matches(['\r', '\n']));
        if own_number.is_none() && gutter.is_some_and(|gutter| gutter.is_frame(text)) {
            let number = previous.max(first_number);
            return Some(Line { number, last_number: number, text, stored, is_marker: false, is_frame: true });
        }
        let next_number = stored_lines.peek().and_then(|next| split(next).0);
        let cut = if has_markers && own_number.is_none() { lines_cut(text) } else { None };
        let counted = if is_inside_line || cut == Some(0) { previous.max(first_number) } else { previous + 1 };
        let mut number = own_number.map_or(counted, |number| number as usize);
        // A read from the middle of a file may open with a marker.
        if let (Some(count @ 1..), Some(next), 0) = (cut, next_number, previous) {
            number = (next as usize).saturating_sub(count).max(1);
        }
        previous = number + cut.unwrap_or(0).saturating_sub(1);
        is_inside_line = cut == Some(0) && stored_lines.peek().is_some_and(|next| next.starts_with('…'));
        Some(Line { number, last_number: previous, text, stored, is_marker: cut.is_some(), is_frame: false })
    })
}

/// A call's input as lines, with its strings as they were typed and not as JSON escapes them.
pub(super) fn input_text(input: &Value) -> String {
    let mut text = String::new();
    match input {
        Value::Null => {}
        Value::Object(fields) => write_fields(&mut text, fields),
        Value::String(string) => text += string,
        other => text = other.to_string(),
    }
    text
}

fn write_fields(text: &mut String, fields: &Map<String, Value>) {
    for (key, value) in fields {
        match value {
            Value::String(string) => text.extend([key, ": ", string, "\n"]),
            // Spread a list such as an edit's parts over several lines, so that old and new text can be told apart.
            Value::Array(items) if !items.is_empty() && items.iter().all(is_flat_record) => {
                for (number, item) in (1..).zip(items.iter().filter_map(Value::as_object)) {
                    *text += &format!("{} {number}:\n", head(key, 40));
                    write_fields(text, item);
                }
            }
            other => *text += &format!("{key}: {other}\n"),
        }
    }
}

fn is_flat_record(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| fields.values().all(|field| !field.is_array() && !field.is_object()))
}
