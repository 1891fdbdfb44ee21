//! The archive's folder: one pack file for each compaction, named by its id.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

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

    pub fn write(&self, id: u64, bytes: &[u8]) -> io::Result<()> {
        write_durably(&self.folder, &self.path(id), bytes)
    }

    pub fn remove(&self, id: u64) -> io::Result<()> {
        ignore_not_found(fs::remove_file(self.path(id)))
    }

    /// Removes what a crash left half written, and returns the ids in order. Nothing else may be writing meanwhile.
    pub fn clean_and_list(&self) -> io::Result<Vec<u64>> {
        let files = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files?,
        };
        let mut ids = Vec::new();
        for file in files {
            let file = file?;
            let name = file.file_name().to_string_lossy().into_owned();
            if name.starts_with(UNFINISHED) {
                fs::remove_file(file.path())?;
            }
            if let Some(Ok(id)) = name.strip_suffix(".pack").map(str::parse::<u64>) {
                ids.push(id);
            }
        }
        ids.sort_unstable();
        Ok(ids)
    }
}

/// Once this returns, the file survives a crash. Before that, it is there whole or not at all.
pub(super) fn write_durably(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // The error of `tempfile` would add the temporary name, which tells a person nothing.
    let plain = |error: io::Error| io::Error::from(error.kind());
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder).map_err(plain)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    File::open(folder)?.sync_all()
}

/// Removing what is not there is no error.
pub(super) fn ignore_not_found(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
