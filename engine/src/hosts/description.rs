//! A client's description of its own tools.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::tool_kind::ToolKind;
use crate::text::one_line;

/// Descriptions of tools by their exact names, read from JSON. One overrides what fjcd knows of that name.
///
/// ```
/// use fjcd_engine::hosts::{CallKind, Tools};
/// use serde_json::json;
///
/// let tools: Tools = serde_json::from_value(json!({"open_doc": {"kind": "read", "path": "doc"}}))?;
/// let input = json!({"doc": "notes.md"});
/// assert!(matches!(tools.classify("open_doc", &input).kind, CallKind::ReadFile { .. }));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tools(pub(super) BTreeMap<String, ToolDescription>);

/// What a tool is for, and which keys of its input hold what. For a key that is left out, the usual ones are tried.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = r#"a description such as {"kind": "read"}"#)]
pub(super) struct ToolDescription {
    pub kind: ToolKind,
    /// The key of the file or folder.
    pub path: Option<String>,
    /// For `shell`: the key of the command.
    pub command: Option<String>,
    /// For `edit`: the key of the text to replace, in the input or in the objects of one of its lists.
    pub old_text: Option<String>,
    /// For `edit`: the key of what replaces it.
    pub new_text: Option<String>,
    /// For `write`: the key of the file's text. For `todos`: that of each item's text.
    pub content: Option<String>,
}

impl ToolDescription {
    fn check(&self) -> Result<(), String> {
        let keys = [
            ("path", &self.path, true),
            ("command", &self.command, self.kind == ToolKind::Shell),
            ("oldText", &self.old_text, self.kind == ToolKind::Edit),
            ("newText", &self.new_text, self.kind == ToolKind::Edit),
            ("content", &self.content, matches!(self.kind, ToolKind::Write | ToolKind::Todos)),
        ];
        let mut named = Vec::new();
        for (field, key, applies) in keys {
            let Some(key) = key else { continue };
            if !applies {
                return Err(format!("a tool of this kind has no `{field}`"));
            }
            if key.is_empty() {
                return Err(format!("`{field}` is empty, and has to name a key of the input"));
            }
            if named.contains(&key) {
                return Err(format!("`{field}` names the same key as another field"));
            }
            named.push(key);
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Tools {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ToolsVisitor)
    }
}

struct ToolsVisitor;

impl<'de> Visitor<'de> for ToolsVisitor {
    type Value = Tools;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of descriptions by tool name")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Tools, A::Error> {
        let mut tools = Tools::default();
        while let Some((name, description)) = entries.next_entry::<String, ToolDescription>()? {
            description.check().map_err(|problem| A::Error::custom(format!("{}: {problem}", one_line(&name, 100))))?;
            tools.0.insert(name, description);
        }
        Ok(tools)
    }

    /// A pasted request to a model has its own `tools`, a list of definitions that say nothing of kinds.
    fn visit_seq<A: SeqAccess<'de>>(self, definitions: A) -> Result<Tools, A::Error> {
        IgnoredAny.visit_seq(definitions).map(|_| Tools::default())
    }

    fn visit_unit<E: Error>(self) -> Result<Tools, E> {
        Ok(Tools::default())
    }
}

impl JsonSchema for Tools {
    fn schema_name() -> Cow<'static, str> {
        "Tools".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Descriptions of tools by their exact names. A list, as in a request to a model, is ignored.",
            "anyOf": [
                {"type": "object", "additionalProperties": generator.subschema_for::<ToolDescription>()},
                {"type": "array"},
                {"type": "null"},
            ],
        })
    }
}
