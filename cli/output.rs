//! Writing to a terminal or a pipe: colour, width, untrusted text, and errors with a hint.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

/// The text in a style. [`print`] takes the style out again for a pipe or under `NO_COLOR`.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Writes to standard output.
pub fn print(text: &str) -> Result<()> {
    Ok(anstream::stdout().lock().write_all(text.as_bytes())?)
}

/// Writes untrusted text to standard output: byte for byte to a pipe, with control codes spelled out to a terminal.
pub fn exact(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        writeln!(stdout, "{}", plain_lines(text.strip_suffix('\n').unwrap_or(text)))?;
    } else {
        stdout.write_all(text.as_bytes())?;
    }
    Ok(stdout.flush()?)
}

/// Writes one line of JSON to standard output, with no character in it that a terminal would act on.
pub fn json(value: &impl Serialize) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut stdout, Inert)).map_err(io::Error::from)?;
    stdout.write_all(b"\n")?;
    Ok(stdout.flush()?)
}

/// JSON has to escape only the first 32 control codes; this escapes the rest.
struct Inert;

impl serde_json::ser::Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.is_ascii() && !fragment.contains('\x7f') {
            return writer.write_all(fragment.as_bytes());
        }
        let mut written = 0;
        for (at, code) in fragment.char_indices().filter(|(_, letter)| is_control(*letter)) {
            write!(writer, "{}\\u{:04x}", &fragment[written..at], u32::from(code))?;
            written = at + code.len_utf8();
        }
        writer.write_all(&fragment.as_bytes()[written..])
    }
}

/// Control codes, and the marks that reorder text on the screen.
fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Untrusted text on one line, with control codes spelled out.
pub fn plain(text: &str) -> String {
    plain_lines(&text.replace(['\n', '\t'], " "))
}

/// Untrusted text with its line breaks and tabs, and every other control code spelled out.
pub fn plain_lines(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) && !matches!(letter, '\n' | '\t') {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// The terminal's columns: `COLUMNS`, else its own figure, else a generous one for a pipe.
pub fn width() -> usize {
    let set = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(columns, _)| usize::from(columns.0));
    set.or_else(measured).unwrap_or(160).max(30)
}

/// The text wrapped to the terminal, with `lead` before its first line and the others indented to match.
pub fn wrap(lead: &str, text: &str) -> String {
    let indent = " ".repeat(textwrap::core::display_width(lead));
    let options = textwrap::Options::new(width()).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    // Paths and commands stay in one piece, so that they can be copied.
    let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}

/// Unstyled text cut to at most this many columns.
pub fn clip(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Unstyled text cut or filled to exactly this many columns.
pub fn pad(text: &str, columns: usize) -> String {
    let text = clip(text, columns);
    let spaces = " ".repeat(columns.saturating_sub(text.width()));
    text + &spaces
}

/// An error that knows what to try next.
#[derive(Debug)]
struct Hinted {
    problem: String,
    hint: String,
}

impl Display for Hinted {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.problem)
    }
}

impl std::error::Error for Hinted {}

/// An error that is followed by a `hint:` line.
pub fn hinted(problem: impl Display, hint: impl Display) -> anyhow::Error {
    Hinted { problem: format!("{problem:#}"), hint: hint.to_string() }.into()
}

/// Writes a warning to standard error.
pub fn warn(text: &str) {
    aside(&format!("{} {}", paint(WARN.bold(), "warning:"), plain(text)));
}

/// Writes a line that is no part of the data to standard error.
pub fn aside(line: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Reports the error that ended a command. A closed pipe is none.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let mut report = format!("{} {}\n", paint(BAD, "error:"), plain_lines(&format!("{error:#}")));
    if let Some(hint) = hint_for(error) {
        report += &format!("{} {}\n", paint(ACCENT.bold(), "hint:"), plain_lines(hint));
    }
    let _ = anstream::stderr().write_all(report.as_bytes());
    ExitCode::FAILURE
}

fn hint_for(error: &anyhow::Error) -> Option<&str> {
    use fjcd_client::Error::{Dropped, Hung, NotRunning, Start};
    match error.downcast_ref() {
        Some(NotRunning) => {
            Some("Claude Code starts it when needed; `fjcd install` starts it at login, `fjcd serve` now")
        }
        Some(Hung | Dropped | Start(_)) => Some("`fjcd doctor` checks each link"),
        _ => error.downcast_ref::<Hinted>().map(|error| error.hint.as_str()),
    }
}
