//! Chooses which images and documents are archived, and describes those that come back.

use std::collections::{HashMap, HashSet};

use fjcd_client::wire::{MAX_MEDIA_BYTES, MAX_MEDIA_BYTES_PER_COMPACTION, Media};
use fjcd_engine::Reference;
use fjcd_engine::text::one_line;

use crate::store::MediaItem;

/// No result holds more, since the Messages API takes no more in a whole request.
const MAX_FILES_PER_RESULT: usize = 600;

/// The files in the results of these calls, which are given by id.
pub(super) fn of_results<'a>(media: &'a [Media], calls: &HashMap<&str, Reference>) -> Vec<MediaItem<'a>> {
    items(media.iter().filter(|file| file.tool_use_id.is_some()), calls)
}

/// The same, and the files that came with a prompt.
pub(super) fn of_everything<'a>(media: &'a [Media], calls: &HashMap<&str, Reference>) -> Vec<MediaItem<'a>> {
    items(media.iter(), calls)
}

/// Gives each file its entry and decides which fit the size limits, starting with the newest.
fn items<'a>(media: impl Iterator<Item = &'a Media>, calls: &HashMap<&str, Reference>) -> Vec<MediaItem<'a>> {
    let mut counts: HashMap<Reference, usize> = HashMap::new();
    let mut items = Vec::new();
    for file in media {
        let owner = match &file.tool_use_id {
            Some(id) => calls.get(id.as_str()).copied(),
            None => Some(pasted_reference(file)),
        };
        let Some(owner) = owner else { continue };
        let count = counts.entry(owner).or_default();
        *count += 1;
        // The same file, pasted twice, has one reference.
        let most = if file.tool_use_id.is_some() { MAX_FILES_PER_RESULT } else { 1 };
        if *count <= most {
            items.push(MediaItem { owner, number: *count, file, fits: false });
        }
    }

    let mut room = MAX_MEDIA_BYTES_PER_COMPACTION;
    let mut stored = HashSet::new();
    for item in items.iter_mut().rev() {
        let Some(data) = &item.file.data else { continue };
        if stored.contains(data) {
            item.fits = true;
        } else if item.file.bytes <= MAX_MEDIA_BYTES.min(room) {
            item.fits = true;
            room -= item.file.bytes;
            stored.insert(data);
        }
    }
    items
}

/// The reference of a file that came with a prompt.
pub(super) fn pasted_reference(file: &Media) -> Reference {
    let content = file.data.as_deref().or(file.start.as_deref()).unwrap_or_default();
    Reference::of_text(&format!("attachment of {} bytes", file.bytes), content)
}

/// Describes each file in one line. The wording has to suit readers who are shown the file and readers who are not.
pub(super) fn describe(media: &[Media], reference: &str) -> String {
    let mut lines = String::new();
    for (number, file) in (1..).zip(media) {
        let kind = if file.media_type.starts_with("image/") { "Image" } else { "Document" };
        let fate = match file.data {
            Some(_) => format!("is archived; `fjcd recall {reference} --image {number} > FILE` saves it"),
            None => format!("was not archived: {}", file.why_missing()),
        };
        lines += &format!("\n{kind} {number} ({}, {} bytes) {fate}.", one_line(&file.media_type, 40), file.bytes);
    }
    lines
}
