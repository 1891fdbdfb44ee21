//! Every call in order, protected ones included, and what they did to each file.

use foldhash::{HashMap, HashMapExt, HashSet};
use typed_index_collections::{TiVec, ti_vec};

use super::command_output::ends_in_failure;
use crate::conversation::shell::{self, Check, Purpose};
use crate::conversation::{AnyCall, CallId, Conversation};
use crate::hosts::user_rows;
use crate::hosts::{CallKind, Change, TextKind, is_prose_file};
use crate::ids::define_id;
use crate::text::head;

/// A call counts as reading the task only if it comes within this many calls of the prompt, or is a file's only read.
const TASK_WITHIN_CALLS: usize = 6;

define_id! {
    /// A file's place among those that calls name.
    pub(super) FileId
}

/// What the calls did to one file.
pub(super) struct FileHistory<'a> {
    pub path: &'a str,
    pub reads: u32,
    pub changes: u32,
    pub last_call: CallId,
    pub last_change: Option<CallId>,
    /// The last call that read or wrote all of it.
    pub last_shown_whole: Option<CallId>,
}

pub(super) struct CallHistory<'c, 'a> {
    pub calls: &'c TiVec<CallId, AnyCall<'a>>,
    /// The file that each call names.
    pub file_ids: TiVec<CallId, Option<FileId>>,
    files: TiVec<FileId, FileHistory<'a>>,
    /// What each call is for, if it runs a command or its name tells.
    pub purposes: TiVec<CallId, Purpose<'a>>,
    /// Whether each call is the last run of some test, build or lint.
    pub is_newest_check: TiVec<CallId, bool>,
    /// How many calls came between each call and the prompt before it.
    pub calls_after_prompt: TiVec<CallId, usize>,
    pub prompts_since: TiVec<CallId, usize>,
    /// For the last run of each program, how often it has been run. Zero for all other calls.
    pub runs_if_last: TiVec<CallId, usize>,
    /// Whether the prompt before each call names its file, issue or address.
    pub named_by_prompt: TiVec<CallId, bool>,
}

impl<'c, 'a> CallHistory<'c, 'a> {
    pub fn new(conversation: &'c Conversation<'a>) -> Self {
        let calls = &conversation.all_calls;
        let mut files = TiVec::new();
        let mut file_ids = TiVec::with_capacity(calls.len());
        let mut by_path: HashMap<&str, FileId> = HashMap::new();
        for (id, call) in calls.iter_enumerated() {
            let Some(path) = call.info.file else {
                file_ids.push(None);
                continue;
            };
            let file_id = *by_path.entry(path).or_insert_with(|| {
                files.push_and_get_key(FileHistory {
                    path,
                    reads: 0,
                    changes: 0,
                    last_call: id,
                    last_change: None,
                    last_shown_whole: None,
                })
            });
            file_ids.push(Some(file_id));
            let file = &mut files[file_id];
            file.last_call = id;
            if matches!(call.info.kind, CallKind::ReadFile { .. }) {
                file.reads += 1;
            }
            if call.changed_a_file() {
                file.changes += 1;
                file.last_change = Some(id);
            }
            if shows_a_whole_file(call) {
                file.last_shown_whole = Some(id);
            }
        }
        let purpose = |call: &AnyCall<'a>| match call.info.kind {
            CallKind::RunCommand { command } => shell::purpose(command),
            CallKind::Other => shell::purpose_of_tool(&call.tool_use.tool),
            _ => Purpose::default(),
        };
        let mut history = Self {
            calls,
            file_ids,
            files,
            purposes: calls.iter().map(purpose).collect(),
            is_newest_check: ti_vec![false; calls.len()],
            calls_after_prompt: TiVec::with_capacity(calls.len()),
            prompts_since: TiVec::with_capacity(calls.len()),
            runs_if_last: ti_vec![0; calls.len()],
            named_by_prompt: TiVec::with_capacity(calls.len()),
        };
        history.find_newest_checks();
        history.count_runs();
        history.relate_to_prompts(conversation);
        history
    }

    /// Marks the last run of each check, and any failure whose scope was not run again. Other passes do not fix it.
    fn find_newest_checks(&mut self) {
        let mut runners = HashSet::default();
        let mut scopes = HashSet::default();
        for (id, purpose) in self.purposes.iter_enumerated().rev().filter(|(id, _)| !self.calls[*id].was_refused()) {
            let call = &self.calls[id];
            for check in &purpose.checks {
                let ran_whole = |folder| scopes.contains(&Check { scope: (folder, None), ..*check });
                let is_replaced = ran_whole(check.scope.0) || ran_whole(None) || !scopes.insert(*check);
                let failed = || call.failed() || call.result.is_some_and(|result| ends_in_failure(&result.text));
                self.is_newest_check[id] |= runners.insert(check.runner) || (!is_replaced && failed());
            }
        }
    }

    fn count_runs(&mut self) {
        let mut last_runs = HashMap::new();
        for (id, purpose) in self.purposes.iter_enumerated().filter(|(id, _)| !self.calls[*id].failed()) {
            let Some(program) = purpose.program else { continue };
            let earlier = last_runs.insert(program, id).map_or(0, |last| std::mem::take(&mut self.runs_if_last[last]));
            self.runs_if_last[id] = earlier + 1;
        }
    }

    fn relate_to_prompts(&mut self, conversation: &Conversation) {
        let mut prompt_words: HashSet<&str> = HashSet::default();
        let mut calls_since = 0;
        let up_to_last_call = &conversation.rows[..self.calls.last().map_or(0, |call| call.row + 1)];
        let mut prompts_left = up_to_last_call.iter().filter(|row| user_rows::gives_a_task(row)).count();
        for (at, row) in up_to_last_call.iter().enumerate() {
            if user_rows::gives_a_task(row) {
                prompt_words = pointers(&row.text).collect();
                calls_since = 0;
                prompts_left -= 1;
            }
            for id in conversation.calls_in(&(at..at + 1)) {
                let target = self.calls[id].info.target;
                let is_named = match self.calls[id].info.file {
                    Some(_) => target.rsplit(['/', '\\']).next().is_some_and(|name| prompt_words.contains(name)),
                    None => pointers(head(target.split("2>").next().unwrap_or(target), 200))
                        .any(|word| prompt_words.contains(word)),
                };
                self.named_by_prompt.push(is_named);
                self.calls_after_prompt.push(calls_since);
                self.prompts_since.push(prompts_left);
                calls_since += 1;
            }
        }
    }

    /// Whether the result came from somewhere other than the disk, so that it may not be possible to get it again.
    pub fn is_fetched(&self, call: CallId) -> bool {
        self.purposes[call].fetches || self.calls[call].info.kind == CallKind::Other
    }

    /// Whether it read the issue, page or document that the prompt just before it pointed to.
    pub fn states_the_task(&self, call: CallId) -> bool {
        let info = &self.calls[call].info;
        let only_looks = self.purposes[call].program.is_none() && !matches!(info.kind, CallKind::ChangeFile(_));
        let reads_a_document = only_looks && is_prose_file(info.target) && !self.is_superseded(call);
        let is_only_read = reads_a_document && self.file(call).is_some_and(|file| file.reads == 1);
        self.named_by_prompt[call]
            && (self.calls_after_prompt[call] < TASK_WITHIN_CALLS || is_only_read)
            && (self.is_fetched(call) || reads_a_document)
    }

    /// How many calls came after this one.
    pub fn age(&self, call: CallId) -> f32 {
        (self.calls.len() - usize::from(call) - 1) as f32
    }

    /// How many calls came after this row.
    pub fn age_of_row(&self, row: usize) -> f32 {
        (self.calls.len() - self.calls.raw.partition_point(|call| call.row < row)) as f32
    }

    pub fn file(&self, call: CallId) -> Option<&FileHistory<'a>> {
        self.file_ids[call].map(|file| &self.files[file])
    }

    /// Whether it is a read of a file that changed later.
    pub fn is_stale(&self, call: CallId) -> bool {
        self.calls[call].text_kind(None) == TextKind::Read
            && self.file(call).is_some_and(|file| file.last_change > Some(call))
    }

    /// Whether a later call shows all of its file.
    pub fn is_superseded(&self, call: CallId) -> bool {
        self.file(call).is_some_and(|file| file.last_shown_whole > Some(call))
    }
}

fn shows_a_whole_file(call: &AnyCall) -> bool {
    match call.info.kind {
        _ if call.failed() => false,
        CallKind::ChangeFile(Change::Whole(_)) => true,
        // A read of a file that has not changed only points to the earlier one, in one line.
        CallKind::ReadFile { is_partial: false } => call.result.is_some_and(|result| result.text.contains('\n')),
        _ => false,
    }
}

/// The words by which a text can point to something: the names of files, and numbers or keys such as `47` and `ENG-47`.
fn pointers(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter));
    let is_pointer = |word: &&str| word.contains('.') || word.contains(|letter: char| letter.is_ascii_digit());
    words.map(|word| word.trim_matches(['.', '-'])).filter(is_pointer)
}
