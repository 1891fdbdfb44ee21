//! Takes a prune back, in a conversation that may have gone on since.

mod position;
mod record;
mod restore;

pub use record::PruneRecord;
pub use restore::{UndoError, Undone};
