//! Compactions, and the turns that lead up to them.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use fjcd_client::wire::{CompactAnswer, CompactRequest, Outcome, Report, Scope, Summary, TurnAnswer, TurnRequest};
use fjcd_engine::formats::{self, json};
use fjcd_engine::text::one_line;
use fjcd_engine::{Compaction, Options, ROUTINE, Row, Setting, Trigger, note};
use tokio_util::sync::CancellationToken;
use tracing::info;

use super::Daemon;
use super::exchange::{Answer, Refused, small};
use crate::archive;
use crate::pipeline::Ruling;
use crate::sessions::nears_trigger;
use crate::store::Deposit;

/// About what a built-in summary takes. It only stands in until the host counts again.
const SUMMARY_TOKENS: u64 = 3_000;

pub(super) async fn turn(State(daemon): State<Arc<Daemon>>, body: Body) -> Answer<Json<TurnAnswer>> {
    let mut request: TurnRequest = small(body).await?;
    let options = request.options.take().unwrap_or_default();
    options.validate()?;
    let answer = daemon.sessions.turn(&request, options.compact_at_percent);
    if options.wants_jev() && nears_trigger(&answer.session) {
        daemon.jev.warm(&options);
    }
    Ok(Json(answer))
}

/// One compaction, between its ruling and its answer.
struct Work<'a> {
    daemon: &'a Daemon,
    request: &'a CompactRequest<'a>,
    rows: &'a [Row],
    compaction: &'a Compaction<'a>,
    archives: bool,
    started: Instant,
}

pub(super) fn compact(daemon: &Daemon, text: &str, cancel: &CancellationToken) -> Answer<CompactAnswer> {
    let started = Instant::now();
    let mut request: CompactRequest = json::parse(text)?;
    let input = formats::messages(request.messages.get())?;
    let options = request.options.take().unwrap_or_default();
    let options = Options { archive: options.archive && daemon.config.archive, ..options };
    let setting = Setting {
        trigger: request.trigger.unwrap_or_default(),
        instructions: request.instructions.as_deref(),
        host: request.host.as_ref(),
        context: request.context.as_ref(),
        weights: None,
    };
    let compaction = Compaction::new(&input.rows, &options, setting)?;
    let ruling = Ruling::new(&input.rows, &options);
    if setting.trigger == Trigger::Precompute {
        let ruling = ruling.without_pruning(&compaction, "nothing is computed ahead of need".into());
        drop(compaction);
        return Ok(ruling.into_answer(input, false));
    }
    if let Some(id) = request.rejected {
        // The store logs its own faults, and a wrong total is no reason to leave the conversation unarchived.
        let _ = daemon.store.retract(id, request.session_id.as_deref());
    }
    let mut ruling = match &request.fallback {
        Some(reason) => ruling.without_pruning(&compaction, one_line(reason, 300)),
        None => ruling.decide(&compaction, &options, &daemon.jev, cancel),
    };
    if cancel.is_cancelled() {
        info!("a compaction's client went away");
        return Err(Refused::bad("the client went away"));
    }

    let work = Work {
        daemon,
        request: &request,
        rows: &input.rows,
        compaction: &compaction,
        archives: options.archive,
        started,
    };
    let (id, notice) = work.store(&mut ruling);
    work.announce(&ruling, id);
    drop(compaction);
    let routine = request.host.iter().flat_map(|_| ROUTINE).map(ToString::to_string).collect();
    Ok(CompactAnswer { id, notice, routine, ..ruling.into_answer(input, request.by_index) })
}

impl Work<'_> {
    /// Returns the compaction's id and the line to follow a summary. What cannot be archived is not cut.
    fn store(&self, ruling: &mut Ruling) -> (Option<u64>, Option<String>) {
        if self.archives && !self.rows.is_empty() {
            let store = &self.daemon.store;
            let (deposit, outline) = match ruling.outcome() {
                Outcome::Pruned => {
                    (archive::of_prune(store, self.rows, self.compaction.calls(), &ruling.decisions), None)
                }
                Outcome::Fallback => {
                    let (deposit, outline) = archive::of_everything(store, self.rows, self.compaction.hidden());
                    (deposit, Some(outline))
                }
            };
            match self.record(ruling, &deposit) {
                Ok(id) => return (Some(id), outline.map(note::searchable)),
                Err(error) => {
                    ruling.fall_back(format!("the archive cannot be written ({error})"));
                    ruling.decisions.iter_mut().for_each(|decision| decision.reference = None);
                }
            }
        }
        // The log is worth having, but not worth a summary.
        (self.record(ruling, &Deposit::default()).ok(), None)
    }

    fn record(&self, ruling: &Ruling, deposit: &Deposit) -> io::Result<u64> {
        let CompactRequest { session_id, project, agent_id, trigger, .. } = self.request;
        let summary = Summary {
            id: 0,
            at: crate::now(),
            session_id: session_id.clone(),
            project: project.clone(),
            agent_id: agent_id.clone(),
            trigger: trigger.unwrap_or_default(),
            outcome: ruling.outcome(),
            judge: ruling.judge,
            reason: ruling.reason.clone(),
            millis: self.started.elapsed().as_millis() as u64,
            stats: ruling.stats.clone(),
        };
        let scope =
            Scope { session_id: session_id.clone(), project: project.clone(), marks: archive::scope_marks(self.rows) };
        let report = Report { summary, decisions: ruling.decisions.clone(), map: ruling.map.clone() };
        self.daemon.store.record(report, &scope, deposit)
    }

    fn announce(&self, ruling: &Ruling, id: Option<u64>) {
        let (outcome, stats) = (ruling.outcome(), &ruling.stats);
        // A caller's own reason could be any text.
        let reason = ruling.reason.as_deref().filter(|_| self.request.fallback.is_none());
        let millis = self.started.elapsed().as_millis();
        info!(id, ?outcome, judge = ?ruling.judge, before = stats.chars_before, after = stats.chars_after, millis, reason, "compaction");
        if let (Some(session_id), None) = (&self.request.session_id, &self.request.agent_id) {
            let summarised = self.request.context.map_or(0, |context| context.overhead).saturating_add(SUMMARY_TOKENS);
            let left = if outcome == Outcome::Pruned { stats.tokens_after } else { summarised };
            self.daemon.sessions.compacted(session_id, left);
        }
    }
}
