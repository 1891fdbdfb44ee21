//! Brings archived lines back unasked, when a prompt names something that only the archive still has.

use std::cmp::Reverse;
use std::collections::HashSet;

use fjcd_client::wire::{Hint, HintRequest};
use fjcd_engine::ToolUse;
use fjcd_engine::hosts::{CallInfo, CallKind, classify};
use fjcd_engine::note::{RECALL_TOOL, SEAL, seal};
use fjcd_engine::text::{chars, one_line, strings};

use super::file_history::FileHistory;
use super::hint_calls::{HintCache, HintCalls};
use super::hint_lines::{HintLines, changed_file_lines, file_lines, is_about_a_file};
use super::order::{Moment, Order};
use super::past::{Conversation, LookupError};
use super::prompt_names::named_in;
use super::quote::{quoted, title};
use super::terms::{Term, TermSet, members};
use crate::store::{Archived, Store};

const MAX_CHARS: usize = 1_500;
const MAX_CALLS: usize = 3;
/// A call that adds nothing to those before it is passed over, up to this many in all.
const MAX_CALLS_TRIED: usize = 8;
/// A term that more calls than this have, and more than a quarter of all, singles none of them out.
const MAX_MATCHES_OF_RARE_TERM: usize = 8;
const OLD_MEANS: &str = "Lines marked old were changed or removed. ";

/// An entry that has some of the terms, or that tells what became of a file.
struct Found<'a> {
    archived: &'a Archived,
    moment: Moment,
    terms: TermSet,
}

pub(crate) fn hint(store: &Store, cache: &HintCache, request: &HintRequest) -> Result<Hint, LookupError> {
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
    let archive = cache.calls_of(store, packs)?;
    let (found, read) = (find(&archive, &terms), archive.calls.len());

    let count = |term: usize| found.iter().filter(|found| found.terms >> term & 1 == 1).count();
    let counts: Vec<usize> = (0..terms.len()).map(count).collect();
    let is_rare = |term: &usize| (1..=MAX_MATCHES_OF_RARE_TERM.max(read / 4)).contains(&counts[*term]);
    let found_terms = (0..terms.len()).filter(is_rare).map(|term| names[term].to_owned()).collect();
    if request.terms_only || found.iter().all(|found| found.terms == 0) {
        return Ok(Hint { text: None, terms: found_terms });
    }
    let rarity = |term: usize| (1e3 * (1.0 + read as f64 / counts[term] as f64).ln()) as u64;
    let score = |found: &Found| members(found.terms).filter(is_rare).map(rarity).sum::<u64>();
    let mut ranked: Vec<&Found> = found.iter().filter(|found| score(found) > 0).collect();
    ranked.sort_by_cached_key(|found| Reverse((score(found), found.moment)));

    let rare_terms: Vec<&Term> = (0..terms.len()).filter(is_rare).map(|term| &terms[term]).collect();
    let live = live_changes(&request.calls, &found, &archive.order);
    let named = ranked.iter().flat_map(|found| file_lines(found.archived, found.moment));
    let named = named.chain(live.iter().flat_map(|(moment, call)| changed_file_lines(call, *moment)));
    let lines = HintLines::new(&rare_terms, file_history(&found, &live), named);
    Ok(Hint { text: write(&ranked, &lines), terms: found_terms })
}

fn find<'a>(archive: &'a HintCalls, terms: &[Term]) -> Vec<Found<'a>> {
    let all = archive.calls.iter().map(|(moment, archived)| Found {
        archived,
        moment: *moment,
        terms: terms_in(archived, terms),
    });
    all.filter(|found| found.terms != 0 || is_about_a_file(&found.archived.call().kind)).collect()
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
