//! One message of a model's API, and what a prune does to each of its parts.

use schemars::JsonSchema;
use serde::de::Error;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

/// One message of the Anthropic Messages API.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(rename = "AnthropicMessage")]
pub struct Message {
    pub role: String,
    /// A string, or an array of content blocks.
    pub content: Value,
    #[schemars(flatten)]
    pub extra: Map<String, Value>,
}

// A message with no `content` and one with `"content": null` both have to come back as they came. Each has `Null` in
// `content`, and the second also has it in `extra`.
impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("role", &self.role)?;
        if !self.content.is_null() {
            fields.serialize_entry("content", &self.content)?;
        }
        for (key, value) in self.extra.iter().filter(|(key, _)| *key != "content" || self.content.is_null()) {
            fields.serialize_entry(key, value)?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl Message {
    pub(super) fn from_json(message: Value) -> Result<Self, &'static str> {
        let Value::Object(mut extra) = message else { return Err("a message must be an object") };
        let role = extra.shift_remove("role").and_then(string).ok_or("a message needs a role")?;
        let has_content = extra.get("content").is_some_and(|content| !content.is_null());
        let content = if has_content { extra.shift_remove("content") } else { None };
        Ok(Self { role, content: content.unwrap_or_default(), extra })
    }

    /// A further field, unless it is absent or null.
    pub(super) fn field(&self, key: &str) -> Option<&Value> {
        self.extra.get(key).filter(|value| !value.is_null())
    }
}

/// The row of each part of a message, in order; `None` for a part that rows cannot hold.
pub(super) type PartRows = Vec<Option<usize>>;

/// What a prune does to one part of a message.
#[derive(Clone, Copy)]
pub(super) enum Cut<'a> {
    None,
    Remove,
    NewInput(&'a Value),
    NewResult(&'a str),
}

/// The items of an array. Any other value has none.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn string(value: Value) -> Option<String> {
    if let Value::String(text) = value { Some(text) } else { None }
}

pub(super) fn is_blank(text: &Value) -> bool {
    text.as_str().is_none_or(|text| text.trim().is_empty())
}

/// A result's content once it is only this text. A mark for the prompt cache on one of its parts stays.
pub(super) fn with_new_text(content: &Value, text: &str) -> Value {
    match items(content).iter().rev().find_map(|part| part.get("cache_control")) {
        Some(mark) => json!([{"type": "text", "text": text, "cache_control": mark}]),
        None => text.into(),
    }
}
