//! Follows a whole session, and counts how many of the names that its calls used were in the context just then.

use std::ops::AddAssign;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::cuts::texts;
use crate::rescue::words::{each_word, is_name, parts_of_path};
use crate::row::Row;
use crate::text::strings;

/// A replay has no model to write a summary, so each name is taken to survive one as often as in real summaries.
const KEPT_BY_A_SUMMARY: f64 = 0.33;

/// The uses of paths, identifiers and ids that the session had shown before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct NameUses {
    pub used: usize,
    /// An expected number, since what a summary keeps is a matter of chance.
    pub missing: f64,
}

/// Which of a session's names its context holds.
#[derive(Default)]
pub struct NamesInContext<'a> {
    ever_shown: HashSet<&'a str>,
    in_rows: HashSet<&'a str>,
    /// The chance that the summary has a name.
    in_summary: HashMap<&'a str, f64>,
    uses: NameUses,
}

impl<'a> NamesInContext<'a> {
    /// Adds a reply and what followed it. Its calls were written without sight of any of these rows.
    pub fn add(&mut self, rows: &'a [Row]) {
        let mut used = HashSet::default();
        for (_, text) in rows.iter().flat_map(|row| &row.tool_uses).flat_map(|call| strings(&call.input)) {
            each_word(text, |word| {
                if self.ever_shown.contains(word) && used.insert(word) && !self.in_rows.contains(word) {
                    self.uses.missing += 1.0 - self.in_summary.get(word).unwrap_or(&0.0);
                }
            });
        }
        self.uses.used += used.len();
        each_name(rows, |name| {
            if self.in_rows.insert(name) {
                self.ever_shown.insert(name);
            }
        });
    }

    /// Notes that these rows went into a summary, together with any earlier summary.
    pub fn summarise(&mut self, rows: &[Row]) {
        each_name(rows, |name| {
            if let Some(name) = self.ever_shown.get(name) {
                self.in_summary.insert(name, 1.0);
            }
        });
        for chance in self.in_summary.values_mut() {
            *chance *= KEPT_BY_A_SUMMARY;
        }
    }

    /// Notes that a compaction left only these rows.
    pub fn keep_only(&mut self, rows: &[Row]) {
        self.in_rows.clear();
        each_name(rows, |name| self.in_rows.extend(self.ever_shown.get(name)));
    }

    pub fn uses(&self) -> NameUses {
        self.uses
    }
}

fn each_name<'a>(rows: &'a [Row], mut found: impl FnMut(&'a str)) {
    for (_, text) in rows.iter().flat_map(texts) {
        each_word(text, |word| {
            if !is_name(word) {
                return;
            }
            found(word);
            if word.contains('/') {
                for part in parts_of_path(word).filter(|part| is_name(part)) {
                    found(part);
                }
            }
        });
    }
}

impl NameUses {
    /// The percentage that was in the context; `None` if no name was used.
    pub fn percent(self) -> Option<f64> {
        (self.used > 0).then(|| 100.0 * (1.0 - self.missing / self.used as f64))
    }
}

impl AddAssign for NameUses {
    fn add_assign(&mut self, other: Self) {
        self.used += other.used;
        self.missing += other.missing;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn grep(name: &str) -> [Row; 1] {
        [Row::call("t", "Bash", json!({"command": format!("grep {name} {name}")}))]
    }

    #[test]
    fn a_name_is_missing_only_if_it_was_shown_and_then_cut() {
        let shown = [Row::result("r", "src/kept_module.rs"), Row::result("s", "cut_function")];
        let calls = ["kept_module", "never_shown", "cut_function", "cut_function"].map(grep);
        let mut names = NamesInContext::default();
        names.add(&shown);
        names.keep_only(&shown[..1]);
        for call in &calls {
            names.add(call);
        }
        assert_eq!(names.uses(), NameUses { used: 3, missing: 1.0 });
    }

    #[test]
    fn each_summary_lowers_the_chance_of_a_name() {
        let shown = [Row::result("r", "some_function")];
        let call = grep("some_function");
        let mut names = NamesInContext::default();
        names.add(&shown);
        names.summarise(&shown);
        names.summarise(&[]);
        names.keep_only(&[]);
        names.add(&call);
        assert_eq!(names.uses().missing, 1.0 - KEPT_BY_A_SUMMARY * KEPT_BY_A_SUMMARY);
    }
}
