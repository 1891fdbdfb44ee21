//! Keeps the text that defines the task: an issue or document that a prompt named, and a subagent's conclusions.

use std::ops::Range;

use super::call_history::CallHistory;
use super::must_keep::RequiredLines;
use super::open_steps;
use super::passages::Passage;
use crate::conversation::Conversation;
use crate::hosts::TextKind;
use crate::hosts::results;
use crate::prune::draft::Drafts;
use crate::prune::draft_text::DraftText;

/// This much of the start of an issue or a document stays. The rest is ranked like any text.
const TASK_CHARS: usize = 1_000;
/// And this much of the steps of a plan that are still open.
const OPEN_STEPS_CHARS: usize = 3_000;
const MOST_TASKS: usize = 3;
const CONCLUSION_CHARS: usize = 700;
const MOST_REPORTS: usize = 3;
const CONCLUDING_WORDS: [&str; 7] =
    ["summary", "conclusion", "recommend", "verdict", "finding", "root cause", "answer"];

/// The newest first.
pub(super) fn lines(conversation: &Conversation, history: &CallHistory, drafts: &Drafts) -> Vec<RequiredLines> {
    let mut tasks = Vec::new();
    let mut reports = Vec::new();
    let mut open = Vec::new();
    for (id, call) in history.calls.iter_enumerated().rev().filter(|(_, call)| !call.failed()) {
        let Some(draft) = call.cuttable else { continue };
        let text = drafts[draft].result();
        let result = &drafts[draft].texts[text];
        if history.states_the_task(id) {
            let lines = first_within(result, result.all_lines(), TASK_CHARS);
            tasks.push(RequiredLines { passage: Passage { draft, text, lines }, why: "it states the task" });
            if open.is_empty() && tasks.len() < MOST_TASKS {
                let mut room = OPEN_STEPS_CHARS;
                for lines in open_steps::lines(conversation, call, result) {
                    let lines = first_within(result, lines, room);
                    room = room.saturating_sub(result.cost_of(lines.clone()));
                    open.push(RequiredLines { passage: Passage { draft, text, lines }, why: "it states the task" });
                }
            }
        } else if reports.len() < MOST_REPORTS && result.kind == TextKind::Report {
            let lines = conclusions(result);
            reports.push(RequiredLines { passage: Passage { draft, text, lines }, why: "a subagent's conclusions" });
        }
    }
    // Keep the oldest as well as the newest, since it may state the goal of the whole session.
    if tasks.len() > MOST_TASKS {
        tasks.drain(MOST_TASKS - 1..tasks.len() - 1);
    }
    tasks.into_iter().chain(open).chain(reports).filter(|required| !required.passage.lines.is_empty()).collect()
}

/// The last section whose heading says that it concludes, or else the report's end.
fn conclusions(report: &DraftText) -> Range<usize> {
    let lists_sources = |line: &str| matches!(line.trim_matches(['#', '*', ':', ' ']), "Sources" | "References");
    let end = report.lines.iter().position(|line| results::ends_report(line.text) || lists_sources(line.text));
    let end = end.unwrap_or(report.lines.len());
    let concludes = |at: &usize| {
        let line = report.lines[*at].text.to_lowercase();
        let heading = crate::text::head(&line, 40);
        CONCLUDING_WORDS.iter().any(|word| match heading.starts_with(['#', '*']) {
            true => heading.contains(word),
            false => heading.starts_with(word),
        })
    };
    if let Some(heading) = (0..end).rev().find(concludes) {
        return first_within(report, heading..end, CONCLUSION_CHARS);
    }
    let mut start = end;
    while start > 0 && (start == end || report.cost_of(start - 1..end) <= CONCLUSION_CHARS) {
        start -= 1;
    }
    start..end
}

/// The first of these lines, up to the one that passes `chars`.
fn first_within(text: &DraftText, lines: Range<usize>, chars: usize) -> Range<usize> {
    let mut end = lines.start;
    let mut taken = 0;
    while end < lines.end && taken < chars {
        taken += text.lines[end].cost as usize;
        end += 1;
    }
    lines.start..end
}
