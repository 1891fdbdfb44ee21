//! Lets the instructions typed after `/compact` steer what is kept.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use typed_index_collections::{TiVec, ti_vec};

use super::word_index::{LineId, WordIndex};
use crate::text::head;

const MAX_TERMS: usize = 32;
/// Words that tell what to do, and not what with.
const FILLERS: &str = "a about all also and any anything are around but can detail details especially everything exact \
    focus for from how important in info information intact its keep need needs now of on only our out output outputs \
    please preserve related remember results retain save stuff sure that the their them these this those \
    verbatim was were what when which will with work you";

static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)\b(?:drop|forget|ignore|discard|omit|skip|lose|not|no|don'?t|never)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// For each distinct line: above 0 as far as the instructions ask for it, and -1 if they let it go.
pub(super) fn by_line(instructions: &str, index: &WordIndex) -> TiVec<LineId, f32> {
    let lines = index.lines.len() as f32;
    let mut requests: TiVec<LineId, f32> = ti_vec![0.0; index.lines.len()];
    for (term, wanted) in terms(instructions).take(MAX_TERMS) {
        let Ok(pattern) = RegexBuilder::new(&regex::escape(term)).case_insensitive(true).build() else { continue };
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

/// The telling words, and whether their clause asks to keep them. Two negations, as in "don't drop", do.
fn terms(instructions: &str) -> impl Iterator<Item = (&str, bool)> {
    let clauses = head(instructions, 2_000)
        .split([',', ';', '\n'])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" but "));
    let mut wanted = true;
    clauses.flat_map(|clause| clause.split(" and ")).flat_map(move |clause| {
        let negations = NEGATION.find_iter(clause).count();
        // A clause with no verb of its own goes on with the list before it.
        if negations > 0
            || ["keep", "focus", "preserve", "remember"].iter().any(|verb| clause.to_lowercase().contains(verb))
        {
            wanted = negations.is_multiple_of(2);
        }
        let words = clause.split_whitespace().map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
        let is_telling = |word: &&str| {
            word.len() >= 3
                && !NEGATION.is_match(word)
                && !FILLERS.split(' ').any(|filler| word.eq_ignore_ascii_case(filler))
        };
        words.filter(is_telling).map(move |word| (without_ending(word), wanted))
    })
}

/// So that "migrations" also finds "migrate".
fn without_ending(word: &str) -> &str {
    let stems = ["ions", "ion", "ing", "ed", "es", "s"].iter().filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| stem.len() >= 4).unwrap_or(word)
}
