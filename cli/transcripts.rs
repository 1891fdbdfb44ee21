//! Finds the transcripts that a replay is to read, and reads them on every core.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use fjcd_engine::Row;
use fjcd_engine::formats::{ReadError, transcript};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::input;
use crate::output::{self, hinted};

fn unreadable(error: &walkdir::Error) -> String {
    match error.path().zip(error.io_error()) {
        Some((path, cause)) => format!("cannot read {}: {cause}", path.display()),
        None => error.to_string(),
    }
}

/// The files that were named, and the transcripts in the folders; by default, those of Claude Code.
pub fn find(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let roots = if named.is_empty() { vec![input::claude_config()?.join("projects")] } else { named.to_vec() };
    let mut files = Vec::new();
    for entry in roots.iter().flat_map(|root| WalkDir::new(root).follow_links(true).sort_by_file_name()) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.depth() == 0 => {
                return Err(hinted(unreadable(&error), "name a transcript, or a folder of them"));
            }
            Err(error) => {
                output::warn(&unreadable(&error));
                continue;
            }
        };
        let name = entry.file_name().to_string_lossy();
        if !entry.file_type().is_dir()
            && (entry.depth() == 0 || name.ends_with(".jsonl") || name.ends_with(".jsonl.gz"))
        {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Hands the histories of each file to `work`, and returns its answers in order. A file that cannot be read is left
/// out with a warning; an error of `work` ends it all.
pub fn each<T: Send>(
    files: &[PathBuf],
    doing: &'static str,
    work: impl Fn(&Path, Vec<Vec<Row>>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    each_read_by(transcript::histories, files, doing, work)
}

/// Like [`each`], for what another reader makes of a file's text.
pub fn each_read_by<Read, T: Send>(
    reader: fn(&str) -> Result<Read, ReadError>,
    files: &[PathBuf],
    doing: &'static str,
    work: impl Fn(&Path, Read) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let read = |file: &Path| {
        reader(&input::read(file)?.text()).map_err(|error| anyhow!("cannot use {}: {error}", input::name(file)))
    };
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} transcripts, {eta} left")?;
    let bar = ProgressBar::new(files.len() as u64)
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    let process = |file: &PathBuf| {
        let answer = match read(file) {
            Ok(contents) => Some(work(file, contents)),
            Err(error) => {
                bar.suspend(|| output::warn(&format!("{error:#}")));
                None
            }
        };
        bar.inc(1);
        answer
    };
    // Files differ widely in size, so each is a task of its own.
    files.par_iter().with_max_len(1).filter_map(process).collect()
}

/// For when the transcripts gave nothing to measure.
pub fn too_short(files: &[PathBuf]) -> anyhow::Error {
    let chars = crate::figures::count(fjcd_engine::eval::FIRST_CUT_CHARS);
    let problem = format!("nothing in {} is long enough to replay", crate::figures::plural(files.len(), "transcript"));
    hinted(problem, format!("it takes a conversation that went on for ten more calls after {chars} characters"))
}
