//! The log of compactions, its totals, and the plugin's last hello.

use std::io;

use fjcd_client::wire::StoreStatus;

use super::handle::Store;
use super::records::{CompactionRecord, HelloRecord, ReportRecord, TotalsRecord};

/// The store's part of `fjcd status`.
#[derive(Default)]
pub(crate) struct Overview {
    pub status: StoreStatus,
    pub totals: TotalsRecord,
    pub last_hello: Option<HelloRecord>,
    pub compactions: Vec<CompactionRecord>,
}

impl Store {
    /// Takes a session's prune out of the log and the totals. Its pack stays, as later ones may rely on it.
    pub fn retract(&self, id: u64, session_id: Option<&str>) -> io::Result<()> {
        self.with_index(|index| index.change(|change| change.retract(id, session_id)))
    }

    /// A compaction with its decisions; the newest if there is no `id`.
    pub fn report(&self, id: Option<u64>) -> io::Result<Option<ReportRecord>> {
        self.with_index(|index| {
            let newest = index.compactions().next().transpose()?;
            let Some(id) = id.or(newest.map(|newest| newest.id)) else { return Ok(None) };
            // Only the pack's copy says which file or command each decision was about.
            match self.files.open(id).and_then(|mut pack| pack.report_record()) {
                Ok(report) => Ok(Some(report)),
                Err(_) => index.report(id),
            }
        })
    }

    /// Includes the newest `count` compactions that `wanted` accepts. A fault goes into `status.problem`.
    pub fn overview(&self, count: usize, wanted: impl Fn(&CompactionRecord) -> bool) -> Overview {
        let read = self.with_index(|index| {
            let counters = index.counters();
            let newest = index.compactions().filter(|logged| logged.as_ref().map_or(true, &wanted)).take(count);
            let problem = (index.newer_packs > 0)
                .then(|| format!("a newer fjcd is needed for {} of its packs", index.newer_packs));
            Ok(Overview {
                status: StoreStatus { archive_bytes: counters.archive_bytes, problem, ..StoreStatus::default() },
                totals: counters.totals,
                compactions: newest.collect::<io::Result<_>>()?,
                last_hello: index.last_hello()?,
            })
        });
        let problem = read.as_ref().err().map(|error| format!("{}: {error}", self.index_path.display()));
        let mut overview = read.unwrap_or_default();
        overview.status.problem = problem.or(overview.status.problem);
        overview.status.max_bytes = self.max_bytes;
        overview.status.max_days = self.max_days;
        overview
    }

    pub fn save_hello(&self, hello: &HelloRecord) -> io::Result<()> {
        self.with_index(|index| index.save_hello(hello))
    }
}
