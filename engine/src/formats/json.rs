//! JSON as JavaScript writes it, with errors that name the field.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};

pub use super::error::MAX_DEPTH;
use super::error::{MAX_MESSAGES, ReadError};

const TOO_MANY: &str = "too many messages";

/// Replaces the lone surrogate escapes that `JSON.stringify` emits, and that no Rust string can hold, by U+FFFD.
pub fn mend(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut paired_low = None;
    for at in memchr::memmem::find_iter(bytes, "\\u") {
        let Some(unit @ 0xD800..=0xDFFF) = unit_at(at) else { continue };
        let escaped = bytes[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
        if escaped || paired_low == Some(at) {
            continue;
        }
        if unit < 0xDC00 && matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) {
            paired_low = Some(at + 6);
        } else {
            mended.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    mended
}

/// Parses JSON. Tracking the path is slow, so that is done on a second pass and only to explain an error.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, ReadError> {
    serde_json::from_str(json).map_err(|error| {
        let problem = error.to_string();
        if problem.starts_with("recursion limit") {
            return ReadError::TooDeep;
        }
        if problem.starts_with(TOO_MANY) {
            return ReadError::TooManyMessages;
        }
        let traced = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(json));
        let problem = crate::text::one_line(&problem, 300);
        ReadError::Malformed(match traced.err().map(|traced| traced.path().to_string()) {
            Some(path) if !matches!(path.as_str(), "." | "?") => format!("{path}: {problem}"),
            _ => problem,
        })
    })
}

/// Parses an array, and stops as soon as it passes [`MAX_MESSAGES`].
pub(super) fn parse_list<'a, T: Deserialize<'a>>(json: &'a str) -> Result<Vec<T>, ReadError> {
    struct Capped<T>(Vec<T>);
    struct Items<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Capped<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_seq(Items(PhantomData))
        }
    }

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
        type Value = Capped<T>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an array of messages")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Capped<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(item) = items.next_element()? {
                if list.len() == MAX_MESSAGES {
                    return Err(A::Error::custom(TOO_MANY));
                }
                list.push(item);
            }
            Ok(Capped(list))
        }
    }

    parse::<Capped<T>>(json).map(|capped| capped.0)
}
