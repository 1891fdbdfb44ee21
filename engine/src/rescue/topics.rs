//! How close each word is to what is being talked about, going by the stems that it is made of.

use foldhash::HashMap;
use typed_index_collections::{TiVec, ti_vec};

use super::mentions::Mentions;
use super::word_index::{WordId, WordIndex};
use crate::ids::define_id;

/// How many letters at the start of a word make its stem.
const STEM_BYTES: usize = 5;
/// A stem that stands on this many lines counts half.
const COMMON_LINES: f32 = 20.0;

/// How recently a word's stems were mentioned. Rare stems count for more.
#[derive(Clone, Copy, Default)]
pub(super) struct Topic {
    /// In recent prose.
    pub said: f32,
    /// In the last prompt.
    pub asked: f32,
}

define_id! {
    StemId
}

#[derive(Default)]
struct Stem {
    topic: Topic,
    /// How many distinct lines have it.
    lines: u32,
}

/// The topic of each word.
pub(super) fn of_words(index: &WordIndex, mentions: &TiVec<WordId, Mentions>) -> TiVec<WordId, Topic> {
    let mut stems: TiVec<StemId, Stem> = TiVec::new();
    let mut stem_ids: HashMap<u64, StemId> = HashMap::default();
    let mut stems_of_words = Vec::with_capacity(2 * index.words.len());
    for (id, word) in index.words.iter_enumerated() {
        each_stem(word.text.rsplit('/').next().unwrap_or(word.text), |letters| {
            let stem_id = *stem_ids.entry(letters).or_insert_with(|| stems.push_and_get_key(Stem::default()));
            let stem = &mut stems[stem_id];
            stem.topic.said = stem.topic.said.max(mentions[id].said);
            stem.topic.asked = stem.topic.asked.max(mentions[id].asked);
            stem.lines += word.lines;
            stems_of_words.push((id, stem_id));
        });
    }
    let mut topics: TiVec<WordId, Topic> = ti_vec![Topic::default(); index.words.len()];
    for (word, stem) in stems_of_words {
        let stem = &stems[stem];
        let rarity = 1.0 / (1.0 + stem.lines as f32 / COMMON_LINES);
        topics[word].said += stem.topic.said * rarity;
        topics[word].asked += stem.topic.asked * rarity;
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
