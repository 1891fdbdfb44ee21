//! The line that stands where whole lines were cut.

pub(super) const OPENING: &str = "[… ";
const STALE: &str = "file changed since";
const BY_FJCD: &str = " by fjcd";

/// A line that stands where something was cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marker<'a> {
    pub lines: usize,
    pub image: bool,
    pub in_input: bool,
    pub stale: bool,
    /// How to get the text back; only a call's note has it.
    pub pointer: Option<&'a str>,
}

impl<'a> Marker<'a> {
    /// The marker as a line.
    pub fn write(&self) -> String {
        let lines = format!("{} line{}", self.lines, if self.lines == 1 { "" } else { "s" });
        let cut = match (self.image, self.lines) {
            (true, 0) => "image cut".to_owned(),
            (true, _) => format!("image and {lines} cut"),
            (false, 0) => String::new(),
            (false, _) => format!("{lines} cut"),
        };
        let by = if self.in_input { BY_FJCD } else { "" };
        let comma = if self.stale && !cut.is_empty() { ", " } else { "" };
        let stale = if self.stale { STALE } else { "" };
        let pointer = self.pointer.map(|pointer| format!(": {pointer}")).unwrap_or_default();
        format!("{OPENING}{cut}{by}{comma}{stale}{pointer}]")
    }

    /// Reads a line that [`Marker::write`] could have written. Whose it is, only [`Earlier::find`](super::Earlier::find) can tell.
    pub fn read(line: &'a str) -> Option<Self> {
        let inside = line.strip_prefix(OPENING)?.strip_suffix(']')?;
        let (words, pointer) = inside.split_once(": ").map_or((inside, None), |(words, to)| (words, Some(to)));
        let marker = Self {
            lines: words.split(' ').find_map(|word| word.parse::<u32>().ok()).unwrap_or(0) as usize,
            image: words.starts_with("image"),
            in_input: words.contains(BY_FJCD),
            stale: words.ends_with(STALE),
            pointer,
        };
        (marker.write() == line).then_some(marker)
    }
}
