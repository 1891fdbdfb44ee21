//! The log of compactions, its totals, and each host's last hello.

use std::io;

use fjcd_client::wire::StoreStatus;

use super::handle::Store;
use super::links::Link;
use super::records::{
    CompactionRecord, EffectRecord, HelloRecord, OutcomeRecord, REJECTED, ReportRecord, TotalsRecord, UNDONE,
    UsageRecord,
};

/// A session's newest packs may be those of its subagents.
const PACKS_SEARCHED_FOR_PICKS: usize = 50;

/// The store's part of `fjcd status`.
#[derive(Default)]
pub(crate) struct Overview {
    pub status: StoreStatus,
    pub totals: TotalsRecord,
    pub last_hello: Option<HelloRecord>,
    pub last_pi_hello: Option<HelloRecord>,
    pub compactions: Vec<CompactionRecord>,
}

impl Store {
    /// Marks a session's prune as rejected or undone, in its pack too, so that a rebuilt index has the mark. Its texts
    /// stay, as later packs may rely on them.
    pub fn take_back(&self, id: u64, session_id: Option<&str>, effect: EffectRecord) -> io::Result<()> {
        let _alone = self.rewrite_lock.lock();
        let Some(mut report) = self.report(Some(id))? else { return Ok(()) };
        let logged = &mut report.compaction;
        let made_cuts = matches!(logged.effect(), EffectRecord::Pruned | EffectRecord::Partial);
        if logged.session_id.as_deref() != session_id || !made_cuts {
            return Ok(());
        }
        logged.effect = Some(effect);
        (logged.outcome, logged.reason) = match effect {
            EffectRecord::Undone => (OutcomeRecord::Pruned, Some(UNDONE.into())),
            _ => (OutcomeRecord::Fallback, Some(REJECTED.into())),
        };
        self.with_index(|index| index.change(|change| change.take_back(&report)))?;
        let Ok(mut pack) = self.files.open(id) else { return Ok(()) };
        let bytes = pack.rewritten(Some(&report), &[])?;
        self.files.replace(id, &bytes)?;
        self.list(id, &pack.header, bytes.len(), |_| Ok(()));
        Ok(())
    }

    /// A compaction with its decisions; the newest if there is no `id`.
    pub fn report(&self, id: Option<u64>) -> io::Result<Option<ReportRecord>> {
        let newest = || self.with_index(|index| Ok(index.compactions().next().transpose()?.map(|newest| newest.id)));
        let Some(id) = id.map_or_else(newest, |id| Ok(Some(id)))? else { return Ok(None) };
        // Only the pack's copy says which file or command each decision was about.
        match self.files.open(id).and_then(|mut pack| pack.report_record()) {
            Ok(report) => Ok(Some(report)),
            Err(_) => self.with_index(|index| index.report(id)),
        }
    }

    /// Includes the newest `count` compactions that `wanted` accepts. A fault goes into `status.problem`.
    pub fn overview(&self, count: usize, wanted: impl Fn(&CompactionRecord) -> bool) -> Overview {
        let read = self.with_index(|index| {
            let newest = index.compactions().filter(|logged| logged.as_ref().map_or(true, &wanted)).take(count);
            Ok(Overview {
                status: StoreStatus::default(),
                totals: index.totals(),
                compactions: newest.collect::<io::Result<_>>()?,
                last_hello: index.last_hello()?,
                last_pi_hello: index.last_pi_hello()?,
            })
        });
        let problem = read.as_ref().err().map(|error| format!("{}: {error}", self.index_path.display()));
        let mut overview = read.unwrap_or_default();
        let (bytes, newer) = self.catalog().map_or((0, 0), |catalog| (catalog.bytes(), catalog.newer_packs));
        overview.status.archive_bytes = bytes;
        overview.status.problem =
            problem.or_else(|| (newer > 0).then(|| format!("a newer fjcd is needed for {newer} of its packs")));
        overview.status.max_bytes = self.max_bytes;
        overview.status.max_days = self.max_days;
        overview
    }

    /// The picks that a conversation's last compaction went by.
    pub fn last_picks(&self, session_id: &str, agent_id: Option<&str>) -> io::Result<Option<String>> {
        let packs = self.find(Link::Session(session_id))?.into_iter().take(PACKS_SEARCHED_FOR_PICKS);
        let mut reports = packs.filter_map(|id| self.files.open(id).and_then(|mut pack| pack.report_record()).ok());
        let is_own = |logged: &CompactionRecord| logged.agent_id.as_deref() == agent_id && !logged.is_taken_back();
        Ok(reports.find(|report| is_own(&report.compaction)).and_then(|report| report.picks))
    }

    pub fn count_question(&self, usage: UsageRecord) -> io::Result<()> {
        self.with_index(|index| {
            index.change(|change| {
                change.count_question(usage);
                Ok(())
            })
        })
    }

    pub fn save_hello(&self, hello: &HelloRecord) -> io::Result<()> {
        self.with_index(|index| index.save_hello(hello))
    }
}
