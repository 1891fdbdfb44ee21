//! Reads what a person has asked to keep whole, and finds the calls that it covers.

use super::attachments::find_output;
use super::calls::{self, AnyCall};
use crate::hosts::{ToolKind, Tools, kind_in_claude_code};
use crate::note::Earlier;
use crate::options::{NeverCut, OptionError};
use crate::row::Row;
use crate::setting::context_size::CHARS_PER_TOKEN;
use crate::setting::{Pin, PinKind};
use crate::text::{chars, is_same_name, json_chars, strings};

/// What some pins hold of a conversation.
#[derive(Clone, Copy, Debug, Default)]
pub struct PinCost {
    pub calls: usize,
    /// Those of the calls that an earlier prune has shortened.
    pub shortened: usize,
    /// An estimate, of their text.
    pub tokens: u64,
}

impl Pin {
    /// Reads what a person typed, by what it names in this conversation. Quotes make it words.
    pub fn read(typed: &str, rows: &[Row]) -> Result<Self, OptionError> {
        let text = Self::bare(typed);
        if text.is_empty() {
            return Err(OptionError { option: "the pin", problem: "is empty".into() });
        }
        let pin = |kind: PinKind| Self { kind, text: text.to_owned() };
        if typed.trim().starts_with('"') {
            return Ok(pin(PinKind::Words));
        }
        let calls = calls::pair(rows, &[], &Tools::default());
        // Other agents' names, such as `find`, are plain words too. They only mean a tool where one was called.
        let is_known_tool = kind_in_claude_code(text).is_some_and(|kind| kind != ToolKind::Other);
        if is_known_tool || calls.iter().any(|call| call.tool_use.tool == text) {
            return Ok(pin(PinKind::Tool));
        }
        let looks_like_path = text.contains(['/', '*']) && !text.contains(char::is_whitespace);
        match path_pattern(text) {
            Ok(pattern) if looks_like_path || calls.iter().any(|call| pattern.covers("", call.info.path)) => {
                Ok(pin(PinKind::Path))
            }
            Err(error) if looks_like_path => Err(error),
            _ => Ok(pin(PinKind::Words)),
        }
    }

    /// What was typed, less its quotes or the `@` with which the host completes a path.
    pub fn bare(typed: &str) -> &str {
        let typed = typed.trim();
        typed.strip_prefix('@').unwrap_or(typed).trim_matches('"').trim()
    }

    /// What these pins hold together.
    pub fn cost(pins: &[Self], rows: &[Row]) -> Result<PinCost, OptionError> {
        let pins = Pins::new(pins)?;
        let mut cost = PinCost::default();
        let mut size = 0;
        let outputs = find_output(rows, None);
        for call in calls::pair(rows, &outputs, &Tools::default()).iter().filter(|call| pins.cover(call)) {
            cost.calls += 1;
            cost.shortened += usize::from(Earlier::find(call.tool_use, call.result).is_some());
            size += json_chars(&call.tool_use.input) + call.result.map_or(0, |result| chars(&result.text));
        }
        cost.tokens = (size as f64 / CHARS_PER_TOKEN) as u64;
        Ok(cost)
    }
}

fn path_pattern(text: &str) -> Result<NeverCut, OptionError> {
    NeverCut::new(&[text.to_owned()]).map_err(|error| OptionError { option: "the pin", ..error })
}

enum Matcher<'a> {
    Tool(&'a str),
    Path(NeverCut, &'a str),
    Words(String),
}

/// Pins, ready to be matched.
pub(super) struct Pins<'a>(Vec<Matcher<'a>>);

impl<'a> Pins<'a> {
    pub fn new(pins: &'a [Pin]) -> Result<Self, OptionError> {
        let compile = |pin: &'a Pin| {
            Ok(match pin.kind {
                PinKind::Tool => Matcher::Tool(&pin.text),
                PinKind::Path => Matcher::Path(path_pattern(&pin.text)?, &pin.text),
                PinKind::Words => Matcher::Words(pin.text.to_lowercase()),
            })
        };
        pins.iter().map(compile).collect::<Result<_, _>>().map(Self)
    }

    pub fn cover(&self, call: &AnyCall) -> bool {
        let tool = &call.tool_use.tool;
        self.0.iter().any(|matcher| match matcher {
            Matcher::Tool(name) => is_same_name(tool, name),
            Matcher::Path(pattern, text) => {
                pattern.covers(tool, call.info.path) || (call.info.path.is_none() && call.info.target.contains(text))
            }
            Matcher::Words(words) => {
                let mut texts = vec![tool.as_str(), call.result.map_or("", |result| &result.text)];
                texts.extend(strings(&call.tool_use.input).into_iter().map(|(_, text)| text));
                let whole = texts.join("\n").to_lowercase();
                words.split_whitespace().all(|word| whole.contains(word))
            }
        })
    }
}
