//! Hidden content: what the model sees beyond the rows, and which row it travels with.

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::note::{IMAGE_GONE, QUOTE_TAG, RESTORED};
use crate::row::{Role, Row};

/// Before this release a resume undoes a compaction that kept any of the host's own rows.
const FIRST_TO_RESUME_KEPT_ROWS: [u32; 3] = [2, 1, 347];
/// How far ahead a block of text is looked for among the rows.
const LOOKAHEAD_ROWS: usize = 64;

/// The host lists the skills again after each resume, but not after a compaction.
const SKILLS: &str = "<system-reminder>\nThe following skills are available";
const PROMPT_CONTEXT: &str = "prompt.submit hook additional context:";

/// How the reminders open that the host repeats, or sends again after a compaction. A prune may lose them.
pub const ROUTINE: &[&str] = &[
    "Codebase and user instructions are shown below",
    "<total_tokens>",
    "Token usage:",
    "USD budget:",
    "The user hasn't heard from you in a while",
    "The task tools haven't been used recently",
    "The TodoWrite tool hasn't been used recently",
    "Whenever you read a file, you should consider whether",
    "# Environment\nYou have been invoked",
    "You are powered by the model",
    "Today's date is",
    "The date has changed",
    "Attribution for git commits",
    "Available agent types for the Agent tool",
    "The following deferred tools are now available",
    "# MCP Server Instructions",
    "<local-command-caveat>",
];

/// The Claude Code that a conversation lives in.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Host {
    /// Such as `2.1.358`.
    pub version: String,
    /// The conversation as the model is sent it, less the results' own text. A result that is missing here is left alone.
    #[serde(default)]
    pub view: Vec<Seen>,
}

/// One step of the conversation in Messages API form.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Seen {
    /// An assistant message, with the ids of its calls.
    Reply { calls: Vec<String> },
    /// A result that starts with its row's text: what follows that text, and whether it has an image or document.
    Result {
        id: String,
        #[serde(default)]
        beyond: String,
        #[serde(default)]
        media: bool,
    },
    /// A text block of a user message.
    Text { text: String },
    /// An image or document of a user message.
    Media,
}

impl Host {
    pub(crate) fn needs_every_row_rebuilt(&self) -> bool {
        let numbers = self.version.split(['.', '-']).take(3).map(|number| number.parse().ok());
        numbers.collect::<Option<Vec<u32>>>().is_some_and(|version| version[..] < FIRST_TO_RESUME_KEPT_ROWS[..])
    }
}

/// The view, matched to the rows.
#[derive(Default)]
pub(crate) struct Sight<'a> {
    /// Hidden text that matters, by the row that it follows.
    pub hidden: HashMap<usize, Vec<String>>,
    pub seen_results: HashSet<&'a str>,
    pub media_results: HashSet<&'a str>,
    /// An image or document has come since the last reply, so the model has yet to see it.
    pub has_new_media: bool,
    /// For a call of a reply that made several, the id of that reply's first call.
    pub first_sibling: HashMap<&'a str, &'a str>,
}

impl<'a> Sight<'a> {
    pub fn new(rows: &[Row], view: &'a [Seen]) -> Self {
        let results =
            rows.iter().enumerate().flat_map(|(at, row)| row.results().iter().map(move |result| (result, at)));
        let row_of: HashMap<&str, usize> = results.map(|(result, at)| (result.tool_use_id.as_str(), at)).collect();
        let mut newest = view.iter().rev().take_while(|seen| !matches!(seen, Seen::Reply { .. }));
        let has_new_media = newest.any(|seen| matches!(seen, Seen::Media | Seen::Result { media: true, .. }));
        let was_restored =
            |text: &str| rows.iter().any(|row| row.text.starts_with(RESTORED) && row.text.contains(text));
        let mut sight = Self { has_new_media, ..Self::default() };
        let mut next_row = 0;
        for turn in view.chunk_by(|_, next| !matches!(next, Seen::Reply { .. })) {
            let (mut hidden, mut last_result, mut last_prompt) = (Vec::new(), None, None);
            for seen in turn {
                match seen {
                    Seen::Reply { calls } => {
                        sight.first_sibling.extend(calls.iter().map(|id| (id.as_str(), calls[0].as_str())));
                    }
                    Seen::Result { id, beyond, media } => {
                        sight.seen_results.insert(id);
                        sight.media_results.extend(media.then_some(id.as_str()));
                        last_result = last_result.max(row_of.get(id.as_str()).copied());
                        hidden.extend(meaningful(beyond));
                    }
                    Seen::Text { text } => match own_row(rows, last_prompt.or(last_result).unwrap_or(next_row), text) {
                        Some(row) => last_prompt = Some(row),
                        None => hidden.extend(meaningful(text)),
                    },
                    Seen::Media => hidden.push(IMAGE_GONE.to_owned()),
                }
            }
            // With no row of its own, as with a Stop hook's feedback, the turn follows the reply before it.
            let reply_end = || next_row + rows[next_row..].iter().take_while(|row| row.role == Role::Assistant).count();
            let carrier = last_result.or(last_prompt).unwrap_or_else(|| reply_end().saturating_sub(1));
            next_row = next_row.max(last_result.max(last_prompt).map_or(0, |row| row + 1));
            hidden.retain(|text| !(text.starts_with(SKILLS) && was_restored(text)));
            if !hidden.is_empty() {
                sight.hidden.entry(carrier).or_default().append(&mut hidden);
            }
        }
        sight
    }
}

/// The row whose own text this block is. It cannot lie beyond the next call.
fn own_row(rows: &[Row], from: usize, block: &str) -> Option<usize> {
    let ahead = rows.iter().enumerate().skip(from).take(LOOKAHEAD_ROWS).take_while(|(_, row)| row.tool_uses.is_empty());
    ahead.filter(|(_, row)| row.role == Role::User).find(|(_, row)| row.text.contains(block.trim())).map(|(at, _)| at)
}

/// The reminders in some hidden text that are neither routine nor fjcd's own quotations.
fn meaningful(text: &str) -> impl Iterator<Item = String> {
    text.split_inclusive("</system-reminder>").map(without_quotation).filter(|reminder| {
        let body = reminder.trim_start_matches("<system-reminder>").trim_end_matches("</system-reminder>").trim();
        let body = body.trim_start_matches(PROMPT_CONTEXT);
        !body.is_empty() && !ROUTINE.iter().any(|routine| body.starts_with(routine))
    })
}

/// fjcd attaches a quotation only as a prompt's context. Anywhere else the tag is somebody's own words.
fn without_quotation(reminder: &str) -> String {
    let quoting = reminder.split_once(&format!("<{QUOTE_TAG}>")).filter(|(before, _)| before.contains(PROMPT_CONTEXT));
    let around = quoting.and_then(|(before, rest)| {
        let (_, after) = rest.rsplit_once(&format!("</{QUOTE_TAG}>"))?;
        Some([before, after].concat())
    });
    around.as_deref().unwrap_or(reminder).trim().to_owned()
}
