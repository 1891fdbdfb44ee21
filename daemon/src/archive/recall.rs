//! Finds what a reference leads to.

use std::io;

use fjcd_client::wire::Media;
use fjcd_engine::Reference;
use fjcd_engine::text::one_line;

use super::other_sessions::Audience;
use crate::store::{Archived, Reader, Store};

/// Why a reference leads nowhere.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RecallError {
    #[error("`{0}` is no reference; copy the 12 characters from the end of a note")]
    Malformed(String),
    #[error("{0} is not in the archive: it has expired or was purged, or it is from a preview, which stores nothing")]
    Expired(Reference),
    #[error("{0} is not in the part of the archive that this fjcd can read; the rest needs a newer fjcd")]
    NeedsNewer(Reference),
    #[error("{0} is from another project, whose archive no model is shown")]
    OtherProject(String),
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

/// The same for a model. Several sessions may have archived the same call, so its own conversation's copy comes first.
pub(super) fn recall_for(
    store: &Store,
    reference: &str,
    audience: &Audience,
) -> Result<(Archived, Vec<Media>), RecallError> {
    let (newest, media) = recall(store, reference)?;
    let reference = newest.entry.reference.clone();
    if audience.is_unnamed() || (!audience.needs_mask(&newest) && audience.is_same_project(&newest)) {
        return Ok((newest, media));
    }
    let mut reader = Reader::new(store);
    let related = store.related_packs(audience.asker)?;
    let own = reader.recall_among(&reference, |id| related.contains_key(id))?;
    let in_project = match own {
        Some(own) => Some(own),
        None if audience.asker.project.is_none() => Some(newest).filter(|newest| audience.is_same_project(newest)),
        None => {
            let project = store.packs(audience.asker.project)?;
            reader.recall_among(&reference, |id| project.contains_key(id))?
        }
    };
    in_project.map(|archived| (archived, media)).ok_or(RecallError::OtherProject(reference))
}
