//! Pairs calls with their results, groups them into replies, and decides what may be touched.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use crate::note::Earlier;
use crate::options::{NeverCut, OptionError, Options};
use crate::row::{Role, Row, ToolResult, ToolUse};
use crate::text::{chars, json_chars};
use crate::view::{Host, Sight};

/// Their results load a skill or a tool, and rebuilding the row would unload it.
const LOADERS: [&str; 2] = ["Skill", "ToolSearch"];
/// Rows with hidden content are left alone unless they hold more than one part in this many of the tool text.
const HIDDEN_CARRIERS_TOLERATED: usize = 3;

/// A cuttable call with its result.
#[derive(Debug)]
pub struct Call<'a> {
    pub tool_use: &'a ToolUse,
    pub result: &'a ToolResult,
    /// The characters of the input and the result.
    pub chars: usize,
    pub(crate) call_row: usize,
    pub(crate) result_row: usize,
    /// An index into [`Conversation::replies`].
    pub(crate) reply: usize,
    pub(crate) has_image: bool,
    pub(crate) earlier: Option<Earlier>,
    /// Why it stays whole whatever the judge thinks. Such a call is outside the budget.
    pub(crate) pinned: Option<&'static str>,
}

/// One answer of the model: its thinking, text and calls, and the results of those.
#[derive(Debug)]
pub(crate) struct Reply {
    pub rows: Range<usize>,
    /// Whether its assistant rows may be replaced by one, which shortening an input takes.
    pub rebuildable: bool,
    /// The model is waiting to go on from it, so its assistant rows stay exactly as they are.
    pub in_progress: bool,
    /// Its hidden content is put back as text if any of its rows changes.
    pub carries_hidden: bool,
}

pub(crate) struct Conversation<'a> {
    pub rows: &'a [Row],
    pub row_chars: Vec<usize>,
    pub replies: Vec<Reply>,
    /// The cuttable calls, oldest first.
    pub calls: Vec<Call<'a>>,
    pub sight: Sight<'a>,
    pub rebuild_every_row: bool,
    /// Whether the host's view leaves out a result, and with it whatever is hidden there.
    pub partly_unseen: bool,
    /// The characters of the Skill and ToolSearch calls that are protected only for being those.
    pub old_loader_chars: usize,
}

/// Where an id stands: every call and every result that has it.
#[derive(Default)]
struct Places<'a> {
    calls: usize,
    results: Vec<(usize, &'a ToolResult)>,
}

impl<'a> Conversation<'a> {
    pub fn new(rows: &'a [Row], options: &Options, host: Option<&'a Host>) -> Result<Self, OptionError> {
        let never_cut = NeverCut::new(&options.never_cut)?;
        let sight = host.map(|host| Sight::new(rows, &host.view)).unwrap_or_default();
        let places = places(rows);
        let open = 1..rows.len().saturating_sub(options.preserve_recent_messages);
        let is_unseen = |result: &ToolResult| host.is_some() && !sight.seen_results.contains(&*result.tool_use_id);

        let (mut replies, mut calls, mut old_loader_chars) = (Vec::new(), Vec::new(), 0);
        for span in reply_spans(rows, &places, &sight) {
            let first_call = calls.len();
            let reply_rows = &rows[span.clone()];
            // Hidden content can travel with any row of a reply, so a reply is seen whole or not at all.
            let unseen = reply_rows.iter().flat_map(Row::results).any(is_unseen);
            let mut protects_a_call = false;
            for (call_row, tool_use) in span.clone().flat_map(|at| rows[at].tool_uses.iter().map(move |c| (at, c))) {
                let place = &places[tool_use.tool_use_id.as_str()];
                let sole_result = place.results.first().filter(|_| place.calls == 1 && place.results.len() == 1);
                let old = sole_result.filter(|(result_row, _)| open.contains(&call_row) && open.contains(result_row));
                let size = old.map_or(0, |(_, result)| json_chars(&tool_use.input) + chars(&result.text));
                let Some(&(result_row, result)) = old.filter(|_| !LOADERS.contains(&tool_use.tool.as_str())) else {
                    old_loader_chars += size;
                    protects_a_call = true;
                    continue;
                };
                let shares_a_host_row = host.is_some() && !rows[result_row].text.is_empty();
                let pinned = match () {
                    () if never_cut.covers(tool_use) => Some("matches neverCut"),
                    () if unseen || shares_a_host_row => Some("may carry hidden content"),
                    () => None,
                };
                calls.push(Call {
                    tool_use,
                    result,
                    chars: size,
                    call_row,
                    result_row,
                    reply: replies.len(),
                    has_image: result.is_image() || sight.media_results.contains(&*result.tool_use_id),
                    earlier: Earlier::find(tool_use, Some(result)),
                    pinned,
                });
            }
            let inside = open.contains(&span.start) && open.contains(&(span.end - 1));
            replies.push(Reply {
                rebuildable: inside && !protects_a_call && !unseen,
                in_progress: false,
                carries_hidden: calls.len() > first_call && span.clone().any(|at| sight.hidden.contains_key(&at)),
                rows: span,
            });
        }
        if let Some(newest) = replies.last_mut() {
            newest.in_progress = rows[newest.rows.clone()].iter().any(|row| !row.tool_uses.is_empty());
            newest.rebuildable &= !newest.in_progress;
        }

        let mut conversation = Self {
            rows,
            row_chars: rows.iter().map(Row::chars).collect(),
            replies,
            calls,
            rebuild_every_row: host.is_some_and(Host::needs_every_row_rebuilt),
            partly_unseen: rows.iter().flat_map(Row::results).any(is_unseen),
            old_loader_chars,
            sight,
        };
        conversation.pin_hidden_carriers();
        Ok(conversation)
    }

    /// Leaving a row alone is the surest way to keep its hidden content. Where that would leave too much, as under
    /// a hook that adds context to every result, the content is put back as text instead.
    fn pin_hidden_carriers(&mut self) {
        if self.rebuild_every_row {
            return;
        }
        let carriers = self.calls.iter().filter(|call| self.replies[call.reply].carries_hidden);
        let carried: usize = carriers.map(|call| call.chars).sum();
        let too_much = carried * HIDDEN_CARRIERS_TOLERATED > self.calls.iter().map(|call| call.chars).sum();
        // Putting it back rebuilds every row of the reply, which an image or a pinned call would not survive.
        let mut restorable: Vec<bool> = self.replies.iter().map(|reply| too_much && reply.rebuildable).collect();
        for call in self.calls.iter().filter(|call| call.has_image || call.pinned.is_some()) {
            restorable[call.reply] = false;
        }
        for (row, _) in self.sight.hidden.iter().filter(|(_, texts)| texts.iter().any(|t| t == crate::note::IMAGE_GONE))
        {
            let reply = self.replies.partition_point(|reply| reply.rows.end <= *row);
            restorable.get_mut(reply).into_iter().for_each(|restorable| *restorable = false);
        }
        for call in &mut self.calls {
            if self.replies[call.reply].carries_hidden && !restorable[call.reply] {
                call.pinned.get_or_insert("carries hidden content");
            }
        }
    }

    pub fn chars(&self) -> usize {
        self.row_chars.iter().sum()
    }

    /// The characters of the calls that the budget covers.
    pub fn cuttable_chars(&self) -> usize {
        self.calls.iter().filter(|call| call.pinned.is_none()).map(|call| call.chars).sum()
    }
}

fn places(rows: &[Row]) -> HashMap<&str, Places<'_>> {
    let mut places: HashMap<&str, Places> = HashMap::with_capacity(rows.len() / 2);
    for (at, row) in rows.iter().enumerate() {
        for call in &row.tool_uses {
            places.entry(&call.tool_use_id).or_default().calls += 1;
        }
        for result in row.results() {
            places.entry(&result.tool_use_id).or_default().results.push((at, result));
        }
    }
    places
}

/// Splits the rows into replies. Results can arrive while a reply is still being written, so it runs on while one of
/// its calls is unanswered or the host says that the next call belongs to it. A prompt always ends it.
fn reply_spans(rows: &[Row], places: &HashMap<&str, Places>, sight: &Sight) -> Vec<Range<usize>> {
    let mut last_sibling_row: HashMap<&str, usize> = HashMap::new();
    for (at, row) in rows.iter().enumerate() {
        let firsts = row.tool_uses.iter().filter_map(|call| sight.first_sibling.get(&*call.tool_use_id));
        last_sibling_row.extend(firsts.map(|first| (*first, at)));
    }
    let reach = |call: &ToolUse| {
        let place = &places[call.tool_use_id.as_str()];
        let result = place.results.first().filter(|_| place.calls == 1).map(|(row, _)| *row);
        let sibling = sight.first_sibling.get(&*call.tool_use_id).map(|first| last_sibling_row[first]);
        result.max(sibling).unwrap_or(0)
    };

    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut runs_to = 0;
    for (at, row) in rows.iter().enumerate() {
        let open = spans.last_mut().filter(|span| span.end == at);
        match (row.role, open) {
            (Role::User, Some(span)) if !row.results().is_empty() => span.end += 1,
            (Role::User, _) => runs_to = 0,
            (Role::Assistant, Some(span)) if at <= runs_to || rows[at - 1].role == Role::Assistant => span.end += 1,
            (Role::Assistant, _) => spans.push(at..at + 1),
        }
        runs_to = row.tool_uses.iter().map(reach).fold(runs_to, usize::max);
    }
    spans
}
