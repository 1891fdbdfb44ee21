use std::mem;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{Advice, CompactAnswer, CompactRequest, DOLLARS_PER_JEV_TOKEN};
use fjcd_daemon::compaction::{Compactor, Job};
use fjcd_daemon::{CancellationToken, Jev};
use fjcd_engine::formats::{self, Input, ReadError, json};
use fjcd_engine::jev::Interview;

use crate::figures::{count, plural};
use crate::flags::{self, Flags};
use crate::output::{self, BOLD, GOOD, WARN, hinted, paint, plain, wrap};
use crate::{decisions, diff, input};

const EXAMPLES: &str = "\
Needs no daemon, stores nothing and never changes FILE.

Examples:
  fjcd compact                             This project's newest transcript
  fjcd compact --diff                      The lines that stay and go
  fjcd compact session.jsonl --json        The pruned conversation
  fjcd compact --keep-budget 0.1           A deeper cut
  fjcd compact --show-request | jq .state  What Jev would see";

/// Preview what a compaction would keep and cut
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A Claude Code transcript or a pi session (.jsonl, or gzipped); an array of rows, Anthropic messages or OpenAI
    /// chat messages; or a request as the socket takes it; - is standard input [default: this project's newest transcript]
    file: Option<PathBuf>,
    /// Print the answer that the daemon would give
    #[arg(long)]
    json: bool,
    /// Print the lines that stay and go, as a diff
    #[arg(long, conflicts_with_all = ["json", "show_request"])]
    diff: bool,
    /// Print each request that would go to Jev, one a line, and send nothing
    #[arg(long)]
    show_request: bool,
    /// What to keep, as typed after /compact
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// A model's answer to fjcd's question: the passages to keep, one a line, as FIRST WORDS ... LAST WORDS
    #[arg(long, value_name = "FILE")]
    picks: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags<false>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // A mistake in a flag is named before any file is looked for.
    args.flags.over(Default::default())?;
    let tools = args.flags.tools()?;
    let config = flags::config()?;
    let picks = args.picks.as_deref().map(input::read).transpose()?.map(|file| file.text().into_owned());
    let file = args.file.map_or_else(input::newest_transcript, Ok)?;
    let name = input::name(&file);
    let contents = input::read(&file)?;
    let text = contents.text();
    let (mut request, conversation) = read(&text)
        .map_err(|error| hinted(format!("cannot use {name}: {error}"), "`fjcd compact --help` lists what it reads"))?;
    drop(text);
    drop(contents);
    if let Some(first) = conversation.skipped_lines.first() {
        let lines = plural(conversation.skipped_lines.len(), "line");
        output::warn(&format!("skipped {lines} of {name} that cannot be read, from line {first} on"));
    }
    request.options = Some(args.flags.over(request.options.unwrap_or_default())?);
    request.instructions = args.instructions.or(request.instructions);
    request.picks = picks.or(request.picks);
    request.tools = tools.unwrap_or(request.tools);

    let jev = Jev::new(&config);
    let compactor = Compactor::new(&jev, &config);
    if args.show_request {
        show_requests(&compactor.resolve(request, &conversation))?;
        return Ok(ExitCode::SUCCESS);
    }
    let has_picks = request.picks.is_some();
    if args.diff {
        let (answer, diff) = compactor.answer_with_diff(request, conversation, &CancellationToken::new())?;
        diff::print(&format!("{}\n{}", paint(BOLD, plain(&name)), conclusion(&answer, has_picks)), &diff)?;
        return Ok(ExitCode::SUCCESS);
    }
    let answer = compactor.answer(request, conversation, &CancellationToken::new())?;
    if args.json { output::json(&answer) } else { output::print(&describe(&name, &answer, has_picks)) }?;
    // The process is about to end, and freeing a long conversation piece by piece takes a while.
    mem::forget(answer);
    Ok(ExitCode::SUCCESS)
}

/// The request in a file and its conversation. A file of nothing but a conversation asks for the defaults.
fn read(text: &str) -> Result<(CompactRequest, Input), ReadError> {
    if !formats::is_request(text) {
        return Ok((CompactRequest::default(), formats::read(text)?));
    }
    CompactRequest::read(&json::mend(text))
}

fn conclusion(answer: &CompactAnswer, has_picks: bool) -> String {
    let judge = decisions::judge_name(answer.judge);
    let reason = plain(answer.reason.as_deref().unwrap_or_default());
    let instead = |what: &str| format!("{} with {judge}: {reason}.", paint(WARN.bold(), what));
    let conclusion = match answer.outcome {
        Advice::Pruned => {
            let pruned = paint(GOOD.bold(), format!("Would prune {:.0}%", answer.stats.reduction() * 100.0));
            let because = if reason.is_empty() { String::new() } else { format!(", because {reason}") };
            format!("{pruned} of the conversation with {judge}{because}. Every prompt and reply stays.")
        }
        Advice::Fallback if answer.skipped => instead("Would leave it as it is"),
        Advice::Fallback if answer.kept.is_some() => instead("Would summarise the oldest part"),
        Advice::Fallback => instead("Would fall back to the summary"),
    };
    let picks = match answer.stats.picks {
        0 if has_picks => " None of the picks was found.".to_owned(),
        0 => String::new(),
        found => format!(" {} found.", plural(found, "pick")),
    };
    wrap("", &(conclusion + &picks))
}

fn describe(name: &str, answer: &CompactAnswer, has_picks: bool) -> String {
    let decisions = decisions::table(&answer.decisions, false);
    let overview = decisions::overview(&answer.map, &answer.decisions, &answer.stats);
    let unrecognised = decisions::unrecognised(&answer.unrecognised_tools);
    format!("{}\n\n{decisions}{overview}{unrecognised}{}", paint(BOLD, plain(name)), conclusion(answer, has_picks))
}

fn show_requests(job: &Job) -> Result<()> {
    let compaction = job.compaction()?;
    let requests = if compaction.obstacle().is_some() { Vec::new() } else { Interview::new(&compaction).requests()? };
    for request in &requests {
        output::exact(&format!("{}\n", request.body))?;
    }
    let tokens: usize = requests.iter().map(|request| request.estimated_tokens).sum();
    let url = job.options.endpoint("/v1/systemone")?;
    let dollars = tokens as f64 * DOLLARS_PER_JEV_TOKEN;
    let requests = plural(requests.len(), "request");
    output::aside(&format!("{requests} for {url}: about {} tokens, ${dollars:.4}. Nothing was sent.", count(tokens)));
    Ok(())
}
