//! Writes a compaction to the store: its entry in the log, and the text that it cuts.

use std::io;
use std::time::Instant;

use fjcd_client::wire::{CompactRequest, Media, Scope};
use fjcd_engine::undo::PruneRecord;
use fjcd_engine::{Action, Compaction, Row, note};

use super::answer::PendingAnswer;
use crate::store::records::{CompactionRecord, ReportRecord};
use crate::store::{PackContents, Reader, Store};
use crate::{archive, clock};

pub(super) struct Recorder<'a> {
    pub store: &'a Store,
    pub request: &'a CompactRequest<'a>,
    pub rows: &'a [Row],
    pub media: &'a [Media],
    pub started: Instant,
}

impl<'a> Recorder<'a> {
    /// Archives what a prune cuts, or before a summary the whole conversation. A failure makes it a fallback.
    pub fn archive_and_log(&self, pending: &mut PendingAnswer, compaction: &'a Compaction<'a>) {
        self.withhold_dead_references(pending);
        let (contents, outline) = match pending.history(self.rows) {
            Some(history) => {
                let mut contents = archive::of_prune(&history, self.media, compaction, &pending.decisions);
                // Only the main conversation of a running host can be undone.
                if self.request.host.is_some() && self.request.agent_id.is_none() {
                    contents.undo = PruneRecord::new(compaction, &pending.decisions, &history);
                }
                (contents, None)
            }
            None => {
                let (contents, outline) = archive::of_everything(self.rows, self.media, compaction);
                (contents, Some(outline))
            }
        };
        match self.write(pending, &contents) {
            Ok(id) => {
                pending.id = Some(id);
                pending.notice = outline.map(note::searchable);
            }
            Err(error) => {
                pending.fall_back(format!("the archive cannot be written ({error})"));
                for decision in &mut pending.decisions {
                    decision.reference = None;
                }
                self.log_only(pending);
            }
        }
    }

    /// A call that stays as an earlier prune left it may have lost its original. Nothing is cut, so nothing replaces it.
    fn withhold_dead_references(&self, pending: &mut PendingAnswer) {
        let mut reader = Reader::new(self.store);
        for decision in pending.decisions.iter_mut().filter(|decision| decision.action == Action::Keep) {
            decision.reference.take_if(|reference| !matches!(reader.recall(reference), Ok(Some(_))));
        }
    }

    /// A failure only leaves the answer without an id: a missing log entry is no reason to give up a prune.
    pub fn log_only(&self, pending: &mut PendingAnswer) {
        pending.id = self.write(pending, &PackContents::default()).ok();
    }

    fn write(&self, pending: &PendingAnswer, contents: &PackContents) -> io::Result<u64> {
        let CompactRequest { session_id, project, agent_id, trigger, .. } = self.request;
        let compaction = CompactionRecord {
            id: 0,
            at: clock::now(),
            session_id: session_id.clone(),
            project: project.clone(),
            agent_id: agent_id.clone(),
            trigger: trigger.unwrap_or_default(),
            outcome: pending.outcome().into(),
            judge: pending.judge,
            reason: pending.reason_to_log(),
            millis: self.started.elapsed().as_millis() as u64,
            stats: pending.stats.clone().into(),
        };
        let decisions = pending.decisions.iter().cloned().map(Into::into).collect();
        let report = ReportRecord { compaction, decisions, map: pending.map.clone() };
        let marks = archive::scope_marks(self.rows);
        let scope = Scope { session_id: session_id.clone(), project: project.clone(), marks };
        self.store.record(report, &scope, contents)
    }
}
