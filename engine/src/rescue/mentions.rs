//! How recently a word was mentioned, and where.

/// After this many calls, a mention counts half.
const HALF_LIFE_CALLS: f32 = 6.0;

/// From 1 for what happened just now towards 0 for what happened many calls ago.
pub(super) fn recency(age: f32) -> f32 {
    1.0 / (1.0 + age / HALF_LIFE_CALLS)
}

/// The [`recency`] of a word's last mention in each kind of place; 0 if it never stood there.
#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    /// In a prompt or a reply.
    pub said: f32,
    /// In the last prompt.
    pub asked: f32,
    /// In the last prompt, a plan, or a subagent's brief or report.
    pub planned: f32,
    /// In a command or a search pattern.
    pub sought: f32,
    /// In the output of a command or a search.
    pub printed: f32,
    /// Put into a file.
    pub written: f32,
    /// Taken out of a file.
    pub removed: f32,
}

impl Mentions {
    /// The more recent of the two in each place, with `other` scaled by `weight`.
    pub fn merged(self, other: Self, weight: f32) -> Self {
        // Unlike `f32::max`, this need not look out for NaN, and becomes one vector instruction.
        let newer = |own: f32, other: f32| if own > other * weight { own } else { other * weight };
        Self {
            said: newer(self.said, other.said),
            asked: newer(self.asked, other.asked),
            planned: newer(self.planned, other.planned),
            sought: newer(self.sought, other.sought),
            printed: newer(self.printed, other.printed),
            written: newer(self.written, other.written),
            removed: newer(self.removed, other.removed),
        }
    }
}
