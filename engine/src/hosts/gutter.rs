//! How a tool that reads a file numbers its lines.

use crate::note::{ELLIPSIS, lines_cut};
use crate::text::split_gutter;

/// The file's text starts within this many lines of a result.
const OPENING_LINES: usize = 8;

/// What stands before each line of a file in a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gutter {
    /// A number and a tab or an arrow, as in Claude Code.
    Tab,
    /// `12: `, as in OpenCode.
    Colon,
    /// Nothing, as in pi.
    Bare,
}

impl Gutter {
    /// Judges by the first line that can only be the file's. It also works on what a prune left of a read.
    pub(crate) fn of_read(result: &str) -> Self {
        for line in result.lines().take(OPENING_LINES) {
            if let Some(gutter) = [Self::Tab, Self::Colon].into_iter().find(|gutter| gutter.split(line).0.is_some()) {
                return gutter;
            }
            let may_precede_the_file = line.is_empty() || line.starts_with('<') || line.ends_with(':');
            if !may_precede_the_file && !line.starts_with(ELLIPSIS) && lines_cut(line).is_none() {
                break;
            }
        }
        Self::Bare
    }

    /// The line's number, if it has one, and the rest.
    pub fn split(self, line: &str) -> (Option<u32>, &str) {
        match self {
            Self::Tab => split_gutter(line),
            Self::Colon => split_at_colon(line).map_or((None, line), |(number, rest)| (Some(number), rest)),
            Self::Bare => (None, line),
        }
    }

    /// Whether the tool added this line around the file's text, as it does a tag or the advice to read on.
    pub fn is_frame(self, line: &str) -> bool {
        match self {
            Self::Tab => false,
            Self::Colon => split_at_colon(line).is_none() && !line.starts_with(ELLIPSIS) && lines_cut(line).is_none(),
            Self::Bare => line.starts_with('[') && line.contains(" Use offset="),
        }
    }
}

fn split_at_colon(line: &str) -> Option<(u32, &str)> {
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let content = if rest == ":" { "" } else { rest.strip_prefix(": ")? };
    Some((line[..line.len() - rest.len()].parse().ok()?, content))
}
