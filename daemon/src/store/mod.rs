//! What fjcd keeps on disk: cut text in compressed packs, and an index that can be rebuilt from them.
//!
//! `handle.rs` defines [`Store`] and its locking. `writing`, `log`, `lineage`, `pins`, `expiry` and `purge` each add
//! methods to it.

mod catalog;
mod convert;
mod expiry;
mod files;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod handle;
mod index;
mod lineage;
mod links;
mod log;
mod media;
#[cfg(test)]
mod model_tests;
pub(crate) mod pack;
mod pins;
mod prune_records;
mod purge;
mod reader;
pub(crate) mod records;
mod recovery;
mod removal;
mod steps;
#[cfg(test)]
mod tests;
mod writing;

pub(crate) use handle::Store;
pub(crate) use lineage::{Asker, Past};
pub(crate) use media::MediaItem;
pub(crate) use pack::Packs;
pub(crate) use reader::{Archived, OUTLINE, Reader};
pub(crate) use steps::{Trail, turns_by_row};
pub(crate) use writing::{Item, PackContents};
