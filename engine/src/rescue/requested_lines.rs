//! Lets the instructions typed after `/compact` steer what is kept.

use regex::RegexBuilder;
use typed_index_collections::{TiVec, ti_vec};

use super::word_index::{LineId, WordIndex};
use crate::conversation::instructions::{terms, without_ending};

const MAX_TERMS: usize = 32;

/// Scores each distinct line: positive if the instructions ask to keep it, -1 if they ask to drop it, or else 0.
pub(super) fn by_line(instructions: &str, index: &WordIndex) -> TiVec<LineId, f32> {
    let lines = index.lines.len() as f32;
    let mut requests: TiVec<LineId, f32> = ti_vec![0.0; index.lines.len()];
    for (term, wanted) in terms(instructions).take(MAX_TERMS) {
        let Ok(pattern) = RegexBuilder::new(&regex::escape(without_ending(term))).case_insensitive(true).build() else {
            continue;
        };
        let matching: Vec<LineId> = requests.keys().filter(|line| pattern.is_match(index.lines[*line].text)).collect();
        let rarity = (lines / matching.len().max(1) as f32).ln() / lines.ln_1p();
        for line in matching {
            if wanted {
                requests[line] = requests[line].max(0.0) + rarity;
            } else if requests[line] <= 0.0 {
                requests[line] = -1.0;
            }
        }
    }
    requests
}
