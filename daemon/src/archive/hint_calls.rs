//! The archived calls that a hint can draw on. They are kept for a while, since each prompt needs the same ones.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use fjcd_engine::hosts::CallKind;
use fjcd_engine::hosts::results::is_saved_tool_output;
use fjcd_engine::text::json_chars;
use parking_lot::Mutex;
use regex::Regex;

use super::order::{Moment, Order};
use super::scan::{Place, scan};
use crate::store::{Archived, Packs, Store};

/// The plugin waits 100 ms in all, and may have to ask twice.
const SEARCH_FOR: Duration = Duration::from_millis(35);
/// This much text is read however long it takes, so that a busy machine does not change the answer.
const ALWAYS_READ_BYTES: usize = 4 << 20;
const KEPT_FOR: Duration = Duration::from_secs(15 * 60);
const KEPT_CONVERSATIONS: usize = 2;

/// A command that may fetch text from another machine.
static FETCHES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?i-u)\b(?:curl|wget|gh|glab|https?|httpx|xh|lynx|w3m|nc|ssh|mcp|requests|axios|playwright|puppeteer)\b",
        r"|\b(?:url|fetch|download|scrape|crawl)|\b(?:npm|pnpm|yarn|pip3?|cargo|brew) +(?:view|info|search|index)\b",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) struct HintCalls {
    /// Newest first.
    pub calls: Vec<(Moment, Archived)>,
    pub order: Order,
}

struct Kept {
    packs: Packs,
    /// Tells of a pack that has gone or was rewritten since.
    sizes: Vec<Option<u64>>,
    calls: Arc<HintCalls>,
    used: Instant,
}

/// The latest used first.
#[derive(Default)]
pub(crate) struct HintCache(Mutex<Vec<Kept>>);

impl HintCache {
    pub(super) fn calls_of(&self, store: &Store, packs: Packs) -> io::Result<Arc<HintCalls>> {
        let sizes = store.sizes_of(&packs)?;
        let is_same = |kept: &Kept| kept.packs == packs && kept.sizes == sizes;
        let known = self.0.lock().iter().find(|kept| is_same(kept)).map(|kept| kept.calls.clone());
        let calls = known.unwrap_or_else(|| Arc::new(read(store, &packs)));
        let mut all = self.0.lock();
        all.retain(|kept| !is_same(kept));
        all.insert(0, Kept { packs, sizes, calls: calls.clone(), used: Instant::now() });
        all.truncate(KEPT_CONVERSATIONS);
        Ok(calls)
    }

    pub fn forget_idle(&self) {
        self.0.lock().retain(|kept| kept.used.elapsed() < KEPT_FOR);
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

/// Reads for as long as there is time.
fn read(store: &Store, packs: &Packs) -> HintCalls {
    // Compiled before the clock starts, so that the first hint has as long to search as any other.
    LazyLock::force(&FETCHES);
    let started = Instant::now();
    let mut kept: Vec<(Place, Archived)> = Vec::new();
    let mut bytes = 0;
    let mut last_reference = String::new();
    let end = scan(store, packs, |place, archived| {
        last_reference.clone_from(&archived.entry.reference);
        bytes += json_chars(&archived.input) + archived.result.len();
        if may_be_shown(&archived) {
            kept.push((place, archived));
        }
        let may_go_on = bytes < ALWAYS_READ_BYTES || started.elapsed() < SEARCH_FOR;
        if may_go_on { ControlFlow::Continue(()) } else { ControlFlow::Break(place) }
    });
    let last_read = end.break_value();
    let packs_read = packs.range(last_read.map_or(0, |place| place.pack)..).rev().map(|(id, _)| *id);
    let order = Order::read(store, packs_read);
    // An edit that there was no time to read may have changed what any earlier call shows.
    let known_since = last_read.map(|place| order.of_archived(&last_reference, place));
    let calls = kept.into_iter().map(|(place, call)| (order.of_archived(&call.entry.reference, place), call));
    HintCalls { calls: calls.filter(|(moment, _)| Some(*moment) >= known_since).collect(), order }
}

/// Only text that is known to come from this machine or this conversation is shown unasked.
fn may_be_shown(archived: &Archived) -> bool {
    let tool = archived.entry.tool.as_str();
    if matches!(tool, "prompt" | "reply") {
        return true;
    }
    let call = archived.call();
    // The host saves the long output of any tool to a file, so what is read from there may be a web page.
    if is_saved_tool_output(call.target) {
        return false;
    }
    match call.kind {
        CallKind::ReadFile { .. } | CallKind::Search => true,
        // What a failed change would have removed or written says nothing of the file.
        CallKind::ChangeFile(_) => !archived.entry.is_error,
        CallKind::RunCommand { .. } => !FETCHES.is_match(call.target),
        _ => false,
    }
}
