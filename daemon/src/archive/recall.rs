//! Finds what a reference leads to.

use std::io;

use fjcd_engine::Reference;
use fjcd_engine::text::one_line;

use crate::store::{Archived, Reader, Store};

/// Why a reference leads nowhere.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RecallError {
    #[error("`{0}` is no reference; copy the 12 characters from the end of a note")]
    Malformed(String),
    #[error("{0} has expired or was purged")]
    Expired(Reference),
    #[error("the archive cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

pub(crate) fn recall(store: &Store, reference: &str) -> Result<Archived, RecallError> {
    // People and models copy the note's closing bracket along with it.
    let bare = reference.trim_matches(|letter: char| !letter.is_ascii_alphanumeric()).to_ascii_lowercase();
    let parsed = Reference::parse(&bare).ok_or_else(|| RecallError::Malformed(one_line(reference, 40)))?;
    Reader::new(store).recall(&bare)?.ok_or(RecallError::Expired(parsed))
}
