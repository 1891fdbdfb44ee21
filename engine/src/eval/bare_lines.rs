//! Lines as a read, a write and an edit have them in common.

use foldhash::{HashMap, HashSet};

use crate::hosts::{CallKind, Gutter, classify};
use crate::rescue::words::bare;
use crate::row::Row;

/// The ids of a history's calls that number a file's lines with a colon, which elsewhere is no gutter.
pub(super) struct BareLines<'a>(HashSet<&'a str>);

impl<'a> BareLines<'a> {
    pub fn new(rows: &'a [Row]) -> Self {
        let results = rows.iter().flat_map(Row::results);
        let results: HashMap<&str, &str> = results.map(|result| (&*result.tool_use_id, &*result.text)).collect();
        let mut ids = HashSet::default();
        for call in rows.iter().flat_map(|row| &row.tool_uses) {
            let Some(result) = results.get(&*call.tool_use_id) else { continue };
            let info = classify(&call.tool, &call.input);
            // A measure is given no descriptions, so any tool that it does not know may read files.
            let may_read = matches!(info.kind, CallKind::ReadFile { .. }) || !info.is_recognised;
            if may_read && Gutter::of_read(result) == Gutter::Colon {
                ids.insert(&*call.tool_use_id);
            }
        }
        Self(ids)
    }

    /// The lines of a text of the call with this id, or with `None` of prose.
    pub fn of<'t>(&self, id: Option<&str>, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        let gutter = id.is_some_and(|id| self.0.contains(id)).then_some(Gutter::Colon);
        text.lines().map(move |line| bare(line, gutter))
    }
}
