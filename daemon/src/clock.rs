//! The time, as the store and the wire give it, and how far a clock that jumps is believed.

use serde::{Deserialize, Serialize};

pub(crate) const DAY: u64 = 24 * 60 * 60;
/// A larger step between two readings of the clock is doubted.
const LARGEST_STEP: u64 = 2 * DAY;
/// A doubted reading is believed once the clock has run on from it for this long.
const DOUBTED_FOR: u64 = DAY;

#[cfg(test)]
thread_local! {
    /// Sets the time for one test.
    pub(crate) static SET_TO: std::cell::Cell<Option<u64>> = const { std::cell::Cell::new(None) };
}

/// Seconds since 1970.
pub(crate) fn now() -> u64 {
    #[cfg(test)]
    if let Some(seconds) = SET_TO.get() {
        return seconds;
    }
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}

/// The last reading of the clock that is believed. A wrong clock looks just like a machine that was off for a month,
/// but only the second lasts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct BelievedTime {
    pub seconds: u64,
    /// The first reading after a jump.
    doubted: Option<u64>,
}

impl BelievedTime {
    pub fn new(seconds: u64) -> Self {
        Self { seconds, doubted: None }
    }

    pub fn after_reading(self, now: u64) -> Self {
        if now.abs_diff(self.seconds) <= LARGEST_STEP {
            return Self::new(now);
        }
        match self.doubted {
            Some(doubted) if now.saturating_sub(doubted) >= DOUBTED_FOR => Self::new(doubted).after_reading(now),
            Some(doubted) if doubted <= now => self,
            _ => Self { doubted: Some(now), ..self },
        }
    }
}
