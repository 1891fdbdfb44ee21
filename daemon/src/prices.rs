//! What tokens cost, by model, as multiples of that model's input token.

use std::collections::BTreeMap;

use fjcd_client::wire::Usage;
use fjcd_engine::CacheLifetime;
use serde::{Deserialize, Deserializer, Serialize, de};

/// The price of a cache read, and the models that have it. Their other prices are those of [`Prices::default`].
const READ_PRICES: [(f64, &str); 3] = [
    (0.025, "fable-5-1 fable-5-2"),
    (0.05, "opus-5-5 opus-5-6 sonnet-5-5 sonnet-5-6"),
    (
        0.1,
        "haiku claude-3 claude-3-5 claude-3-7 fable-5 opus-5 sonnet-5 sonnet-4 sonnet-4-0 sonnet-4-5 sonnet-4-6 \
        opus-4 opus-4-0 opus-4-1 opus-4-5 opus-4-6 opus-4-7 opus-4-8",
    ),
];

/// One model's prices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prices {
    #[serde(deserialize_with = "price")]
    pub cache_read: f64,
    #[serde(deserialize_with = "price")]
    pub cache_write: f64,
    #[serde(deserialize_with = "price")]
    pub cache_write_for_an_hour: f64,
    #[serde(deserialize_with = "price")]
    pub output: f64,
}

/// Those of an unknown model: the cheapest reads, with which a prune comes latest and is said to save least.
impl Default for Prices {
    fn default() -> Self {
        Self { cache_read: READ_PRICES[0].0, cache_write: 1.25, cache_write_for_an_hour: 2.0, output: 5.0 }
    }
}

impl Prices {
    /// A lifetime that is not known counts as the dearer one.
    pub fn write(&self, lifetime: CacheLifetime) -> f64 {
        if lifetime == CacheLifetime::FiveMinutes { self.cache_write } else { self.cache_write_for_an_hour }
    }

    pub(crate) fn of_usage(&self, usage: Usage) -> f64 {
        let Usage { input, cache_read, cache_write, output } = usage;
        input as f64
            + cache_read as f64 * self.cache_read
            + cache_write as f64 * self.cache_write
            + output as f64 * self.output
    }
}

/// The config file's rows, which go before the built-in ones.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct PriceTable(BTreeMap<String, Prices>);

impl PriceTable {
    pub fn of(&self, model: Option<&str>) -> Prices {
        let model = plain(model.unwrap_or_default());
        let configured =
            self.0.iter().filter(|(name, _)| names(&model, &plain(name))).max_by_key(|(name, _)| name.len());
        let built_in = || {
            let row = READ_PRICES.iter().find(|(_, all)| all.split(' ').any(|name| names(&model, name)));
            row.map_or_else(Prices::default, |&(cache_read, _)| Prices { cache_read, ..Prices::default() })
        };
        configured.map_or_else(built_in, |(_, prices)| *prices)
    }
}

/// So that `Opus 5.6` and `claude-opus-5-6[1m]` read alike.
fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}

/// Whether the model's id holds the name. A later version's does not: `opus-5` names no `opus-5-9`.
fn names(model: &str, name: &str) -> bool {
    let is_version = |part: &str| part.len() <= 2 && part.parse::<u8>().is_ok();
    model.split_once(name).is_some_and(|(_, rest)| {
        let goes_on = rest.starts_with(char::is_numeric) || rest.split('-').nth(1).is_some_and(is_version);
        !(name.ends_with(char::is_numeric) && goes_on)
    })
}

fn price<'de, D: Deserializer<'de>>(value: D) -> Result<f64, D::Error> {
    let price = f64::deserialize(value).ok().filter(|price| (0.0..=1_000.0).contains(price));
    price.ok_or_else(|| de::Error::custom("must be a multiple of the price of an input token, from 0 to 1000"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_known_by_any_spelling_and_a_later_one_gets_the_cautious_row() {
        let table: PriceTable = toml::from_str("[opus-4-6]\ncache_read = 0.2\n[gpt]\ncache_read = 1").unwrap();
        for (model, price) in [
            ("claude-sonnet-4-5-20250929", 0.1),
            ("us.anthropic.claude-sonnet-4-20250514-v1:0", 0.1),
            ("claude-haiku-4-5", 0.1),
            ("claude-opus-5[1m]", 0.1),
            ("Opus 5.6", 0.05),
            ("claude-opus-5-6[1m]", 0.05),
            ("claude-opus-5-9", 0.025),
            ("another", 0.025),
            ("claude-opus-4-6", 0.2),
            ("gpt-6", 1.0),
        ] {
            assert_eq!(table.of(Some(model)).cache_read, price, "{model}");
        }
    }
}
