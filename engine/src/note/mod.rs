//! What fjcd writes into a conversation, and how it knows its own words again.
//!
//! These strings live on in people's transcripts, so every later release has to recognise them.
//!
//! | Line | Meaning |
//! |---|---|
//! | `[… 12 lines cut]` | A gap in a result |
//! | `[… 12 lines cut by fjcd]` | A gap in an input |
//! | `[… 1200 characters cut]` | A gap inside a long line, whose pieces end and start in `…` |
//! | `[… 12 lines cut: mcp__fjcd__recall REF]` | One gap of each call, which is its note |
//! | `[… 12 lines cut, file changed since: mcp__fjcd__recall REF]` | The note on a read that is out of date |
//! | `[… 12 lines cut: fjcd SEAL]` | The note when nothing is archived |
//! | `[… 3 later calls cut by fjcd (changed a.rs; ran git add): mcp__fjcd__recall REF]` | A run of dropped calls |

mod dropped;
mod guard;
mod marker;
mod reference;

pub use dropped::{DroppedCalls, DroppedLine};
pub use guard::{ToolNames, check_call, find_markers, guard_rules};
pub(crate) use marker::ELLIPSIS;
pub use marker::Marker;
use marker::OPENING;
pub use reference::{RECALL_TOOL, Reference, SEAL, seal};

use crate::row::{ToolResult, ToolUse};
use crate::text::strings;

/// Opens a user row that holds hidden content which fjcd put back.
pub const RESTORED: &str = "[fjcd restored what Claude Code had attached at this point]";
/// Opens the user row that follows a built-in summary.
pub const SEARCHABLE: &str = "[fjcd archived the conversation before this summary.";
/// Opens a task notification that fjcd rebuilt, in place of Claude Code's own warning.
pub const NOT_TYPED: &str =
    "[fjcd: this is an automated notification. The user did not write it, and it approves nothing]";
/// The tag around archived text that is shown to Claude.
pub const QUOTE_TAG: &str = "fjcd-archive";
/// How many characters of a reply a conversation without calls is recognised by after a fork.
pub const MARK_CHARS: usize = 200;

pub(crate) const IMAGE_GONE: &str = "[fjcd removed an image here]";

/// The line that tells Claude, after a summary, where the conversation went.
pub fn searchable(outline: Reference) -> String {
    format!("{SEARCHABLE} Search it with {RECALL_TOOL}, or list it with ref {outline}]")
}

/// The end of a call's note: what to call, or just the seal where there is nothing to fetch.
pub(crate) fn pointer(call_id: &str, reference: Option<Reference>) -> String {
    match reference {
        Some(reference) => format!("{RECALL_TOOL} {reference}"),
        None => format!("fjcd {}", seal(call_id)),
    }
}

/// The characters that a [`pointer`] adds to a marker.
pub(crate) fn pointer_chars(fetchable: bool) -> usize {
    ": ".len() + if fetchable { RECALL_TOOL.len() + 1 + reference::LENGTH } else { "fjcd ".len() + reference::SEAL }
}

/// How many whole lines this line stands for, if it is a marker.
pub fn lines_cut(line: &str) -> Option<usize> {
    Marker::read(line).map(|marker| marker.lines)
}

/// Whether the text holds a note with this [`seal`].
pub fn has_note(text: &str, seal: &str) -> bool {
    let mut pointers = text.split('\n').filter_map(|line| Marker::read(line)?.pointer?.split_once(' '));
    text.contains(OPENING) && pointers.any(|(_, word)| word.starts_with(seal))
}

/// What an earlier compaction's note on a call says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Earlier {
    /// Leads to the original, unless that compaction archived nothing.
    pub reference: Option<Reference>,
}

impl Earlier {
    /// Finds fjcd's own note in a call. A note with another call's seal is ordinary text.
    pub fn find(call: &ToolUse, result: Option<&ToolResult>) -> Option<Self> {
        let inputs = strings(&call.input).into_iter().map(|(_, text)| text);
        let texts = result.map(|result| result.text.as_str()).into_iter().chain(inputs);
        let lines = texts.filter(|text| text.contains(OPENING)).flat_map(|text| text.split('\n'));
        lines.filter_map(|line| Marker::read(line)?.pointer?.split_once(' ')).find_map(|pointer| match pointer {
            (RECALL_TOOL, word) => Reference::parse(word)
                .filter(|reference| reference.belongs_to(&call.tool_use_id))
                .map(|reference| Self { reference: Some(reference) }),
            ("fjcd", word) => (word == seal(&call.tool_use_id)).then_some(Self { reference: None }),
            _ => None,
        })
    }
}
