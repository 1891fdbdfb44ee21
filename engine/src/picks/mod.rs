//! The model's picks: the passages that it says it would miss, each named by its first and last words.
//!
//! An answer is untrusted text. It is only ever searched for, so none of its own words can enter a history.

mod answer;
mod find;
mod letters;
mod question;

pub(crate) use find::find;
pub use find::{Found, MAX_PICKS};
pub use question::QUESTION_TAG;
pub(crate) use question::{is_stale, newest_seen, question};
