//! Adds, removes and lists a conversation's pins, and finds them for a prune.

use std::io;

use fjcd_client::wire::PinsRequest;
use fjcd_engine::text::{chars, one_line};
use fjcd_engine::{OptionError, Pin, PinKind, Row};

use crate::store::{Store, Trail};
use crate::wording::{about_tokens, counted};

const MAX_PINS: usize = 50;
const MAX_PIN_CHARS: usize = 500;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PinError {
    #[error(transparent)]
    Malformed(#[from] OptionError),
    #[error("a pin can have at most {MAX_PIN_CHARS} characters")]
    TooLong,
    #[error("a conversation can have at most {MAX_PINS} pins")]
    TooMany,
    #[error(transparent)]
    Store(#[from] io::Error),
}

/// The pins of this conversation. A fork starts with those of the conversation that it came from.
pub(crate) fn of(store: &Store, session_id: &str, project: Option<&str>, rows: &[Row]) -> io::Result<Vec<Pin>> {
    let Trail { proofs, outlines, .. } = Trail::new(rows);
    store.pins(session_id, project, &proofs.iter().chain(&outlines).map(String::as_str).collect())
}

/// What a later fork of these rows can be recognised by.
pub(crate) fn marks<'a>(rows: impl IntoIterator<Item = &'a Row> + Clone) -> Vec<String> {
    let Trail { proofs, has_counted_ids, outlines, .. } = Trail::new(rows);
    [proofs.first().filter(|_| !has_counted_ids), proofs.last()]
        .into_iter()
        .flatten()
        .cloned()
        .chain(outlines)
        .collect()
}

/// Does what the request asks, and returns the text for the person.
pub(crate) fn answer(store: &Store, request: &PinsRequest) -> Result<String, PinError> {
    let PinsRequest { session_id, project, messages: rows, .. } = request;
    let before = of(store, session_id, project.as_deref(), rows)?;
    let mut pins = before.clone();
    let mut lines = Vec::new();
    if let Some(typed) = &request.unpin {
        lines.extend(remove(&mut pins, Pin::bare(typed)));
    }
    if let Some(typed) = &request.pin {
        lines.push(add(&mut pins, typed, rows)?);
    } else {
        lines.extend(list(&pins, rows)?);
    }
    if pins != before {
        store.save_pins(session_id, project.as_deref(), pins)?;
    }
    store.mark_pins(session_id, marks(rows))?;
    Ok(lines.join("\n"))
}

fn add(pins: &mut Vec<Pin>, typed: &str, rows: &[Row]) -> Result<String, PinError> {
    if chars(typed) > MAX_PIN_CHARS {
        return Err(PinError::TooLong);
    }
    let pin = Pin::read(typed, rows)?;
    let line = format!("Pinned {}.", describe(&pin, rows)?);
    pins.retain(|other| other.text != pin.text);
    if pins.len() >= MAX_PINS {
        return Err(PinError::TooMany);
    }
    pins.push(pin);
    Ok(line)
}

fn remove(pins: &mut Vec<Pin>, text: &str) -> Option<String> {
    let removed: Vec<String> =
        pins.extract_if(.., |pin| text.is_empty() || pin.text == text).map(|pin| name(&pin)).collect();
    if !removed.is_empty() {
        return Some(format!("Unpinned {}.", removed.join(", ")));
    }
    (!text.is_empty()).then(|| format!("There is no pin {}.", as_code(text)))
}

fn list(pins: &[Pin], rows: &[Row]) -> Result<Vec<String>, OptionError> {
    if pins.is_empty() {
        return Ok(vec!["Nothing is pinned.".into()]);
    }
    let all = Pin::cost(pins, rows)?;
    let mut lines = vec![format!(
        "{}, on {} of {}:",
        counted(pins.len(), "pin"),
        counted(all.calls, "call"),
        about_tokens(all.tokens)
    )];
    for pin in pins {
        lines.push(format!("  {}", describe(pin, rows)?));
    }
    Ok(lines)
}

fn describe(pin: &Pin, rows: &[Row]) -> Result<String, OptionError> {
    let cost = Pin::cost(std::slice::from_ref(pin), rows)?;
    if cost.calls == 0 {
        return Ok(format!("{}: matches nothing now, and will hold later calls that match", name(pin)));
    }
    let shortened = match cost.shortened {
        0 => String::new(),
        count => format!(" ({count} already shortened; see /fjcd undo)"),
    };
    Ok(format!("{}: {}, {}{shortened}", name(pin), counted(cost.calls, "call"), about_tokens(cost.tokens)))
}

fn name(pin: &Pin) -> String {
    let text = as_code(&pin.text);
    match pin.kind {
        PinKind::Tool => format!("the tool {text}"),
        PinKind::Path => format!("the path {text}"),
        PinKind::Words => format!("the words {text}"),
    }
}

/// The host shows a command's text as Markdown.
fn as_code(text: &str) -> String {
    let text = one_line(text, MAX_PIN_CHARS);
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    if longest_run == 0 { format!("`{text}`") } else { format!("{fence} {text} {fence}") }
}
