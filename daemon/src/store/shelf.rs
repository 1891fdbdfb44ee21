//! The archive's folder: one pack file for each compaction, named by its id.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use super::pack::Pack;

const UNFINISHED: &str = ".unfinished-";

pub(super) struct Shelf(pub PathBuf);

impl Shelf {
    pub fn path(&self, id: u64) -> PathBuf {
        self.0.join(format!("{id:010}.pack"))
    }

    pub fn open(&self, id: u64) -> io::Result<Pack<File>> {
        Pack::read(File::open(self.path(id))?)
    }

    /// Once this returns, the pack survives a crash. Before that, it is there whole or not at all.
    pub fn put(&self, id: u64, bytes: &[u8]) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.0)?;
        // The error of `tempfile` would add the passing name, which tells a person nothing.
        let plain = |error: io::Error| io::Error::from(error.kind());
        let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&self.0).map_err(plain)?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(self.path(id))?;
        File::open(&self.0)?.sync_all()
    }

    pub fn remove(&self, id: u64) -> io::Result<()> {
        unless_gone(fs::remove_file(self.path(id)))
    }

    /// The ids in order. What a crash left half written is removed, so nothing may be writing.
    pub fn take_stock(&self) -> io::Result<Vec<u64>> {
        let files = match fs::read_dir(&self.0) {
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
            ids.extend(name.strip_suffix(".pack").and_then(|id| id.parse::<u64>().ok()));
        }
        ids.sort_unstable();
        Ok(ids)
    }
}

/// To a removal, what is not there is no error.
pub(super) fn unless_gone(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
