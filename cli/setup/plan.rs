//! Installing and uninstalling as lists of steps, so that a dry run shows exactly what a real one does.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use fjcd_engine::text::one_line;
use serde::Serialize;

use super::installation::Installation;
use crate::output::{self, BAD, BOLD, DIM, GOOD, WARN, paint, plain, wrap};

const RETRY_FOR: Duration = Duration::from_secs(10);
const RETRY_EVERY: Duration = Duration::from_millis(200);

pub enum Step {
    Write(PathBuf, String),
    Remove(PathBuf),
    /// Removes a folder unless the user has put something in it.
    RemoveIfEmpty(PathBuf),
    Run(Vec<String>),
    /// Runs a command and ignores its failure, which may only mean that there was nothing to do.
    Try(Vec<String>),
    /// Runs a command again until it succeeds, for one that has to wait for an earlier step to take effect.
    Retry(Vec<String>),
    /// Stops the daemon once it has finished its compactions.
    StopDaemon,
    StartDaemon,
}

/// A group of steps that stops at its first failure. The next part runs either way.
#[derive(Serialize)]
pub struct Part {
    pub name: &'static str,
    /// What is true once the steps are done.
    pub outcome: String,
    /// The person has something left to do, which `outcome` says.
    #[serde(skip)]
    pub is_warning: bool,
    #[serde(skip)]
    pub steps: Vec<Step>,
}

/// How a part went.
#[derive(Serialize)]
pub struct PartReport {
    #[serde(flatten)]
    part: Part,
    steps: Vec<String>,
    error: Option<String>,
}

pub fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

/// What a command printed. It runs outside any project, whose settings Claude Code would otherwise read or change.
pub fn run(argv: &[String]) -> Result<String> {
    let output = Command::new(&argv[0]).args(&argv[1..]).current_dir("/").stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {}", argv[0]))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        bail!("`{}` failed ({}): {}", command_line(argv), output.status, one_line(&said, 400));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn retry(argv: &[String]) -> Result<()> {
    let started = Instant::now();
    loop {
        match run(argv) {
            Err(_) if started.elapsed() < RETRY_FOR => sleep(RETRY_EVERY),
            outcome => return outcome.map(drop),
        }
    }
}

fn command_line(argv: &[String]) -> String {
    shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_else(|_| argv.join(" "))
}

impl Part {
    pub fn new(name: &'static str, outcome: impl Into<String>, steps: Vec<Step>) -> Self {
        Self { name, outcome: outcome.into(), is_warning: false, steps }
    }

    pub fn warning(self) -> Self {
        Self { is_warning: true, ..self }
    }
}

impl Step {
    fn describe(&self, installation: &Installation) -> String {
        match self {
            Self::Write(file, _) => format!("write {}", installation.show(file)),
            Self::Remove(path) => format!("remove {}", installation.show(path)),
            Self::RemoveIfEmpty(folder) => format!("remove {}, if it is empty", installation.show(folder)),
            Self::Run(argv) | Self::Try(argv) | Self::Retry(argv) => command_line(argv),
            Self::StopDaemon => "stop the daemon, once it has finished its compactions".into(),
            Self::StartDaemon => "start the daemon, unless it is running".into(),
        }
    }

    fn take(&self, installation: &Installation) -> Result<()> {
        match self {
            Self::Write(file, text) => write(file, text).with_context(|| format!("cannot write {}", file.display()))?,
            Self::Remove(path) => remove(path).with_context(|| format!("cannot remove {}", path.display()))?,
            Self::RemoveIfEmpty(folder) => drop(fs::remove_dir(folder)),
            Self::Run(argv) => drop(run(argv)?),
            Self::Try(argv) => drop(run(argv)),
            Self::Retry(argv) => retry(argv)?,
            Self::StopDaemon => drop(installation.client.stop()?),
            Self::StartDaemon => installation.client.ensure_running()?,
        }
        Ok(())
    }
}

/// Writes a file atomically, so that a session that starts meanwhile never sees half of it.
fn write(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.persist(file).map(drop).map_err(io::Error::from)
}

fn remove(path: &Path) -> io::Result<()> {
    let removal = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removal.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The flags that `install` and `uninstall` share.
#[derive(clap::Args)]
pub struct PlanFlags {
    /// Show each step and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl PlanFlags {
    /// Runs the parts in order, and prints each one's result as it ends unless JSON was asked for.
    pub fn execute(&self, installation: &Installation, parts: Vec<Part>) -> Result<Vec<PartReport>> {
        let mut reports = Vec::new();
        for part in parts {
            let taken =
                if self.dry_run { Ok(()) } else { part.steps.iter().try_for_each(|step| step.take(installation)) };
            let steps = part.steps.iter().map(|step| step.describe(installation)).collect();
            let report = PartReport { part, steps, error: taken.err().map(|error| format!("{error:#}")) };
            if !self.json {
                output::print(&report.describe(self.dry_run))?;
            }
            reports.push(report);
        }
        Ok(reports)
    }
}

impl PartReport {
    pub fn failed(&self) -> bool {
        self.error.is_some()
    }

    fn describe(&self, is_dry_run: bool) -> String {
        let Part { name, outcome, is_warning, .. } = &self.part;
        let line =
            |mark: String, text: &str| wrap(&mark, &format!("{} {}", paint(BOLD, format!("{name}:")), plain(text)));
        let steps = self.steps.iter().filter(|_| is_dry_run).map(|step| paint(DIM, wrap("    ", &plain(step))));
        let heading = match &self.error {
            Some(error) => line(paint(BAD, "✗ "), error),
            None if *is_warning => line(paint(WARN, "! "), outcome),
            None if is_dry_run => line("· ".into(), &format!("would be {outcome}")),
            None => line(paint(GOOD, "✓ "), outcome),
        };
        heading + &steps.collect::<String>()
    }
}
