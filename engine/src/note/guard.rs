//! Refuses a call that would write or run a marker, as a model does when it imitates its own shortened calls.
//!
//! `plugin/hooks/guard-check.ts` is the same check, made from the same constants. So the patterns keep to what Rust
//! and JavaScript read alike, and `engine/tests/engine/guard.json` tests both.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;
use serde::Serialize;
use serde_json::{Value, json};

use super::reference::RECALL_TOOL;
use crate::text::{is_same_name, strings, values_under};

/// An agent's names for its tools and for the keys of their inputs. Case and separators do not count.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolNames<'a> {
    /// Tools that neither write nor run their input.
    pub looking: Vec<&'a str>,
    /// Tools that fail unless the file holds the text under one of `old_text_keys`.
    pub editing: Vec<&'a str>,
    pub old_text_keys: Vec<&'a str>,
    /// Tools that run the command under the first of `command_keys` that an input has.
    pub shells: Vec<&'a str>,
    pub command_keys: Vec<&'a str>,
    /// The first of these that an input has names its file.
    pub path_keys: Vec<&'a str>,
}

/// Every marker has one of these, so most text needs no pattern.
const MARKER_HINTS: [&str; 3] = [" cut", "fjcd", "file changed since"];

/// A marker anywhere in a line, as fjcd writes it or as a model remembers it.
const MARKER_PATTERN: &str = concat!(
    r"\[ ?(?:…|\.\.\.) ?",
    r"(?:(?:image and )?~?[0-9][0-9,]{0,14} (?:more |later |earlier )?(?:lines?|characters?|chars?|calls?) cut|image cut|file changed since)",
    r"(?:[ ,:.…][^\]\n]{0,120})?\]",
    // With fjcd's name in it, the rest may be anything.
    r"|\[[^\[\]\n]{0,40}(?:cut by fjcd|cut: (?:mcp__)?fjcd)[^\]\n]{0,100}\]",
    r"|[0-9][0-9,]{0,14} (?:more )?(?:lines?|characters?|chars?) cut by fjcd",
    r"|\[fjcd removed an image here\]",
);

/// A line that only a prune writes: a call's note, or the line for dropped calls. Every history with a marker has one.
const NOTE_PATTERN: &str = r"^\[… [^\n]{0,200}: (?:mcp__fjcd__recall [0-9a-z]{12}|fjcd [0-9a-z]{4})\]$";

/// How a notebook or other JSON may spell a marker's `…`.
const ESCAPED_ELLIPSIS: &str = r"\u2026";

/// `{marker}` stands for the marker that was found.
const REFUSAL: &str = "fjcd refused this call, and nothing was written or run. Its input holds `{marker}`, which is a \
    placeholder and not text: fjcd puts such markers where it shortens the old calls of a conversation. The \
    calls that really ran were whole. Make this call again with all of its text written out. To get an earlier call's \
    text, call {recall} with the `ref` from the marker or from that call's note, and `input: true`; or read the file. \
    A line that the user has typed, or that the file already holds, is not refused.";

static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(MARKER_PATTERN).expect("the pattern is valid"));
static SEARCH: LazyLock<Regex> = LazyLock::new(|| Regex::new(&search_pattern()).expect("the pattern is valid"));

/// A command that only searches: plain or quoted words, with no expansion and no output to a file.
fn search_pattern() -> String {
    let words = r#"(?: +(?:'[^'\n]*'|"(?:[^"$`\\\n]|\\[^\n])*"|[A-Za-z0-9_./*=:,~+-])+)*"#;
    let search = format!(r"(?:git grep|grep|rg){words}(?: +2>(?:/dev/null|&1))?");
    format!(r"^(?:cd{words} *&& *)?{search}(?: *\| *(?:grep|head|tail|wc){words})*(?: *\|\| *true)? *$")
}

fn refusal_template() -> String {
    REFUSAL.replace("{recall}", RECALL_TOOL)
}

/// The markers in a text, loose imitations included.
pub fn find_markers(text: &str) -> Vec<String> {
    if !MARKER_HINTS.iter().any(|hint| text.contains(hint)) {
        return Vec::new();
    }
    MARKER.find_iter(&text.replace(ESCAPED_ELLIPSIS, "…")).map(|found| found.as_str().to_owned()).collect()
}

/// Checks a call before it runs. If it would write or run a marker, returns the error to give the model instead.
///
/// A marker that the call's file already holds is that file's own text. `read_file` gives the text at a path, and is
/// only called for an input with a marker in it. Call this only once the conversation has been pruned: until then
/// there is nothing to imitate.
pub fn check_call(
    tool: &str,
    input: &Value,
    read_file: impl FnOnce(&str) -> Option<String>,
    names: &ToolNames,
) -> Option<String> {
    let is_edit = is_among(tool, &names.editing);
    let mut replaced = Vec::new();
    let mut written = Vec::new();
    for (key, text) in strings(input) {
        if is_edit && is_among(key, &names.old_text_keys) {
            replaced.extend(find_markers(text));
        } else {
            written.extend(find_markers(text));
        }
    }
    // An edit only succeeds if its old text is in the file, so it may reword the markers that it takes out.
    if written.len() <= replaced.len() || only_looks(tool, input, names) {
        return None;
    }
    let path = first_string(input, &names.path_keys);
    let mut held: HashSet<String> = replaced.into_iter().collect();
    held.extend(find_markers(&path.and_then(read_file).unwrap_or_default()));
    let marker = written.iter().find(|marker| !held.contains(*marker))?;
    Some(refusal_template().replace("{marker}", marker))
}

fn only_looks(tool: &str, input: &Value, names: &ToolNames) -> bool {
    if is_among(tool, &names.shells) {
        return first_string(input, &names.command_keys).is_some_and(|command| SEARCH.is_match(command));
    }
    tool == RECALL_TOOL || is_among(tool, &names.looking)
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| is_same_name(name, other))
}

fn first_string<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    values_under(input, keys).find_map(|(_, value)| value.as_str())
}

/// What [`check_call`] goes by, for the same check in another language.
pub fn guard_rules(names: &ToolNames) -> Value {
    json!({
        "markerHints": MARKER_HINTS,
        "markerPattern": MARKER_PATTERN,
        "notePattern": NOTE_PATTERN,
        "escapedEllipsis": ESCAPED_ELLIPSIS,
        "searchPattern": search_pattern(),
        "refusal": refusal_template(),
        "tools": names,
    })
}
