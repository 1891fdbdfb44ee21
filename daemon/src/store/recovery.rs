//! Opens the index and brings it in line with the files, which are the truth.
//!
//! Only packs are synced to the disk, so after a power cut the index may lack any of its last changes.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use tracing::{info, warn};

use super::catalog::{Catalog, Listing};
use super::files::{PackFiles, ignore_not_found};
use super::index::{Index, Record};
use super::links;
use super::pack::{Header, Origin};
use super::records::ReportRecord;

/// An index that is known to be `damaged`, or turns out to be, is moved aside and rebuilt.
pub(super) fn open(path: &Path, files: &PackFiles, damaged: bool) -> io::Result<(Index, Catalog)> {
    finish_replacing(path)?;
    let attempt = || {
        let mut index = Index::open(path)?;
        reconcile(&mut index, files).map(|catalog| (index, catalog))
    };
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

/// The catalog, without an index and without writing anything.
pub(super) fn catalog_of_files(files: &PackFiles) -> io::Result<Catalog> {
    let mut catalog = Catalog::default();
    for (id, bytes) in readable_files(files, &mut catalog)? {
        let header = read(files, id)?.map_or_else(|| empty_header(files, id), |(header, _)| header);
        catalog.list(id, Listing { origin: header.origin.clone(), bytes }, &links::record(&header));
    }
    Ok(catalog)
}

/// Erases the index, and any that was set aside or was being written.
pub(super) fn erase(path: &Path) -> io::Result<()> {
    [&new_index_path(path), &damaged_index_path(path), path].into_iter().try_for_each(remove)
}

/// Puts an index with only these records in place of the closed one. A crash leaves the old or the new.
pub(super) fn replace(path: &Path, records: &[Record]) -> io::Result<()> {
    let (new, old) = (new_index_path(path), damaged_index_path(path));
    remove(&new).and_then(|()| remove(&old))?;
    if Index::create(&new, records).is_err() {
        // On a full disk the old one has to go first. If even that is not enough, the packs give most of it again.
        erase(path)?;
        return Index::create(path, records).or_else(|_| remove(path));
    }
    ignore_not_found(fs::rename(path, &old))?;
    fs::rename(&new, path)?;
    remove(&old)
}

/// Finishes a [`replace`] that a crash stopped between its two renames, or drops the new index of one stopped sooner.
fn finish_replacing(path: &Path) -> io::Result<()> {
    let new = new_index_path(path);
    if path.exists() || !new.exists() {
        return remove(&new);
    }
    remove(&damaged_index_path(path)).and_then(|()| fs::rename(new, path))
}

fn new_index_path(path: &Path) -> std::path::PathBuf {
    path.with_extension("new")
}

fn damaged_index_path(path: &Path) -> std::path::PathBuf {
    path.with_extension("damaged")
}

fn remove(path: &Path) -> io::Result<()> {
    ignore_not_found(if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) })
}

fn reconcile(index: &mut Index, files: &PackFiles) -> io::Result<Catalog> {
    let mut catalog = Catalog::default();
    let mut listed: HashMap<u64, Listing> = index.listings().collect::<io::Result<_>>()?;
    let mut changed = 0;
    for (id, bytes) in readable_files(files, &mut catalog)? {
        let known = listed.remove(&id);
        // Rewriting a pack changes its size, so a different size means that the index missed a rewrite.
        if known.as_ref().is_none_or(|known| known.bytes != bytes) {
            changed += usize::from(relist(index, files, id, bytes, known.is_some())?);
        }
    }
    if changed > 0 || !listed.is_empty() {
        info!(changed, gone = listed.len(), "brought the index up to date");
        index.change(|change| listed.keys().try_for_each(|id| change.unlist(*id)))?;
        index.flush()?;
    }
    index.fill(&mut catalog)?;
    Ok(catalog)
}

/// Lists a pack from its file. One that was known and can no longer be read stays as it was listed.
fn relist(index: &mut Index, files: &PackFiles, id: u64, bytes: u64, was_known: bool) -> io::Result<bool> {
    let (header, report) = match read(files, id)? {
        Some(parts) => parts,
        None if was_known => return Ok(false),
        None => (empty_header(files, id), None),
    };
    index.change(|change| {
        change.list(id, &Listing { origin: header.origin.clone(), bytes }, &links::record(&header))?;
        match report.filter(|_| !header.is_ownerless()) {
            Some(report) if report.compaction.is_taken_back() && change.is_logged(id)? => change.take_back(&report),
            Some(report) if !was_known => change.log(&report),
            _ => Ok(()),
        }
    })?;
    Ok(true)
}

/// The id and size of each pack, except those of a newer format, which the catalog only counts.
///
/// Leaving a newer pack unlisted stops it from expiring before a newer fjcd lists it again. Its id is not reused.
fn readable_files(files: &PackFiles, catalog: &mut Catalog) -> io::Result<Vec<(u64, u64)>> {
    let mut all = files.list()?;
    catalog.last_id = all.last().map_or(0, |(id, _)| *id);
    catalog.newer_packs = all.extract_if(.., |(id, _)| files.is_newer(*id)).count();
    Ok(all)
}

/// `None` if the pack is damaged, or has just been deleted.
fn read(files: &PackFiles, id: u64) -> io::Result<Option<(Header, Option<ReportRecord>)>> {
    match files.open(id) {
        Ok(mut pack) => {
            let report = pack.report_record().ok();
            Ok(Some((pack.header, report)))
        }
        Err(error)
            if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof | ErrorKind::NotFound) =>
        {
            warn!("{} cannot be read: {error}", files.path(id).display());
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// A stand-in header for a damaged pack, so that the pack still counts towards the size limit and expires.
fn empty_header(files: &PackFiles, id: u64) -> Header {
    Header::new(Origin { at: files.modified(id).unwrap_or_default(), ..Origin::default() }, Vec::new(), Vec::new())
}
