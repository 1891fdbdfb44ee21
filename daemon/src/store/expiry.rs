//! Removes the packs that are past their retention, and the oldest while the archive is too large.

use std::collections::HashSet;
use std::io;

use tracing::info;

use super::handle::Store;
use super::removal::Cause;
use crate::clock::{self, BelievedTime, DAY};

impl Store {
    /// Removes each pack that is too old by its own date, and the pins that have not been used for as long.
    pub fn expire(&self) -> io::Result<()> {
        let _alone = self.removal_lock.lock();
        let oldest = self.believed_time()?.saturating_sub(self.max_days.saturating_mul(DAY));
        let expired: HashSet<u64> = {
            let catalog = self.catalog()?;
            catalog.listings().iter().filter(|(_, listing)| listing.origin.at < oldest).map(|(id, _)| *id).collect()
        };
        if !expired.is_empty() {
            let bytes = self.remove(&expired, Cause::Expiry)?;
            info!(bytes, "expired the oldest of the archive");
        }
        self.remove_over_cap()?;
        self.expire_pins(oldest)
    }

    /// Keeps the archive within its size, unless a removal is running: a compaction does not wait for that.
    pub(super) fn keep_within_cap(&self) -> io::Result<()> {
        self.removal_lock.try_lock().map_or(Ok(()), |_alone| self.remove_over_cap())
    }

    fn remove_over_cap(&self) -> io::Result<()> {
        // Text that newer packs need is copied into them, so one round may free too little. Repeat until it fits.
        loop {
            let oldest = self.over_cap()?;
            if oldest.is_empty() {
                return Ok(());
            }
            let bytes = self.remove(&oldest, Cause::Expiry)?;
            info!(bytes, "made room in the archive");
        }
    }

    fn over_cap(&self) -> io::Result<HashSet<u64>> {
        let catalog = self.catalog()?;
        let mut left = catalog.bytes();
        // Going a little under the cap spares the next few compactions this work.
        let goal = if left > self.max_bytes { self.max_bytes - self.max_bytes / 200 } else { left };
        let mut listings = catalog.listings().iter();
        // The newest stays whatever its size: its references have just been handed out.
        listings.next_back();
        let mut oldest = HashSet::new();
        for (id, listing) in listings {
            if left <= goal {
                break;
            }
            left -= listing.bytes;
            oldest.insert(*id);
        }
        Ok(oldest)
    }

    /// The current time for expiry, ignoring a jump of the clock since the last reading or else the newest pack.
    fn believed_time(&self) -> io::Result<u64> {
        let now = clock::now();
        let newest = self.catalog()?.listings().keys().next_back().copied();
        let remembered = *self.time.lock();
        let earlier = remembered.or_else(|| self.with_index(|index| index.believed_time()).ok()?);
        let earlier =
            earlier.unwrap_or_else(|| BelievedTime::new(newest.and_then(|id| self.files.modified(id)).unwrap_or(now)));
        let time = earlier.after_reading(now);
        *self.time.lock() = Some(time);
        // A full disk must not stop the expiry that would make room.
        let _ = self.with_index(|index| index.save_believed_time(time));
        Ok(time.seconds.min(now))
    }
}
