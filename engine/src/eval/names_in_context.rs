//! Follows a whole session, and counts how many of the names that its calls used were in the context just then.

use std::ops::AddAssign;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::cuts::texts;
use super::rereads::Sources;
use crate::rescue::words::{each_word, is_name, parts_of_path};
use crate::row::{Row, ToolResult, ToolUse};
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
    sources: Sources<'a>,
    uses: NameUses,
}

impl<'a> NamesInContext<'a> {
    /// Adds a reply and what followed it. Its calls were written without sight of any of these rows. If they needed
    /// what was no longer there, it returns the calls whose results have to be read again, which may be none.
    pub fn add(&mut self, rows: &'a [Row]) -> Option<Vec<(&'a ToolUse, &'a ToolResult)>> {
        let calls = || rows.iter().flat_map(|row| &row.tool_uses);
        let mut used = HashSet::default();
        let mut missing: Vec<&str> = calls().flat_map(|call| self.sources.missing_lines(call)).collect();
        for (_, text) in calls().flat_map(|call| strings(&call.input)) {
            each_word(text, |word| {
                if self.ever_shown.contains(word) && used.insert(word) && !self.in_rows.contains(word) {
                    let whole_misses = self.uses.missing.floor();
                    self.uses.missing += 1.0 - self.in_summary.get(word).unwrap_or(&0.0);
                    // A summary has a name only by chance, so that share of the names is not looked up.
                    missing.extend((self.uses.missing.floor() > whole_misses).then_some(word));
                }
            });
        }
        self.uses.used += used.len();
        let mut again: Vec<(&ToolUse, &ToolResult)> = missing.iter().filter_map(|text| self.sources.of(text)).collect();
        again.sort_by_key(|(call, _)| &call.tool_use_id);
        again.dedup_by_key(|(call, _)| &call.tool_use_id);
        for (_, result) in &again {
            self.sources.show_again(result);
            names_in(&result.text, |name| self.in_rows.extend([name]));
        }

        each_name(rows, |name| {
            if self.in_rows.insert(name) {
                self.ever_shown.insert(name);
            }
        });
        for row in rows {
            self.sources.add(row);
            for result in row.results() {
                names_in(&result.text, |name| self.sources.add_name(name, result));
            }
        }
        (!missing.is_empty()).then_some(again)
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
        self.sources.keep_only(rows);
        self.in_rows.clear();
        each_name(rows, |name| self.in_rows.extend(self.ever_shown.get(name)));
    }

    pub fn uses(&self) -> NameUses {
        self.uses
    }
}

fn each_name<'a>(rows: &'a [Row], mut found: impl FnMut(&'a str)) {
    for (_, text) in rows.iter().flat_map(texts) {
        names_in(text, &mut found);
    }
}

fn names_in<'a>(text: &'a str, mut found: impl FnMut(&'a str)) {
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
    fn a_result_is_read_again_once_for_the_names_and_the_lines_that_were_cut() {
        let shown = [
            Row::call("r", "Read", json!({"file_path": "a"})),
            Row::result("r", "1\tlet retry_limit = the old value;"),
        ];
        let edit = json!({"file_path": "a", "old_string": "let retry_limit = the old value;", "new_string": ""});
        let edit = [Row::call("e", "Edit", edit)];
        let mut names = NamesInContext::default();
        assert_eq!(names.add(&shown), None);
        names.keep_only(&[]);
        assert_eq!(names.add(&edit), Some(vec![(&shown[0].tool_uses[0], &shown[1].results()[0])]));
        assert_eq!(names.add(&edit), None);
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
