use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fjcd_client::wire::{Hit, Scope, SearchAnswer, SearchRequest};

use super::request::ask;
use crate::figures::{self, ago};
use crate::output::{self, ACCENT, DIM, clip, paint, plain, width};

const EXAMPLES: &str = "\
Case is ignored. Calls that have the whole text come first, then those with its rarest words.
As with grep, the exit code is 1 when nothing matches.

Examples:
  fjcd search ECONNRESET
  fjcd search migration rollback --project .
  fjcd search deploy-id --session 3f2a9c1e --json";

/// Search everything that was cut
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to look for, in any script
    #[arg(required = true)]
    text: Vec<String>,
    /// Only this session, as `fjcd status` shows it
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the project in this folder
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// The most matches to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // The folder may be long gone while its archive is not.
    let project = args.project.map(|folder| folder.canonicalize().unwrap_or(folder).display().to_string());
    let scope = Scope { session_id: args.session, project, ..Scope::default() };
    let request = SearchRequest { query: args.text.join(" "), scope, limit: Some(args.limit) };
    let found: SearchAnswer = ask("/v1/search", &request, "`fjcd search --help` has examples")?;
    if args.json {
        output::json(&found)?;
    } else if found.total == 0 {
        output::aside("Nothing in the archive matches.");
    } else {
        output::print(&found.hits.iter().map(describe).collect::<String>())?;
        output::aside(&format!("Showing {} of {}. `fjcd recall REF` prints one whole.", found.hits.len(), found.total));
    }
    Ok(ExitCode::from(u8::from(found.total == 0)))
}

fn describe(hit: &Hit) -> String {
    let call = clip(&plain(&format!("{} {}", hit.tool, hit.target)), width().saturating_sub(14));
    let origin = format!("{}, {}", figures::session(hit.project.as_deref(), hit.session_id.as_deref()), ago(hit.at));
    let mut text = format!("{}  {call}\n{}\n", paint(ACCENT, plain(&hit.reference)), paint(DIM, origin));
    for line in &hit.lines {
        let place = if line.in_input { "input".to_owned() } else { line.number.to_string() };
        text += &format!("{} {}\n", paint(DIM, format!("{place:>6}:")), plain(line.text.trim()));
    }
    text + "\n"
}
