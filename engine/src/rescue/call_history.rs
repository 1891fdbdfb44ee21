//! Every call in order, protected ones included, and what they did to each file.

use foldhash::{HashMap, HashMapExt};
use typed_index_collections::TiVec;

use crate::conversation::{AnyCall, CallId, Conversation};
use crate::hosts::{CallKind, Change, TextKind};
use crate::ids::define_id;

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
        Self { calls, file_ids, files }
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
