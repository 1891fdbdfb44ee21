//! Builds the history with a prune's cuts put back, in a form that Claude Code accepts.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::position::{Position, is_user_text, prose_bytes};
use super::record::{CutAttachment, CutOutput, CutReminder, Original, Place, PruneRecord};
use crate::conversation::Conversation;
use crate::hosts::{FIRST_TO_KEEP_ROWS, output_rows};
use crate::note::{RESTORED, has_note};
use crate::options::Options;
use crate::row::{Role, Row, Slot, ToolResult, ToolUse};
use crate::setting::{Host, Setting};

/// A conversation with a prune taken back.
#[derive(Debug)]
pub struct Undone {
    /// The new history.
    pub slots: Vec<Slot>,
    /// How many calls are back.
    pub calls: usize,
    /// How many rows of machine output are back.
    pub texts: usize,
    /// How many of the calls are back without their image or document.
    pub images: usize,
    /// Whether thinking went, with the prune or now.
    pub lost_thinking: bool,
}

/// Why a prune cannot be taken back.
#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error("the archive lacks part of what was cut ({0})")]
    Missing(String),
    #[error(
        "this Claude Code would lose an image or other content that has to stay; update it to {FIRST_TO_KEEP_ROWS} or later"
    )]
    OldHost,
}

struct Pair {
    call: ToolUse,
    result: ToolResult,
}

struct Restoration<'a> {
    conversation: &'a Conversation<'a>,
    shortened: HashMap<&'a str, Pair>,
    /// Dropped calls that rejoin what is left of their reply, by the id of the call that follows them.
    siblings: HashMap<&'a str, Vec<Pair>>,
    /// The other dropped calls, oldest first.
    dropped: VecDeque<(&'a Place, Pair)>,
    /// The whole text of each row of machine output, by its number among the user's texts.
    texts: HashMap<usize, String>,
    /// The same for rows of hidden content, by their index.
    attachments: HashMap<usize, String>,
    slots: Vec<Slot>,
    /// The slot of the newest rebuilt reply.
    reply_slot: Option<usize>,
    /// The calls so far that wait for their result. Nothing may come between them and it.
    unanswered: HashSet<&'a str>,
    /// The hidden content of rebuilt rows, until it can be put back.
    hidden: Vec<&'a str>,
    /// Whether a row so far has changed. A thinking block is valid only while none before it has.
    changed: bool,
    lost_thinking: bool,
}

impl PruneRecord {
    /// Puts the cuts back into rows that [`PruneRecord::find`] has matched. `fetch` gives a reference's input and
    /// result, or why it cannot.
    pub fn undo(
        &self,
        rows: &[Row],
        host: Option<&Host>,
        mut fetch: impl FnMut(&str) -> Result<(Value, String), String>,
    ) -> Result<Undone, UndoError> {
        // With every call protected, any image counts as one that has to stay.
        let options = Options { preserve_recent_messages: rows.len(), ..Options::default() };
        let conversation =
            Conversation::new(rows, &options, Setting { host, ..Setting::default() }).expect("there are no patterns");
        if conversation.rebuild_every_row
            && (conversation.has_unseen_result(rows) || conversation.needs_a_row_untouched())
        {
            return Err(UndoError::OldHost);
        }
        let mut load = |original: &Original| match original {
            Original::Archived(reference) => fetch(reference).map_err(UndoError::Missing),
            Original::Inline { input, result } => Ok((input.clone(), result.clone())),
        };

        let mut restoration = Restoration::new(&conversation);
        let rebuildable = calls_of_rebuildable_replies(&conversation);
        for cut in &self.calls {
            let (input, result) = load(&cut.original)?;
            let call = ToolUse { tool_use_id: cut.id.clone(), tool: cut.tool.clone(), input, extra: Map::new() };
            let pair = Pair { call, result: ToolResult::new(&cut.id, result, cut.is_error) };
            match &cut.place {
                None => {
                    restoration.shortened.insert(&cut.id, pair);
                }
                Some(Place { next_call: Some(next), .. }) if rebuildable.contains(next.as_str()) => {
                    restoration.siblings.entry(next).or_default().push(pair);
                }
                Some(place) => restoration.dropped.push_back((place, pair)),
            }
        }
        for CutOutput { number, opening, original, closing } in &self.outputs {
            restoration.texts.insert(*number, format!("{opening}{}{closing}", load(original)?.1));
        }
        for CutAttachment { seal, opening, original, closing } in &self.attachments {
            let opening = format!("{RESTORED}\n{opening}");
            if let Some(row) = rows.iter().position(|row| row.text.starts_with(&opening) && has_note(&row.text, seal)) {
                restoration.attachments.insert(row, format!("{opening}{}{closing}", load(original)?.1));
            }
        }
        let attachments = restoration.attachments.len();
        restoration.run();
        Ok(Undone {
            slots: with_reminders(restoration.slots, rows, &self.reminders),
            calls: self.calls.len(),
            texts: self.outputs.len() + attachments,
            images: self.images,
            lost_thinking: self.lost_thinking || restoration.lost_thinking,
        })
    }
}

/// Puts each reminder back after the user's turn that it came with.
fn with_reminders(slots: Vec<Slot>, rows: &[Row], reminders: &[CutReminder]) -> Vec<Slot> {
    let mut reminders = reminders.iter().peekable();
    let (mut user_texts, mut results) = (0, 0);
    let mut all = Vec::new();
    for slot in slots {
        let row = match &slot {
            Slot::Untouched(at) => &rows[*at],
            Slot::Rebuilt(row) => row,
        };
        let is_due =
            |cut: &&CutReminder| row.role == Role::Assistant && cut.user_texts <= user_texts && cut.results <= results;
        while let Some(cut) = reminders.next_if(is_due) {
            all.push(Slot::Rebuilt(Row::user(format!("{RESTORED}\n{}", cut.text))));
        }
        user_texts += usize::from(is_user_text(row));
        results += row.results().len();
        all.push(slot);
    }
    all
}

/// A reply with a block that fjcd does not understand has to stay as it is.
fn calls_of_rebuildable_replies<'a>(conversation: &Conversation<'a>) -> HashSet<&'a str> {
    let replies = conversation.replies.iter().map(|reply| &conversation.rows[reply.rows.clone()]);
    let plain = replies.filter(|rows| rows.iter().all(|row| row.block.is_none()));
    plain.flatten().flat_map(|row| &row.tool_uses).map(|call| call.tool_use_id.as_str()).collect()
}

impl<'a> Restoration<'a> {
    fn new(conversation: &'a Conversation<'a>) -> Self {
        Self {
            conversation,
            shortened: HashMap::default(),
            siblings: HashMap::default(),
            dropped: VecDeque::new(),
            texts: HashMap::default(),
            attachments: HashMap::default(),
            slots: Vec::new(),
            reply_slot: None,
            unanswered: HashSet::default(),
            hidden: Vec::new(),
            changed: false,
            lost_thinking: false,
        }
    }

    fn run(&mut self) {
        let conversation = self.conversation;
        let rebuilt_replies = self.rows_of_rebuilt_replies();
        let answered: HashSet<&str> =
            conversation.rows.iter().flat_map(Row::results).map(|result| result.tool_use_id.as_str()).collect();
        let mut position = Position::default();
        for (at, row) in conversation.rows.iter().enumerate() {
            // An unknown block has no size by which to know its place, and belongs with what is before it.
            if self.unanswered.is_empty() && row.block.is_none() && !row.text.starts_with(RESTORED) {
                self.insert_dropped(position);
            }
            let is_untouched = match row.role {
                Role::Assistant => self.reply_row(row, rebuilt_replies.contains(&at), position),
                Role::User => self.user_row(at, row, position),
            };
            if is_untouched {
                self.slots.push(Slot::Untouched(at));
            } else {
                self.changed = true;
                self.hidden.extend(conversation.hidden.texts.get(&at).into_iter().flatten().map(String::as_str));
            }

            position.pass(row);
            let calls = row.tool_uses.iter().map(|call| call.tool_use_id.as_str());
            self.unanswered.extend(calls.filter(|id| answered.contains(id)));
            for result in row.results() {
                self.unanswered.remove(result.tool_use_id.as_str());
            }
            if self.unanswered.is_empty() {
                for text in self.hidden.drain(..) {
                    self.slots.push(Slot::Rebuilt(Row::user(format!("{RESTORED}\n{text}"))));
                }
            }
        }
        self.insert_dropped(position);
    }

    /// Rebuilding one call's row would orphan its siblings' results, so a reply is rebuilt whole or not at all.
    fn rows_of_rebuilt_replies(&self) -> HashSet<usize> {
        let Conversation { rows, replies, rebuild_every_row, .. } = self.conversation;
        let changes = |call: &ToolUse| {
            let id = call.tool_use_id.as_str();
            self.siblings.contains_key(id) || self.shortened.get(id).is_some_and(|pair| pair.call.input != call.input)
        };
        let split_rows = self.rows_with_a_place_inside();
        let is_rebuilt = |at: usize| split_rows.contains(&at) || rows[at].tool_uses.iter().any(changes);
        let spans = replies.iter().map(|reply| reply.rows.clone());
        spans.filter(|span| *rebuild_every_row || span.clone().any(is_rebuilt)).flatten().collect()
    }

    fn rows_with_a_place_inside(&self) -> HashSet<usize> {
        let mut places = self.dropped.iter().map(|(place, _)| place.end).peekable();
        let mut position = Position::default();
        let mut found = HashSet::default();
        for (at, row) in self.conversation.rows.iter().enumerate() {
            while places.next_if(|place| position.has_reached(*place)).is_some() {}
            let is_inside = |place: &Position| position.split(&row.text, !row.tool_uses.is_empty(), *place).is_some();
            if row.role == Role::Assistant && places.peek().is_some_and(is_inside) {
                found.insert(at);
            }
            position.pass(row);
        }
        found
    }

    /// Returns whether the row stays untouched; if not, what takes its place has been added.
    fn reply_row(&mut self, row: &Row, rebuild: bool, mut position: Position) -> bool {
        if row.is_thinking() && (self.changed || rebuild) {
            self.lost_thinking = true;
            return false;
        }
        if !rebuild || row.block.is_some() {
            return true;
        }
        let mut text = row.text.as_str();
        while let Some((place, _)) = self.dropped.front().filter(|_| self.unanswered.is_empty())
            && let Some((before, after)) = position.split(text, !row.tool_uses.is_empty(), place.end)
        {
            self.add_to_reply(before, Vec::new());
            position.reply_bytes += prose_bytes(before);
            self.insert_dropped(position);
            text = after;
        }
        let mut calls = Vec::new();
        for call in &row.tool_uses {
            let id = call.tool_use_id.as_str();
            calls.extend(self.siblings.get(id).into_iter().flatten().map(|pair| pair.call.clone()));
            calls.push(self.shortened.get(id).map_or(call, |pair| &pair.call).clone());
        }
        self.add_to_reply(text, calls);
        false
    }

    /// Like [`Self::reply_row`].
    fn user_row(&mut self, at: usize, row: &Row, position: Position) -> bool {
        let text =
            if is_user_text(row) { self.texts.remove(&position.user_texts) } else { self.attachments.remove(&at) };
        let mut rebuild = self.conversation.rebuild_every_row || text.is_some();
        let mut results = Vec::new();
        for result in row.results() {
            let id = result.tool_use_id.as_str();
            let siblings = self.siblings.remove(id).into_iter().flatten();
            self.slots.extend(siblings.map(|pair| Slot::Rebuilt(pair.result.into())));
            let original = self.shortened.get(id).map_or(result, |pair| &pair.result);
            rebuild |= original.text != result.text;
            results.push(original.clone());
        }
        if rebuild {
            let tool_results = (!results.is_empty()).then_some(results);
            let rebuilt = Row {
                tool_results,
                ..Row::user(text.unwrap_or_else(|| output_rows::rebuilt_text(row, row.text.clone())))
            };
            if !rebuilt.is_empty() {
                self.slots.push(Slot::Rebuilt(rebuilt));
            }
        }
        !rebuild
    }

    fn insert_dropped(&mut self, position: Position) {
        while let Some((first, _)) = self.dropped.front().filter(|(place, _)| position.has_reached(place.end)) {
            let count = self.dropped.iter().take_while(|(place, _)| place.reply == first.reply).count();
            let pairs = self.dropped.drain(..count).map(|(_, pair)| (pair.call, pair.result));
            let (calls, results): (Vec<ToolUse>, Vec<ToolResult>) = pairs.unzip();
            self.add_to_reply("", calls);
            self.slots.extend(results.into_iter().map(|result| Slot::Rebuilt(result.into())));
            self.changed = true;
        }
    }

    /// A rebuilt reply is one row, so this joins the reply that is under way, or starts one.
    fn add_to_reply(&mut self, text: &str, calls: Vec<ToolUse>) {
        let under_way = self.reply_slot.filter(|slot| slot + 1 == self.slots.len() || !self.unanswered.is_empty());
        if let Some(Slot::Rebuilt(reply)) = under_way.map(|slot| &mut self.slots[slot]) {
            if !reply.text.is_empty() && !text.is_empty() {
                reply.text += "\n\n";
            }
            reply.text += text;
            reply.tool_uses.extend(calls);
        } else {
            self.reply_slot = Some(self.slots.len());
            self.slots.push(Slot::Rebuilt(Row { tool_uses: calls, ..Row::assistant(text) }));
        }
    }
}
