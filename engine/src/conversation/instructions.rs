//! Reads what a person typed after `/compact`.

use crate::text::head;

/// Words that tell what to do, and not what with.
const FILLERS: &str = "a about all also and any anything are around but can detail details especially everything exact \
    feel for free from how in info information intact its just must now of on only our out output outputs please \
    really related results safely should stuff sure that the their them then these this those verbatim want was were \
    what when which will with work you";
const KEEP_VERBS: &str = "keep keeping focus focusing preserve remember retain save";
const DROP_VERBS: &str = "drop forget ignore discard omit skip lose";
/// These decide a clause that has none of those verbs, as in "the logs are not needed".
const WORDS_OF_NEED: &str = "need needs needed necessary important relevant matter matters care";
const NEGATIONS: &str = "not no never dont cannot";
const ARTICLES: &str = "the a an my our any those these";

/// The telling words, and whether their clause asks to keep them.
pub(crate) fn terms(instructions: &str) -> impl Iterator<Item = (&str, bool)> {
    let clauses = head(instructions, 2_000)
        .split([',', ';', '\n'])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" but "))
        .flat_map(|part| part.split(" and "));
    let mut terms = Vec::new();
    let mut last_verb_keeps = true;
    // A clause with no verb of its own goes on with the list before it.
    let mut wanted = true;
    for clause in clauses {
        let bare = clause.split_whitespace().map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
        let mut words: Vec<&str> = bare.collect();
        let negation = words.iter().take_while(|word| !is_telling(word)).find(|word| is_negation(word));
        if let Some((verb, keeps)) = leading_verb(&words) {
            wanted = keeps != is_negated(&words[..verb]);
            last_verb_keeps = wanted;
            words.remove(verb);
        } else if let Some(negation) = negation {
            // "Keep this, not that" lets that go, and "drop this, not that" keeps it.
            wanted = negation.eq_ignore_ascii_case("not") && !last_verb_keeps;
        }
        terms.extend(words.into_iter().filter(|word| is_telling(word)).map(|word| (word, wanted)));
    }
    terms.into_iter()
}

/// Where the word stands that decides a clause, and whether it means to keep.
fn leading_verb(words: &[&str]) -> Option<(usize, bool)> {
    let is_article = |word: Option<&&str>| word.is_some_and(|word| is_in(ARTICLES, word));
    for (at, word) in words.iter().enumerate() {
        let before = &words[..at];
        // "The drop table migration" names a thing.
        if is_article(before.last()) {
            continue;
        }
        if is_in(KEEP_VERBS, word) {
            return Some((at, true));
        }
        if !is_in(DROP_VERBS, word) {
            continue;
        }
        // So does "SQL drop table", unlike "this time drop the logs".
        if !before.iter().any(|word| is_telling(word)) || is_negated(before) || is_article(words.get(at + 1)) {
            return Some((at, false));
        }
    }
    words.iter().position(|word| is_in(WORDS_OF_NEED, word)).map(|at| (at, true))
}

/// Whether the words before a verb turn it round. The "not" in the middle of "file not found errors" does not.
fn is_negated(before: &[&str]) -> bool {
    let opening = before.iter().take_while(|word| !is_telling(word));
    let closing = before.iter().rev().take_while(|word| !is_telling(word));
    opening.chain(closing).any(|word| is_negation(word))
}

fn is_negation(word: &str) -> bool {
    is_in(NEGATIONS, word) || word.to_lowercase().replace('’', "'").ends_with("n't")
}

fn is_telling(word: &str) -> bool {
    word.len() >= 3 && !is_negation(word) && ![FILLERS, KEEP_VERBS, WORDS_OF_NEED].iter().any(|list| is_in(list, word))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| word.eq_ignore_ascii_case(listed))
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

#[cfg(test)]
mod tests {
    use super::terms;

    #[test]
    fn a_clause_goes_by_its_leading_verb() {
        for (instructions, expected) in [
            ("keep the drop table migration", "+drop +table +migration"),
            ("keep the file not found errors", "+file +found +errors"),
            ("keep the schema and the drop table migration", "+schema +drop +table +migration"),
            ("keep the schema, SQL drop table, file not found", "+schema +SQL +drop +table +file +found"),
            ("file not found errors are important", "+file +found +errors"),
            ("don’t drop webpack", "+webpack"),
            ("DON'T forget webpack", "+webpack"),
            ("do not ever lose webpack", "+ever +webpack"),
            ("no need to drop webpack", "+webpack"),
            ("drop the logs", "-logs"),
            ("you can safely ignore logs and traces", "-logs -traces"),
            ("this time drop the logs", "-time -logs"),
            ("drop the keep alive logs", "-alive -logs"),
            ("don't keep webpack", "-webpack"),
            ("the logs aren’t needed", "-logs"),
            ("keep webpack, not eslint, not jest", "+webpack -eslint -jest"),
            ("keep webpack but no logs", "+webpack -logs"),
            ("drop webpack, not eslint", "-webpack +eslint"),
            ("Drop the logs. Focus on webpack", "-logs +webpack"),
        ] {
            let signed = terms(instructions).map(|(term, wanted)| format!("{}{term}", if wanted { '+' } else { '-' }));
            assert_eq!(signed.collect::<Vec<_>>().join(" "), expected, "{instructions}");
        }
    }
}
