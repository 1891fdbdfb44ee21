//! Splits a very long line, such as JSON on one line, into pieces that can be kept apart.

/// A line up to this long is a paragraph, and stays or goes whole.
const LONG_LINE_BYTES: usize = 1_500;
const PIECE_BYTES: usize = 400;
/// Where a piece may end, the best first: between records, at an escaped line break, a sentence, a field, a word.
const SEAMS: [&str; 6] = ["},", "\\n", ". ", ",", ";", " "];

/// The line's pieces in order. An ordinary line is one piece.
pub(super) fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let is_long = line.len() > LONG_LINE_BYTES;
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        if !is_long || text.len() <= PIECE_BYTES * 3 / 2 {
            return Some(text);
        }
        let least = text.floor_char_boundary(PIECE_BYTES / 2);
        let most = text.floor_char_boundary(PIECE_BYTES);
        let seam = SEAMS.iter().find_map(|seam| Some(least + text[least..most].rfind(seam)? + seam.len()));
        let (piece, after) = text.split_at(seam.unwrap_or(most));
        rest = Some(after);
        Some(piece)
    })
}
