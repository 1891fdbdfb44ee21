//! The archive's folder: one pack file for each compaction, named by its id.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use tempfile::NamedTempFile;

use super::pack::{self, Pack};

const UNFINISHED: &str = ".unfinished-";

pub(super) struct PackFiles {
    pub folder: PathBuf,
}

impl PackFiles {
    pub fn path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id:010}.pack"))
    }

    pub fn open(&self, id: u64) -> io::Result<Pack<File>> {
        Pack::read(File::open(self.path(id))?)
    }

    pub fn is_newer(&self, id: u64) -> bool {
        File::open(self.path(id)).is_ok_and(pack::is_newer)
    }

    /// When the file was last written, in seconds since 1970.
    pub fn modified(&self, id: u64) -> Option<u64> {
        modified(&self.path(id))
    }

    /// Writes a new pack durably. It is renamed before it is synced, so that a journal commits once and not twice.
    /// A power cut can then leave it damaged, but only before anyone was told of it.
    pub fn create(&self, id: u64, bytes: &[u8]) -> io::Result<()> {
        let file = unfinished(&self.folder, bytes)?.persist(self.path(id))?;
        let synced = file.sync_data().and_then(|()| sync_folder(&self.folder));
        synced.inspect_err(|_| drop(fs::remove_file(self.path(id))))
    }

    pub fn replace(&self, id: u64, bytes: &[u8]) -> io::Result<()> {
        write_durably(&self.folder, &self.path(id), bytes)
    }

    /// Overwrites a pack in place with a smaller one, for a full disk. A power cut during the write damages it.
    pub fn overwrite(&self, id: u64, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().write(true).open(self.path(id))?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_data()
    }

    /// Deletes packs and syncs the folder, so that a power cut cannot bring them back.
    pub fn remove(&self, ids: &HashSet<u64>) -> io::Result<()> {
        for id in ids {
            ignore_not_found(fs::remove_file(self.path(*id)))?;
        }
        ignore_not_found(sync_folder(&self.folder))
    }

    /// Removes what a crash left half written, where the disk allows. Nothing else may be writing meanwhile.
    pub fn remove_unfinished(&self) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if file.file_name().to_string_lossy().starts_with(UNFINISHED) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    /// Each pack's id and size, in order.
    pub fn list(&self) -> io::Result<Vec<(u64, u64)>> {
        let files = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files?,
        };
        let mut packs = Vec::new();
        for file in files {
            let file = file?;
            if let Some(Ok(id)) = file.file_name().to_string_lossy().strip_suffix(".pack").map(str::parse::<u64>) {
                ignore_not_found(fs::metadata(file.path()).map(|about| packs.push((id, about.len()))))?;
            }
        }
        packs.sort_unstable();
        Ok(packs)
    }
}

pub(super) fn modified(path: &Path) -> Option<u64> {
    Some(fs::metadata(path).ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs())
}

/// Writes a file atomically and syncs it. A crash leaves either the old contents or the new.
pub(super) fn write_durably(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = unfinished(folder, bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    sync_folder(folder)
}

fn unfinished(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // The error of `tempfile` would add the temporary name, which tells a person nothing.
    let plain = |error: io::Error| io::Error::from(error.kind());
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder).map_err(plain)?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Removing what is not there is no error.
pub(super) fn ignore_not_found(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
