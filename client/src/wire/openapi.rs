//! The OpenAPI description, generated from the wire types.

use fjcd_engine::hosts::{self, output_rows, reminders};
use fjcd_engine::{Options, note};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::archive::*;
use super::commands::*;
use super::common::*;
use super::compact::*;
use super::diff::*;
use super::question::*;
use super::status::*;
use super::turn::*;

type Shape = fn(&mut SchemaGenerator) -> Schema;

fn of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<T>()
}

/// Each route's method, path and purpose, with its request and answer.
const ROUTES: [(&str, &str, &str, Option<Shape>, Shape); 19] = [
    ("get", "health", "Whether the daemon is there", None, of::<Health>),
    ("get", "status", "Sessions, recent compactions and totals", None, of::<Status>),
    ("get", "compactions/{id}", "One compaction with its decisions", None, of::<Report>),
    ("post", "diff", "The lines that a compaction kept and cut", Some(of::<DiffRequest>), of::<Diff>),
    ("post", "hello", "Say that the plugin has loaded", Some(of::<Hello>), of::<Health>),
    (
        "post",
        "turn",
        "Report the context's size, and ask whether to compact",
        Some(of::<TurnRequest>),
        of::<TurnAnswer>,
    ),
    ("post", "compact", "Prune a conversation", Some(of::<CompactRequest>), of::<CompactAnswer>),
    (
        "post",
        "forecast",
        "Foretell where a summary of the oldest part would end",
        Some(of::<CompactRequest>),
        of::<Forecast>,
    ),
    ("post", "question", "What to ask the model before a prune", Some(of::<CompactRequest>), of::<Question>),
    ("post", "asked", "Report what asking the model cost", Some(of::<QuestionCost>), of::<Health>),
    ("post", "pins", "Add, remove or list a conversation's pins", Some(of::<PinsRequest>), of::<Text>),
    ("post", "undo", "Take a conversation's last prune back", Some(of::<UndoRequest>), of::<UndoAnswer>),
    ("post", "recall", "Fetch what a reference leads to", Some(of::<RecallRequest>), of::<Recalled>),
    ("post", "search", "Search the archive", Some(of::<SearchRequest>), of::<SearchAnswer>),
    ("post", "tool", "Fetch or search on a model's behalf", Some(of::<ToolRequest>), of::<Text>),
    ("post", "hint", "Find archived lines that a prompt names", Some(of::<HintRequest>), of::<Hint>),
    ("post", "brief", "A session's fill and last compaction", Some(of::<Scope>), of::<Brief>),
    ("post", "purge", "Erase a session, or everything", Some(of::<PurgeRequest>), of::<Purged>),
    ("post", "stop", "Stop once the running requests are answered", None, of::<Health>),
];

/// The OpenAPI 3.1 document of every route.
pub fn openapi() -> Value {
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "/components/schemas".into();
    let mut generator = settings.into_generator();
    let mut content = |shape: Shape| json!({"application/json": {"schema": shape(&mut generator)}});
    let mut paths = Map::new();
    for (method, route, summary, request, answer) in ROUTES {
        let mut operation = json!({"summary": summary, "responses": {
            "200": {"description": "The answer", "content": content(answer)},
            "default": {"description": "Why it was refused", "content": content(of::<Refusal>)},
        }});
        if let Some(request) = request {
            operation["requestBody"] = json!({"required": true, "content": content(request)});
        }
        if route.ends_with("{id}") {
            let schema = json!({"type": "string", "pattern": "^([0-9]+|latest)$"});
            operation["parameters"] = json!([{"name": "id", "in": "path", "required": true, "schema": schema}]);
        }
        paths.insert(format!("/v1/{route}"), json!({method: operation}));
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "fjcd", "version": "1", "description": "HTTP on the Unix socket `$FJCD_HOME/fjcd.sock`."},
        "paths": paths,
        "components": {"schemas": generator.take_definitions(true)},
        "x-plugin-constants": plugin_constants(),
    })
}

/// What the plugin has to agree on with the binaries. `scripts/plugin-wire.mjs` makes a constant of each.
fn plugin_constants() -> Value {
    json!({
        "VERSION": crate::VERSION,
        "PI_VERSION_PREFIX": hosts::PI_VERSION_PREFIX,
        "RECALL_TOOL": note::RECALL_TOOL,
        "RESTORED": note::RESTORED,
        "SEARCHABLE": note::SEARCHABLE,
        "NOT_TYPED": note::NOT_TYPED,
        "NOTIFICATION_TAG": output_rows::NOTIFICATION_TAG,
        "COMMAND_TAGS": output_rows::COMMAND_TAGS,
        "GUARD": note::guard_rules(&hosts::TOOL_NAMES),
        "READ_BEFORE_EDIT": hosts::read_before_edit(),
        "QUOTE_TAG": note::QUOTE_TAG,
        "MAX_REQUEST_BYTES": MAX_REQUEST_BYTES,
        "CLAUDE_WORDS": hosts::models::CLAUDE_WORDS,
        "OTHER_MODELS": hosts::models::OTHER_MODELS,
        "MARK_CHARS": note::MARK_CHARS,
        "LOADING_TOOLS": hosts::loading_tools().collect::<Vec<_>>(),
        "OPENING_TAG": reminders::OPENING_TAG,
        "CLOSING_TAG": reminders::CLOSING_TAG,
        "PROMPT_CONTEXT": reminders::PROMPT_CONTEXT,
        "ROUTINE_REMINDERS": reminders::ROUTINE_REMINDERS,
        "ATTACHMENTS": reminders::ATTACHMENTS,
        "PASSING_REMINDERS": reminders::PASSING_REMINDERS,
        "RESENT_REMINDERS": reminders::RESENT_REMINDERS,
        "VERSIONED_REMINDERS": reminders::VERSIONED_REMINDERS,
        "DEFAULT_PRESERVE_RECENT_MESSAGES": Options::default().preserve_recent_messages,
    })
}
