//! Finds and reads transcripts, which may be gzipped.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fjcd_engine::formats::ReadError;
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

/// The name of a transcript's file, without its endings.
pub fn name_of(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.trim_end_matches(".gz").strip_suffix(".jsonl")
}

pub fn find(roots: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let entries = roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true).sort_by_file_name());
    let paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|path| name_of(path).is_some()).collect())
}

pub fn read<T>(file: &Path, reader: impl FnOnce(&str) -> Result<T, ReadError>) -> Result<T> {
    let text = match file.extension().is_some_and(|ending| ending == "gz") {
        true => File::open(file).and_then(|file| io::read_to_string(MultiGzDecoder::new(file))),
        false => fs::read_to_string(file),
    };
    text.map_err(anyhow::Error::from).and_then(|text| Ok(reader(&text)?)).with_context(|| file.display().to_string())
}
