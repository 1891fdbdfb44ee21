//! A conversation as a prune needs to know it: its calls and replies, and what may be touched.

mod attachments;
mod calls;
mod hidden_content;
pub(crate) mod instructions;
mod pins;
mod repeats;
mod replies;
mod running;
pub(crate) mod shell;
pub(crate) mod shell_lines;
pub(crate) mod unrecognised;
mod user_turns;

use std::ops::Range;

pub use attachments::find_output;
pub use calls::Call;
pub(crate) use calls::{AnyCall, CallId, CuttableId, ReplyId};
use foldhash::HashSet;
use hidden_content::HiddenContent;
pub use pins::PinCost;
use pins::Pins;
pub(crate) use replies::Reply;
use typed_index_collections::TiVec;

use crate::hosts::{CallKind, Profile, Tools, reminders, results};
use crate::options::{NeverCut, OptionError, Options};
use crate::row::{Needed, Role, Row, ToolResult};
use crate::setting::Setting;
use crate::setting::context_size::{CHARS_PER_TOKEN, MEDIA_CHARS};
use crate::text::{chars, json_chars};

/// Rows with hidden content are left alone unless they hold more than one part in this many of the tool text.
const HIDDEN_CARRIERS_TOLERATED: usize = 3;

/// The reasons of the calls that a person has asked to keep.
pub(crate) const PINNED: &str = "pinned";
pub(crate) const NEVER_CUT: &str = "matches neverCut";

pub(crate) struct Conversation<'a> {
    pub rows: &'a [Row],
    pub options: &'a Options,
    pub setting: Setting<'a>,
    /// What each row weighs as the model is sent it, with its images and hidden content.
    pub row_chars: Vec<usize>,
    pub replies: TiVec<ReplyId, Reply>,
    pub all_calls: TiVec<CallId, AnyCall<'a>>,
    /// The calls that are not protected, oldest first.
    pub cuttable: TiVec<CuttableId, Call<'a>>,
    pub hidden: HiddenContent<'a>,
    /// The rows come from a running host, and go back to it.
    pub has_host: bool,
    pub rebuild_every_row: bool,
    /// The characters of the calls that are protected only because they load something.
    pub old_loader_chars: usize,
    /// With [`Setting::cuts_recent`], how many rows come before the model's last one. Otherwise 0.
    answered_rows: usize,
    /// The newest call that has the note of an earlier prune.
    last_cut_before: Option<CuttableId>,
}

impl<'a> Conversation<'a> {
    pub fn new(rows: &'a [Row], options: &'a Options, setting: Setting<'a>) -> Result<Self, OptionError> {
        let host = setting.host;
        let never_cut = NeverCut::new(&options.never_cut)?;
        let rebuild_every_row = host.is_some_and(|host| host.profile().needs_every_row_rebuilt());
        let recent_from = rows.len().saturating_sub(options.preserve_recent_messages);
        let last_reply = rows.iter().rposition(|row| row.role == Role::Assistant);
        let answered_rows = last_reply.filter(|_| setting.cuts_recent).unwrap_or(0);
        let hidden = host.map(|host| HiddenContent::new(rows, host, &setting, recent_from.max(answered_rows)));
        let mut conversation = Self {
            rows,
            options,
            setting,
            row_chars: Vec::new(),
            replies: TiVec::new(),
            all_calls: calls::pair(rows, setting.machine_output, setting.tools.unwrap_or(&Tools::default())),
            cuttable: TiVec::new(),
            hidden: hidden.unwrap_or_default(),
            has_host: host.is_some(),
            rebuild_every_row,
            old_loader_chars: 0,
            answered_rows,
            last_cut_before: None,
        };
        conversation.row_chars = (0..rows.len()).map(|row| conversation.weigh(row)).collect();
        let first_unprotected = usize::from(!setting.follows_summary);
        let unprotected_rows = first_unprotected..recent_from;
        let mut next_row = 0;
        for span in replies::spans(rows, &conversation.all_calls.raw, &conversation.hidden) {
            conversation.add_machine_output(next_row..span.start, &unprotected_rows);
            next_row = span.end;
            conversation.add_reply(span, &unprotected_rows, &never_cut);
        }
        if let Some(newest) = conversation.replies.last_mut() {
            newest.in_progress = rows[newest.rows.clone()].iter().any(|row| !row.tool_uses.is_empty());
            newest.rebuildable &= !newest.in_progress;
        }
        conversation.last_cut_before = conversation.cuttable.rposition(|call| call.earlier.is_some());
        conversation.apply_pins(&Pins::new(setting.pins)?);
        conversation.pin_requested_images(setting.instructions.unwrap_or_default());
        conversation.pin_skill_files();
        conversation.pin_hidden_carriers();
        running::mark_calls(rows, &conversation.hidden, &conversation.all_calls, &mut conversation.cuttable);
        Ok(conversation)
    }

    fn weigh(&self, row: usize) -> usize {
        let media: usize = self.rows[row].results().iter().map(|result| self.media_chars(result)).sum();
        self.rows[row].chars() + media + self.hidden.chars_by_row.get(&row).copied().unwrap_or(0)
    }

    fn media_chars(&self, result: &ToolResult) -> usize {
        if !results::is_image(result) && !self.hidden.media_results.contains(&*result.tool_use_id) {
            return 0;
        }
        match self.setting.files_of(&result.tool_use_id) {
            // No image weighs more than a whole context, whatever its header claims.
            Some(files) => (files.tokens.clamp(1, 1_000_000) as f64 * CHARS_PER_TOKEN) as usize,
            None => MEDIA_CHARS,
        }
    }

    /// Makes the machine output in these user rows cuttable.
    fn add_machine_output(&mut self, rows: Range<usize>, unprotected_rows: &Range<usize>) {
        for id in self.calls_in(&rows) {
            self.add_output(id, unprotected_rows);
        }
    }

    fn add_output(&mut self, id: CallId, unprotected_rows: &Range<usize>) {
        let AnyCall { tool_use, row, result: Some(result), output: Some(output), .. } = self.all_calls[id] else {
            return;
        };
        let is_recent = row >= unprotected_rows.end;
        // Hidden content may travel with a row of output, and would go with it.
        let can_be_cut = match output.hidden_text() {
            Some(text) => self.hidden.removal.attachments.contains(&(row, text.to_owned())),
            None => row >= unprotected_rows.start && (!self.has_host || self.hidden.rebuildable_rows.contains(&row)),
        };
        if can_be_cut && (!is_recent || row < self.answered_rows) {
            let call = Call { is_recent, ..Call::new(id, tool_use, result, row) };
            self.all_calls[id].cuttable = Some(self.cuttable.push_and_get_key(call));
        }
    }

    /// Adds the reply in these rows, with those of its calls that are cuttable.
    fn add_reply(&mut self, span: Range<usize>, unprotected_rows: &Range<usize>, never_cut: &NeverCut) {
        // Hidden content can travel with any row of a reply, so a reply is seen whole or not at all.
        let is_unseen = self.has_unseen_result(&self.rows[span.clone()]);
        let mut has_cuttable_call = false;
        let mut protects_a_call = false;
        let cuttable_rows = unprotected_rows.start..unprotected_rows.end.max(self.answered_rows);
        for id in self.calls_in(&span) {
            let AnyCall { tool_use, ref info, row: call_row, result, sole_result_row, output, .. } = self.all_calls[id];
            if output.is_some() {
                self.add_output(id, unprotected_rows);
                continue;
            }
            let is_old = |result_row: &usize| cuttable_rows.contains(&call_row) && cuttable_rows.contains(result_row);
            let Some((result_row, result)) = sole_result_row.filter(is_old).zip(result) else {
                protects_a_call = true;
                continue;
            };
            if info.kind == CallKind::Load {
                self.old_loader_chars += json_chars(&tool_use.input) + chars(&result.text);
                protects_a_call = true;
                continue;
            }
            let shares_a_host_row = self.has_host && !self.rows[result_row].text.is_empty();
            let files = self.setting.files_of(&tool_use.tool_use_id);
            let pinned = if never_cut.covers(&tool_use.tool, info.path) {
                Some(NEVER_CUT)
            } else if result.needed == Some(Needed::Whole) {
                Some("it is more than text, or is cited")
            } else if self.options.archive && files.is_some_and(|files| files.is_incomplete) {
                Some("its file is too large to reach the archive")
            } else if is_unseen || shares_a_host_row {
                Some("may carry hidden content")
            } else {
                None
            };
            let cuttable = self.cuttable.push_and_get_key(Call {
                result_row,
                reply: Some(self.replies.next_key()),
                media_chars: self.media_chars(result),
                files_hash: files.map(|files| files.hash.as_str()),
                is_recent: call_row.max(result_row) >= unprotected_rows.end,
                pinned,
                ..Call::new(id, tool_use, result, call_row)
            });
            self.all_calls[id].cuttable = Some(cuttable);
            has_cuttable_call = true;
        }
        let is_old = unprotected_rows.contains(&span.start) && unprotected_rows.contains(&(span.end - 1));
        let has_unknown_block = self.rows[span.clone()].iter().any(|row| row.block.is_some());
        let carries = |row: usize| self.hidden.texts.contains_key(&row) || self.hidden.pasted_media_rows.contains(&row);
        self.replies.push(Reply {
            rebuildable: is_old && !protects_a_call && !is_unseen && !has_unknown_block,
            in_progress: false,
            carries_hidden: has_cuttable_call && span.clone().any(carries),
            rows: span,
        });
    }

    fn apply_pins(&mut self, pins: &Pins) {
        for call in self.cuttable.iter_mut().filter(|call| pins.cover(&self.all_calls[call.id])) {
            call.pinned = Some(PINNED);
        }
    }

    /// Only a call that stays untouched keeps its image, so asking for one has to pin it.
    fn pin_requested_images(&mut self, instructions: &str) {
        for call in self.cuttable.iter_mut().filter(|call| call.has_image()) {
            if instructions::ask_for_file(instructions, self.all_calls[call.id].info.target) {
                call.pinned.get_or_insert("named in the instructions");
            }
        }
    }

    /// pi loads a skill by reading its file, so the newest read of each stays, as a call that loads one does.
    fn pin_skill_files(&mut self) {
        if self.setting.host.is_none_or(|host| host.profile() != Profile::Pi) {
            return;
        }
        let mut seen = HashSet::default();
        for call in self.all_calls.iter().rev().filter(|call| matches!(call.info.kind, CallKind::ReadFile { .. })) {
            let is_newest = call.info.file.is_some_and(|file| file.ends_with("/SKILL.md") && seen.insert(file));
            if let Some(id) = call.cuttable.filter(|_| is_newest && !call.failed()) {
                self.cuttable[id].pinned.get_or_insert("it loads a skill");
            }
        }
    }

    /// Leaving a row alone is the surest way to keep what the user typed in mid-turn. Other hidden content is put back
    /// as text, so that it holds no result in place. So are the user's words, where their rows would leave too much.
    fn pin_hidden_carriers(&mut self) {
        if self.rebuild_every_row {
            return;
        }
        let has_typed = |reply: &Reply| {
            let mut texts = reply.rows.clone().filter_map(|row| self.hidden.texts.get(&row)).flatten();
            texts.any(|text| reminders::is_typed(text))
        };
        let carriers = self.cuttable.iter().filter(|call| self.reply_of(call).is_some_and(has_typed));
        let carried: usize = carriers.map(|call| call.chars).sum();
        let too_much = carried * HIDDEN_CARRIERS_TOLERATED > self.cuttable.iter().map(|call| call.chars).sum();
        // Putting it back rebuilds every row of the reply, which an image or a pinned call would not survive.
        let mut restorable: TiVec<ReplyId, bool> =
            self.replies.iter().map(|reply| (too_much || !has_typed(reply)) && reply.rebuildable).collect();
        let untouchable = self.cuttable.iter().filter(|call| call.has_image() || call.pinned.is_some());
        for reply in untouchable.filter_map(|call| call.reply) {
            restorable[reply] = false;
        }
        for row in &self.hidden.pasted_media_rows {
            let reply = ReplyId::from(self.replies.raw.partition_point(|reply| reply.rows.end <= *row));
            if let Some(restorable) = restorable.get_mut(reply) {
                *restorable = false;
            }
        }
        for call in &mut self.cuttable {
            if call.reply.is_some_and(|reply| self.replies[reply].carries_hidden && !restorable[reply]) {
                call.pinned.get_or_insert("carries hidden content");
            }
        }
    }

    /// Whether an earlier prune has already had its turn at this call.
    pub fn was_pruned_before(&self, call: CuttableId) -> bool {
        Some(call) <= self.last_cut_before
    }

    pub fn reply_of(&self, call: &Call) -> Option<&Reply> {
        call.reply.map(|reply| &self.replies[reply])
    }

    pub fn call_with_id(&self, id: &str) -> Option<CallId> {
        self.all_calls.rposition(|call| call.tool_use.tool_use_id == id)
    }

    /// The calls that these rows make.
    pub fn calls_in(&self, rows: &Range<usize>) -> impl Iterator<Item = CallId> + use<> {
        let first_from = |row: usize| self.all_calls.raw.partition_point(|call| call.row < row);
        (first_from(rows.start)..first_from(rows.end)).map(CallId::from)
    }

    /// Whether the host's view leaves out a result of these rows, and with it whatever is hidden there.
    pub fn has_unseen_result(&self, rows: &[Row]) -> bool {
        let mut results = rows.iter().flat_map(Row::results);
        self.has_host && results.any(|result| !self.hidden.seen_results.contains(&*result.tool_use_id))
    }

    /// Whether something has to stay that no rebuilt row can hold: an image, a document or an unknown block.
    pub fn needs_a_row_untouched(&self) -> bool {
        let must_stay = |call: &AnyCall| call.cuttable.is_none_or(|id| self.cuttable[id].pinned.is_some());
        let has_media = |call: &AnyCall| call.result.is_some_and(|result| self.media_chars(result) > 0);
        let is_new = |call: &Call| call.has_image() && self.reply_of(call).is_some_and(|reply| reply.in_progress);
        !self.hidden.pasted_media_rows.is_empty()
            || self.rows.iter().any(|row| row.block.is_some())
            || self.all_calls.iter().any(|call| has_media(call) && must_stay(call))
            || self.cuttable.iter().any(is_new)
    }

    pub fn chars(&self) -> usize {
        self.row_chars.iter().sum()
    }

    pub fn chars_at(&self, share: f64) -> usize {
        (self.chars() as f64 * share + 1e-9) as usize
    }

    /// The characters of the routine reminders that go with the results which the budget covers.
    pub fn routine_chars(&self) -> usize {
        let hidden = &self.hidden;
        let calls = self.cuttable.iter().filter(|call| call.pinned.is_none() && !call.is_machine_output());
        let is_plain = |row: &usize| !hidden.texts.contains_key(row) && !hidden.removal.rebuilt_rows.contains(row);
        let rows = calls.map(|call| call.result_row).filter(is_plain);
        rows.filter_map(|row| hidden.chars_by_row.get(&row)).sum::<usize>() * usize::from(!self.rebuild_every_row)
    }

    /// The characters of the calls that the budget covers.
    pub fn cuttable_chars(&self) -> usize {
        self.cuttable
            .iter()
            .filter(|call| call.pinned.is_none())
            .map(|call| call.chars + call.dropped_lines_chars())
            .sum()
    }
}
