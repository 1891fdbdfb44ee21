mod plot;
mod pruning;
mod replay;
mod sessions;
mod summaries;
mod table;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use fjcd_client::wire::DOLLARS_PER_JEV_TOKEN;
use fjcd_daemon::compaction::Compactor;
use fjcd_daemon::{Jev, JevError};
use fjcd_engine::jev::Interview;
use fjcd_engine::{Judge, Options, eval};

use crate::figures::{count, plural};
use crate::flags::{self, Flags};
use crate::output::{self, hinted};
use crate::transcripts;
use pruning::Pruning;
use replay::{Findings, Replay};

const EXAMPLES: &str = "\
Each transcript is compacted at several points, and the 30 calls after each say what was needed.
Where Claude Code wrote a summary, that is compared with a prune at the same point.
With --sessions, whole sessions are replayed and priced beside Claude Code's own compaction.
Nothing leaves this machine unless you give --judge jev.

Examples:
  fjcd eval                            All of your own transcripts
  fjcd eval --plot retention.svg       And a plot of retention against size
  fjcd eval --sessions                 What fjcd would have cost or saved
  fjcd eval session.jsonl --judge jev  Whether Jev adds anything";

/// Measure on your own transcripts how much of what Claude went on to use is kept
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Transcripts, or folders of them [default: those in Claude Code's config folder]
    #[arg(value_name = "FILES or FOLDERS")]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw retention against size into this file; with --sessions, the largest session's context over time
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// With jev, also ask Jev about every cut, after stating the cost
    #[arg(long, default_value = "local", value_parser = ["local", "jev"])]
    judge: String,
    /// Agree to send transcripts to Jev; needed when there is no terminal to ask on
    #[arg(long, short)]
    yes: bool,
    /// Replay whole sessions with the local judge, and price them beside Claude Code's own compaction
    #[arg(long, conflicts_with = "judge")]
    sessions: bool,
    /// With --sessions, use this model's prices and not each session's own
    #[arg(long, value_name = "MODEL", requires = "sessions")]
    priced_as: Option<String>,
    #[command(flatten)]
    flags: Flags<true>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let config = flags::config()?;
    let jev = Jev::new(&config);
    let mut pruning = Pruning {
        compactor: Compactor::new(&jev, &config),
        tools: args.flags.tools()?.unwrap_or_default(),
        options: args.flags.over(Options { judge: Judge::Local, ..Options::default() })?,
    };
    let files = transcripts::find(&args.paths)?;
    if args.sessions {
        let fixed_trigger = (args.plot.is_some() && pruning.options.prune_early).then(|| Pruning {
            compactor: Compactor::new(&jev, &config),
            tools: pruning.tools.clone(),
            options: Options { prune_early: false, ..pruning.options.clone() },
        });
        let priced_as = args.priced_as.as_deref();
        let report = sessions::replay(&files, &pruning, fixed_trigger.as_ref(), &config.prices, priced_as)?;
        if args.json {
            output::json(&report)?;
        } else {
            output::print(&report.describe())?;
        }
        if let Some(file) = args.plot {
            write_plot(&file, &report.draw())?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    // Every cut is measured, however little it frees, and the measure knows only of tool calls.
    pruning.options.min_reduction_ratio = 0.0;
    pruning.options.cut_machine_output = false;
    let asks_jev = args.judge == "jev";
    if asks_jev {
        ask_for_consent(&files, &pruning, args.yes)?;
    }
    let replay = Replay { pruning: &pruning, asks_jev, with_curves: args.plot.is_some() };
    let findings: Findings =
        transcripts::each(&files, "Replaying", |_, histories| replay.run(&histories))?.into_iter().sum();
    if findings.cuts == 0 {
        return Err(transcripts::too_short(&files));
    }
    if args.json {
        output::json(&findings)?;
    } else {
        output::print(&(table::describe(&findings) + &findings.summaries.describe() + &table::examples(&findings)))?;
    }
    if let Some(file) = args.plot {
        write_plot(&file, &plot::draw(&findings))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_plot(file: &Path, svg: &str) -> Result<()> {
    std::fs::write(file, svg).with_context(|| format!("cannot write {}", file.display()))?;
    output::aside(&format!("Wrote {}.", output::plain(&file.to_string_lossy())));
    Ok(())
}

/// States what Jev would cost, and goes on only with a yes: the flag, or an answer on a terminal.
fn ask_for_consent(files: &[PathBuf], pruning: &Pruning, is_given: bool) -> Result<()> {
    let options = &pruning.options;
    if options.key().is_none() {
        return Err(hinted(JevError::NoKey, "leave out --judge to stay on this machine"));
    }
    let sizes = transcripts::each(files, "Pricing", |_, histories| {
        let mut sizes = Vec::new();
        for cut in histories.iter().flat_map(|rows| eval::cuts(rows, &pruning.tools)) {
            let job = pruning.job(cut.rows);
            let compaction = job.compaction()?;
            sizes.extend(Interview::new(&compaction).requests()?.iter().map(|request| request.estimated_tokens));
        }
        Ok(sizes)
    })?;
    let sizes = sizes.concat();
    let url = options.endpoint("/v1/systemone")?;
    let tokens: usize = sizes.iter().sum();
    let requests = plural(sizes.len(), "request");
    let dollars = tokens as f64 * DOLLARS_PER_JEV_TOKEN;
    output::aside(&format!("This sends {requests} to {url}: about {} tokens, ${dollars:.4}.", count(tokens)));
    if !is_given {
        if !io::stdin().is_terminal() {
            return Err(hinted("nothing was sent, as there is no terminal to ask on", "add --yes to agree"));
        }
        output::aside("They hold prompts, replies and tool inputs, with secrets masked. Go on? [y/N]");
        if !io::stdin().lines().next().transpose()?.is_some_and(|answer| answer.trim().starts_with(['y', 'Y'])) {
            bail!("nothing was sent");
        }
    }
    Ok(())
}
