//! Fits rescue's weights to transcripts, and prints them. It is for work on fjcd itself, so `scripts/fit` runs it.

mod labels;
mod table;
mod transcripts;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;
use fjcd_engine::eval::{self, Cut, LabelledCut, Tally, Training};
use fjcd_engine::formats::transcript;
use fjcd_engine::hosts::Tools;
use fjcd_engine::{Compaction, Options, Pruned, Row, Scores, Setting, Weights};
use rayon::prelude::*;

use table::{Line, table};

/// One draw of made-up scores moves the share of edits by a point or two.
const STUB_DRAWS: u32 = 10;

const EXAMPLES: &str = "\
Examples:
  scripts/fit transcripts/ --labels needs.jsonl > engine/src/rescue/weights.json
  scripts/fit transcripts/ --labels needs.jsonl --hold-out
  scripts/fit transcripts/ --stub-scores";

/// Fit rescue's weights to transcripts, and print them
#[derive(Parser)]
#[command(after_help = EXAMPLES)]
struct Args {
    /// Transcripts, or folders of them
    #[arg(value_name = "FILES or FOLDERS", required = true)]
    paths: Vec<PathBuf>,
    /// What a reader would miss in some of them; without it, that model keeps its checked-in weights
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Instead, measure each folder with weights that were fitted to all the others
    #[arg(long)]
    hold_out: bool,
    /// Instead, measure the checked-in weights under made-up scores of several qualities
    #[arg(long, conflicts_with = "hold_out")]
    stub_scores: bool,
}

/// The transcripts of one folder.
#[derive(Default)]
struct Project<'a> {
    name: String,
    cuts: Vec<Cut<'a>>,
    labelled: Vec<LabelledCut>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let files = transcripts::find(&args.paths)?;
    let histories = |file: &PathBuf| Ok((file.clone(), transcripts::read(file, transcript::histories)?));
    let read = files.par_iter().map(histories).collect::<Result<Vec<_>>>()?;
    let cuts = read.par_iter().map(|(file, histories)| {
        (file, histories.iter().flat_map(|rows| eval::cuts(rows, &Tools::default())).collect())
    });
    let mut by_folder: BTreeMap<PathBuf, Project> = BTreeMap::new();
    for (file, mut cuts) in cuts.collect::<Vec<(_, Vec<Cut>)>>() {
        by_folder.entry(file.with_file_name("")).or_default().cuts.append(&mut cuts);
    }
    if let Some(labels_file) = &args.labels {
        for (file, cut) in labels::read(labels_file, &files)? {
            by_folder.entry(file.with_file_name("")).or_default().labelled.push(cut);
        }
    }
    let mut projects = Vec::new();
    for (folder, project) in by_folder.into_iter().filter(|(_, project)| !project.cuts.is_empty()) {
        let name = folder.file_name().map_or(".".into(), |name| name.to_string_lossy().into_owned());
        projects.push(Project { name, ..project });
    }

    match (projects.len(), args.hold_out) {
        (0, _) => bail!("no transcript goes on for ten more calls after {} characters", eval::FIRST_CUT_CHARS),
        (1, true) => bail!("there is only one folder; put each project's transcripts in a folder of its own"),
        (_, true) => print!("{}", hold_out(&projects)?),
        _ if args.stub_scores => print!("{}", stub_scores(&projects)?),
        (_, false) => println!("{}", serde_json::to_string_pretty(&fit(&projects))?),
    }
    Ok(())
}

/// What each project teaches, as the line model in its weights sees it.
fn gather(projects: &[Project], weights: &[Weights]) -> Vec<Training> {
    let gather_one = |(project, weights): (&Project, &Weights)| {
        let mut training = Training::default();
        for cut in &project.cuts {
            training.add_cut(cut, weights);
        }
        for cut in &project.labelled {
            training.add_labelled(cut, weights);
        }
        training
    };
    projects.par_iter().zip(weights).with_max_len(1).map(gather_one).collect()
}

fn fit(projects: &[Project]) -> Weights {
    let training = gather(projects, &vec![Weights::default(); projects.len()]);
    let weights = eval::fit_lines(&Vec::from_iter(&training), &Weights::default());
    let training = gather(projects, &vec![weights.clone(); projects.len()]);
    eval::fit_rest(&Vec::from_iter(&training), &weights)
}

/// Each project's weights, fitted to all the others. Its samples are gathered once a round, and serve every fit.
fn held_out_weights(projects: &[Project]) -> Vec<Weights> {
    let mut weights = vec![Weights::default(); projects.len()];
    for fit_round in [eval::fit_lines, eval::fit_rest] {
        let training = gather(projects, &weights);
        weights.par_iter_mut().enumerate().for_each(|(left_out, weights)| {
            let mut others = Vec::from_iter(&training);
            others.remove(left_out);
            *weights = fit_round(&others, weights);
        });
    }
    weights
}

fn hold_out(projects: &[Project]) -> Result<String> {
    let weights = held_out_weights(projects);
    let mut lines = Vec::new();
    let mut all = Line::named("all");
    for (project, weights) in projects.iter().zip(&weights) {
        let line = measure(project, weights, |_| Scores::new())?;
        all.add(&line);
        lines.push(line);
    }
    lines.push(all);
    Ok(table(&lines))
}

fn stub_scores(projects: &[Project]) -> Result<String> {
    let qualities = [("no scores", None), ("noise", Some(0.5)), ("AUC 0.72", Some(0.72)), ("AUC 0.9", Some(0.9))];
    let mut lines = Vec::new();
    for (name, auc) in qualities {
        let mut line = Line::named(name);
        for seed in 0..auc.map_or(1, |_| STUB_DRAWS) {
            let scores = |cut: &Cut| auc.map(|auc| cut.stub_scores(auc, seed)).unwrap_or_default();
            for project in projects {
                line.tally += measure_cuts(&project.cuts, &Weights::default(), scores)?;
            }
        }
        lines.push(line);
    }
    Ok(table(&lines))
}

fn measure<'a>(project: &Project<'a>, weights: &Weights, scores: impl Fn(&Cut) -> Scores + Sync) -> Result<Line> {
    let mut line = Line { tally: measure_cuts(&project.cuts, weights, scores)?, ..Line::named(&project.name) };
    for cut in &project.labelled {
        let pruned = prune(cut.rows(), weights, &Scores::new())?;
        line.needs += cut.measure(&pruned.rows(cut.rows()));
    }
    Ok(line)
}

fn measure_cuts(cuts: &[Cut], weights: &Weights, scores: impl Fn(&Cut) -> Scores + Sync) -> Result<Tally> {
    let measure_cut = |cut: &Cut| {
        let pruned = prune(cut.rows, weights, &scores(cut))?;
        Ok(cut.measure(&pruned.rows(cut.rows)))
    };
    let mut all = Tally::default();
    for tally in cuts.par_iter().map(measure_cut).collect::<Result<Vec<Tally>>>()? {
        all += tally;
    }
    Ok(all)
}

fn prune(rows: &[Row], weights: &Weights, scores: &Scores) -> Result<Pruned> {
    let options = Options { min_reduction_ratio: 0.0, ..Options::default() };
    Ok(Compaction::new(rows, &options, Setting::default())?.with_weights(weights).prune(scores))
}
