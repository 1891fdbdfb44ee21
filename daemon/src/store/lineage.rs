//! Which packs belong to a conversation. A fork has a new session id, so it is recognised by its marks:
//! texts that it shares with the conversation it was forked from, such as the id of the first call.

use std::collections::BTreeSet;
use std::io;

use fjcd_client::wire::Scope;

use super::handle::Store;
use super::index::Index;
use super::links::Link;
use super::pack::{Digest, digest};

impl Store {
    /// The packs that a search in this scope covers, newest first.
    pub fn packs(&self, scope: &Scope) -> io::Result<Vec<u64>> {
        self.with_index(|index| {
            let mut listed = Vec::new();
            if scope.session_id.is_none() && scope.marks.is_empty() {
                listed = index.listings().collect::<io::Result<_>>()?;
            }
            for session in scope.session_id.iter().chain(&ancestors(index, scope)?) {
                for id in index.find(Link::Session(session)) {
                    if let Some(listing) = index.listing(id)? {
                        listed.push((id, listing));
                    }
                }
            }
            // A session's own packs are its own wherever it has moved since.
            listed.retain(|(_, listing)| {
                let is_own = scope.session_id.is_some() && listing.origin.session_id == scope.session_id;
                is_own || scope.project.is_none() || listing.origin.project == scope.project
            });
            Ok(listed.iter().map(|(id, _)| *id).collect::<BTreeSet<u64>>().into_iter().rev().collect())
        })
    }
}

/// The sessions that a conversation was forked from.
pub(super) fn ancestors(index: &Index, scope: &Scope) -> io::Result<Vec<String>> {
    let own = scope.session_id.as_deref().map(Link::Session);
    let marks = scope.marks.iter().map(|text| Link::Mark(mark(scope.project.as_deref(), text)));
    let mut sessions = BTreeSet::new();
    for link in own.into_iter().chain(marks) {
        // Forks inherit marks too, so the oldest pack is the one that leads to an ancestor and not to a sibling.
        let packs = index.find(link);
        let chosen = if matches!(link, Link::Mark(_)) { packs.last() } else { packs.first() };
        if let Some(listing) = chosen.map(|id| index.listing(*id)).transpose()?.flatten() {
            sessions.extend(listing.origin.ancestors.into_iter().chain(listing.origin.session_id));
        }
    }
    Ok(sessions.into_iter().filter(|session| Some(session) != scope.session_id.as_ref()).collect())
}

/// The project is hashed in, so that the same text in another project is another mark.
pub(super) fn mark(project: Option<&str>, text: &str) -> Digest {
    digest(&format!("{}\0{text}", project.unwrap_or_default()))
}
