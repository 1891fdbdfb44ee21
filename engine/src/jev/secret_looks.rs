//! Tells a secret from a placeholder or a name by its look.

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";

/// A variable, a template or a type where the secret would be.
pub(super) fn is_placeholder(value: &str) -> bool {
    const WORDS: [&str; 14] = [
        "true",
        "false",
        "null",
        "none",
        "nil",
        "undefined",
        "string",
        "str",
        "boolean",
        "number",
        "password",
        "token",
        "secret",
        "required",
    ];
    let word = value.trim_end_matches([',', ';', ')', '.']);
    is_variable(word)
        || word.starts_with(['<', '{', '[', '…'])
        || word.chars().all(|letter| letter.is_ascii_punctuation())
        || WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
}

pub(super) fn is_variable(word: &str) -> bool {
    word.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_')
    })
}

pub(super) fn is_mixed(text: &str) -> bool {
    let has = |kind: fn(&u8) -> bool| text.as_bytes().iter().any(kind);
    has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_digit)
        && text.matches('/').count() < 6
}

/// Letters and digits all mixed up, as no name, path or number has them.
pub(super) fn looks_generated(value: &str) -> bool {
    let turns = value.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    turns.count() >= 2 && !value.starts_with(['/', '.', '~']) && !value.contains("://")
}

/// Unlike a name made of words, a key has digits or runs on unbroken.
pub(super) fn looks_random(text: &str) -> bool {
    text.bytes().filter(u8::is_ascii_digit).count() >= 3 || text.split(['-', '_', '.']).any(|part| part.len() >= 24)
}
