use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fjcd_engine::eval::{self, Tally};
use fjcd_engine::{Compaction, Options, Row, Scores, Setting};

use super::eval::table::table;
use crate::output::{self, hinted};
use crate::transcripts;

const EXAMPLES: &str = "\
Examples:
  fjcd fit transcripts/ > engine/src/rescue/weights.json
  fjcd fit transcripts/ --hold-out";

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
        (_, false) => output::print(&(serde_json::to_string_pretty(&fit(&projects, None))? + "\n"))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn fit(projects: &Projects, without: Option<&PathBuf>) -> fjcd_engine::Weights {
    let others = projects.iter().filter(|(folder, _)| Some(*folder) != without);
    eval::fit(&others.flat_map(|(_, histories)| histories).map(Vec::as_slice).collect::<Vec<_>>())
}

fn hold_out(projects: &Projects) -> Result<String> {
    let options = Options { min_reduction_ratio: 0.0, ..Options::default() };
    let (mut rows, mut all) = (Vec::new(), Tally::default());
    for (folder, histories) in projects {
        let (weights, mut tally) = (fit(projects, Some(folder)), Tally::default());
        for cut in histories.iter().flat_map(|rows| eval::cuts(rows)) {
            let setting = Setting { weights: Some(&weights), ..Setting::default() };
            let pruned = Compaction::new(cut.rows, &options, setting)?.prune(&Scores::new());
            tally += cut.measure(&pruned.rows(cut.rows), &pruned.decisions);
        }
        all += tally;
        rows.push((folder.file_name().and_then(|name| name.to_str()).unwrap_or("."), tally, false));
    }
    Ok(table(rows.into_iter().chain([("all", all, true)])))
}
