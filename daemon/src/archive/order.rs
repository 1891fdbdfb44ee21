//! The order in which archived calls were made.
//!
//! Packs alone do not give it: a prune may keep a read and cut the edit after it, and the next prune then puts the read
//! into a newer pack. But each prune's decisions list every call that it saw, in order.

use std::collections::HashMap;

use fjcd_engine::note::{SEAL, seal};

use super::scan::Place;
use crate::store::records::ActionRecord;
use crate::store::{Reader, Store};

/// When a call was made, as a sort key: the first compaction that saw it, and its position there.
pub(super) type Moment = (u64, usize);

/// When each call was first seen, by its reference, and by its seal too if it stayed in the conversation.
pub(super) struct Order(HashMap<String, Moment>);

impl Order {
    /// `packs` has the newest first.
    pub fn read(store: &Store, packs: impl Iterator<Item = u64>) -> Self {
        let mut reader = Reader::new(store);
        let mut moments = HashMap::new();
        for pack in packs {
            let Ok(header) = reader.header(pack) else { continue };
            // A summary archives everything in order, and its prose has no decisions.
            if header.entries.iter().any(|entry| entry.tool == "outline") {
                moments.extend(header.entries.iter().enumerate().map(|(at, e)| (e.reference.clone(), (pack, at))));
                continue;
            }
            let Ok(Some(report)) = store.report(Some(pack)) else { continue };
            for (at, decision) in report.decisions.into_iter().enumerate() {
                moments.extend(decision.reference.map(|reference| (reference, (pack, at))));
                if decision.action != ActionRecord::Drop {
                    moments.insert(seal(&decision.tool_use_id), (pack, at));
                }
            }
        }
        Self(moments)
    }

    pub fn of_archived(&self, reference: &str, place: Place) -> Moment {
        let seen = [reference, reference.get(..SEAL).unwrap_or_default()].map(|key| self.0.get(key).copied());
        seen.into_iter().flatten().min().unwrap_or((place.pack, place.entry))
    }

    /// When a call in the conversation was made. One that no compaction has seen sorts last, by `position`.
    pub fn of_live(&self, call_id: &str, position: usize) -> Moment {
        self.0.get(&seal(call_id)).copied().unwrap_or((u64::MAX, position))
    }
}
