//! Opens the index and brings it in line with the files, which are the truth.
//!
//! A compaction waits for its pack to reach the disk but not for the index, so after a crash the index may lag.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::{fs, time};

use tracing::{info, warn};

use super::files::{PackFiles, ignore_not_found};
use super::index::Index;
use super::pack::{Header, Origin};

/// An index that is known to be `damaged`, or turns out to be, is moved aside and rebuilt.
pub(super) fn open(path: &Path, files: &PackFiles, damaged: bool) -> io::Result<Index> {
    let attempt = || Index::open(path).and_then(|mut index| reconcile(&mut index, files).map(|()| index));
    if !damaged {
        match attempt() {
            Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::NotADirectory) => {
                warn!("the index is damaged: {error}");
            }
            opened => return opened,
        }
    }
    let aside = damaged_index_path(path);
    remove(&aside)?;
    ignore_not_found(fs::rename(path, &aside))?;
    warn!("rebuilding the index from the archive; the old one is {}", aside.display());
    attempt()
}

/// Erases the index, and any that was set aside.
pub(super) fn erase(path: &Path) -> io::Result<()> {
    remove(path).and_then(|()| remove(&damaged_index_path(path)))
}

fn damaged_index_path(path: &Path) -> std::path::PathBuf {
    path.with_extension("damaged")
}

fn remove(path: &Path) -> io::Result<()> {
    ignore_not_found(if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) })
}

fn reconcile(index: &mut Index, files: &PackFiles) -> io::Result<()> {
    let mut missing = index.listings().map(|listed| listed.map(|(id, _)| id)).collect::<io::Result<HashSet<u64>>>()?;
    let mut unlisted = Vec::new();
    for id in files.clean_and_list()? {
        if files.is_newer(id) {
            // Unlisted, it never expires here, and the fjcd that can read it lists it again. Its id stays taken.
            index.newer_packs += 1;
            index.change(|change| {
                change.counters.last_id = change.counters.last_id.max(id);
                Ok(())
            })?;
        } else if !missing.remove(&id) {
            unlisted.push(id);
        }
    }
    if missing.is_empty() && unlisted.is_empty() {
        return Ok(());
    }
    info!(added = unlisted.len(), gone = missing.len(), "bringing the index up to date");
    index.change(|change| missing.iter().try_for_each(|id| change.unlist(*id)))?;
    for id in unlisted {
        let file = fs::metadata(files.path(id))?;
        let (header, report) = match files.open(id) {
            Ok(mut pack) => (pack.header.clone(), pack.report_record().ok()),
            Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof) => {
                warn!("{} cannot be read: {error}", files.path(id).display());
                // Listed as empty, it counts towards the cap and expires like any other.
                let at = file.modified()?.duration_since(time::UNIX_EPOCH).map_or(0, |since| since.as_secs());
                (Header::new(Origin { at, ..Origin::default() }, Vec::new(), Vec::new()), None)
            }
            Err(error) => return Err(error),
        };
        let is_logged = index.report(id)?.is_some();
        index.change(|change| {
            change.list(id, &header, file.len())?;
            if let Some(report) = report
                && !is_logged
            {
                change.log(report)?;
            }
            Ok(())
        })?;
    }
    index.flush()
}
