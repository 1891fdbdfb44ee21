//! What the daemon keeps of a compaction: the text that it cuts, its entry in the log, and the session's new state.

use std::{io, mem};

use fjcd_engine::undo::PruneRecord;
use fjcd_engine::{Action, Compaction, Row, Trigger, note, rows_of};
use tracing::{info, warn};

use super::job::{Caller, Job};
use super::outcome::{Compacted, Mode, Outcome, Reason};
use crate::commands::pins;
use crate::sessions::Sessions;
use crate::store::records::{CompactionRecord, EffectRecord, OutcomeRecord, ReportRecord};
use crate::store::{Asker, PackContents, Reader, Store, Trail};
use crate::{archive, clock};

/// About what a built-in summary takes. It only stands in until the host counts again.
const SUMMARY_TOKENS: u64 = 3_000;
/// The summary itself, and the notice after it.
const SUMMARY_ROWS: usize = 2;

pub(crate) struct Records<'a> {
    pub store: &'a Store,
    pub sessions: &'a Sessions,
}

impl Records<'_> {
    /// Gives a job its conversation's pins and last picks, and settles on a summary if the host is thrashing.
    pub(super) fn add_what_is_known(&self, job: &mut Job) {
        if let Some(session_id) = job.caller.main_session() {
            // Pins that cannot be read are no reason for a summary, which would keep even less.
            let loaded = pins::of(self.store, session_id, job.caller.project.as_deref(), job.rows);
            job.pins = loaded.inspect_err(|error| warn!("cannot read the pins: {error}")).unwrap_or_default();
        }
        if let Some(session_id) = &job.caller.session_id {
            job.picks.earlier = self.store.last_picks(session_id, job.caller.agent_id.as_deref()).unwrap_or_default();
        }
        let has_hardly_grown = |id: &str| self.sessions.last_prunes.has_hardly_grown(id, job.rows);
        if matches!(job.mode, Mode::Compact)
            && job.trigger == Trigger::Auto
            && job.caller.conversation().is_some_and(has_hardly_grown)
        {
            job.mode = Mode::Summarise(Reason::Thrashing);
        }
    }

    /// Nothing is cut before it is on disk, so a failure to archive changes the outcome.
    pub(super) fn record(&self, job: &Job, compaction: &Compaction, compacted: &mut Compacted) {
        self.take_back_rejected(&job.caller);
        if matches!(job.mode, Mode::Preview) || matches!(compacted.outcome, Outcome::Skipped(_)) {
            return;
        }
        if job.options.archive
            && !job.rows.is_empty()
            && let Err(error) = self.archive(job, compaction, compacted)
        {
            compacted.setbacks.extend(compacted.outcome.reason().cloned());
            compacted.outcome = job.mode.without_prune(Reason::Archive(error.to_string()));
            for decision in &mut compacted.decisions {
                decision.reference = None;
            }
        }
        if matches!(compacted.outcome, Outcome::Skipped(_)) {
            return;
        }
        // A missing entry in the log is no reason to give up a prune.
        compacted.id = compacted.id.or_else(|| self.write(job, compacted, &PackContents::default()).ok());
        if let Err(error) = self.carry_pins_over(job, compacted) {
            warn!("cannot save the pins: {error}");
        }
        self.update_session(job, compacted);
        trace(job, compacted);
    }

    fn take_back_rejected(&self, caller: &Caller) {
        let Some(id) = caller.rejected else { return };
        // The store logs its own faults, and a wrong total is no reason to leave the conversation unarchived.
        let _ = self.store.take_back(id, caller.session_id.as_deref(), EffectRecord::Rejected);
        if let Some(session_id) = caller.main_session() {
            self.sessions.take_back(session_id, id);
        }
        if let Some(conversation) = caller.conversation() {
            self.sessions.last_prunes.forget(conversation);
        }
    }

    /// Archives what a prune cuts, or before a summary the whole conversation.
    fn archive(&self, job: &Job, compaction: &Compaction, compacted: &mut Compacted) -> io::Result<()> {
        // A call that stays as an earlier prune left it may have lost its original, and nothing here replaces that.
        let mut reader = Reader::new(self.store);
        for decision in compacted.decisions.iter_mut().filter(|decision| decision.action == Action::Keep) {
            decision.reference.take_if(|reference| !matches!(reader.recall(reference), Ok(Some(_))));
        }
        let lists = if matches!(compacted.outcome, Outcome::Summary(_)) { &[][..] } else { &compacted.dropped_lists };
        let (mut contents, outline) = if let Outcome::Pruned(slots) = &compacted.outcome {
            let history = rows_of(slots, job.rows);
            let mut contents =
                archive::of_prune(job.rows, &history, &job.media, compaction, &compacted.decisions, lists);
            // Only the main conversation of a running host can be undone.
            if job.host.is_some() && job.caller.agent_id.is_none() {
                contents.undo = PruneRecord::new(compaction, &compacted.decisions, &history);
            }
            (contents, None)
        } else {
            let (first_kept, kept) = match &compacted.outcome {
                Outcome::Partial { first_row, slots, .. } => (*first_row, rows_of(slots, job.rows)),
                _ => (job.rows.len(), Vec::new()),
            };
            let (contents, outline) =
                archive::of_everything(job.rows, (first_kept, &kept), &job.media, compaction, lists);
            (contents, Some(outline))
        };
        if !matches!(compacted.outcome, Outcome::Summary(_)) {
            contents.shortened = Some(mem::take(&mut compacted.shortened));
        }
        compacted.id = Some(self.write(job, compacted, &contents)?);
        compacted.outline = outline;
        Ok(())
    }

    fn write(&self, job: &Job, compacted: &Compacted, contents: &PackContents) -> io::Result<u64> {
        let Caller { session_id, project, agent_id, .. } = &job.caller;
        let (outcome, effect) = logged_as(&compacted.outcome);
        let compaction = CompactionRecord {
            id: 0,
            at: clock::now(),
            session_id: session_id.clone(),
            project: project.clone(),
            agent_id: agent_id.clone(),
            trigger: job.trigger.into(),
            outcome,
            effect: Some(effect),
            judge: compacted.judge.into(),
            reason: compacted.reasons(),
            millis: job.started.elapsed().as_millis() as u64,
            stats: compacted.stats.clone().into(),
        };
        let decisions = compacted.decisions.iter().cloned().map(Into::into).collect();
        let report = ReportRecord { compaction, decisions, map: compacted.map.clone(), picks: compacted.picks.clone() };
        let trail = Trail::new(job.rows);
        let asker =
            Asker { session_id: session_id.as_deref(), project: project.as_deref(), trail: Some(&trail), marks: &[] };
        self.store.record(report, asker, contents)
    }

    /// Ties the pins to the new history, which may have lost all that they were known by.
    fn carry_pins_over(&self, job: &Job, compacted: &Compacted) -> io::Result<()> {
        let Some(session_id) = job.caller.main_session().filter(|_| !job.pins.is_empty()) else { return Ok(()) };
        if !self.store.has_pins(session_id) {
            self.store.save_pins(session_id, job.caller.project.as_deref(), job.pins.clone())?;
        }
        let marks = match &compacted.outcome {
            Outcome::Pruned(slots) => pins::marks(rows_of(slots, job.rows)),
            _ => pins::marks(&compacted.outline.map(note::searchable).map(Row::user)),
        };
        self.store.mark_pins(session_id, marks)
    }

    /// Estimates the session's new size, since the host has no figure until the next reply.
    fn update_session(&self, job: &Job, Compacted { outcome, stats, id, .. }: &Compacted) {
        let last_prunes = &self.sessions.last_prunes;
        let context = job.context.clone().unwrap_or_default();
        let (tokens_left, rows_left) = match outcome {
            Outcome::Pruned(slots) => (stats.tokens_after, Some(slots.len())),
            Outcome::Partial { slots, .. } => {
                (stats.tokens_after.saturating_add(SUMMARY_TOKENS), Some(slots.len() + SUMMARY_ROWS))
            }
            Outcome::Summary(_) | Outcome::Skipped(_) => (context.overhead.saturating_add(SUMMARY_TOKENS), None),
        };
        match (job.caller.conversation(), rows_left.filter(|_| job.profile.gives_up_on_repeats())) {
            (Some(conversation), Some(rows_left)) => last_prunes.remember(conversation, job.rows, rows_left),
            (Some(conversation), None) => last_prunes.forget(conversation),
            (None, _) => {}
        }
        if let Some(id) = id {
            self.sessions.change_balances().forget(*id);
        }
        let Some(session_id) = job.caller.main_session() else { return };
        self.sessions.compacted(session_id, *id, tokens_left, &context);
        if let (Outcome::Pruned(_), Some(id)) = (outcome, id) {
            let has_picks = job.picks.answer.is_some();
            // A client that says why it has none does ask.
            let never_asks = job.trigger == Trigger::Plugin && job.picks.why_none.is_none();
            self.sessions.pruned(session_id, *id, stats, &context, (has_picks || never_asks).then_some(!has_picks));
        }
    }
}

fn logged_as(outcome: &Outcome) -> (OutcomeRecord, EffectRecord) {
    match outcome {
        Outcome::Pruned(_) => (OutcomeRecord::Pruned, EffectRecord::Pruned),
        Outcome::Partial { .. } => (OutcomeRecord::Fallback, EffectRecord::Partial),
        Outcome::Summary(_) | Outcome::Skipped(_) => (OutcomeRecord::Fallback, EffectRecord::Summary),
    }
}

fn trace(job: &Job, compacted: &Compacted) {
    // A caller's own reason could quote the conversation, which the log file never holds.
    let reason = compacted.reasons().filter(|_| !matches!(job.mode, Mode::Summarise(Reason::Caller(_))));
    info!(
        id = compacted.id,
        outcome = ?logged_as(&compacted.outcome).1,
        judge = ?compacted.judge,
        before = compacted.stats.chars_before,
        after = compacted.stats.chars_after,
        millis = job.started.elapsed().as_millis(),
        reason,
        "compaction"
    );
}
