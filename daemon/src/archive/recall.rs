//! Finds what a reference leads to.

use std::io;

use fjcd_client::wire::Media;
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
    #[error("{0} is not in the part of the archive that this fjcd can read; the rest needs a newer fjcd")]
    NeedsNewer(Reference),
    #[error("the archive cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

/// The entry, with its images and documents.
pub(crate) fn recall(store: &Store, reference: &str) -> Result<(Archived, Vec<Media>), RecallError> {
    // People and models copy the note's closing bracket along with it.
    let bare = reference.trim_matches(|letter: char| !letter.is_ascii_alphanumeric()).to_ascii_lowercase();
    let parsed = Reference::parse(&bare).ok_or_else(|| RecallError::Malformed(one_line(reference, 40)))?;
    let mut reader = Reader::new(store);
    match reader.recall(&bare)? {
        Some(archived) => Ok((archived, reader.media(&bare)?)),
        None if store.newer_packs()? > 0 => Err(RecallError::NeedsNewer(parsed)),
        None => Err(RecallError::Expired(parsed)),
    }
}
