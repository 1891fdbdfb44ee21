//! Joins very short lines, such as a column of numbers, into runs that stay or go together.
//!
//! Ranking takes a few hundred bytes for each line, which would be many times the size of such a text.

use crate::text::lines;

/// A text with more lines than this, which are this short on average, has its lines joined.
const FEW_LINES: usize = 16;
const SHORT_BYTES: usize = 16;
/// A run ends once it is this long. A longer line always stands alone.
const RUN_BYTES: usize = 64;

pub(super) fn are_many(source: &str) -> bool {
    let count = memchr::memchr_iter(b'\n', source.as_bytes()).count();
    count > FEW_LINES && source.len() < count * SHORT_BYTES
}

/// The text's lines in order, with the short ones in runs if they `may_join`.
pub(super) fn runs(source: &str, may_join: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
    let joins = move |line: &str| line.len() < RUN_BYTES && may_join(line);
    let mut lines = lines(source).peekable();
    let mut start = 0;
    std::iter::from_fn(move || {
        let first = lines.next()?;
        let mut end = start + first.len();
        if joins(first) {
            while let Some(next) = lines.next_if(|next| end - start < RUN_BYTES && joins(next)) {
                end += 1 + next.len();
            }
        }
        let run = &source[start..end];
        start = end + 1;
        Some(run)
    })
}
