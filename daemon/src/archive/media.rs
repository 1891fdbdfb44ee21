//! Gives images and documents their entries in the archive, and describes those that come back.

use std::collections::HashMap;

use fjcd_client::wire::Media;
use fjcd_engine::Reference;
use fjcd_engine::text::one_line;

use crate::store::MediaItem;

/// The files in the results of these calls, which are given by id.
pub(super) fn of_results<'a>(media: &'a [Media], calls: &HashMap<&str, Reference>) -> Vec<MediaItem<'a>> {
    items(media.iter().filter(|file| file.tool_use_id.is_some()), calls)
}

/// The same, and the files that came with a prompt.
pub(super) fn of_everything<'a>(media: &'a [Media], calls: &HashMap<&str, Reference>) -> Vec<MediaItem<'a>> {
    items(media.iter(), calls)
}

/// Gives each file its entry.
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
        if file.tool_use_id.is_some() || *count == 1 {
            items.push(MediaItem { owner, number: *count, file });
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
            None => "was not archived: it was too large to be sent with its compaction".into(),
        };
        lines += &format!("\n{kind} {number} ({}, {} bytes) {fate}.", one_line(&file.media_type, 40), file.bytes);
    }
    lines
}
