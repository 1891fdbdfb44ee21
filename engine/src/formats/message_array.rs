//! An array of Anthropic or OpenAI messages: to rows, and back with everything that rows cannot hold.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::error::{MAX_MESSAGES, ReadError};
use super::message::{Cut, Message, PartRows, items};
use super::{anthropic_messages, anthropic_rules, call_ids, openai_messages, openai_turns, other_shapes};
use crate::row::{Needed, Row, Slot};

/// Whose shape an array has. One with nothing but text is the same in both.
#[derive(Clone, Copy, Debug)]
enum Api {
    Anthropic,
    OpenAi,
}

/// An array of Anthropic messages or of OpenAI chat messages, with the row that each of their parts became.
#[derive(Debug)]
pub struct MessageArray {
    api: Api,
    messages: Vec<Message>,
    part_rows: Vec<PartRows>,
    /// The id in the messages of each call that has another in the rows.
    own_ids: HashMap<String, String>,
}

impl MessageArray {
    pub(super) fn read(array: Vec<Value>) -> Result<(Self, Vec<Row>), ReadError> {
        let refuse = |index: usize, problem: &str| ReadError::Malformed(format!("messages[{index}]: {problem}"));
        let message = |(index, json)| Message::from_json(json).map_err(|problem| refuse(index, problem));
        let messages: Vec<Message> = array.into_iter().enumerate().map(message).collect::<Result<_, _>>()?;
        let api = api_of(&messages)?;

        let live_start = anthropic_rules::live_start(&messages);

        let mut rows = Vec::new();
        let mut part_rows = Vec::new();
        for (index, message) in messages.iter().enumerate() {
            if message.field("tool_calls").is_some_and(|calls| !calls.is_array()) {
                return Err(refuse(index, "tool_calls must be an array"));
            }
            let parts = match api {
                Api::Anthropic => anthropic_messages::rows(message),
                Api::OpenAi => openai_messages::rows(message),
            };
            let mut parts = parts.map_err(|problem| refuse(index, problem))?;
            // A prompt that is only an image still parts two replies.
            if message.role == "user" && !parts.is_empty() && parts.iter().all(Option::is_none) {
                parts[0] = Some(Row::user(""));
            }
            let mut indices = Vec::new();
            for (at, row) in parts.into_iter().enumerate() {
                let mut row = row.filter(|_| (index, at) >= live_start);
                // Rows know only two roles, and what the application says is no prompt of the person's.
                if let (Some(row), "system" | "developer") = (&mut row, message.role.as_str()) {
                    row.is_meta = Some(true);
                }
                indices.push(row.is_some().then_some(rows.len()));
                rows.extend(row);
            }
            part_rows.push(indices);
            if rows.len() > MAX_MESSAGES {
                return Err(ReadError::TooManyMessages);
            }
        }
        if rows.iter().all(|row| row.tool_uses.is_empty()) {
            other_shapes::check_no_unknown_calls(&messages)?;
        }
        let own_ids = call_ids::make_unique(&mut rows);
        let array = Self { api, messages, part_rows, own_ids };
        array.protect(&mut rows);
        Ok((array, rows))
    }

    /// Marks the results that the array needs.
    fn protect(&self, rows: &mut [Row]) {
        let Self { messages, part_rows, .. } = self;
        match self.api {
            Api::Anthropic => {
                mark(anthropic_rules::protected_results(messages, part_rows), rows, Needed::Whole);
                mark(anthropic_rules::results_beside_system(messages, part_rows, rows), rows, Needed::Call);
            }
            Api::OpenAi => {
                mark(openai_messages::protected_results(messages, part_rows), rows, Needed::Whole);
                mark(openai_messages::results_of_signed_calls(messages, part_rows, rows), rows, Needed::Call);
                mark(openai_turns::results_that_part_turns(messages, part_rows, rows), rows, Needed::Call);
            }
        }
        mark(anthropic_rules::results_with_cache_mark(messages, part_rows, rows), rows, Needed::Call);
    }

    /// Each content block, with the id that `rows` have for its call if it is a `tool_result`.
    pub fn blocks<'a>(&'a self, rows: &'a [Row]) -> impl Iterator<Item = (&'a Value, Option<&'a str>)> {
        self.messages.iter().zip(&self.part_rows).flat_map(move |(message, parts)| {
            let id = move |at: usize| Some(rows[(*parts.get(at)?)?].results().first()?.tool_use_id.as_str());
            let blocks = items(&message.content).iter().enumerate();
            blocks.map(move |(at, block)| (block, id(at).filter(|_| block["type"] == "tool_result")))
        })
    }

    /// The id that a call of the rows has in the messages. The two differ where the messages repeat an id.
    pub fn own_id<'a>(&'a self, id: &'a str) -> &'a str {
        self.own_ids.get(id).map_or(id, String::as_str)
    }

    /// How many messages end before this row, with any that cannot do without those. `None` if that is all of them:
    /// even the newest message can need an old one, as when it cites a document.
    pub fn count_before(&self, row: usize) -> Option<usize> {
        let has_older_row = |rows: &PartRows| rows.iter().flatten().next_back().is_some_and(|last| *last < row);
        let older = self.part_rows.iter().rposition(has_older_row).map_or(0, |last| last + 1);
        let count = match self.api {
            Api::Anthropic => anthropic_rules::next_clean_split(&self.messages, older),
            Api::OpenAi => older,
        };
        (count < self.messages.len()).then_some(count)
    }

    /// Takes out the oldest messages.
    pub fn remove_first(&mut self, count: usize) {
        self.part_rows.drain(..count);
        self.messages.drain(..count);
    }

    /// Makes the same cuts in the messages that `slots` makes in their `rows`.
    pub fn pruned(self, rows: &[Row], slots: &[Slot]) -> Vec<Message> {
        let left = Left::new(slots);
        let cut = |index: Option<usize>| index.map_or(Cut::None, |index| left.cut_of(index, &rows[index]));
        let cuts = self.part_rows.into_iter().map(|parts| parts.into_iter().map(cut).collect());
        let messages = self.messages.into_iter().zip(cuts);
        match self.api {
            Api::Anthropic => anthropic_messages::pruned(messages),
            Api::OpenAi => openai_turns::joined(messages.map(openai_messages::pruned)),
        }
    }
}

fn mark(result_rows: Vec<usize>, rows: &mut [Row], needed: Needed) {
    for row in result_rows {
        for result in rows[row].tool_results.iter_mut().flatten() {
            result.needed.get_or_insert(needed);
        }
    }
}

fn api_of(messages: &[Message]) -> Result<Api, ReadError> {
    let is_tool_block = |block: &Value| block["type"] == "tool_use" || block["type"] == "tool_result";
    let anthropic = messages.iter().position(|message| items(&message.content).iter().any(is_tool_block));
    match (anthropic, messages.iter().position(openai_messages::is_distinctive)) {
        (Some(anthropic), Some(openai)) => Err(other_shapes::mixed(&format!(
            "messages[{anthropic}] is an Anthropic message and messages[{openai}] an OpenAI chat message"
        ))),
        (None, Some(_)) => Ok(Api::OpenAi),
        (_, None) => Ok(Api::Anthropic),
    }
}

/// What a prune left: rows by their index, and the rest by the id of its call.
#[derive(Default)]
struct Left<'a> {
    untouched: HashSet<usize>,
    inputs: HashMap<&'a str, &'a Value>,
    results: HashMap<&'a str, &'a str>,
}

impl<'a> Left<'a> {
    fn new(slots: &'a [Slot]) -> Self {
        let mut left = Self::default();
        for slot in slots {
            match slot {
                Slot::Untouched(row) => {
                    left.untouched.insert(*row);
                }
                Slot::Rebuilt(row) => {
                    left.inputs.extend(row.tool_uses.iter().map(|call| (&*call.tool_use_id, &call.input)));
                    left.results.extend(row.results().iter().map(|result| (&*result.tool_use_id, &*result.text)));
                }
            }
        }
        left
    }

    fn cut_of(&self, index: usize, row: &Row) -> Cut<'a> {
        if self.untouched.contains(&index) {
            return Cut::None;
        }
        if let Some(call) = row.tool_uses.first() {
            return match self.inputs.get(&*call.tool_use_id) {
                Some(input) if **input == call.input => Cut::None,
                Some(input) => Cut::NewInput(input),
                None => Cut::Remove,
            };
        }
        match row.results().first() {
            Some(result) => self.results.get(&*result.tool_use_id).map_or(Cut::Remove, |text| Cut::NewResult(text)),
            None if row.is_thinking() => Cut::Remove,
            None => Cut::None,
        }
    }
}
