//! Finds a conversation's images and documents, and estimates what they cost.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use fjcd_client::wire::Media;
use fjcd_engine::Files;
use fjcd_engine::formats::Input;
use serde_json::Value;

// The Messages API scales an image down to these two limits, and charges for the pixels that are left.
const MAX_EDGE: f64 = 1_568.0;
const MAX_PIXELS: f64 = 1_150_000.0;
const PIXELS_PER_TOKEN: f64 = 750.0;

// A rough rule for documents: a page takes 100 kB and costs 2,000 tokens.
const PAGE_BYTES: u64 = 100_000;
const PAGE_TOKENS: u64 = 2_000;

/// Enough base64 to get past the metadata that comes before a JPEG's dimensions.
const HEADER_CHARS: usize = 128 << 10;

/// What a message array holds in base64, oldest first. Rows hold none.
pub(super) fn inside(input: &Input) -> Vec<Media> {
    let mut media = Vec::new();
    for (block, call_id) in input.array.iter().flat_map(|array| array.blocks(&input.rows)) {
        if call_id.is_some() {
            let parts = block["content"].as_array().into_iter().flatten();
            media.extend(parts.filter_map(|part| of_block(part, call_id)));
        } else {
            media.extend(of_block(block, None));
        }
    }
    media
}

fn of_block(block: &Value, tool_use_id: Option<&str>) -> Option<Media> {
    let source = &block["source"];
    let (media_type, data) = if source["type"] == "base64" {
        (source["media_type"].as_str().unwrap_or_default(), source["data"].as_str()?)
    } else {
        // OpenAI's parts hold a data URL.
        let url = block["image_url"]["url"].as_str().or(block["file"]["file_data"].as_str())?;
        url.strip_prefix("data:")?.split_once(";base64,")?
    };
    let tool_use_id = tool_use_id.map(str::to_owned);
    Some(Media { tool_use_id, media_type: media_type.into(), data: Some(data.into()), ..Media::default() })
}

/// Sets the size of each file that came whole, so that its weight does not rest on the sender's word.
pub(super) fn measure(media: &mut [Media]) {
    for file in media {
        if let Some(data) = &file.data {
            file.bytes = data.trim_end_matches('=').len() as u64 * 3 / 4;
        }
    }
}

/// The files in each result, by its call's id.
pub(super) fn by_call(media: &[Media]) -> HashMap<String, Files> {
    let mut results: HashMap<String, Files> = HashMap::new();
    for (id, file) in media.iter().filter_map(|file| Some((file.tool_use_id.clone()?, file))) {
        let files = results.entry(id).or_default();
        let data = file.data.as_deref().unwrap_or_default();
        files.tokens = files.tokens.saturating_add(tokens(file));
        files.hash = blake3::Hasher::new().update(files.hash.as_bytes()).update(data.as_bytes()).finalize().to_string();
        files.is_incomplete |= file.data.is_none();
    }
    results
}

fn tokens(file: &Media) -> u64 {
    if !file.media_type.starts_with("image/") {
        // No request holds more than 100 pages.
        return file.bytes.div_ceil(PAGE_BYTES).clamp(1, 100) * PAGE_TOKENS;
    }
    let pixels = dimensions(file).map_or(MAX_PIXELS, |(width, height)| {
        let scale = (MAX_EDGE / width.max(height)).min(1.0);
        (width * scale * height * scale).min(MAX_PIXELS)
    });
    (pixels / PIXELS_PER_TOKEN).ceil() as u64
}

fn dimensions(file: &Media) -> Option<(f64, f64)> {
    let text = file.data.as_ref().or(file.start.as_ref())?.as_bytes();
    let header = BASE64_STANDARD.decode(&text[..text.len().min(HEADER_CHARS)]).ok()?;
    let size = imagesize::blob_size(&header).ok()?;
    Some((size.width as f64, size.height as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn png(width: u32, height: u32) -> Media {
        let header = [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", &width.to_be_bytes()[..], &height.to_be_bytes()].concat();
        Media { media_type: "image/png".into(), start: Some(BASE64_STANDARD.encode(header)), ..Media::default() }
    }

    #[test]
    fn an_image_costs_its_pixels_after_scaling() {
        assert_eq!(tokens(&png(300, 250)), 100);
        assert_eq!(tokens(&png(4000, 3000)), 1534);
        assert_eq!(tokens(&png(3136, 150)), 157);
    }

    #[test]
    fn an_unreadable_image_costs_the_most_and_a_document_goes_by_its_size() {
        let mut file = png(1, 1);
        file.start = Some("not base64 é".into());
        assert_eq!(tokens(&file), 1534);
        file.media_type = "application/pdf".into();
        file.bytes = 250_000;
        assert_eq!(tokens(&file), 6000);
    }
}
