//! Builds the pruned history in a form that Claude Code accepts, and still accepts after a resume.

use std::ops::Range;

use foldhash::HashMap;
use serde_json::Map;

use super::draft::Remains;
use crate::conversation::{Conversation, Reply};
use crate::hosts::{output_rows, reminders, results};
use crate::machine_output::MachineOutput;
use crate::note::{IMAGE_GONE, RESTORED};
use crate::row::{Role, Row, Slot, ToolResult, ToolUse};

struct Assembly<'a> {
    conversation: &'a Conversation<'a>,
    /// The calls that do not stay whole, by id.
    cuts: HashMap<&'a str, &'a Remains>,
    /// The name of each call's tool, by id.
    tools: HashMap<&'a str, &'a str>,
    slots: Vec<Slot>,
    /// Whether a row so far has changed. A thinking block is valid only while none before it has.
    changed: bool,
}

/// The new history, given what is left of each cuttable call.
pub(crate) fn assemble(conversation: &Conversation, remains: &[Remains]) -> Vec<Slot> {
    let cuts = conversation.cuttable.iter().zip(remains).filter(|(_, remains)| !matches!(remains, Remains::Whole));
    let calls = conversation.rows.iter().flat_map(|row| &row.tool_uses);
    let mut assembly = Assembly {
        conversation,
        cuts: cuts.map(|(call, remains)| (call.tool_use.tool_use_id.as_str(), remains)).collect(),
        tools: calls.map(|call| (call.tool_use_id.as_str(), call.tool.as_str())).collect(),
        slots: Vec::with_capacity(conversation.rows.len()),
        changed: conversation.setting.follows_summary,
    };
    let mut next = 0;
    for reply in &conversation.replies {
        assembly.user_rows(next..reply.rows.start);
        assembly.reply(reply);
        next = reply.rows.end;
    }
    assembly.user_rows(next..conversation.rows.len());
    assembly.slots
}

impl Assembly<'_> {
    fn user_rows(&mut self, rows: Range<usize>) {
        let rebuild = self.conversation.rebuild_every_row;
        for at in rows {
            self.user_row(at, rebuild);
            if rebuild {
                self.restore(at..at + 1);
            }
        }
    }

    fn reply(&mut self, reply: &Reply) {
        let rows = &self.conversation.rows[reply.rows.clone()];
        let cut = |call: &ToolUse| self.cuts.get(call.tool_use_id.as_str());
        let is_dropped = |call: &ToolUse| matches!(cut(call), Some(Remains::Nothing));
        let vanishes = |row: &Row| row.text.is_empty() && row.block.is_none() && row.tool_uses.iter().all(is_dropped);
        let alters =
            |call: &ToolUse| is_dropped(call) || matches!(cut(call), Some(Remains::Part { input: Some(_), .. }));
        let calls = || rows.iter().flat_map(|row| &row.tool_uses);

        let restore =
            self.conversation.rebuild_every_row || (reply.carries_hidden && calls().any(|c| cut(c).is_some()));
        // Rebuilding one call's row would orphan its siblings' results, so the whole reply becomes one row.
        let merge = restore || rows.iter().any(|row| !vanishes(row) && row.tool_uses.iter().any(alters));
        let gone: Vec<bool> = rows.iter().map(vanishes).collect();
        self.changed |= merge || calls().any(is_dropped);
        let is_left = |(row, gone): (&Row, &bool)| row.role == Role::Assistant && !gone;
        let keeps_reasoning = calls().next().is_none() || rows.iter().zip(&gone).any(is_left);
        if merge {
            let is_unbound = |row: &Row| row.is_thinking() && !row.is_bound_thinking();
            let reasoning = reply.rows.clone().filter(|at| keeps_reasoning && is_unbound(&self.conversation.rows[*at]));
            self.slots.extend(reasoning.map(Slot::Untouched));
            self.merged_reply(rows);
        }
        for (at, gone) in reply.rows.clone().zip(gone) {
            let row = &self.conversation.rows[at];
            let stays = match (row.is_bound_thinking(), row.is_thinking()) {
                (true, _) => !self.changed,
                (false, true) => keeps_reasoning,
                (false, false) => !gone,
            };
            match row.role {
                Role::User => self.user_row(at, restore),
                Role::Assistant if stays && !merge => self.slots.push(Slot::Untouched(at)),
                Role::Assistant => {}
            }
        }
        if restore {
            self.restore(reply.rows.clone());
        }
    }

    fn merged_reply(&mut self, rows: &[Row]) {
        let own = || rows.iter().filter(|row| row.role == Role::Assistant);
        let texts: Vec<&str> = own().map(|row| row.text.as_str()).filter(|text| !text.is_empty()).collect();
        let calls = own().flat_map(|row| &row.tool_uses).filter_map(|call| {
            let input = match self.cuts.get(call.tool_use_id.as_str()) {
                Some(Remains::Nothing) => return None,
                Some(Remains::Part { input: Some(input), .. }) => input.clone(),
                _ => call.input.clone(),
            };
            Some(ToolUse { tool_use_id: call.tool_use_id.clone(), tool: call.tool.clone(), input, extra: Map::new() })
        });
        let row = Row { tool_uses: calls.collect(), ..Row::assistant(texts.join("\n\n")) };
        self.push_unless_empty(row);
    }

    fn user_row(&mut self, at: usize, rebuild: bool) {
        let removal = &self.conversation.hidden.removal;
        if removal.dropped_rows.contains(&at) {
            self.changed = true;
        } else {
            self.own_text_and_results(at, rebuild || removal.rebuilt_rows.contains(&at));
        }
        self.put_back(removal.put_back.get(&at).into_iter().flatten(), at..at + 1);
    }

    fn own_text_and_results(&mut self, at: usize, rebuild: bool) {
        let row = &self.conversation.rows[at];
        let cut = |result: &ToolResult| self.cuts.get(result.tool_use_id.as_str());
        let alters = |result| matches!(cut(result), Some(Remains::Nothing | Remains::Part { result: Some(_), .. }));
        let shortened_text = self.text_with_output_cut(at);
        if !rebuild && shortened_text.is_none() && !row.results().iter().any(alters) {
            self.slots.push(Slot::Untouched(at));
            return;
        }
        let results = row.results().iter().filter_map(|result| {
            let text = match cut(result) {
                Some(Remains::Nothing) => return None,
                Some(Remains::Part { result: Some(text), .. }) => text,
                _ if !rebuild => return Some(result.clone()),
                _ => self.rebuilt_text(result),
            };
            Some(ToolResult::new(&result.tool_use_id, text, result.failed()))
        });
        let results: Vec<ToolResult> = results.collect();
        let text = output_rows::rebuilt_text(row, shortened_text.unwrap_or_else(|| row.text.clone()));
        let rebuilt = Row { tool_results: (!results.is_empty()).then_some(results), ..Row::user(text) };
        self.push_unless_empty(rebuilt);
        self.changed = true;
    }

    /// The row's new text, if machine output in it was cut.
    fn text_with_output_cut(&self, at: usize) -> Option<String> {
        let row = &self.conversation.rows[at];
        self.outputs_in(at)
            .iter()
            .filter(|output| output.hidden_text().is_none())
            .find_map(|it| self.cut(it, &row.text))
    }

    fn outputs_in(&self, row: usize) -> &[MachineOutput] {
        let outputs = self.conversation.setting.machine_output;
        let first_from = |row: usize| outputs.partition_point(|output| output.row < row);
        &outputs[first_from(row)..first_from(row + 1)]
    }

    /// The text that the output lies in, with what is left of it.
    fn cut(&self, output: &MachineOutput, row_text: &str) -> Option<String> {
        let Remains::Part { result: Some(left), .. } = self.cuts.get(output.tool_use.tool_use_id.as_str())? else {
            return None;
        };
        let (before, after) = output.surroundings(row_text);
        Some([before, left, after].concat())
    }

    /// A result with no text loses all that it had when it is rebuilt, and has to say so.
    fn rebuilt_text<'r>(&self, result: &'r ToolResult) -> &'r str {
        if !result.text.is_empty() {
            return &result.text;
        }
        let id = result.tool_use_id.as_str();
        let had_media = self.conversation.hidden.media_results.contains(id);
        let undone = self.tools.get(id).and_then(|tool| results::text_after_rebuilding(tool));
        undone.unwrap_or(if had_media { IMAGE_GONE } else { "" })
    }

    /// Puts the hidden content of these rows back.
    fn restore(&mut self, rows: Range<usize>) {
        let hidden = &self.conversation.hidden;
        // The host's view does not say which row of a user's turn an attachment belongs to.
        let turn_end = self.conversation.rows[rows.end..].iter().take_while(|row| row.role == Role::User).count();
        let texts = rows.clone().filter_map(|at| hidden.texts.get(&at)).flatten();
        self.put_back(texts, rows.start..rows.end + turn_end);
    }

    /// A text that a later prune may drop or shorten gets a row of its own. `rows` are those of the texts' turn.
    fn put_back<'t>(&mut self, texts: impl Iterator<Item = &'t String>, rows: Range<usize>) {
        let mut texts = texts.peekable();
        if texts.peek().is_none() {
            return;
        }
        let mut outputs: Vec<&MachineOutput> = rows.flat_map(|row| self.outputs_in(row)).collect();
        let mut shortened = |text: &String| {
            let output = outputs.remove(outputs.iter().position(|output| output.hidden_text() == Some(text))?);
            self.cut(output, "")
        };
        let texts: Vec<String> = texts.map(|text| shortened(text).unwrap_or_else(|| text.clone())).collect();
        let stays_for_good = |text: &str| {
            reminders::subject(text).is_none()
                && !reminders::is_resent(text)
                && reminders::attachment(text, "").is_none()
        };
        for together in texts.chunk_by(|one, next| stays_for_good(one) && stays_for_good(next)) {
            self.slots.push(Slot::Rebuilt(Row::user(format!("{RESTORED}\n{}", together.join("\n")))));
        }
    }

    fn push_unless_empty(&mut self, row: Row) {
        if !row.is_empty() {
            self.slots.push(Slot::Rebuilt(row));
        }
    }
}
