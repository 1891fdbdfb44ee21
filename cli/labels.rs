//! Reads a labels file: for some cuts of some transcripts, the pieces of tool text that a reader would miss.
//!
//! docs/retention.md gives the format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fjcd_engine::eval::LabelledCut;
use fjcd_engine::formats::{json, transcript};
use rayon::prelude::*;
use serde::Deserialize;

use crate::figures::plural;
use crate::input;
use crate::output::{self, hinted};

#[derive(Deserialize)]
struct Label {
    /// The file's name without `.jsonl` or `.jsonl.gz`.
    transcript: String,
    /// How many of its messages come before the cut.
    rows: usize,
    needs: Vec<Need>,
}

#[derive(Deserialize)]
struct Need {
    kind: String,
    /// Each line's `tool_use_id`, part and index.
    lines: Vec<(String, Part, usize)>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Part {
    Input,
    Result,
}

/// Each labelled cut with its transcript. Labels of transcripts that are not among the files are left out.
pub fn read(labels_file: &Path, files: &[PathBuf]) -> Result<Vec<(PathBuf, LabelledCut)>> {
    let contents = input::read(labels_file)?;
    let mut labels = Vec::new();
    for (index, line) in contents.text().lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let label: Label = json::parse(line)
            .with_context(|| format!("cannot use {}, line {}", input::name(labels_file), index + 1))?;
        if let Some(file) = files.iter().find(|file| name_of(file) == Some(&label.transcript)) {
            labels.push((file, label));
        }
    }
    if labels.is_empty() {
        let problem = format!("{} labels none of these transcripts", input::name(labels_file));
        return Err(hinted(problem, "a label's `transcript` is a file's name without .jsonl or .jsonl.gz"));
    }
    labels.par_iter().map(|(file, label)| Ok(((*file).clone(), labelled_cut(file, label)?))).collect()
}

fn name_of(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.trim_end_matches(".gz").strip_suffix(".jsonl")
}

fn labelled_cut(file: &Path, label: &Label) -> Result<LabelledCut> {
    let rows = transcript::first_messages(&input::read(file)?.text(), label.rows);
    let mut cut = LabelledCut::new(rows.with_context(|| format!("cannot use {}", input::name(file)))?);
    let mut missing = 0;
    for need in &label.needs {
        let lines: Vec<_> = need.lines.iter().map(|(id, part, index)| (&**id, *part == Part::Input, *index)).collect();
        if !cut.add_piece(need.kind == "code", &lines) {
            missing += 1;
        }
    }
    if missing > 0 {
        output::warn(&format!("{} lacks the lines of {}", input::name(file), plural(missing, "labelled piece")));
    }
    Ok(cut)
}
