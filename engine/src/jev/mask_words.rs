//! Finds the words that may be secrets by their look, where no pattern says what they are.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// How far from a telling word a weaker sign is enough.
const NEAR_BYTES: usize = 100;
const SHORTEST_PASSWORD: usize = 6;
const SHORTEST_TOKEN: usize = 12;
/// Hexadecimal words of this length are commits, and shorter ones than [`SHORTEST_HEX_KEY`] their abbreviations.
const COMMIT_LENGTH: usize = 40;
const SHORTEST_HEX_KEY: usize = 32;

static WORD: LazyLock<Regex> = LazyLock::new(|| compile(r"[A-Za-z0-9!#%^+]{6,}"));
static TELLING: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i-u)passw|passphrase|pass\b|pw\b|secret|token\b|key\b|creds|credential|auth\b|\bpat\b|\bpin\b",
        r"|log ?in\b|sign ?in\b|encrypted",
    ))
});
/// A password of plain words shows only by its place: quoted, or at the end of a clause that names it.
static NAMED_PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"(?im-u)(?:password|passphrase|passwd|secret|api[_ -]?key)\b[\x20-\x7e]{0,60}?(?: is| to|[:=,|])? ["'`]([\w!#%^+@-]{4,})["'`]"#,
        r"|\b(?:password|passphrase|pw)(?: is|'s):? ([\w!#%^+@-]{4,})(?:$|[.,] | \(| and | if )",
        r"|^[ \t]*(?:ENV )?[\w.-]*(?:password|passwd|requirepass|pw|_token) +([\w!#%^+@-]{4,})$",
        r"|^[ \t]*[\w.-]*(?:password|pass|pw|token|secret|\wkey) *[:=](?: *[|>]-?\n)? *([\w!#%^+@-]{4,})$",
        r"|<\w*password>([\w!#%^+@-]+)<",
    ))
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are valid")
}

pub(super) fn prepare() {
    for pattern in [&WORD, &TELLING, &NAMED_PASSWORD] {
        LazyLock::force(pattern);
    }
}

pub(super) fn suspects(text: &str) -> Vec<Range<usize>> {
    let telling: Vec<usize> = TELLING.find_iter(text).map(|found| found.start()).collect();
    let is_near_telling = |word: &Range<usize>| {
        let first = telling.partition_point(|at| at + NEAR_BYTES < word.start);
        telling.get(first).is_some_and(|at| *at < word.end + NEAR_BYTES)
    };
    let words = WORD.find_iter(text).filter(|word| word.as_str().contains(|letter: char| letter.is_ascii_digit()));
    let suspects =
        words.filter(|it| is_token(it.as_str()) || (is_password(it.as_str()) && is_near_telling(&it.range())));
    let mut suspects: Vec<Range<usize>> = suspects.map(|word| word.range()).collect();
    if !telling.is_empty() {
        let named = NAMED_PASSWORD.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next());
        suspects.extend(named.map(|word| word.range()));
    }
    suspects
}

/// Random enough to be a secret wherever it stands.
fn is_token(word: &str) -> bool {
    if word.chars().all(|letter| letter.is_ascii_hexdigit()) {
        return word.len() >= SHORTEST_HEX_KEY && word.len() != COMMIT_LENGTH;
    }
    let turns = word.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    word.len() >= SHORTEST_TOKEN && turns.count() >= 2
}

/// A word with digits at its end or throughout. One number inside a name, as in `oauth2Client`, is not.
fn is_password(word: &str) -> bool {
    let letters = word.chars().filter(char::is_ascii_alphabetic).count();
    let numbers = word.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty()).count();
    let is_name = ["sha", "base", "oauth", "uint", "float", "python", "argon", "pbkdf", "ed25519"];
    let is_name = is_name.iter().any(|name| word.to_ascii_lowercase().starts_with(name));
    let has_digits_last = !word.ends_with(char::is_alphabetic);
    word.len() >= SHORTEST_PASSWORD && letters >= 3 && (has_digits_last || numbers >= 2) && !is_name
}
