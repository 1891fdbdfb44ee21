//! The result of one check, and how it is shown.

use std::fmt::Display;

use serde::Serialize;

use crate::output::{ACCENT, BAD, GOOD, WARN, pad, paint, plain, wrap};

const NAME_COLUMNS: usize = 13;
pub(super) const REINSTALL: &str = "run `fjcd install`";

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Ok,
    Warning,
    Fault,
}

#[derive(Serialize)]
pub(super) struct Check {
    name: &'static str,
    pub level: Level,
    finding: String,
    fix: Option<String>,
}

impl Check {
    pub fn ok(name: &'static str, finding: impl Display) -> Self {
        Self { name, level: Level::Ok, finding: format!("{finding:#}"), fix: None }
    }

    pub fn warning(name: &'static str, finding: impl Display, fix: impl Display) -> Self {
        Self { level: Level::Warning, fix: Some(fix.to_string()), ..Self::ok(name, finding) }
    }

    pub fn fault(name: &'static str, finding: impl Display, fix: impl Display) -> Self {
        Self { level: Level::Fault, ..Self::warning(name, finding, fix) }
    }

    pub fn describe(&self) -> String {
        let mark = match self.level {
            Level::Ok => paint(GOOD, "✓"),
            Level::Warning => paint(WARN, "!"),
            Level::Fault => paint(BAD, "✗"),
        };
        let fix = |fix: &String| wrap(&format!("  {}{} ", pad("", NAME_COLUMNS), paint(ACCENT, "fix:")), &plain(fix));
        wrap(&format!("{mark} {}", pad(self.name, NAME_COLUMNS)), &plain(&self.finding))
            + &self.fix.as_ref().map(fix).unwrap_or_default()
    }
}
