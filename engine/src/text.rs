//! Measuring and cutting text by characters.

use serde_json::Value;

/// The length in Unicode scalar values, the unit of every size in fjcd.
pub fn chars(text: &str) -> usize {
    text.chars().count()
}

/// The first `count` characters.
pub fn head(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// The last `count` characters.
pub fn tail(text: &str, count: usize) -> &str {
    text.char_indices().rev().take(count).last().map_or("", |(start, _)| &text[start..])
}

/// The text on one line, with an ellipsis in place of what passes `count` characters.
pub fn one_line(text: &str, count: usize) -> String {
    let text = text.trim();
    let start = head(text, count);
    let line = start.split_whitespace().collect::<Vec<_>>().join(" ");
    if start.len() < text.len() { line + "…" } else { line }
}

/// Like `split_terminator('\n')`, and several times as fast.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let unended = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut next = 0;
    let line = move |end: usize| &text[std::mem::replace(&mut next, end + 1)..end];
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(unended).map(line)
}

/// The characters that a string takes inside JSON, less its quotes.
pub(crate) fn escaped_chars(text: &str) -> usize {
    // With no branch, and sums that fit a byte, this compiles to vector instructions.
    let width = |&byte: &u8| {
        let has_short_escape = (byte == b'"') | (byte == b'\\') | ((byte.wrapping_sub(0x08) < 6) & (byte != 0x0b));
        let starts_a_character = byte & 0xc0 != 0x80;
        u8::from(starts_a_character) + u8::from(has_short_escape) + 5 * u8::from((byte < 0x20) & !has_short_escape)
    };
    let sum = |bytes: &[u8]| usize::from(bytes.iter().map(width).fold(0, u8::wrapping_add));
    let (blocks, rest) = text.as_bytes().as_chunks::<32>();
    blocks.iter().map(|block| sum(block)).sum::<usize>() + sum(rest)
}

/// The characters of a value as compact JSON.
pub fn json_chars(value: &Value) -> usize {
    let brackets_and_commas = |items: usize| 1 + items.max(1);
    match value {
        Value::String(text) => escaped_chars(text) + 2,
        Value::Array(items) => brackets_and_commas(items.len()) + items.iter().map(json_chars).sum::<usize>(),
        Value::Object(fields) => {
            let entries = fields.iter().map(|(key, value)| escaped_chars(key) + 3 + json_chars(value));
            brackets_and_commas(fields.len()) + entries.sum::<usize>()
        }
        scalar => scalar.to_string().len(),
    }
}

/// Every string in a value, in order, each with the nearest key above it.
pub fn strings(value: &Value) -> Vec<(&str, &str)> {
    fn walk<'a>(key: &'a str, value: &'a Value, found: &mut Vec<(&'a str, &'a str)>) {
        match value {
            Value::String(text) => found.push((key, text)),
            Value::Array(items) => {
                for item in items {
                    walk(key, item, found);
                }
            }
            Value::Object(fields) => {
                for (key, item) in fields {
                    walk(key, item, found);
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    walk("", value, &mut found);
    found
}

/// A tool's name or a key, less its case and separators.
pub(crate) fn plain_name(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| !matches!(letter, '_' | '-')).map(|letter| letter.to_ascii_lowercase())
}

/// Whether two names differ at most in case and separators, as `filePath` and `file_path` do.
pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    plain_name(one).eq(plain_name(other))
}

/// An object's fields that have one of these keys in any spelling and are not null, in the order of `keys`.
pub(crate) fn values_under<'a>(object: &'a Value, keys: &[&str]) -> impl Iterator<Item = (&'a str, &'a Value)> {
    keys.iter().filter_map(move |wanted| {
        let mut fields = object.as_object()?.iter();
        fields.find(|(key, value)| is_same_name(key, wanted) && !value.is_null()).map(|(key, value)| (&**key, value))
    })
}

/// A copy of a value with each string replaced, in the order of [`strings`].
pub(crate) fn map_strings(value: &Value, replace: &mut impl FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => Value::String(replace(text)),
        Value::Array(items) => items.iter().map(|item| map_strings(item, replace)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, item)| (key.clone(), map_strings(item, replace))).collect(),
        scalar => scalar.clone(),
    }
}

/// The line's number, if a file read put one before it, and the rest.
pub fn split_gutter(line: &str) -> (Option<u32>, &str) {
    let digits = line.trim_start_matches(' ');
    let rest = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
    match rest.strip_prefix(['\t', '→']).filter(|_| rest.len() < digits.len()) {
        Some(content) => (digits[..digits.len() - rest.len()].parse().ok(), content),
        None => (None, line),
    }
}
