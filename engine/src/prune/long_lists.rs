//! The stub of an input that is long because of its lists, and not its strings.

use serde_json::Value;

use crate::note::Marker;
use crate::text::{chars, head, json_chars};

/// A list or a string up to this long stays whole.
const SHORT_CHARS: usize = 200;

/// The input with only the first item of each long list, and a marker for each long string. The first marker gets
/// `pointer`.
pub(super) fn shortened(value: &Value, pointer: &mut Option<&str>) -> Value {
    match value {
        Value::Array(items) if items.len() > 1 && json_chars(value) > SHORT_CHARS => {
            let first = shortened(&items[0], pointer);
            Value::Array(vec![first, marker(json_chars(value) - json_chars(&items[0]), pointer).into()])
        }
        Value::Array(items) => items.iter().map(|item| shortened(item, pointer)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, item)| (key.clone(), shortened(item, pointer))).collect(),
        Value::String(text) if head(text, SHORT_CHARS).len() < text.len() => marker(chars(text), pointer).into(),
        other => other.clone(),
    }
}

fn marker(chars: usize, pointer: &mut Option<&str>) -> String {
    Marker { chars, in_input: true, pointer: pointer.take(), ..Marker::default() }.write()
}
