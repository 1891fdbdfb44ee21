//! Tells a command's code from the text that it quotes, line by line.

use std::cell::OnceCell;

use foldhash::HashSet;

use crate::text::lines;

const KEYWORDS: [&str; 13] =
    ["if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", ";;"];

/// What a line of a command is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LineRole {
    /// The shell runs it.
    Code,
    /// Code that opens, goes on with or closes something, so that the command is malformed without it.
    Structure,
    /// The first line of a here-document or a quotation, such as a commit's subject.
    Opening,
    Body,
}

impl LineRole {
    pub fn is_code(self) -> bool {
        matches!(self, Self::Code | Self::Structure)
    }
}

pub(crate) fn roles(command: &str) -> Vec<LineRole> {
    let all_lines: OnceCell<HashSet<&str>> = OnceCell::new();
    let mut roles = Vec::new();
    let mut open_quote = None;
    let mut document_end: Option<&str> = None;
    let mut is_first_of_body = false;
    let mut is_continued = false;
    for line in lines(command) {
        let body_role = if is_first_of_body { LineRole::Opening } else { LineRole::Body };
        is_first_of_body &= line.trim().is_empty();
        if let Some(end) = document_end {
            let is_end = line.trim() == end;
            roles.push(if is_end { LineRole::Structure } else { body_role });
            document_end = document_end.filter(|_| !is_end);
            continue;
        }
        let quote_before = open_quote;
        open_quote = quote_left_open(line, open_quote);
        // A shift, as in `1 << bits`, opens no document: no line ends it.
        let is_a_line = |end: &&str| all_lines.get_or_init(|| lines(command).map(str::trim).collect()).contains(end);
        let opens_document = here_document_end(line).filter(is_a_line);
        if quote_before.is_some() && open_quote == quote_before && !line.contains("&&") && opens_document.is_none() {
            roles.push(body_role);
            continue;
        }
        document_end = opens_document;
        let was_continued = is_continued;
        is_continued = line.trim_end().ends_with(['\\', '|', '&']);
        let is_structure =
            open_quote != quote_before || document_end.is_some() || was_continued != is_continued || is_compound(line);
        roles.push(if is_structure { LineRole::Structure } else { LineRole::Code });
        is_first_of_body = document_end.is_some() || line.ends_with(['"', '\'']);
    }
    roles
}

/// Whether it is part of a condition, a loop or a block that other lines belong to.
fn is_compound(line: &str) -> bool {
    let count = |letters: [char; 2]| line.matches(letters).count();
    count(['(', '{']) != count([')', '}'])
        || line
            .split_whitespace()
            .any(|word| KEYWORDS.contains(&word) || KEYWORDS.contains(&word.trim_end_matches(';')))
}

pub(crate) fn quote_left_open(line: &str, mut open: Option<u8>) -> Option<u8> {
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        match (byte, open) {
            (b'\\', None | Some(b'"')) => {
                bytes.next();
            }
            (b'#', None) if line.trim_start().starts_with('#') => break,
            (b'"' | b'\'', None) => open = Some(byte),
            _ if open == Some(byte) => open = None,
            _ => {}
        }
    }
    open
}

/// The `EOF` of `<<'EOF'`.
pub(crate) fn here_document_end(line: &str) -> Option<&str> {
    let rest = line.rsplit_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = rest.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)).next()?;
    Some(word).filter(|word| !word.is_empty())
}
