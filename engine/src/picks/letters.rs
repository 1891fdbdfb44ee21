//! Reduces a text to the bytes that a model copies reliably, so that a quotation and its source can be compared.

use crate::hosts::Gutter;
use crate::text::lines;

/// Each byte as it is compared, or 0 if it is left out.
const COMPARED_AS: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = b'!';
    while byte < u8::MAX {
        if !matches!(byte, b'"' | b'\'' | b'`' | b'*' | b'\\') {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

/// Text without its case, white space, quotes, emphasis, escapes and line numbers.
#[derive(Default)]
pub(super) struct Letters {
    pub bytes: Vec<u8>,
    /// Where each of the bytes stands in the text that it came from.
    pub offsets: Vec<u32>,
}

impl Letters {
    pub fn add(&mut self, text: &str, gutter: Gutter) {
        let mut end = self.bytes.len();
        self.bytes.resize(end + text.len(), 0);
        self.offsets.resize(end + text.len(), 0);
        for line in lines(text) {
            let content = gutter.split(line).1;
            let start = content.as_ptr().addr() - text.as_ptr().addr();
            let mut previous = 0;
            for (at, &byte) in content.as_bytes().iter().enumerate() {
                let is_escape = (previous == b'\\') & matches!(byte, b'n' | b'r' | b't');
                let letter = COMPARED_AS[usize::from(byte)];
                // Each byte is written, and only one that counts moves the end on. A branch would be far slower.
                self.bytes[end] = letter;
                self.offsets[end] = (start + at) as u32;
                end += usize::from((letter != 0) & !is_escape);
                previous = byte;
            }
        }
        self.bytes.truncate(end);
        self.offsets.truncate(end);
    }
}

pub(super) fn letters_of(quotation: &str) -> Vec<u8> {
    let mut letters = Letters::default();
    letters.add(quotation, Gutter::Bare);
    letters.bytes
}
