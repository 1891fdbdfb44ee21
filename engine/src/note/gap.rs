//! A marker that may also stand for part of a long line: `[… 1200 characters cut]`.

use super::marker::Marker;

/// Shows that a line goes on where it was cut.
pub(crate) const ELLIPSIS: &str = "…";

#[derive(Clone, Copy, Default)]
pub(crate) struct Gap<'a> {
    pub marker: Marker<'a>,
    /// The characters that it stands for. They are only given where it holds no whole line.
    pub chars: usize,
}

impl<'a> Gap<'a> {
    pub fn write(&self) -> String {
        if self.marker.lines > 0 || self.chars == 0 {
            return self.marker.write();
        }
        Marker { lines: self.chars.max(2), ..self.marker }.write().replacen(" lines cut", " characters cut", 1)
    }

    pub fn read(line: &'a str) -> Option<Self> {
        if let Some(marker) = Marker::read(line) {
            return Some(Self { marker, chars: 0 });
        }
        if !line.starts_with("[…") || !line.contains(" characters cut") {
            return None;
        }
        let as_lines = line.replacen(" characters cut", " lines cut", 1);
        let Marker { lines: chars, image, in_input, stale, .. } = Marker::read(&as_lines)?;
        let pointer = line.strip_suffix(']')?.split_once(": ").map(|(_, pointer)| pointer);
        Some(Self { marker: Marker { lines: 0, image, in_input, stale, pointer }, chars })
    }
}
