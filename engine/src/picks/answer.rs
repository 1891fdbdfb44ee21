//! Reads one line of an answer, in each of the ways that it may be meant.

use std::sync::LazyLock;

use regex::Regex;

use super::letters::letters_of;
use crate::text::head;

/// A line of two quotations is far shorter. The rest of a longer one is ignored.
const MOST_LINE_CHARS: usize = 1_000;
/// How many of a line's ellipses are tried as the one between its two quotations.
const MOST_ELLIPSES: usize = 3;
/// Anything shorter would be found by chance.
const FEWEST_LETTERS: usize = 6;
const FEWEST_LETTERS_OF_HALF: usize = 10;

/// A list's bullet, a copied line number, or an ellipsis at the end of the line.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[-*] |[0-9]{1,5}[.):] )(?:[0-9]+[\t→])?|(?:^|\\n| )[0-9]+(?:\t|\\t|→)| (?:\.\.\.|…)$")
        .expect("the pattern is valid")
});
static ELLIPSIS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" `?(?:\.\.\.|…)`? ").expect("the pattern is valid"));

/// The letters at the two ends of a passage. A passage of one line has no `last`.
pub(super) struct Ends {
    pub first: Vec<u8>,
    pub last: Vec<u8>,
}

/// What to look for, the most literal reading first. Later ones forgive a miscopied word, and then a whole end.
pub(super) fn readings(line: &str) -> Vec<Ends> {
    let line = DECORATION.replace_all(head(line.trim(), MOST_LINE_CHARS), " ");
    let ellipses: Vec<_> = ELLIPSIS.find_iter(&line).map(|found| found.range()).collect();
    let mut readings = Vec::new();
    let mut add = |first: &[u8], last: &[u8]| {
        if !first.is_empty() && first.len() + last.len() >= FEWEST_LETTERS {
            readings.push(Ends { first: first.to_vec(), last: last.to_vec() });
        }
    };
    if ellipses.len() > 1 {
        for ellipsis in ellipses.iter().take(MOST_ELLIPSES) {
            add(&letters_of(&line[..ellipsis.start]), &letters_of(&line[ellipsis.end..]));
        }
    }
    let firsts = with_halves(letters_of(&line[..ellipses.first().map_or(line.len(), |first| first.start)]));
    let lasts = ellipses.last().map_or_else(Vec::new, |last| with_halves(letters_of(&line[last.end..])));
    for first in &firsts {
        for last in &lasts {
            add(first, last);
        }
    }
    for alone in firsts.iter().chain(&lasts) {
        add(alone, &[]);
    }
    readings
}

fn with_halves(whole: Vec<u8>) -> Vec<Vec<u8>> {
    let (first, second) = whole.split_at(whole.len() / 2);
    let halves = [first.to_vec(), second.to_vec()].into_iter().filter(|half| half.len() >= FEWEST_LETTERS_OF_HALF);
    [whole].into_iter().chain(halves).collect()
}
