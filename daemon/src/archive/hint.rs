//! Brings archived lines back unasked, when a prompt names something that only the archive still has.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use fjcd_client::wire::{Hint, HintRequest};
use fjcd_engine::ToolUse;
use fjcd_engine::hosts::results::is_saved_tool_output;
use fjcd_engine::hosts::{CallInfo, CallKind, classify};
use fjcd_engine::note::{RECALL_TOOL, SEAL, seal};
use fjcd_engine::text::{chars, json_chars, one_line, strings};
use regex::Regex;

use super::file_history::FileHistory;
use super::hint_lines::{HintLines, changed_file_lines, file_lines, is_about_a_file};
use super::order::{Moment, Order};
use super::past::{Conversation, LookupError};
use super::prompt_names::named_in;
use super::quote::{quoted, title};
use super::scan::{Place, scan};
use super::terms::{Term, TermSet, members};
use crate::store::{Archived, Packs, Store};

const MAX_CHARS: usize = 1_500;
const MAX_CALLS: usize = 3;
/// A call that adds nothing to those before it is passed over, up to this many in all.
const MAX_CALLS_TRIED: usize = 8;
/// The plugin waits 100 ms in all, and may have to ask twice.
const SEARCH_FOR: Duration = Duration::from_millis(35);
/// This much text is read however long it takes, so that a busy machine does not change the answer.
const ALWAYS_READ_BYTES: usize = 4 << 20;
/// A term that more calls than this have, and more than a quarter of all, singles none of them out.
const MAX_MATCHES_OF_RARE_TERM: usize = 8;
const OLD_MEANS: &str = "Lines marked old were changed or removed. ";

/// A command that may fetch text from another machine.
static FETCHES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?i-u)\b(?:curl|wget|gh|glab|https?|httpx|xh|lynx|w3m|nc|ssh|mcp|requests|axios|playwright|puppeteer)\b",
        r"|\b(?:url|fetch|download|scrape|crawl)|\b(?:npm|pnpm|yarn|pip3?|cargo|brew) +(?:view|info|search|index)\b",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// An entry that has some of the terms, or that tells what became of a file.
struct Found {
    archived: Archived,
    moment: Moment,
    terms: TermSet,
}

pub(crate) fn hint(store: &Store, request: &HintRequest) -> Result<Hint, LookupError> {
    let names = named_in(&request.prompt).into_iter().filter(|name| !request.visible.iter().any(|seen| seen == name));
    let names: Vec<&str> = names.collect();
    if request.scope.session_id.is_none() || names.is_empty() {
        return Ok(Hint::default());
    }
    let conversation = Conversation::read(&request.scope)?;
    let asker = conversation.asker();
    let packs = if request.terms_only { store.related_packs(asker)? } else { store.past(asker)?.own };
    if packs.is_empty() {
        return Ok(Hint::default());
    }
    let (names, terms): (Vec<&str>, Vec<Term>) =
        names.into_iter().filter_map(|name| Some((name, Term::new(name, false)?))).unzip();
    let Some((found, order, read)) = find(store, &packs, &terms) else { return Ok(Hint::default()) };

    let count = |term: usize| found.iter().filter(|found| found.terms >> term & 1 == 1).count();
    let counts: Vec<usize> = (0..terms.len()).map(count).collect();
    let is_rare = |term: &usize| (1..=MAX_MATCHES_OF_RARE_TERM.max(read / 4)).contains(&counts[*term]);
    let found_terms = (0..terms.len()).filter(is_rare).map(|term| names[term].to_owned()).collect();
    if request.terms_only {
        return Ok(Hint { text: None, terms: found_terms });
    }
    let rarity = |term: usize| (1e3 * (1.0 + read as f64 / counts[term] as f64).ln()) as u64;
    let score = |found: &Found| members(found.terms).filter(is_rare).map(rarity).sum::<u64>();
    let mut ranked: Vec<&Found> = found.iter().filter(|found| score(found) > 0).collect();
    ranked.sort_by_cached_key(|found| Reverse((score(found), found.moment)));

    let rare_terms: Vec<&Term> = (0..terms.len()).filter(is_rare).map(|term| &terms[term]).collect();
    let live = live_changes(&request.calls, &found, &order);
    let named = ranked.iter().flat_map(|found| file_lines(&found.archived, found.moment));
    let named = named.chain(live.iter().flat_map(|(moment, call)| changed_file_lines(call, *moment)));
    let lines = HintLines::new(&rare_terms, file_history(&found, &live), named);
    Ok(Hint { text: write(&ranked, &lines), terms: found_terms })
}

/// Reads for as long as there is time. Also gives the order of the calls, and how many were read. `None` without a match.
fn find(store: &Store, packs: &Packs, terms: &[Term]) -> Option<(Vec<Found>, Order, usize)> {
    // Compiled before the clock starts, so that the first hint has as long to search as any other.
    LazyLock::force(&FETCHES);
    let started = Instant::now();
    let mut kept: Vec<(Place, Archived, TermSet)> = Vec::new();
    let (mut read, mut bytes) = (0, 0);
    let mut last_reference = String::new();
    let end = scan(store, packs, |place, archived| {
        last_reference.clone_from(&archived.entry.reference);
        bytes += json_chars(&archived.input) + archived.result.len();
        if may_be_shown(&archived) {
            read += 1;
            let found = terms_in(&archived, terms);
            if found != 0 || is_about_a_file(&archived.call().kind) {
                kept.push((place, archived, found));
            }
        }
        let may_go_on = bytes < ALWAYS_READ_BYTES || started.elapsed() < SEARCH_FOR;
        if may_go_on { ControlFlow::Continue(()) } else { ControlFlow::Break(place) }
    });
    if kept.iter().all(|(_, _, terms)| *terms == 0) {
        return None;
    }
    let last_read = end.break_value();
    let packs_read = packs.range(last_read.map_or(0, |place| place.pack)..).rev().map(|(id, _)| *id);
    let order = Order::read(store, packs_read);
    let found = kept.into_iter().map(|(place, archived, terms)| Found {
        moment: order.of_archived(&archived.entry.reference, place),
        archived,
        terms,
    });
    // An edit that there was no time to read may have changed what any earlier call shows.
    let known_since = last_read.map(|place| order.of_archived(&last_reference, place));
    Some((found.filter(|found| Some(found.moment) >= known_since).collect(), order, read))
}

fn terms_in(archived: &Archived, terms: &[Term]) -> TermSet {
    let mut texts: Vec<&str> = strings(&archived.input).into_iter().map(|(_, text)| text).collect();
    // The result of a change may quote the lines around it, which no hint shows.
    if !matches!(archived.call().kind, CallKind::ChangeFile(_)) {
        texts.push(&archived.result);
    }
    let is_found = |term: &Term| texts.iter().any(|text| term.find_whole(text).is_some());
    terms.iter().enumerate().filter(|(_, term)| is_found(term)).map(|(number, _)| 1 << number).sum()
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

/// The changes that only the conversation has. Of one that was shortened, the archive has the original.
fn live_changes<'a>(calls: &'a [ToolUse], found: &[Found], order: &Order) -> Vec<(Moment, CallInfo<'a>)> {
    let archived =
        found.iter().map(|Found { archived, .. }| (archived.entry.reference.get(..SEAL), archived.call().target));
    let archived: HashSet<(Option<&str>, &str)> = archived.collect();
    let change = |(position, call): (usize, &'a ToolUse)| {
        let info = classify(&call.tool, &call.input);
        let is_archived = archived.contains(&(Some(&seal(&call.tool_use_id)), info.target));
        let is_new = matches!(info.kind, CallKind::ChangeFile(_)) && !is_archived;
        is_new.then(|| (order.of_live(&call.tool_use_id, position), info))
    };
    calls.iter().enumerate().filter_map(change).collect()
}

fn file_history<'a>(found: &'a [Found], live: &[(Moment, CallInfo<'a>)]) -> FileHistory<'a> {
    let archived =
        found.iter().filter(|found| !found.archived.entry.is_error).map(|Found { archived, moment, .. }| {
            // A line that a remainder lacks may only have been cut.
            let result = if archived.is_remainder() { "" } else { archived.result.as_str() };
            (*moment, archived.call(), result)
        });
    FileHistory::new(archived.chain(live.iter().map(|(moment, call)| (*moment, call.clone(), ""))))
}

/// As many of the calls as fit, each with the lines that none before it has shown.
fn write(ranked: &[&Found], lines: &HintLines) -> Option<String> {
    let mut excerpts: Vec<String> = Vec::new();
    let mut shown = HashSet::new();
    let mut legend = "";
    let mut text = None;
    for Found { archived, moment, .. } in ranked.iter().take(MAX_CALLS_TRIED) {
        let mut lines = lines.of(archived, *moment);
        lines.retain(|line| shown.insert(line.text.clone()));
        if lines.is_empty() || (text.is_some() && lines.iter().all(|line| line.is_old)) {
            continue;
        }
        let entry = &archived.entry;
        let mut excerpt = title(&entry.reference, &entry.tool, &one_line(archived.call().target, 100));
        for line in lines {
            excerpt += &format!("\n  {}: {}", line.label, line.text);
            if line.is_old {
                legend = OLD_MEANS;
            }
        }
        // This goes where the host's own notices go, so nothing in it may pass for one of their tags.
        excerpts.push(excerpt.replace('<', "‹"));
        let whole = quoted(&format!("{}\n{legend}{RECALL_TOOL} gives the rest of a ref.", excerpts.join("\n")));
        if chars(&whole) > MAX_CHARS {
            break;
        }
        text = Some(whole);
        if excerpts.len() == MAX_CALLS {
            break;
        }
    }
    text
}
