//! The short name by which cut text is fetched again.

use std::fmt;

use crate::row::{ToolResult, ToolUse};

/// The name under which Claude sees the plugin's tool.
pub const RECALL_TOOL: &str = "mcp__fjcd__recall";
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// How many characters of a reference are its seal.
pub const SEAL: usize = 4;
pub(crate) const LENGTH: usize = 12;

/// Twelve characters: four of seal, seven from the content, and a check character.
///
/// The seal comes from the call's id, which a tool never sees. It tells fjcd's own note on a call from output that
/// merely looks like one, with no store to ask. The check character tells a typo from a reference that has expired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reference([u8; LENGTH]);

impl Reference {
    /// The reference of a call as the tool answered it.
    pub fn of_call(call: &ToolUse, result: Option<&ToolResult>) -> Self {
        Self::of_answer(call, result.map_or("", |result| &result.text), None)
    }

    /// The same, given the result's text and a hash of any files in it.
    pub fn of_answer(call: &ToolUse, result: &str, files: Option<&str>) -> Self {
        let input = call.input.to_string();
        Self::new(&call.tool_use_id, &[&call.tool, &input, result].into_iter().chain(files).collect::<Vec<_>>())
    }

    /// The reference of a list of dropped calls, for a line in the result of the call with this id.
    pub(crate) fn of_list(call_id: &str, list: &str) -> Self {
        Self::new(call_id, &[list])
    }

    /// The reference of text that is no call, such as a prompt; `kind` says what it is.
    pub fn of_text(kind: &str, text: &str) -> Self {
        Self::new(text, &[kind])
    }

    fn new(id: &str, parts: &[&str]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in [id].iter().chain(parts) {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
        }
        let mut letters: [u8; LENGTH] = spell(hasher.finalize());
        letters[..SEAL].copy_from_slice(seal(id).as_bytes());
        letters[LENGTH - 1] = check(&letters);
        Self(letters)
    }

    /// Reads a reference; `None` for anything that fjcd cannot have written.
    pub fn parse(text: &str) -> Option<Self> {
        let letters: [u8; LENGTH] = text.as_bytes().try_into().ok()?;
        let well_formed = letters.iter().all(|letter| ALPHABET.contains(letter));
        (well_formed && letters[LENGTH - 1] == check(&letters)).then_some(Self(letters))
    }

    pub(crate) fn belongs_to(&self, call_id: &str) -> bool {
        self.0.starts_with(seal(call_id).as_bytes())
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.0))
    }
}

/// What every reference of the call with this id starts with.
pub fn seal(call_id: &str) -> String {
    spell::<SEAL>(blake3::hash(call_id.as_bytes())).map(char::from).iter().collect()
}

fn check(letters: &[u8; LENGTH]) -> u8 {
    spell::<1>(blake3::hash(&letters[..LENGTH - 1]))[0]
}

fn spell<const N: usize>(hash: blake3::Hash) -> [u8; N] {
    std::array::from_fn(|index| ALPHABET[usize::from(hash.as_bytes()[index]) % ALPHABET.len()])
}
