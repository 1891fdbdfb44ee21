//! What goes into the archive, and the ways in which it comes back out.

mod contents;
mod file_history;
mod hint;
mod hint_calls;
mod hint_lines;
mod lines;
mod long_lines;
mod media;
mod order;
mod other_sessions;
mod past;
mod prompt_names;
mod quote;
mod rank;
mod recall;
mod scan;
mod search;
mod sessions;
mod terms;
mod tool;

pub(crate) use contents::{of_everything, of_prune};
pub(crate) use hint::hint;
pub(crate) use hint_calls::HintCache;
pub(crate) use past::{Conversation, LookupError};
pub(crate) use recall::{RecallError, recall};
pub(crate) use search::{Searched, search};
pub(crate) use sessions::{SessionError, complete_session_id, purge};
pub(crate) use tool::answer_tool;
