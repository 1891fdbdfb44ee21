//! A history as its prompts and calls in order, by which a conversation that goes on from it is known.
//!
//! A *turn* starts at a prompt. No prune changes a prompt, so the turns have the same numbers in every history.

use std::collections::HashMap;

use fjcd_engine::hosts::results::is_api_error;
use fjcd_engine::hosts::user_rows;
use fjcd_engine::note::{Earlier, MARK_CHARS, RECALL_TOOL, SEARCHABLE};
use fjcd_engine::text::{chars, head};
use fjcd_engine::{Role, Row, ToolResult};
use serde::{Deserialize, Serialize};

/// Anthropic gives each call a random id that starts with this.
const ANTHROPIC_ID: &str = "toolu_";
/// A shorter id, such as `t12`, is taken to be a count.
const SHORTEST_RANDOM_ID: usize = 12;
/// Two lists of steps are compared from one of the first few of either, since a host may add or hide some at the start.
const MOST_STEPS_SKIPPED: usize = 4;
const MOST_STARTS_TRIED: usize = 16;

/// A hash of a prompt or a call. Its lowest two bits say what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step(u32);

impl Step {
    const PROMPT: u32 = 1;
    /// Only a conversation and its forks have this call.
    const PROOF: u32 = 2;

    fn new(text: &str, kind: u32) -> Self {
        let hash = blake3::hash(text.as_bytes());
        Self(u32::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at])) << 2 | kind)
    }

    fn is(self, kind: u32) -> bool {
        self.0 & kind != 0
    }
}

/// What is needed of a conversation's rows to find its past.
#[derive(Default)]
pub(crate) struct Trail {
    pub(super) steps: Vec<Step>,
    /// The texts that only it and its forks have, oldest first: random ids of calls, or else hashes of its results.
    pub proofs: Vec<String>,
    /// Strangers may then share the first proofs.
    pub has_counted_ids: bool,
    /// The references in the notices that follow summaries.
    pub outlines: Vec<String>,
    /// People repeat their prompts, but a model does not write this much twice.
    long_reply: Option<String>,
}

/// How far a conversation has followed an earlier history.
pub(super) struct Overlap {
    /// The number of that history's turns that the conversation has in full. `None` if it has all of them.
    pub turns: Option<u32>,
    /// How many more turns come before the shared part in that history than in the conversation.
    pub shift: i32,
}

impl Trail {
    pub fn new<'a>(rows: impl IntoIterator<Item = &'a Row> + Clone) -> Self {
        let results = rows.clone().into_iter().flat_map(Row::results);
        let results: HashMap<&str, &ToolResult> = results.map(|result| (&*result.tool_use_id, result)).collect();
        let mut trail = Self::default();
        let (mut all_results, mut has_note) = (blake3::Hasher::new(), false);
        for row in rows {
            if starts_a_turn(row) {
                let words: String = head(row.text.trim_start(), MARK_CHARS).split_whitespace().collect();
                trail.steps.push(Step::new(&words, Step::PROMPT));
            } else if row.text.starts_with(SEARCHABLE) {
                trail.outlines.extend(row.text.trim_end().trim_end_matches(']').rsplit(' ').next().map(str::to_owned));
            } else if trail.long_reply.is_none() && row.role == Role::Assistant && !is_api_error(&row.text) {
                trail.long_reply =
                    Some(head(&row.text, MARK_CHARS)).filter(|it| chars(it) == MARK_CHARS).map(Into::into);
            }
            for call in &row.tool_uses {
                if is_random(&call.tool_use_id) {
                    trail.steps.push(Step::new(&call.tool_use_id, Step::PROOF));
                    trail.proofs.push(call.tool_use_id.clone());
                    continue;
                }
                // Strangers may make the same call, so it takes all results so far, with a note among them.
                let result = results.get(&*call.tool_use_id).copied();
                let text = result.map_or("", |result| &result.text);
                has_note |=
                    text.contains(RECALL_TOOL) || Earlier::find(call, result).is_some_and(|it| it.reference.is_some());
                trail.steps.push(Step::new(text, 0));
                let so_far = all_results.update(text.as_bytes()).finalize();
                trail.proofs.extend(has_note.then(|| format!("{:.32}", so_far.to_hex().as_str())));
                trail.has_counted_ids = true;
            }
        }
        trail
    }

    /// The few texts under which a pack is listed for its forks to find.
    pub fn marks(&self) -> impl Iterator<Item = &String> {
        self.proofs.first().into_iter().chain(&self.long_reply).chain(&self.outlines)
    }

    /// `None` if the conversation does not go on from the history with these steps.
    pub(super) fn overlap(&self, earlier: &[Step]) -> Option<Overlap> {
        let now = &self.steps;
        let places = |steps: &[Step], step: Step| -> Vec<usize> {
            (0..steps.len()).filter(|at| steps[*at] == step).take(MOST_STARTS_TRIED).collect()
        };
        let mut starts = Vec::new();
        for at in 0..MOST_STEPS_SKIPPED {
            starts.extend(earlier.get(at).into_iter().flat_map(|step| places(now, *step)).map(|own| (at, own)));
            starts.extend(now.get(at).into_iter().flat_map(|step| places(earlier, *step)).map(|other| (other, at)));
        }
        let runs = starts.into_iter().filter_map(|(start, own_start)| {
            let length = earlier[start..].iter().zip(&now[own_start..]).take_while(|(one, other)| one == other).count();
            // In the middle of a history, a prompt such as "go on" says nothing.
            let is_sure = start == 0 || earlier[start..start + length].iter().any(|step| step.is(Step::PROOF));
            is_sure.then_some((start + length, start, own_start))
        });
        let (end, start, own_start) = runs.min_by_key(|(end, start, own)| (std::cmp::Reverse(*end), *start, *own))?;
        let ends_a_turn = |steps: &[Step], at: usize| steps.get(at).is_none_or(|next| next.is(Step::PROMPT));
        let is_last_turn_whole = ends_a_turn(earlier, end) && ends_a_turn(now, own_start + end - start);
        let turns = prompts(&earlier[..end]).saturating_sub(u32::from(!is_last_turn_whole));
        let shift = prompts(&earlier[..start]) as i32 - prompts(&now[..own_start]) as i32;
        Some(Overlap { turns: (end < earlier.len()).then_some(turns), shift })
    }
}

fn prompts(steps: &[Step]) -> u32 {
    steps.iter().filter(|step| step.is(Step::PROMPT)).count() as u32
}

/// For each row, how many turns have started by its end.
pub(crate) fn turns_by_row(rows: &[Row]) -> Vec<u32> {
    let count = |turns: &mut u32, row: &Row| {
        *turns += u32::from(starts_a_turn(row));
        Some(*turns)
    };
    rows.iter().scan(0, count).collect()
}

/// It goes by the start of the text alone, which is all that a search sends.
fn starts_a_turn(row: &Row) -> bool {
    row.role == Role::User && user_rows::opens_a_turn(row.text.trim_start())
}

/// An id such as `call_0` or `functions.Bash:0` is only a count, which every conversation of that client has.
fn is_random(id: &str) -> bool {
    let stem = id.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_word_or_count = |part: &str| part.parse::<u16>().is_ok() || part.chars().all(char::is_alphabetic);
    let is_word = |stem: &str| stem.split(|letter: char| !letter.is_ascii_alphanumeric()).all(is_word_or_count);
    let ends_in_count = id[stem.len()..].parse::<u32>().is_ok() && !stem.ends_with(char::is_alphabetic);
    id.starts_with(ANTHROPIC_ID) || (id.len() >= SHORTEST_RANDOM_ID && !(ends_in_count && is_word(stem)))
}
