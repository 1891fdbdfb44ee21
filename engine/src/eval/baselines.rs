//! Two simple policies, to compare with at equal size.

use foldhash::HashSet;

use super::cuts::cuttable;
use crate::row::Row;
use crate::text::{chars, head, map_strings, strings, tail};

/// As long as one of fjcd's notes.
const NOTE: &str = "\n[… the middle of this text was cut to save room]\n";

/// Keeps whole calls, newest first, as long as they fit into this share of the cuttable characters.
pub fn newest_whole(rows: &[Row], share: f64) -> Vec<Row> {
    let calls = cuttable(rows);
    let mut room = (calls.iter().map(|(_, chars)| chars).sum::<usize>() as f64 * share) as usize;
    let mut dropped = HashSet::default();
    for (id, chars) in calls.into_iter().rev() {
        if chars <= room {
            room -= chars;
        } else {
            dropped.insert(id);
        }
    }
    let mut rows = rows.to_vec();
    for row in &mut rows {
        row.tool_uses.retain(|call| !dropped.contains(&*call.tool_use_id));
        if let Some(results) = &mut row.tool_results {
            results.retain(|result| !dropped.contains(&*result.tool_use_id));
        }
    }
    rows
}

/// Keeps every call, and cuts each of its texts to a head and a tail of the one length that leaves this share.
pub fn head_and_tail(rows: &[Row], share: f64) -> Vec<Row> {
    let calls = cuttable(rows);
    let to_cut = (calls.iter().map(|(_, chars)| chars).sum::<usize>() as f64 * (1.0 - share)) as usize;
    let ids: HashSet<&str> = calls.iter().map(|(id, _)| *id).collect();
    let inputs = rows.iter().flat_map(|row| &row.tool_uses).filter(|call| ids.contains(&*call.tool_use_id));
    let results = rows.iter().flat_map(Row::results).filter(|result| ids.contains(&*result.tool_use_id));
    let texts =
        inputs.flat_map(|call| strings(&call.input)).map(|(_, text)| text).chain(results.map(|result| &*result.text));
    let sizes: Vec<usize> = texts.map(chars).collect();
    let saved = |length: usize| sizes.iter().map(|size| size.saturating_sub(length + chars(NOTE))).sum::<usize>();
    let lengths: Vec<usize> = (0..1 << 16).collect();
    let length = lengths.partition_point(|length| saved(*length) >= to_cut).saturating_sub(1);

    let mut shortened = |text: &str| match chars(text) > length + chars(NOTE) {
        true => [head(text, length * 7 / 10), NOTE, tail(text, length * 3 / 10)].concat(),
        false => text.to_owned(),
    };
    let mut after = rows.to_vec();
    for row in &mut after {
        for call in row.tool_uses.iter_mut().filter(|call| ids.contains(&*call.tool_use_id)) {
            call.input = map_strings(&call.input, &mut shortened);
        }
        for result in row.tool_results.iter_mut().flatten().filter(|result| ids.contains(&*result.tool_use_id)) {
            result.text = shortened(&result.text);
        }
    }
    after
}
