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
mod purge;
mod reader;
pub(crate) mod records;
mod recovery;
mod removal;
#[cfg(test)]
mod tests;
mod undo;
mod writing;

pub(crate) use handle::Store;
pub(crate) use media::MediaItem;
pub(crate) use reader::{Archived, OUTLINE, Reader};
pub(crate) use writing::{Item, PackContents};
