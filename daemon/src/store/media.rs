//! Images and documents in a pack. Each is an entry of its own, named `REF/1`, `REF/2` and so on after the entry that
//! it belongs to. Its input is a [`Description`], and its result the file in base64, or empty if that was left out.
//!
//! Being ordinary entries, they are shared, moved and erased like any text.

use std::io;

use fjcd_client::wire::Media;
use fjcd_engine::Reference;
use fjcd_engine::note::RECALL_TOOL;
use serde::{Deserialize, Serialize};

use super::reader::Reader;

/// The tool name that these entries are stored under. Every release skips that tool in searches and hints.
pub(super) const TOOL: &str = RECALL_TOOL;

#[derive(Serialize, Deserialize)]
struct Description {
    media_type: String,
    bytes: u64,
}

/// An image or document on its way into the archive.
pub(crate) struct MediaItem<'a> {
    /// The entry that it belongs to.
    pub owner: Reference,
    /// Its place among that entry's files, from 1.
    pub number: usize,
    pub file: &'a Media,
}

impl MediaItem<'_> {
    pub(super) fn name(&self) -> String {
        name(&self.owner.to_string(), self.number)
    }

    pub(super) fn description(&self) -> io::Result<String> {
        let description = Description { media_type: self.file.media_type.clone(), bytes: self.file.bytes };
        Ok(serde_json::to_string(&description)?)
    }

    pub(super) fn data(&self) -> &str {
        self.file.data.as_deref().unwrap_or_default()
    }
}

fn name(owner: &str, number: usize) -> String {
    format!("{owner}/{number}")
}

/// The reference that an entry's name starts with.
pub(super) fn owner(name: &str) -> &str {
    name.split_once('/').map_or(name, |(owner, _)| owner)
}

/// The endless sequence `REF`, `REF/1`, `REF/2`: an entry's name, and the names that its files would have.
pub(super) fn names_from(owner: &str) -> impl Iterator<Item = String> {
    std::iter::once(owner.to_owned()).chain((1..).map(|number| name(owner, number)))
}

impl Reader<'_> {
    /// The images and documents of the entry with this reference.
    pub fn media(&mut self, owner: &str) -> io::Result<Vec<Media>> {
        let mut media = Vec::new();
        while let Some(archived) = self.recall(&name(owner, media.len() + 1))? {
            let description: Description = serde_json::from_value(archived.input)?;
            let data = Some(archived.result).filter(|data| !data.is_empty());
            media.push(Media {
                media_type: description.media_type,
                bytes: description.bytes,
                data,
                ..Media::default()
            });
        }
        Ok(media)
    }
}
