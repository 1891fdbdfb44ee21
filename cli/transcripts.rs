//! Finds the transcripts that a replay is to read, and reads them on every core.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use anyhow::{Result, anyhow};
use fjcd_engine::Row;
use fjcd_engine::formats::transcript;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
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
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} transcripts, {eta} left")?;
    let bar = ProgressBar::new(files.len() as u64)
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut answers = Vec::new();
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(file) = files.get(at) else { return Ok(answers) };
            match histories(file) {
                Ok(histories) => answers
                    .push((at, work(file, histories).inspect_err(|_| next.store(files.len(), Ordering::Relaxed))?)),
                Err(error) => bar.suspend(|| output::warn(&format!("{error:#}"))),
            }
            bar.inc(1);
        }
    };
    let answers: Result<Vec<Vec<_>>> = thread::scope(|scope| {
        let workers: Vec<_> =
            (0..thread::available_parallelism().map_or(1, usize::from)).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|panicked| panic::resume_unwind(panicked)))
            .collect()
    });
    let mut answers: Vec<_> = answers?.into_iter().flatten().collect();
    answers.sort_by_key(|(at, _)| *at);
    Ok(answers.into_iter().map(|(_, answer)| answer).collect())
}

/// For when the transcripts gave nothing to measure.
pub fn too_short(files: &[PathBuf]) -> anyhow::Error {
    let chars = crate::figures::count(fjcd_engine::eval::FIRST_CUT_CHARS);
    let problem = format!("nothing in {} is long enough to replay", crate::figures::some(files.len(), "transcript"));
    hinted(problem, format!("it takes a conversation that went on for ten more calls after {chars} characters"))
}

fn histories(file: &Path) -> Result<Vec<Vec<Row>>> {
    transcript::histories(&input::read(file)?.text())
        .map_err(|error| anyhow!("cannot use {}: {error}", input::name(file)))
}
