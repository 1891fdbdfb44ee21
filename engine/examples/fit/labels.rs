//! Reads a labels file: for some cuts of some transcripts, the pieces of tool text that a reader would miss.
//!
//! docs/retention.md gives the format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fjcd_engine::eval::LabelledCut;
use fjcd_engine::formats::{json, transcript};
use rayon::prelude::*;
use serde::Deserialize;

use crate::transcripts::{self, name_of};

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
    let bytes = std::fs::read(labels_file).with_context(|| labels_file.display().to_string())?;
    let contents = encoding_rs::UTF_8.decode(&bytes).0;
    let mut labels = Vec::new();
    for (index, line) in contents.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let label: Label =
            json::parse(line).with_context(|| format!("cannot use {}, line {}", labels_file.display(), index + 1))?;
        if let Some(file) = files.iter().find(|file| name_of(file) == Some(&label.transcript)) {
            labels.push((file, label));
        }
    }
    if labels.is_empty() {
        bail!("{} labels none of these transcripts", labels_file.display());
    }
    labels.par_iter().map(|(file, label)| Ok(((*file).clone(), labelled_cut(file, label)?))).collect()
}

fn labelled_cut(file: &Path, label: &Label) -> Result<LabelledCut> {
    let mut cut = LabelledCut::new(transcripts::read(file, |text| transcript::first_messages(text, label.rows))?);
    let mut missing = 0;
    for need in &label.needs {
        let lines: Vec<_> = need.lines.iter().map(|(id, part, index)| (&**id, *part == Part::Input, *index)).collect();
        if !cut.add_piece(need.kind == "code", &lines) {
            missing += 1;
        }
    }
    if missing > 0 {
        eprintln!("{} lacks the lines of {missing} labelled pieces", file.display());
    }
    Ok(cut)
}
