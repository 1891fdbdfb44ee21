//! How close each word is to what is being talked about, going by the stems that it is made of.

use foldhash::HashMap;

use super::index::Index;
use super::survey::Heat;

/// Words are alike if they start with the same this many letters.
const STEM_BYTES: usize = 5;
/// A stem that stands on this many lines counts half.
const COMMON_LINES: f32 = 20.0;

/// Rare stems count for more.
#[derive(Clone, Copy, Default)]
pub(super) struct Topic {
    /// In recent prose.
    pub said: f32,
    /// In the last prompt.
    pub asked: f32,
}

/// The topic of each word.
pub(super) fn of_words(index: &Index, heat: &[Heat]) -> Vec<Topic> {
    let (mut stems, mut numbers) = (Vec::<(Topic, u32)>::new(), HashMap::<u64, usize>::default());
    let mut parts = Vec::with_capacity(2 * index.words.len());
    for (at, (word, heat)) in index.words.iter().zip(heat).enumerate() {
        each_stem(word.text.rsplit('/').next().unwrap_or(word.text), |stem| {
            let number = *numbers.entry(stem).or_insert(stems.len());
            stems.resize(stems.len().max(number + 1), Default::default());
            let (topic, lines) = &mut stems[number];
            *topic = Topic { said: topic.said.max(heat.said), asked: topic.asked.max(heat.asked) };
            *lines += word.lines;
            parts.push((at, number));
        });
    }
    let mut topics = vec![Topic::default(); index.words.len()];
    for (word, number) in parts {
        let (topic, lines) = stems[number];
        let rarity = 1.0 / (1.0 + lines as f32 / COMMON_LINES);
        topics[word].said += topic.said * rarity;
        topics[word].asked += topic.asked * rarity;
    }
    topics
}

/// Calls `found` with the lower-case start of each word in `camelCase` or `snake_case`, packed into a number.
fn each_stem(name: &str, mut found: impl FnMut(u64)) {
    let continues = |one: &u8, next: &u8| {
        one.is_ascii_alphabetic()
            && (next.is_ascii_lowercase() || (one.is_ascii_uppercase() && next.is_ascii_uppercase()))
    };
    for part in name.as_bytes().chunk_by(continues).filter(|part| part.len() >= 4) {
        found(part.iter().take(STEM_BYTES).fold(0, |stem, letter| stem << 8 | u64::from(letter.to_ascii_lowercase())));
    }
}
