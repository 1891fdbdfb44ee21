//! When a context counts as full, and how small a prune has to leave it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// fjcd acts at this share of the host's threshold, to get in ahead of it.
const AHEAD_OF_HOST: f64 = 0.9;
/// A prune may fill this share of the space under the trigger. The rest is the room that spaces compactions out.
const FILL_AFTER_PRUNE: f64 = 0.8;
/// The space under the trigger, as a share of a full conversation whose size in tokens is unknown, such as a subagent's.
const SPACE_WHEN_UNMEASURED: f64 = 0.65 / FILL_AFTER_PRUNE;
/// For text that the host has not counted yet.
pub(crate) const CHARS_PER_TOKEN: f64 = 3.5;
/// What an image or a document of unknown size weighs: the 1,600 tokens of a screenshot.
pub(crate) const MEDIA_CHARS: usize = (1_600.0 * CHARS_PER_TOKEN) as usize;

/// What started a compaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    /// A person's `/compact`.
    #[default]
    Manual,
    /// The host, at its own threshold or after a request that was too long.
    Auto,
    /// The plugin, at `compactAtPercent`.
    Plugin,
    /// The host, ahead of need. It has no side effect.
    Precompute,
}

/// The size of a context, in tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Context {
    /// What the last reply was answered over. The host has no figure between a compaction and the next reply.
    pub tokens: Option<u64>,
    /// The model's context window.
    pub window: u64,
    /// Where the host compacts by itself.
    pub threshold: Option<u64>,
    /// The system prompt, tools and all else that no compaction removes.
    pub overhead: u64,
    /// How many requests the main conversation has sent to the model since the client started.
    pub requests: Option<u64>,
    pub cache: Option<PromptCache>,
    /// The model's id, for its prices. Without it, no prune comes before `compactAtPercent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The user has turned the host's automatic compaction off, so fjcd starts nothing either.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_manual_only: bool,
}

/// The main conversation's prompt cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PromptCache {
    pub is_warm: bool,
    pub ttl: CacheLifetime,
}

/// How long a prompt cache lives after a request, which sets the price of writing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum CacheLifetime {
    #[serde(rename = "5m")]
    FiveMinutes,
    #[serde(rename = "1h")]
    OneHour,
    #[serde(other, rename = "other")]
    Other,
}

impl Context {
    /// The size at which the plugin starts a compaction at the latest.
    pub fn trigger(&self, compact_at_percent: f64) -> u64 {
        let own = self.window as f64 * compact_at_percent / 100.0;
        self.threshold.map_or(own, |threshold| own.min(threshold as f64 * AHEAD_OF_HOST)) as u64
    }

    /// The size at the time of a compaction, with the `uncounted` characters that came after the last reply.
    pub(crate) fn tokens_now(&self, trigger: Trigger, uncounted: usize) -> Option<u64> {
        let counted = self.tokens.map(|tokens| tokens.saturating_add((uncounted as f64 / CHARS_PER_TOKEN) as u64));
        // The host also compacts a context that is idle and far from full, so its threshold is only a stand-in.
        counted.or(self.threshold.filter(|_| trigger == Trigger::Auto))
    }

    /// The size once `share` of the conversation's characters are left.
    pub(crate) fn scaled(&self, tokens: u64, share: f64) -> u64 {
        let overhead = self.overhead.min(tokens);
        overhead.saturating_add(((tokens - overhead) as f64 * share) as u64)
    }
}

/// The largest share of a conversation's characters that leaves real room.
pub(crate) fn share_that_fits(context: Option<&Context>, tokens: Option<u64>, trigger: Trigger, percent: f64) -> f64 {
    share_of_space(context, tokens, trigger, percent).map_or(f64::INFINITY, |space| space * FILL_AFTER_PRUNE)
}

/// The share of a conversation's characters that would fill the space under the trigger, if that can be known.
pub(crate) fn share_of_space(
    context: Option<&Context>,
    tokens: Option<u64>,
    trigger: Trigger,
    percent: f64,
) -> Option<f64> {
    let Some((context, tokens)) = context.filter(|context| context.window > 0).zip(tokens) else {
        return (trigger == Trigger::Auto).then_some(SPACE_WHEN_UNMEASURED);
    };
    // A trigger that the overhead alone nearly reaches is out of a summary's reach too; then only the host's counts.
    let reachable = context.trigger(percent) as f64 * FILL_AFTER_PRUNE > context.overhead as f64;
    let space = context.trigger(if reachable { percent } else { 100.0 }).saturating_sub(context.overhead);
    Some(space as f64 / tokens.saturating_sub(context.overhead).max(1) as f64)
}
