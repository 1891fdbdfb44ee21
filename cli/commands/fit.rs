use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fjcd_engine::eval::{self, Cut, Tally};
use fjcd_engine::{Compaction, Options, Row, Scores, Setting, Weights};

use super::eval::table::table;
use crate::output::{self, hinted};
use crate::transcripts;

/// One draw of made-up scores moves the share of edits by a point or two.
const STUB_DRAWS: u32 = 10;

const EXAMPLES: &str = "\
Examples:
  fjcd fit transcripts/ > engine/src/rescue/weights.json
  fjcd fit transcripts/ --hold-out
  fjcd fit transcripts/ --stub-scores";

/// For work on fjcd itself: fit rescue's weights to transcripts, and print them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Transcripts, or folders of them [default: those in Claude Code's config folder]
    #[arg(value_name = "FILES or FOLDERS")]
    paths: Vec<PathBuf>,
    /// Instead, measure each folder with weights that were fitted to all the others
    #[arg(long)]
    hold_out: bool,
    /// Instead, measure the checked-in weights under made-up scores of several qualities
    #[arg(long, conflicts_with = "hold_out")]
    stub_scores: bool,
}

type Projects = BTreeMap<PathBuf, Vec<Vec<Row>>>;

pub fn run(args: Args) -> Result<ExitCode> {
    let files = transcripts::find(&args.paths)?;
    let mut projects = Projects::new();
    for (file, mut histories) in
        transcripts::each(&files, "Reading", |file, histories| Ok((file.to_owned(), histories)))?
    {
        histories.retain(|rows| rows.iter().map(Row::chars).sum::<usize>() >= eval::FIRST_CUT_CHARS);
        projects.entry(file.with_file_name("")).or_default().append(&mut histories);
    }
    projects.retain(|_, histories| histories.iter().any(|rows| !eval::cuts(rows).is_empty()));
    match (projects.len(), args.hold_out) {
        (0, _) => return Err(transcripts::too_short(&files)),
        (1, true) => {
            return Err(hinted("there is only one folder", "put each project's transcripts in a folder of its own"));
        }
        (_, true) => output::print(&hold_out(&projects)?)?,
        _ if args.stub_scores => output::print(&stub_scores(&projects)?)?,
        (_, false) => output::print(&(serde_json::to_string_pretty(&fit(&projects, None))? + "\n"))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn fit(projects: &Projects, without: Option<&PathBuf>) -> Weights {
    let others = projects.iter().filter(|(folder, _)| Some(*folder) != without);
    eval::fit(&others.flat_map(|(_, histories)| histories).map(Vec::as_slice).collect::<Vec<_>>())
}

fn hold_out(projects: &Projects) -> Result<String> {
    let mut rows = Vec::new();
    let mut all = Tally::default();
    for (folder, histories) in projects {
        let tally = measure(histories.iter(), &fit(projects, Some(folder)), |_| Scores::new())?;
        all += tally;
        rows.push((folder.file_name().and_then(|name| name.to_str()).unwrap_or("."), tally, false));
    }
    Ok(table(rows.into_iter().chain([("all", all, true)])))
}

fn stub_scores(projects: &Projects) -> Result<String> {
    let qualities = [("no scores", None), ("noise", Some(0.5)), ("AUC 0.72", Some(0.72)), ("AUC 0.9", Some(0.9))];
    let row = |(name, auc): (&'static str, Option<f64>)| {
        let mut all = Tally::default();
        for seed in 0..auc.map_or(1, |_| STUB_DRAWS) {
            let scores = |cut: &Cut| auc.map(|auc| cut.stub_scores(auc, seed)).unwrap_or_default();
            all += measure(projects.values().flatten(), &Weights::default(), scores)?;
        }
        Ok((name, all, false))
    };
    Ok(table(qualities.into_iter().map(row).collect::<Result<Vec<_>>>()?.into_iter()))
}

fn measure<'a>(
    histories: impl Iterator<Item = &'a Vec<Row>>,
    weights: &Weights,
    scores: impl Fn(&Cut) -> Scores,
) -> Result<Tally> {
    let options = Options { min_reduction_ratio: 0.0, ..Options::default() };
    let setting = Setting { weights: Some(weights), ..Setting::default() };
    let mut tally = Tally::default();
    for cut in histories.flat_map(|rows| eval::cuts(rows)) {
        let pruned = Compaction::new(cut.rows, &options, setting)?.prune(&scores(&cut));
        tally += cut.measure(&pruned.rows(cut.rows), &pruned.decisions);
    }
    Ok(tally)
}
