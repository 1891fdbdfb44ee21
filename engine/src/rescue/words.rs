//! Splits text into the words that rescue counts.

use crate::hosts::Gutter;

/// Shorter words say too little about what a line is for.
const LEAST_BYTES: usize = 4;
/// A longer run is encoded data, which nobody types again.
const MOST_BYTES: usize = 200;
/// Shorter lines, such as a closing brace, are too common to say where an edit will fall.
pub(crate) const LEAST_LINE_BYTES: usize = 12;

const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] =
            (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'-' | b'.' | b'/' | b'@' | b'~');
        byte += 1;
    }
    table
};

/// Calls `found` with each path, and with each word outside a path.
pub(crate) fn each_word<'a>(text: &'a str, mut found: impl FnMut(&'a str)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        let mut has_slash = false;
        let mut has_joint = false;
        while let Some(&byte) = bytes.get(at).filter(|byte| IN_WORD[usize::from(**byte)]) {
            has_slash |= byte == b'/';
            has_joint |= matches!(byte, b'.' | b'@' | b'~' | b'-');
            at += 1;
        }
        if at - start >= LEAST_BYTES {
            let run = &text[start..at];
            let mut offer = |word: &'a str| {
                if (LEAST_BYTES..=MOST_BYTES).contains(&word.len()) {
                    found(word);
                }
            };
            if has_slash {
                // The two slashes of a URL are no part of the path behind them.
                offer(
                    run.strip_prefix('/')
                        .filter(|rest| rest.starts_with('/'))
                        .unwrap_or(run)
                        .trim_end_matches(['.', '-', '/']),
                );
            } else if has_joint {
                for word in run.split(['.', '@', '~']) {
                    offer(word.trim_matches('-'));
                }
            } else {
                offer(run);
            }
        }
        at += 1;
    }
}

/// Whether a word is a path, an identifier or an id: something that cannot be guessed.
pub(crate) fn is_name(word: &str) -> bool {
    let bytes = word.as_bytes();
    let is_marked = || bytes.iter().any(|byte| matches!(byte, b'/' | b'_' | b'0'..=b'9'));
    match bytes.len() {
        8.. => is_marked() || bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()),
        5.. => bytes.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}

/// The other names that a path contains: its parent folders, its suffixes, and its words.
pub(crate) fn parts_of_path(path: &str) -> impl Iterator<Item = &str> {
    let slashes = path.match_indices('/').map(|(at, _)| at);
    let ends = slashes.flat_map(|at| [&path[..at], &path[at..], &path[at + 1..]]).filter(|part| part.contains('/'));
    ends.chain(path.split(['/', '.', '@'])).filter(|part| part.len() >= LEAST_BYTES && part.len() < path.len())
}

/// A file's name without its folders and extensions.
pub(crate) fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_start_matches('.');
    name.split('.').next().unwrap_or(name)
}

/// A line without its number and indentation, so that it compares equal in a read, a write and an edit.
pub(crate) fn bare(line: &str, gutter: Option<Gutter>) -> &str {
    without_number(line, gutter).trim_ascii()
}

/// Strips a line's number. Without a known gutter it tries a number and a tab, as `cat -n` prints them.
pub(crate) fn without_number(line: &str, gutter: Option<Gutter>) -> &str {
    gutter.unwrap_or(Gutter::Tab).split(line).1
}
