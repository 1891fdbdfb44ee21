//! A token estimate by kind of character. It errs high, because an overflow costs a round trip.

/// Estimates how many tokens Jev counts in a text.
pub fn estimate_tokens(text: &str) -> usize {
    let mut hundredths = 0;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        hundredths += if word > 0 { word_cost(&rest.as_bytes()[..word]) } else { symbol_cost(first) };
        rest = &rest[word.max(first.len_utf8())..];
    }
    hundredths.div_ceil(100)
}

fn word_cost(word: &[u8]) -> usize {
    let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
    let humps = word.windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    // Ids, hashes and base64 split into single characters, where words and names split into syllables.
    if digits * 8 >= word.len() || (word.len() >= 8 && humps * 6 >= word.len()) || word.len() > 40 {
        return 100 * word.len();
    }
    (26 * word.len()).max(100) + 50 * humps + 100 * digits
}

fn symbol_cost(symbol: char) -> usize {
    match symbol {
        ' ' => 10,
        '\0'..='\x7f' => 75,
        '\u{80}'..='\u{7ff}' => 70,
        '\u{2190}'..='\u{2bff}' | '\u{10000}'.. => 220,
        _ => 110,
    }
}
