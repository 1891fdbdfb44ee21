//! What goes into the archive, and the ways in which it comes back out.

mod contents;
mod hint;
mod long_lines;
mod media;
mod quote;
mod recall;
mod search;
mod sessions;
mod tool;

pub(crate) use contents::{of_everything, of_prune, outlines, scope_marks};
pub(crate) use hint::hint;
pub(crate) use recall::{RecallError, recall};
pub(crate) use search::search;
pub(crate) use sessions::{SessionError, complete_session_id, purge};
pub(crate) use tool::answer_tool;
