//! Finds the paths, identifiers and error texts in a prompt. Plain words are none of those.

use std::collections::HashSet;
use std::sync::LazyLock;

use fjcd_engine::text::head;
use regex::Regex;

use super::terms::MAX_TERMS;

const PROMPT_CHARS: usize = 8_000;

/// Quoted text, and what follows the word for an error.
static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"`([^`\n]{8,120})`|"([^"\n]{12,120})"|(?i-u:error|exception|panicked|fatal|failed)[^\n:]{0,20}: +([^\n]{12,120})"#,
    )
});
static WORD: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)[\w./@~-]{5,}"));
/// A path, a file's name, a name in snake or camel case or with a digit, a long number, or an error's code.
static CODE_SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?-u)\w/[\w.-]+[/.]\w|\w\w\.[a-z]{1,5}$|^[\w.-]*(?:\w_\w|[a-z][A-Z]|[A-Za-z]-?\d|\d[A-Za-z])|^\d{5,}$|^E[A-Z]{5,}$",
    )
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub(super) fn named_in(prompt: &str) -> Vec<&str> {
    let prompt = head(prompt, PROMPT_CHARS);
    let phrases = PHRASE.captures_iter(prompt).filter_map(|groups| groups.iter().skip(1).flatten().next());
    let phrases = phrases.map(|found| found.as_str().trim().trim_end_matches(['.', '?', '!']));
    let words = WORD.find_iter(prompt).map(|found| found.as_str().trim_start_matches('@').trim_end_matches(['.', '-']));
    let is_long_enough = |word: &str| word.len() >= 8 || word.contains(|c: char| c == '.' || c.is_ascii_digit());
    let words = words.filter(|word| word.len() >= 5 && is_long_enough(word) && CODE_SHAPED.is_match(word));
    let mut seen = HashSet::new();
    phrases.filter(|phrase| phrase.len() >= 8).chain(words).filter(|name| seen.insert(*name)).take(MAX_TERMS).collect()
}
