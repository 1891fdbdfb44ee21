//! The line that stands for a run of dropped calls. It ends the result of a call nearby.

use super::marker::OPENING;
use super::reference::{RECALL_TOOL, Reference, seal};
use crate::text::{chars, one_line};

/// The guard of release 0.2.0 knows the line only while its list of changes is about this short.
const MOST_CHANGES_CHARS: usize = 62;
const MOST_NAME_CHARS: usize = 32;
const MORE: &str = "more";

/// What some dropped calls did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DroppedCalls {
    pub count: usize,
    /// The names of the files that they changed.
    pub changed: Vec<String>,
    /// The commands and tools among them that checked something, or may have changed something else.
    pub ran: Vec<String>,
    /// The two lists are not complete.
    pub has_more: bool,
}

/// Such a line, as read from a result.
#[derive(Clone, Debug)]
pub struct DroppedLine {
    pub calls: DroppedCalls,
    /// They came after the call whose result has the line.
    pub are_later: bool,
    /// Leads to the list of them, unless nothing was archived.
    pub reference: Option<Reference>,
}

impl DroppedCalls {
    /// A name as it can stand in the line.
    pub(crate) fn name(text: &str) -> String {
        let is_plain = |letter: &char| !letter.is_control() && !"[](),;:<>".contains(*letter);
        one_line(text, MOST_NAME_CHARS).chars().filter(is_plain).collect::<String>().trim().to_owned()
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.has_more |= other.has_more;
        let mut room = MOST_CHANGES_CHARS.saturating_sub(chars(&self.changes()));
        for (own, names, opening) in
            [(&mut self.changed, &other.changed, "changed "), (&mut self.ran, &other.ran, "ran ")]
        {
            for name in names.iter().filter(|name| !name.is_empty()) {
                let cost = chars(name) + ", ".len() + if own.is_empty() { opening.len() } else { 0 };
                if own.contains(name) {
                    continue;
                }
                if cost + MORE.len() + "; ".len() > room {
                    self.has_more = true;
                    continue;
                }
                room -= cost;
                own.push(name.clone());
            }
        }
    }

    fn changes(&self) -> String {
        let lists = [("changed", &self.changed), ("ran", &self.ran)].into_iter().filter(|(_, names)| !names.is_empty());
        let parts = lists.map(|(verb, names)| format!("{verb} {}", names.join(", ")));
        parts.chain(self.has_more.then(|| MORE.to_owned())).collect::<Vec<_>>().join("; ")
    }

    /// `pointer` is how to get them back, as in a call's note.
    pub(crate) fn write(&self, are_later: bool, pointer: &str) -> String {
        let side = if are_later { "later" } else { "earlier" };
        let plural = if self.count == 1 { "" } else { "s" };
        let changes = Some(self.changes()).filter(|list| !list.is_empty()).map(|list| format!(" ({list})"));
        format!("{OPENING}{} {side} call{plural} cut by fjcd{}: {pointer}]", self.count, changes.unwrap_or_default())
    }
}

impl DroppedLine {
    /// Reads a line of the result of the call with this id. One with another call's seal is ordinary text.
    pub fn read(line: &str, call_id: &str) -> Option<Self> {
        let (words, pointer) = line.strip_prefix(OPENING)?.strip_suffix(']')?.split_once(": ")?;
        let (amount, changes) = words.split_once(" cut by fjcd")?;
        let (count, side) = amount.split_once(' ')?;
        let mut calls = DroppedCalls { count: count.parse::<u32>().ok()? as usize, ..DroppedCalls::default() };
        for part in changes.trim_matches([' ', '(', ')']).split("; ") {
            match part.split_once(' ') {
                Some(("changed", names)) => calls.changed = names.split(", ").map(str::to_owned).collect(),
                Some(("ran", names)) => calls.ran = names.split(", ").map(str::to_owned).collect(),
                _ => calls.has_more = part == MORE,
            }
        }
        let reference = match pointer.split_once(' ')? {
            (RECALL_TOOL, word) => Some(Reference::parse(word).filter(|reference| reference.belongs_to(call_id))?),
            ("fjcd", word) if word == seal(call_id) => None,
            _ => return None,
        };
        let are_later = side.starts_with("later");
        (calls.write(are_later, pointer) == line).then_some(Self { calls, are_later, reference })
    }

    /// The end of a line that looks like one, whichever call it is sealed to.
    pub(crate) fn pointer_in(line: &str) -> Option<&str> {
        let (words, pointer) = line.strip_prefix(OPENING)?.strip_suffix(']')?.split_once(": ")?;
        (words.contains(" call cut by fjcd") || words.contains(" calls cut by fjcd")).then_some(pointer)
    }

    /// A result's own text, and the lines that end it.
    pub fn split_off<'a>(mut text: &'a str, call_id: &str) -> (&'a str, Vec<Self>) {
        let mut lines = Vec::new();
        while text.ends_with(']') {
            let (rest, last) = text.rsplit_once('\n').unwrap_or(("", text));
            let Some(line) = Self::read(last, call_id) else { break };
            lines.insert(0, line);
            text = rest;
        }
        (text, lines)
    }
}
