use std::mem;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{DOLLARS_PER_JEV_TOKEN, FullAnswer, Outcome};
use fjcd_daemon::Jev;
use fjcd_engine::formats::{self, Input};
use fjcd_engine::jev::Interview;
use fjcd_engine::{Compaction, Extras, Judge, Options, Setting};

use crate::figures::{count, plural};
use crate::flags::{self, Flags};
use crate::output::{self, BOLD, GOOD, WARN, hinted, paint, plain, wrap};
use crate::{decisions, input, tools};

const EXAMPLES: &str = "\
Needs no daemon, stores nothing and never changes FILE.

Examples:
  fjcd compact                             This project's newest transcript
  fjcd compact session.jsonl --json        The pruned conversation
  fjcd compact --keep-budget 0.1           A deeper cut
  fjcd compact --show-request | jq .state  What Jev would see";

/// Preview what a compaction would keep and cut
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A Claude Code transcript or a pi session (.jsonl, or gzipped); an array of rows, Anthropic messages or OpenAI
    /// chat messages; or an object with such `messages`; - is standard input [default: this project's newest transcript]
    file: Option<PathBuf>,
    /// Print the answer that the daemon would give
    #[arg(long)]
    json: bool,
    /// Print each request that would go to Jev, one a line, and send nothing
    #[arg(long)]
    show_request: bool,
    /// What to keep, as typed after /compact
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// Who decides; auto is Jev when TYPESAFE_API_KEY is set
    #[arg(long, default_value = "auto", value_parser = flags::judge())]
    judge: Judge,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut extras = args.flags.extras()?;
    let has_tools_flag = args.flags.tools.is_some();
    let mut options = args.flags.resolve(args.judge)?;
    let config = flags::config()?;
    options.archive &= config.archive;
    let file = args.file.map_or_else(input::newest_transcript, Ok)?;
    let name = input::name(&file);
    let contents = input::read(&file)?;
    let text = contents.text();
    let mut conversation = formats::read(&text)
        .map_err(|error| hinted(format!("cannot use {name}: {error}"), "`fjcd compact --help` lists what it reads"))?;
    if !has_tools_flag {
        extras.tools = tools::beside_messages(&text, &name)?;
    }
    drop(text);
    drop(contents);
    if let Some(first) = conversation.skipped_lines.first() {
        let lines = plural(conversation.skipped_lines.len(), "line");
        output::warn(&format!("skipped {lines} of {name} that cannot be read, from line {first} on"));
    }
    conversation.instructions = args.instructions.or(conversation.instructions);
    if args.show_request {
        show_requests(&conversation, &options, &extras)?;
        return Ok(ExitCode::SUCCESS);
    }
    let answer = fjcd_daemon::preview_with_extras(conversation, &options, &extras, &Jev::new(&config))?;
    if args.json { output::json(&answer) } else { output::print(&describe(&name, &answer)) }?;
    // The process is about to end, and freeing a long conversation piece by piece takes a while.
    mem::forget(answer);
    Ok(ExitCode::SUCCESS)
}

fn describe(name: &str, FullAnswer { answer, unrecognised_tools, .. }: &FullAnswer) -> String {
    let judge = decisions::judge_name(answer.judge);
    let reason = plain(answer.reason.as_deref().unwrap_or_default());
    let conclusion = match answer.outcome {
        Outcome::Pruned => {
            let pruned = paint(GOOD.bold(), format!("Would prune {:.0}%", answer.stats.reduction() * 100.0));
            let because = if reason.is_empty() { reason } else { format!(", because {reason}") };
            format!("{pruned} with {judge}{because}. Every prompt and reply stays.")
        }
        Outcome::Fallback => {
            format!("{} with {judge}: {reason}.", paint(WARN.bold(), "Would fall back to the summary"))
        }
    };
    let decisions = decisions::table(&answer.decisions, false);
    let overview = decisions::overview(&answer.map, &answer.decisions, &answer.stats);
    let unrecognised = decisions::unrecognised(unrecognised_tools);
    format!("{}\n\n{decisions}{overview}{unrecognised}{}", paint(BOLD, plain(name)), wrap("", &conclusion))
}

fn show_requests(conversation: &Input, options: &Options, extras: &Extras) -> Result<()> {
    let setting = Setting { instructions: conversation.instructions.as_deref(), ..Setting::default() };
    let compaction = Compaction::with_extras(&conversation.rows, options, setting, extras)?;
    let requests = if compaction.obstacle().is_some() { Vec::new() } else { Interview::new(&compaction).requests()? };
    for request in &requests {
        output::exact(&format!("{}\n", request.body))?;
    }
    let tokens: usize = requests.iter().map(|request| request.estimated_tokens).sum();
    let url = options.endpoint("/v1/systemone")?;
    let dollars = tokens as f64 * DOLLARS_PER_JEV_TOKEN;
    let requests = plural(requests.len(), "request");
    output::aside(&format!("{requests} for {url}: about {} tokens, ${dollars:.4}. Nothing was sent.", count(tokens)));
    Ok(())
}
