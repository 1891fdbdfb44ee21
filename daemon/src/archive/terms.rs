//! What a search or a hint looks for, and how well a piece of text fits it.

use std::collections::HashSet;
use std::ops::Range;

use fjcd_engine::text::head;
use regex::{Regex, RegexBuilder};

/// A set of terms, with one bit for each.
pub(super) type TermSet = u32;

pub(super) const MAX_TERMS: usize = TermSet::BITS as usize;
const TERM_CHARS: usize = 200;
/// Words that are left out of a query of several words, because nearly every text has them.
const STOP_WORDS: &str = "a all also an and any are as at be been being but by can do each for from had has have how if \
    in into is it its must no not of on or should so still than that the then this to was were what when where which \
    who will with would";
/// The endings that `stem` removes. The first that fits is taken, so the longest come first.
const ENDINGS: [&str; 12] = ["ations", "ation", "ings", "ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y"];
const LEAST_STEM_BYTES: usize = 4;

pub(super) struct Term {
    pub pattern: Regex,
}

/// How a match lies in the text around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// `port` in `export`.
    Inside,
    /// `port` in `ports`, `http_port` or `httpPort`.
    WordStart,
    /// It is no part of a longer name.
    Whole,
}

impl Term {
    pub fn new(text: &str, ignore_case: bool) -> Option<Self> {
        let pattern = RegexBuilder::new(&regex::escape(head(text, TERM_CHARS))).case_insensitive(ignore_case).build();
        pattern.ok().map(|pattern| Self { pattern })
    }

    /// Where each match starts, and how it fits.
    pub fn matches(&self, text: &str) -> impl Iterator<Item = (usize, Fit)> {
        self.pattern.find_iter(text).map(move |found| (found.start(), fit(text, found.range())))
    }

    /// Where it first stands as a whole name.
    pub fn find_whole(&self, text: &str) -> Option<usize> {
        self.matches(text).find(|(_, fit)| *fit == Fit::Whole).map(|(at, _)| at)
    }
}

/// The numbers of the terms in a set.
pub(super) fn members(set: TermSet) -> impl Iterator<Item = usize> {
    (0..MAX_TERMS - set.leading_zeros() as usize).filter(move |term| set >> term & 1 == 1)
}

/// The whole query, and if it has several words, their stems. Scripts that are written without spaces are also taken two
/// characters at a time.
pub(super) fn of_query(query: &str) -> Vec<Term> {
    let query = head(query.trim(), TERM_CHARS * MAX_TERMS);
    let words = query.split_whitespace().map(|word| word.trim_matches(|letter: char| "\"'`,.;:?!()".contains(letter)));
    let mut words: Vec<&str> = words.map(|word| word.trim_end_matches("'s")).filter(|word| word.len() > 1).collect();
    let pairs = words.iter().flat_map(|word| word.char_indices().map(|(at, _)| head(&word[at..], 2)));
    let pairs: Vec<&str> = pairs.filter(|pair| pair.chars().filter(|c| is_unspaced(*c)).count() == 2).collect();
    if words.len() > 1 {
        let parts = words.iter().flat_map(|word| word.split(['-', '/'])).filter(|part| part.len() > 1);
        let is_stop_word = |word: &str| STOP_WORDS.split(' ').any(|stop| stop.eq_ignore_ascii_case(word));
        words = words.iter().copied().chain(parts).filter(|word| !is_stop_word(word)).map(stem).collect();
    }
    let mut seen = HashSet::new();
    let texts = [query].into_iter().chain(words).chain(pairs).filter(|text| seen.insert(text.to_lowercase()));
    texts.take(MAX_TERMS).filter_map(|text| Term::new(text, true)).collect()
}

/// An English word without its ending. A name stays as it is.
fn stem(word: &str) -> &str {
    if !word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
        return word;
    }
    ENDINGS.iter().filter_map(|end| word.strip_suffix(end)).find(|stem| stem.len() >= LEAST_STEM_BYTES).unwrap_or(word)
}

fn fit(text: &str, found: Range<usize>) -> Fit {
    let (before, name, after) = (&text[..found.start], &text[found.clone()], &text[found.end..]);
    // In JSON, the letter of an escaped line break or tab is no part of the name after it.
    let before = if ["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape)) { "" } else { before };
    let has_hyphen = name.contains('-');
    if !goes_on(name.chars().next(), before.chars().rev(), has_hyphen || name.contains('.'))
        && !goes_on(name.chars().next_back(), after.chars(), has_hyphen)
    {
        return Fit::Whole;
    }
    let is_letter = |letter: char| letter.is_alphabetic() && !is_unspaced(letter);
    let is_camel_case = before.ends_with(char::is_lowercase) && name.starts_with(char::is_uppercase);
    if before.ends_with(is_letter) && name.starts_with(is_letter) && !is_camel_case {
        Fit::Inside
    } else {
        Fit::WordStart
    }
}

/// Whether the characters beyond one edge of a match make it part of a longer name, such as `order_1234`, `1.2.3.4` or
/// `web-api-v2`.
fn goes_on(edge: Option<char>, mut beyond: impl Iterator<Item = char>, takes_hyphen: bool) -> bool {
    let in_name = |letter: char| letter == '_' || (letter.is_alphanumeric() && !is_unspaced(letter));
    let Some(edge) = edge.filter(|edge| in_name(*edge)) else { return false };
    match (beyond.next(), beyond.next()) {
        (Some('.'), Some(next)) => edge.is_ascii_digit() && next.is_ascii_digit(),
        (Some('-'), Some(next)) => takes_hyphen && in_name(next),
        (next, _) => next.is_some_and(in_name),
    }
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}
