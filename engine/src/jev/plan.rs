//! Splits the questions into requests that fit Jev's limits.

use serde_json::{Value, json};

use super::state::{self, Entry, FRAME_TOKENS, Json, Stage, Task};
use crate::conversation::Conversation;
use crate::judgement::Scores;
use crate::options::Options;

/// The most requests that one compaction makes. The oldest calls beyond them are judged locally.
pub const MAX_REQUESTS: usize = 24;
/// What the service adds to every request, with the model's name and the outer keys.
const REQUEST_TOKENS: usize = 300;
/// The newest entries, which every window shows.
const NEWEST_ENTRIES: usize = 6;

/// One request for `POST /v1/systemone`.
#[derive(Clone, Debug)]
pub struct Request {
    /// The JSON to send.
    pub body: String,
    pub estimated_tokens: usize,
    /// Each call that it asks about: its name in the question keys, and its `tool_use_id`.
    pub(super) calls: Vec<(String, String)>,
}

/// The limits are too small for even the task and one call.
#[derive(Debug, thiserror::Error)]
#[error("the conversation cannot be fitted to maxStateTokens and maxRequestTokens")]
pub struct Unfittable;

/// Everything that Jev may be told about a conversation, with secrets masked.
pub struct Interview<'a> {
    options: &'a Options,
    task: Task,
    entries: Vec<Entry>,
}

struct Limits {
    state: usize,
    request: usize,
    requests: usize,
}

/// The questions of one request.
#[derive(Default)]
struct Batch<'a> {
    asked: Vec<(&'a Entry, Json)>,
    tokens: usize,
}

impl<'a> Batch<'a> {
    fn add(&mut self, entry: &'a Entry, questions: Json) {
        self.tokens += questions.tokens;
        self.asked.push((entry, questions));
    }
}

impl<'a> Interview<'a> {
    pub(crate) fn about(conversation: &Conversation, options: &'a Options, instructions: Option<&str>) -> Self {
        Self { options, task: Task::new(conversation, instructions), entries: state::entries(conversation) }
    }

    /// The requests for every cuttable call, newest calls first.
    pub fn requests(&self) -> Result<Vec<Request>, Unfittable> {
        self.plan(self.options.max_request_tokens, MAX_REQUESTS, &Scores::new())
    }

    /// At most `requests` requests of at most `tokens` each, for the calls that have no score yet.
    pub fn plan(&self, tokens: usize, requests: usize, answered: &Scores) -> Result<Vec<Request>, Unfittable> {
        // The state leaves at least a sixth of a request to the questions.
        let state = self.options.max_state_tokens.min(tokens - tokens / 6);
        let limits = Limits { state, request: tokens.saturating_sub(REQUEST_TOKENS), requests };
        let is_open = |entry: &Entry| entry.asked.as_ref().is_some_and(|id| !answered.contains_key(id));
        let task = self.task.within(limits.state / 5);
        let whole = self.on_one_state(&task, &limits, is_open);
        // If the whole conversation barely fits, few questions fit beside it. Windows may then cover more calls.
        let asked = |requests: &Vec<Request>| requests.iter().map(|request| request.calls.len()).sum::<usize>();
        let open = self.entries.iter().filter(|entry| is_open(entry)).count();
        let is_enough = whole.as_ref().is_some_and(|requests| asked(requests) == open);
        let windows = if is_enough { None } else { self.in_windows(&task, &limits, is_open) };
        windows.into_iter().chain(whole).max_by_key(asked).ok_or(Unfittable)
    }

    fn on_one_state(&self, task: &Json, limits: &Limits, is_open: impl Fn(&Entry) -> bool) -> Option<Vec<Request>> {
        let fixed = task.tokens + FRAME_TOKENS;
        let (stages, tokens) = state::fit(&self.entries, limits.state.checked_sub(fixed)?)?;
        let room = limits.request.checked_sub(fixed + tokens)?;
        let mut batches: Vec<Batch> = Vec::new();
        for entry in self.entries.iter().rev().filter(|entry| is_open(entry)) {
            let questions = questions(entry);
            if questions.tokens > room {
                return None;
            }
            if batches.last().is_none_or(|batch| batch.tokens + questions.tokens > room) {
                if batches.len() == limits.requests {
                    break;
                }
                batches.push(Batch::default());
            }
            batches.last_mut()?.add(entry, questions);
        }
        let state = state::write(task, self.entries.iter().zip(stages).map(|(entry, stage)| entry.at(stage)));
        Some(batches.iter().map(|batch| self.request(&state, fixed + tokens, batch)).collect())
    }

    /// Plans requests that each ask about one part of the history, and show it with the task and the newest entries.
    fn in_windows(&self, task: &Json, limits: &Limits, is_open: impl Fn(&Entry) -> bool) -> Option<Vec<Request>> {
        let recent_start = self.entries.len().saturating_sub(NEWEST_ENTRIES);
        let recent = &self.entries[recent_start..];
        let (stages, tokens) =
            state::fit(recent, limits.state / 4).or_else(|| state::fit(recent, limits.state * 2 / 3))?;
        let fixed = task.tokens + FRAME_TOKENS + tokens;

        let mut requests = Vec::new();
        let mut end = self.entries.len();
        while let Some(newest) = self.entries[..end].iter().rposition(&is_open) {
            if requests.len() == limits.requests {
                break;
            }
            let mut shown = Vec::new();
            let mut state_tokens = fixed;
            let mut batch = Batch::default();
            for (at, entry) in self.entries[..=newest].iter().enumerate().rev() {
                let questions = is_open(entry).then(|| questions(entry));
                let asked = batch.tokens + questions.as_ref().map_or(0, |questions| questions.tokens);
                let room = limits.state.min(limits.request.saturating_sub(asked)).checked_sub(state_tokens);
                let Some(room) = room else { break };
                if at < recent_start {
                    let forms = [Stage::TextsAbridged, Stage::Collapsed].map(|stage| entry.at(stage));
                    let Some(form) = forms.into_iter().find(|form| form.tokens <= room) else { break };
                    state_tokens += form.tokens;
                    shown.push(form);
                }
                if let Some(questions) = questions {
                    batch.add(entry, questions);
                }
                end = at;
            }
            if batch.asked.is_empty() {
                return None;
            }
            let recent = recent.iter().zip(&stages).map(|(entry, stage)| entry.at(*stage));
            requests.push(self.request(
                &state::write(task, shown.into_iter().rev().chain(recent)),
                state_tokens,
                &batch,
            ));
        }
        Some(requests)
    }

    fn request(&self, state: &str, state_tokens: usize, batch: &Batch) -> Request {
        let asked = || batch.asked.iter().rev();
        let questions = asked().map(|(_, questions)| questions.json.as_str()).collect::<Vec<_>>().join(",");
        let model = Value::from(self.options.model.trim());
        Request {
            body: format!("{{\"model\":{model},\"state\":{state},\"questions\":{{{questions}}}}}"),
            estimated_tokens: REQUEST_TOKENS + state_tokens + batch.tokens,
            calls: asked().filter_map(|(entry, _)| Some((entry.name.clone(), entry.asked.clone()?))).collect(),
        }
    }
}

/// A call's two questions. Each names the tool and target, since Jev loses count in a long list.
fn questions(entry: &Entry) -> Json {
    let name = &entry.name;
    let call = format!("`conversation.{name}` ({})", entry.subject());
    let noul = |instructions: String, yes: &str, no: &str| json!({"type": "noul", "instructions": instructions, "criteria": {"true": yes, "false": no}});
    let keep_call =
        noul(format!("Does {call} still matter for `task`?"), "Work to come builds on it", "Finished or superseded");
    let keep_result = noul(
        format!("Is the full result of {call} needed for `task`?"),
        "Its exact text will be used",
        "Stale or already acted on",
    );
    Json::new(format!("\"call_{name}\":{keep_call},\"result_{name}\":{keep_result}"))
}
