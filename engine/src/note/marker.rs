//! The line that stands where text was cut.

pub(super) const OPENING: &str = "[… ";
/// Shows that a line goes on where it was cut.
pub(crate) const ELLIPSIS: &str = "…";
const STALE: &str = "file changed since";
const SUCCEEDED: &str = ", call succeeded";
const BY_FJCD: &str = " by fjcd";

/// A line that stands where something was cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marker<'a> {
    pub lines: usize,
    /// The characters that it stands for. They are only written where it holds no whole line.
    pub chars: usize,
    pub image: bool,
    pub in_input: bool,
    pub stale: bool,
    /// What was cut said only that the call worked.
    pub succeeded: bool,
    /// How to get the text back; only a call's note has it.
    pub pointer: Option<&'a str>,
}

impl<'a> Marker<'a> {
    /// The marker as a line.
    pub fn write(&self) -> String {
        let amount = match (self.lines, self.chars) {
            (0, 0) => None,
            (0, chars) => Some(format!("{} characters", chars.max(2))),
            (1, _) => Some("1 line".to_owned()),
            (lines, _) => Some(format!("{lines} lines")),
        };
        let cut = match (self.image, amount) {
            (true, None) => "image cut".to_owned(),
            (true, Some(amount)) => format!("image and {amount} cut"),
            (false, None) => String::new(),
            (false, Some(amount)) => format!("{amount} cut"),
        };
        let by = if self.in_input { BY_FJCD } else { "" };
        let comma = if self.stale && !cut.is_empty() { ", " } else { "" };
        let stale = if self.stale { STALE } else { "" };
        let outcome = if self.succeeded { SUCCEEDED } else { "" };
        let pointer = self.pointer.map(|pointer| format!(": {pointer}")).unwrap_or_default();
        format!("{OPENING}{cut}{by}{outcome}{comma}{stale}{pointer}]")
    }

    /// Reads a line that [`Marker::write`] could have written. A tool may print such a line too.
    pub fn read(line: &'a str) -> Option<Self> {
        let inside = line.strip_prefix(OPENING)?.strip_suffix(']')?;
        let (words, pointer) = inside.split_once(": ").map_or((inside, None), |(words, to)| (words, Some(to)));
        let count = words.split(' ').find_map(|word| word.parse::<u32>().ok()).unwrap_or(0) as usize;
        let (lines, chars) = if words.contains(" characters cut") { (0, count) } else { (count, 0) };
        let marker = Self {
            lines,
            chars,
            image: words.starts_with("image"),
            in_input: words.contains(BY_FJCD),
            stale: words.ends_with(STALE),
            succeeded: words.contains(SUCCEEDED),
            pointer,
        };
        (marker.write() == line).then_some(marker)
    }
}
