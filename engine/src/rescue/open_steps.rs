//! Finds the part of a plan that is still to be done.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::words::without_number;
use crate::conversation::{AnyCall, Conversation};
use crate::hosts::{CallKind, Change};
use crate::prune::draft_text::DraftText;
use crate::row::Role;

static STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(task|step|phase)s? #?(?:[0-9]{1,3}(?:-| to | through | and ))?([0-9]{1,3})\b")
        .expect("the pattern is valid")
});

/// The lines of the steps that are neither ticked nor behind the one that the work has reached, in order.
pub(super) fn lines(conversation: &Conversation, read: &AnyCall, plan: &DraftText) -> Vec<Range<usize>> {
    let line = |at: usize| without_number(plan.lines[at].text, plan.gutter).trim();
    let later_calls = || conversation.all_calls.iter().filter(|call| call.row > read.row && !call.failed());
    let mut ticked_since = String::new();
    for call in later_calls().filter(|call| call.info.file == read.info.file) {
        if let CallKind::ChangeFile(Change::Parts(parts)) = &call.info.kind {
            ticked_since.extend(parts.iter().map(|part| part.new));
        }
    }
    let is_open_box =
        |at: usize| line(at).split_once("[ ] ").is_some_and(|(_, what)| !ticked_since.contains(&format!("[x] {what}")));
    let has_progress = !ticked_since.is_empty() || plan.source.contains("[x] ");
    if has_progress && plan.all_lines().any(is_open_box) {
        let indent = |at: usize| without_number(plan.lines[at].text, plan.gutter).find(|letter| letter != ' ');
        let with_details = |at: usize| {
            let is_detail = |next: &usize| {
                !line(*next).starts_with('#') && !line(*next).contains("] ") && indent(*next) >= indent(at)
            };
            at..at + 1 + (at + 1..plan.lines.len()).take_while(is_detail).count()
        };
        return plan.all_lines().filter(|at| is_open_box(*at)).map(with_details).collect();
    }

    let step_in = |text: &str| STEP.captures(text).map(|step| (step[1].to_lowercase(), step[2].parse().unwrap_or(0)));
    let headings = plan.all_lines().filter(|at| line(*at).starts_with('#'));
    let steps: Vec<(usize, (String, u32))> = headings.filter_map(|at| Some((at, step_in(line(at))?))).collect();
    let Some((_, (word, _))) = steps.first() else { return Vec::new() };
    let mut replies = conversation.rows[read.row..].iter().rev().filter(|row| row.role == Role::Assistant);
    let highest_in = |text: &str| {
        let named = STEP.captures_iter(text).filter(|step| step[1].eq_ignore_ascii_case(word));
        named.filter_map(|step| step[2].parse::<u32>().ok()).max()
    };
    let Some(reached) = replies.find_map(|row| highest_in(&row.text)) else { return Vec::new() };
    let first_open = steps.iter().find(|(_, (own, number))| own == word && *number >= reached);
    first_open.map(|(at, _)| *at..plan.lines.len()).into_iter().collect()
}
