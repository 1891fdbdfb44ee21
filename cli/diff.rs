//! What stays and what goes of each call, as a diff.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use fjcd_client::wire::{CallDiff, Diff};
use fjcd_engine::Action;

use crate::decisions::label_and_style;
use crate::figures::count;
use crate::output::{self, ACCENT, DIM, GOOD, paint, plain, plain_lines};

const CUT: Style = AnsiColor::Red.on_default();
const LEGEND: &str =
    "Lines with - go, lines with + are fjcd's notes, and the others stay. Only old tool calls are shown.";

/// Prints the diff under a heading. On a terminal it goes through the pager.
pub fn print(heading: &str, diff: &Diff) -> Result<()> {
    let mut text = heading.to_owned();
    if !diff.calls.is_empty() {
        text += &output::wrap("", &paint(DIM, LEGEND));
    }
    text.extend(diff.calls.iter().map(describe));
    let Some(mut pager) = io::stdout().is_terminal().then(start_pager).flatten() else { return output::print(&text) };
    let colour = AutoStream::choice(&io::stdout());
    let written = pager.stdin.take().map(|input| AutoStream::new(Box::new(input) as Box<dyn Write>, colour));
    let written = written.map(|mut input| input.write_all(text.as_bytes()));
    pager.wait()?;
    Ok(written.unwrap_or(Ok(()))?)
}

fn describe(CallDiff { decision, lines }: &CallDiff) -> String {
    let (action, _) = label_and_style(decision.action);
    let call = plain(format!("{} {}", decision.tool, decision.target.as_deref().unwrap_or_default()).trim_end());
    let sizes = format!("{} of {} characters", count(decision.chars_after), count(decision.chars_before));
    let mut text = format!("\n{}\n", paint(ACCENT, format!("@@ {action} {call} @@ {sizes}, {}", plain(&decision.why))));
    if lines.is_empty() {
        let why = if decision.action == Action::Keep { "It stayed as it was." } else { "Its text is not at hand." };
        text += &format!("{}\n", paint(DIM, format!("\\ {why}")));
    }
    for line in lines {
        let style = match line.chars().next() {
            Some('-') => CUT,
            Some('+') => GOOD,
            _ => Style::new(),
        };
        text += &format!("{}\n", paint(style, plain_lines(line)));
    }
    text
}

/// `PAGER`, or else less, if it can be run.
fn start_pager() -> Option<Child> {
    let words = shlex::split(&env::var("PAGER").unwrap_or_else(|_| "less".into()))?;
    let (program, arguments) = words.split_first()?;
    // These flags make less show colours, and leave at once if all fits on the screen.
    let flags = env::var("LESS").unwrap_or_else(|_| "FRX".into());
    Command::new(program).args(arguments).env("LESS", flags).stdin(Stdio::piped()).spawn().ok()
}
