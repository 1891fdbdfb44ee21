//! The features of the passage model, which says what a reader who has to carry on would miss.

use std::ops::Range;

use typed_index_collections::TiVec;

use super::text_index::{IndexedText, TextIndex};
use super::weights::{CallFeatures, LineFeatures, PassageFeatures, flag};
use super::word_index::{LineId, WordId};
use crate::hosts::is_prose_file;
use crate::hosts::{CallKind, TextKind};
use crate::prune::draft_text::DraftText;
use crate::text::head;

const OBLIGATIONS: [&str; 12] = [
    "must",
    "never",
    "always",
    "should",
    "required",
    "avoid",
    "only",
    "important",
    "critical",
    "before",
    "ensure",
    "rule",
];

const WORKFLOW_WORDS: [&str; 10] =
    ["commit", "commits", "branch", "push", "merge", "deploy", "release", "lint", "worktree", "review"];
const TASK_WORDS: [&str; 9] =
    ["acceptance", "criteria", "requirement", "requirements", "scope", "goal", "task", "phase", "step"];
const ISSUE_WORDS: [&str; 4] = ["issue", "ticket", "jira", "bd show"];
const RULES_FILES: [&str; 7] = ["agents", "claude", "contributing", "rules", "convention", "guide", "skill"];
const SPEC_FILES: [&str; 6] = ["plan", "spec", "design", "task", "todo", "roadmap"];

/// What a distinct line looks like, wherever it stands.
#[derive(Clone, Copy)]
struct LineStyle {
    /// It is words with spaces between, and no code.
    is_prose: bool,
    is_list_item: bool,
    is_heading: bool,
    has_obligation: bool,
    has_workflow: bool,
    has_task_word: bool,
    /// From 0 to 1: how much its words are what recent prompts and replies are about.
    topic_said: f32,
}

pub(super) struct PassageFeatureFinder<'i, 'c, 'a> {
    index: &'i TextIndex<'c, 'a>,
    styles: TiVec<LineId, LineStyle>,
}

impl<'i, 'c, 'a> PassageFeatureFinder<'i, 'c, 'a> {
    pub fn new(index: &'i TextIndex<'c, 'a>) -> Self {
        let words = &index.words;
        let among = |list: &[&str]| -> TiVec<WordId, bool> {
            words.words.iter().map(|word| list.iter().any(|known| word.text.eq_ignore_ascii_case(known))).collect()
        };
        let (obligations, workflow, task_words) = (among(&OBLIGATIONS), among(&WORKFLOW_WORDS), among(&TASK_WORDS));
        let style = |line: LineId| {
            let text = words.lines[line].text;
            let mut has_obligation = false;
            let mut has_workflow = false;
            let mut has_task_word = text.starts_with("- [ ]");
            let mut said = 0.0;
            for word in words.words_of(line) {
                has_obligation |= obligations[word];
                has_workflow |= workflow[word];
                has_task_word |= task_words[word];
                said += index.topics[word].said;
            }
            let after_number = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
            LineStyle {
                is_prose: is_prose(text),
                is_list_item: text.starts_with("- ")
                    || (after_number.len() < text.len() && after_number.starts_with(". ")),
                is_heading: text.starts_with("##"),
                has_obligation,
                has_workflow,
                has_task_word,
                topic_said: (said * 30.0 / (30 + text.len()) as f32).min(1.0),
            }
        };
        Self { index, styles: words.lines.keys().map(style).collect() }
    }

    /// The features that all passages of a text share.
    pub fn of_text(&self, text: &IndexedText) -> CallFeatures {
        let history = &self.index.history;
        let call = &history.calls[text.call];
        let purpose = &history.purposes[text.call];
        let file = history.file(text.call);
        let is_document = is_prose_file(call.info.target);
        let is_kind = |kind: TextKind| flag(text.kind == kind);
        let is_command_text = matches!(text.kind, TextKind::Command | TextKind::Output);
        let is_file_text = matches!(text.kind, TextKind::Read | TextKind::Written);
        let age = history.age(text.call);
        let is_fetched = history.is_fetched(text.call) && matches!(text.kind, TextKind::Output | TextKind::Other);
        let target = head(call.info.target, 200).to_ascii_lowercase();
        let tool = call.tool_use.tool.to_ascii_lowercase();
        let file_name = target.rsplit('/').next().unwrap_or_default();
        let is_prose = is_document || is_fetched || text.kind == TextKind::Report;
        CallFeatures {
            is_issue: flag(is_fetched && ISSUE_WORDS.iter().any(|word| target.contains(word) || tool.contains(word))),
            is_rules: flag(is_document && RULES_FILES.iter().any(|word| file_name.contains(word))),
            is_spec: flag(is_document && SPEC_FILES.iter().any(|word| target.contains(word))),
            age_of_prose: flag(is_prose) * age.ln_1p(),
            prompts_since: (history.prompts_since[text.call] as f32).ln_1p(),
            program_runs: is_kind(TextKind::Command) * (history.runs_if_last[text.call] as f32).ln_1p(),
            is_partial_read: flag(call.info.kind == CallKind::ReadFile { is_partial: true }),
            bias: 1.0,
            is_read: is_kind(TextKind::Read),
            is_written: is_kind(TextKind::Written),
            is_replaced: is_kind(TextKind::Replaced),
            is_command: is_kind(TextKind::Command),
            is_path: is_kind(TextKind::Path),
            is_brief: is_kind(TextKind::Brief),
            is_report: is_kind(TextKind::Report),
            is_plan: flag(matches!(call.info.kind, CallKind::Plan(_) | CallKind::AskUser)),
            is_confirmation: is_kind(TextKind::Other) * flag(call.changed_a_file()),
            is_fetched: flag(is_fetched),
            is_document: flag(is_document && matches!(text.kind, TextKind::Read | TextKind::Output)),
            is_deed: flag(purpose.is_deed && is_command_text),
            is_newest_check: flag(history.is_newest_check[text.call] && is_command_text),
            is_older_check: flag(!purpose.checks.is_empty() && !history.is_newest_check[text.call] && is_command_text),
            runs_a_program: is_kind(TextKind::Command) * flag(purpose.program.is_some()),
            failed: flag(call.failed()),
            age: age.ln_1p(),
            calls_after_prompt: (history.calls_after_prompt[text.call] as f32).ln_1p(),
            in_this_turn: flag(age < self.index.turn_calls),
            named_by_prompt: flag(history.named_by_prompt[text.call]),
            file_said: file.map_or(0.0, |file| self.index.mentions_of_file(file.path).said),
            file_changes: flag(is_file_text) * file.map_or(0.0, |file| (file.changes as f32).ln_1p()),
            file_age: file.map_or(age, |file| history.age(file.last_call)).ln_1p(),
            is_stale: flag(text.kind == TextKind::Read && history.is_stale(text.call)),
            is_superseded: flag(history.is_superseded(text.call)),
            size: (text.bytes as f32 / 300.0).ln_1p(),
        }
    }

    /// The features of some lines of a text, given the line model's features and chances for all of its lines.
    pub fn of_passage(
        &self,
        text: &IndexedText,
        draft_text: &DraftText,
        lines: Range<usize>,
        line_features: &[LineFeatures],
        edit_chances: &[f32],
    ) -> PassageFeatures {
        let total_cost = draft_text.cost_of(lines.clone()).max(1) as f32;
        let mut features = PassageFeatures::default();
        let mut edit_chance = 0.0;
        for at in lines.clone() {
            let share = draft_text.lines[at].cost as f32 / total_cost;
            let style = &self.styles[text.lines[at]];
            let line = &line_features[at];
            let is_code = !(style.is_prose || style.is_list_item || style.is_heading);
            features.prose += share * flag(style.is_prose);
            features.list += share * flag(style.is_list_item);
            features.obligation += share * flag(style.has_obligation && style.is_prose);
            features.has_heading = features.has_heading.max(flag(style.is_heading));
            features.workflow += share * flag(style.has_workflow);
            features.task_words = features.task_words.max(flag(style.has_task_word && !is_code));
            features.topic_said += share * style.topic_said;
            features.topic_asked += share * line.topic_asked;
            features.said += share * line.said;
            features.planned += share * line.planned;
            features.sought += share * line.sought;
            features.near_edit += share * line.near_edit;
            features.is_gone += share * line.is_gone;
            features.imports += share * line.is_import;
            features.copies += share * line.copies;
            edit_chance += share * edit_chances[at];
        }
        features.edit_odds = (edit_chance * 2_000.0).ln_1p();
        features.near_start = 10.0 / (10 + lines.start) as f32;
        features
    }
}

fn is_prose(line: &str) -> bool {
    let mut spaces = 0;
    let mut symbols = 0;
    for byte in line.bytes() {
        // A script without spaces counts as words too.
        spaces += usize::from(byte == b' ') + usize::from(byte >= 0xe3);
        symbols += usize::from(matches!(byte, b'(' | b'{' | b'=' | b';' | b'<' | b'"' | b'_'));
    }
    line.len() >= 25 && spaces * 10 >= line.len() && symbols * 25 <= line.len()
}
