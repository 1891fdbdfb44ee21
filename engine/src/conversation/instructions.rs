//! Reads what a person typed after `/compact`.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::head;

/// Words that tell what to do, and not what with.
const FILLERS: &str = "a about all also and any anything are around but can detail details especially everything exact \
    focus for from how important in info information intact its keep need needs now of on only our out output outputs \
    please preserve related remember results retain save stuff sure that the their them these this those \
    verbatim was were what when which will with work you";

static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)\b(?:drop|forget|ignore|discard|omit|skip|lose|not|no|don'?t|never)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The telling words, and whether their clause asks to keep them. Two negations, as in "don't drop", do.
pub(crate) fn terms(instructions: &str) -> impl Iterator<Item = (&str, bool)> {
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
        words.filter(is_telling).map(move |word| (word, wanted))
    })
}

/// So that "migrations" also finds "migrate".
pub(crate) fn without_ending(word: &str) -> &str {
    let stems = ["ions", "ion", "ing", "ed", "es", "s"].iter().filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| stem.len() >= 4).unwrap_or(word)
}

/// Whether the instructions ask to keep this file, by its name with or without its folders and extension.
pub(super) fn ask_for_file(instructions: &str, path: &str) -> bool {
    let path = path.to_lowercase();
    let name = path.rsplit('/').next().unwrap_or(&path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let mut wanted = terms(instructions).filter(|(_, wanted)| *wanted).map(|(term, _)| term.to_lowercase());
    wanted.any(|term| term == stem || term == name || path.ends_with(&format!("/{term}")))
}
