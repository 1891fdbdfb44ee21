//! Finds and reads the files that people give to a command.

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::bufread::MultiGzDecoder;
use serde_json::Value;

use crate::output::hinted;

/// The most that one file may hold, after decompression.
const MAX_BYTES: u64 = 512 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// What a file holds. Its text is borrowed from it, since a copy of a transcript takes as long as reading it.
pub struct Contents(Vec<u8>);

impl Contents {
    pub fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.0).0
    }
}

/// Reads a file, which may be gzipped; `-` is standard input.
pub fn read(path: &Path) -> Result<Contents> {
    let too_large = || {
        let problem = format!("{} holds more than the limit of {} MiB", name(path), MAX_BYTES >> 20);
        hinted(problem, "keep only the lines from its last compact_boundary on")
    };
    let unreadable = || format!("cannot read {}", name(path));
    let (source, size): (Box<dyn Read>, u64) = if path == "-" {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(|error| hinted(format!("{}: {error}", unreadable()), "check the path"))?;
        let size = file.metadata().with_context(unreadable)?.len();
        (Box::new(file), size)
    };
    if size > MAX_BYTES {
        return Err(too_large());
    }
    let mut source = BufReader::new(source);
    let gzipped = source.fill_buf().with_context(unreadable)?.starts_with(&GZIP_MAGIC);
    let source: Box<dyn Read> = if gzipped { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if source.take(MAX_BYTES + 1).read_to_end(&mut bytes).with_context(unreadable)? as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(Contents(bytes))
}

/// What a file is called in a message.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// Claude Code's config folder, which holds its settings, and its transcripts under `projects`.
pub fn claude_config() -> Result<PathBuf> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("CLAUDE_CONFIG_DIR").or_else(|| Some(variable("HOME")?.join(".claude"))).context("HOME is not set")
}

/// The user's Claude Code settings.
pub fn claude_settings() -> Value {
    claude_config().map(|config| json_or_null(&config.join("settings.json"))).unwrap_or_default()
}

/// For a file that need not be there.
pub fn json_or_null(path: &Path) -> Value {
    read(path).ok().and_then(|file| serde_json::from_str(&file.text()).ok()).unwrap_or_default()
}

/// The newest transcript of the project that the current folder lies in.
pub fn newest_transcript() -> Result<PathBuf> {
    let projects = claude_config()?.join("projects");
    let here = env::current_dir()?;
    // The search goes up no further than the repository's root: above it lie other projects.
    let depth = here.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    here.ancestors().take(depth + 1).find_map(|project| newest_of(&projects, project)).ok_or_else(|| {
        let problem = format!("Claude Code has no transcript for {} in {}", here.display(), projects.display());
        hinted(
            problem,
            "run this in a project where you have used Claude Code, or name a file, such as a session of pi",
        )
    })
}

fn newest_of(projects: &Path, project: &Path) -> Option<PathBuf> {
    /// Claude Code cuts a longer folder name here and adds a hash.
    const LONGEST_NAME: usize = 200;
    let dashed = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = project.to_string_lossy().encode_utf16().map(dashed).collect();
    let is_project = |folder: &fs::DirEntry| {
        let name = folder.file_name().to_string_lossy().into_owned();
        name == slug || (slug.len() > LONGEST_NAME && name.starts_with(&slug[..LONGEST_NAME]))
    };
    let folders = fs::read_dir(projects).ok()?.flatten().filter(is_project);
    let files = folders.flat_map(|folder| fs::read_dir(folder.path())).flatten().flatten().map(|file| file.path());
    let is_session = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".jsonl") && !name.starts_with("agent-")
    };
    files.filter(is_session).max_by_key(|file| fs::metadata(file).and_then(|metadata| metadata.modified()).ok())
}
