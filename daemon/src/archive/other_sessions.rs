//! What a model may see of text that is not from its own conversation: only its project's, labelled and masked.

use std::time::{Duration, UNIX_EPOCH};

use fjcd_engine::jev::mask::{mask, mask_input};

use crate::store::{Archived, Asker, Past};

/// A model's conversation, as far as it decides what that model is shown.
pub(crate) struct Audience<'a> {
    pub asker: Asker<'a>,
    pub past: &'a Past,
}

impl Audience<'_> {
    /// A caller that names no conversation has only the reference, and gets what `/v1/recall` would give it.
    pub(super) fn is_unnamed(&self) -> bool {
        self.asker.session_id.is_none() && self.asker.project.is_none()
    }

    fn has_seen(&self, archived: &Archived) -> bool {
        self.is_unnamed() || self.past.own.get(&archived.pack).is_some_and(|last| archived.entry.turn <= *last)
    }

    /// Its own session's text may be from a subagent, or from a branch that was rewound.
    fn is_same_session(&self, archived: &Archived) -> bool {
        archived.origin.session_id.as_deref() == self.asker.session_id
    }

    pub(super) fn is_same_project(&self, archived: &Archived) -> bool {
        archived.origin.project.as_deref() == self.asker.project
    }

    /// Says whose text it is, unless it is the conversation's own.
    pub(super) fn label(&self, archived: &Archived) -> Option<String> {
        let whose = match self.is_same_session(archived) {
            _ if self.has_seen(archived) => return None,
            true => "another branch or agent of this session",
            false => "another session, with secrets masked",
        };
        let date = httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(archived.origin.at));
        Some(format!("[{date}, from {whose}]"))
    }

    pub(super) fn needs_mask(&self, archived: &Archived) -> bool {
        !self.has_seen(archived) && !self.is_same_session(archived)
    }
}

pub(super) fn masked(archived: Archived) -> Archived {
    let input = mask_input(&archived.input, &archived.call());
    Archived { input, result: mask(&archived.result).into_owned(), ..archived }
}
