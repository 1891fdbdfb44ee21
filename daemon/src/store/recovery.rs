//! Opens the index and brings it in line with the files, which are the truth.
//!
//! A compaction waits for its pack to reach the disk but not for the index, so after a crash the index may lag.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::{fs, time};

use tracing::{info, warn};

use super::index::Index;
use super::pack::{Header, Origin};
use super::shelf::{Shelf, unless_gone};

/// `damaged` says that the index is known to be, although it may open.
pub(super) fn open(path: &Path, shelf: &Shelf, damaged: bool) -> io::Result<Index> {
    let attempt = || Index::open(path).and_then(|index| reconcile(&index, shelf).map(|()| index));
    if !damaged {
        match attempt() {
            Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::NotADirectory) => {
                warn!("the index is damaged: {error}");
            }
            opened => return opened,
        }
    }
    let aside = set_aside(path);
    remove(&aside)?;
    unless_gone(fs::rename(path, &aside))?;
    warn!("rebuilding the index from the archive; the old one is {}", aside.display());
    attempt()
}

/// Erases the index, and any that was set aside.
pub(super) fn erase(path: &Path) -> io::Result<()> {
    remove(path).and_then(|()| remove(&set_aside(path)))
}

fn set_aside(path: &Path) -> std::path::PathBuf {
    path.with_extension("damaged")
}

fn remove(path: &Path) -> io::Result<()> {
    unless_gone(if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) })
}

fn reconcile(index: &Index, shelf: &Shelf) -> io::Result<()> {
    let mut missing = index.listings().map(|listed| listed.map(|(id, _)| id)).collect::<io::Result<HashSet<u64>>>()?;
    let unlisted: Vec<u64> = shelf.take_stock()?.into_iter().filter(|id| !missing.remove(id)).collect();
    if missing.is_empty() && unlisted.is_empty() {
        return Ok(());
    }
    info!(added = unlisted.len(), gone = missing.len(), "bringing the index up to date");
    index.change(|change| missing.iter().try_for_each(|id| change.unlist(*id)))?;
    for id in unlisted {
        let file = fs::metadata(shelf.path(id))?;
        let (header, report) = match shelf.open(id) {
            Ok(mut pack) => (pack.header.clone(), pack.report().ok()),
            Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof) => {
                warn!("{} cannot be read: {error}", shelf.path(id).display());
                // Listed as empty, it counts towards the cap and expires like any other.
                let at = file.modified()?.duration_since(time::UNIX_EPOCH).map_or(0, |since| since.as_secs());
                (Header::new(Origin { at, ..Origin::default() }, Vec::new(), Vec::new()), None)
            }
            Err(error) => return Err(error),
        };
        let is_logged = index.report(id)?.is_some();
        index.change(|change| {
            change.list(id, &header, file.len())?;
            report.filter(|_| !is_logged).map_or(Ok(()), |report| change.log(report))
        })?;
    }
    index.flush()
}
