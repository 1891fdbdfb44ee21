//! Gives each call an id of its own, where a client numbers the calls of every reply from `call_0`.
//!
//! A note's seal comes from its call's id. So a call that an earlier prune shortened has to get the id that it had
//! then, although the calls around it have gone: the one that its note's seal fits.

use std::cell::LazyCell;
use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::note::{DroppedLine, Marker, SEAL, seal};
use crate::row::{Role, Row};
use crate::text::strings;

/// A note is known again up to this number. Past it, what is left of a call is archived as new text, note and all.
const MOST_NUMBERS: usize = 10_000;
/// A longer id that stands only once is taken to be random, and so to have never been replaced.
const LONGEST_COUNTED_ID: usize = 20;

/// The rows of one call and of its results.
struct CallRows {
    call: usize,
    results: Vec<usize>,
}

/// Replaces the ids that repeat, in rows that hold one call or result each. Returns the old id of each new one.
pub(super) fn make_unique(rows: &mut [Row]) -> HashMap<String, String> {
    let calls = pair_by_position(rows);
    let mut old_ids = HashMap::default();
    for (call_rows, id) in calls.iter().zip(new_ids(rows, &calls)) {
        let Some(id) = id else { continue };
        for row in &call_rows.results {
            for result in rows[*row].tool_results.iter_mut().flatten() {
                result.tool_use_id.clone_from(&id);
            }
        }
        let old = std::mem::replace(&mut rows[call_rows.call].tool_uses[0].tool_use_id, id.clone());
        old_ids.insert(id, old);
    }
    old_ids
}

/// A result answers the first open call with its id in the newest reply that has one, or else the last such call.
fn pair_by_position(rows: &[Row]) -> Vec<CallRows> {
    let mut calls: Vec<CallRows> = Vec::new();
    let mut candidates: HashMap<&str, VecDeque<usize>> = HashMap::default();
    let mut reply_start = 0;
    for (at, row) in rows.iter().enumerate() {
        if row.role == Role::User {
            reply_start = at + 1;
        }
        if let Some(call) = row.tool_uses.first() {
            let same_id = candidates.entry(&call.tool_use_id).or_default();
            if same_id.back().is_some_and(|last| calls[*last].call < reply_start) {
                same_id.clear();
            }
            same_id.push_back(calls.len());
            calls.push(CallRows { call: at, results: Vec::new() });
        } else if let Some(same_id) = row.results().first().and_then(|result| candidates.get_mut(&*result.tool_use_id))
        {
            calls[same_id[0]].results.push(at);
            if same_id.len() > 1 {
                same_id.pop_front();
            }
        }
    }
    calls
}

/// For each call, the id to give it; `None` where it keeps its own.
fn new_ids(rows: &[Row], calls: &[CallRows]) -> Vec<Option<String>> {
    let own_id = |call_rows: &CallRows| rows[call_rows.call].tool_uses[0].tool_use_id.as_str();
    let mut uses: HashMap<&str, usize> = HashMap::default();
    for call_rows in calls {
        *uses.entry(own_id(call_rows)).or_default() += 1;
    }
    let numbered = || (1..).map(|number: usize| format!("call#{number}")).filter(|id| !uses.contains_key(id.as_str()));
    let ids_by_seal = LazyCell::new(|| {
        let mut ids: HashMap<String, Vec<String>> = HashMap::default();
        for id in numbered().take(MOST_NUMBERS) {
            ids.entry(seal(&id)).or_default().push(id);
        }
        ids
    });

    let mut taken: HashSet<&str> = HashSet::default();
    let mut earlier_ids = Vec::new();
    for call_rows in calls {
        let own = own_id(call_rows);
        let may_be_replaced = uses[own] > 1 || own.len() <= LONGEST_COUNTED_ID;
        let seals = if may_be_replaced { seals_in(rows, call_rows) } else { Vec::new() };
        let earlier = if seals.is_empty() {
            None
        } else if seals.contains(&seal(own).as_str()) {
            Some(own).filter(|own| !taken.contains(own))
        } else {
            let fitting = seals.iter().filter_map(|seal| ids_by_seal.get(*seal)).flatten();
            fitting.map(String::as_str).find(|id| !taken.contains(id))
        };
        taken.extend(earlier);
        earlier_ids.push(earlier);
    }

    let mut unused = numbered().filter(|id| !taken.contains(id.as_str()));
    let new_id = |(call_rows, earlier): (&CallRows, Option<&str>)| match earlier {
        Some(id) => (id != own_id(call_rows)).then(|| id.to_owned()),
        None if uses[own_id(call_rows)] > 1 => unused.next(),
        None => None,
    };
    calls.iter().zip(earlier_ids).map(new_id).collect()
}

/// The seals of the notes in a call's input and results.
fn seals_in<'a>(rows: &'a [Row], call_rows: &CallRows) -> Vec<&'a str> {
    let inputs = strings(&rows[call_rows.call].tool_uses[0].input).into_iter().map(|(_, text)| text);
    let results = call_rows.results.iter().map(|row| rows[*row].results()[0].text.as_str());
    let lines = results.chain(inputs).flat_map(|text| text.split('\n'));
    let pointer = |line| Marker::read(line).map_or_else(|| DroppedLine::pointer_in(line), |marker| marker.pointer);
    lines.filter_map(|line| pointer(line)?.split_once(' ')?.1.get(..SEAL)).collect()
}
