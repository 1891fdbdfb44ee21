//! What the daemon says about its work: all of it for `fjcd status`, and a few lines for `/fjcd`.

use fjcd_client::wire::{Brief, Effect, Health, LogEntry, Report, Session, Status};
use fjcd_engine::Judge;
use fjcd_engine::text::one_line;

use crate::daemon::Daemon;
use crate::wording::about_tokens;

const RECENT_COMPACTIONS: usize = 20;

pub(crate) fn full(daemon: &Daemon, health: Health) -> Status {
    let stored = daemon.store.overview(RECENT_COMPACTIONS, |_| true);
    let balances = stored.compactions.iter().filter_map(|logged| daemon.sessions.balances().get(logged.id)).collect();
    let saving = daemon.sessions.balances().total_saving().round() as i64;
    Status {
        daemon: health,
        plugin: stored.last_hello.map(Into::into),
        pi: stored.last_pi_hello.map(Into::into),
        sessions: daemon.sessions.all(),
        compactions: stored.compactions.into_iter().map(Into::into).collect(),
        balances,
        saving,
        totals: stored.totals.into(),
        store: stored.status,
    }
}

/// What `/fjcd` shows. Older hosts send the model its text too, so that is short.
pub(crate) fn brief(daemon: &Daemon, session_id: Option<&str>) -> Brief {
    let session = session_id.and_then(|id| daemon.sessions.get(id));
    let fill = session.as_ref().map_or_else(|| "Context: not measured until the next reply.".into(), describe_fill);
    let mut stored = daemon.store.overview(1, |logged| {
        logged.session_id.as_deref() == session_id && logged.agent_id.is_none() && !logged.is_taken_back()
    });
    let entry: Option<LogEntry> = stored.compactions.pop().map(Into::into);
    let compaction = entry
        .as_ref()
        .map_or_else(|| "No compaction in this conversation, or it was undone.".into(), describe_compaction);
    let saving =
        session_id.and_then(|id| daemon.sessions.balances().saving_of(id)).filter(|it| it.abs() >= 1.0).map(|saving| {
            let (verb, outlook) =
                if saving < 0.0 { ("cost", " A prune pays back request by request.") } else { ("saved", "") };
            format!("\nSo far fjcd has {verb} this session {} of input.{outlook}", about_tokens(saving.abs() as u64))
        });
    let last = entry.and_then(|entry| daemon.store.report(Some(entry.id)).ok()?).map(Report::from);
    Brief { text: format!("{fill}\n{compaction}{}", saving.unwrap_or_default()).into(), session, last }
}

fn describe_fill(session: &Session) -> String {
    let percent = |tokens: u64| tokens as f64 * 100.0 / session.window.max(1) as f64;
    let about = if session.estimated { "about " } else { "" };
    if session.is_manual_only {
        return format!("Context: {about}{:.0}% full; automatic compaction is turned off.", percent(session.tokens));
    }
    let turns = match session.turns_left {
        None | Some(0) => String::new(),
        Some(1) => ", in about 1 turn".into(),
        Some(turns) => format!(", in about {turns} turns"),
    };
    format!(
        "Context: {about}{:.0}% full; compacts at {:.0}%{turns}.",
        percent(session.tokens),
        percent(session.trigger)
    )
}

fn describe_compaction(entry: &LogEntry) -> String {
    let judge = if entry.judge == Judge::Jev { "Jev" } else { "local judge" };
    let picks = if entry.stats.picks > 0 { "the model's picks and " } else { "" };
    let what = match entry.effect {
        Effect::Pruned => format!("pruned {:.0}% ({picks}{judge})", entry.stats.reduction() * 100.0),
        Effect::Partial => "summary of the oldest part".into(),
        _ => format!("summary, as {}", one_line(entry.reason.as_deref().unwrap_or_default(), 120)),
    };
    format!("Last compaction: {what}. More: fjcd show {}", entry.id)
}
