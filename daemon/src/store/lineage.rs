//! Which packs belong to a conversation. A fork has a new session id, so it is recognised by its marks:
//! texts that it can only have from the conversation it was forked from, such as the id of the first call.

use std::collections::BTreeSet;
use std::io;

use fjcd_client::wire::Scope;
use fjcd_engine::Reference;

use super::catalog::Catalog;
use super::handle::Store;
use super::links::Link;
use super::pack::{Digest, digest};

impl Store {
    /// The packs that a search in this scope covers, newest first.
    pub fn packs(&self, scope: &Scope) -> io::Result<Vec<u64>> {
        let catalog = self.catalog()?;
        let mut ids = BTreeSet::new();
        if scope.session_id.is_none() && scope.marks.is_empty() {
            ids.extend(catalog.listings().keys());
        }
        for session in scope.session_id.iter().chain(&ancestors(&catalog, scope)) {
            ids.extend(catalog.find(Link::Session(session)));
        }
        // The project filter spares the session's own packs, since a session can move to another folder.
        let is_covered = |id: &u64| {
            catalog.listings().get(id).is_some_and(|listing| {
                let is_own = scope.session_id.is_some() && listing.origin.session_id == scope.session_id;
                is_own || scope.project.is_none() || listing.origin.project == scope.project
            })
        };
        Ok(ids.into_iter().rev().filter(is_covered).collect())
    }
}

/// The sessions that a conversation was forked from.
pub(super) fn ancestors(catalog: &Catalog, scope: &Scope) -> Vec<String> {
    let project = scope.project.as_deref();
    let own = scope.session_id.as_deref().and_then(|id| catalog.find(Link::Session(id)).first().copied());
    // Sibling forks have the same marks, so take the oldest pack with each: it is the likeliest to be an ancestor's.
    let marked = scope.marks.iter().filter_map(|text| {
        let marks = [Some(mark(project, text)), released_mark(project, text)];
        marks.into_iter().flatten().flat_map(|mark| catalog.find(Link::Mark(mark))).min()
    });
    let mut sessions = BTreeSet::new();
    for listing in own.into_iter().chain(marked).filter_map(|id| catalog.listings().get(&id)) {
        sessions.extend(listing.origin.ancestors.iter().chain(&listing.origin.session_id));
    }
    sessions.into_iter().filter(|session| Some(*session) != scope.session_id.as_ref()).cloned().collect()
}

/// Hashes a mark together with its project, so that sessions in different projects are never taken for forks.
pub(super) fn mark(project: Option<&str>, text: &str) -> Digest {
    digest(&format!("\0{}\0{text}", project.unwrap_or_default()))
}

/// The hash that release 0.1.0 stored, for a call's id or a reference. Its other marks, opening words, prove no fork.
pub(super) fn released_mark(project: Option<&str>, text: &str) -> Option<Digest> {
    let is_word = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    let is_proof = is_word && (text.contains("toolu_") || Reference::parse(text).is_some());
    is_proof.then(|| digest(&format!("{}\0{text}", project.unwrap_or_default())))
}
