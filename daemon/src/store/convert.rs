//! Converts between the records on disk and the types of the socket API.

use fjcd_client::wire::{Heard, Hello, LogEntry, Report, Stats, Totals, Usage};
use fjcd_engine::{Decision, Pin};

use super::records::{
    CompactionRecord, DecisionRecord, HelloRecord, PinRecord, ReportRecord, StatsRecord, TotalsRecord, UsageRecord,
};

/// Implements `From` in both directions for two structs with the same field names.
macro_rules! convert_by_field {
    ($wire:ty, $record:ty: $($field:ident),+) => {
        impl From<$wire> for $record {
            fn from(wire: $wire) -> Self {
                Self { $($field: wire.$field.into()),+ }
            }
        }

        impl From<$record> for $wire {
            fn from(record: $record) -> Self {
                Self { $($field: record.$field.into()),+ }
            }
        }
    };
}

convert_by_field!(Pin, PinRecord: kind, text);
convert_by_field!(Stats, StatsRecord:
    chars_before, chars_after, messages_before, messages_after, tokens_before, tokens_after,
    jev_requests, jev_tokens, judged_locally, picks);
convert_by_field!(Decision, DecisionRecord:
    tool_use_id, tool, action, keep_call, keep_result, reference, why, target, chars_before, chars_after);
convert_by_field!(Totals, TotalsRecord:
    compactions, summaries_avoided, tokens_freed, jev_tokens, jev_dollars, questions, question_tokens);
convert_by_field!(Usage, UsageRecord: input, cache_read, cache_write, output);

impl From<CompactionRecord> for LogEntry {
    fn from(record: CompactionRecord) -> Self {
        Self {
            id: record.id,
            at: record.at,
            trigger: record.trigger.into(),
            outcome: record.outcome.into(),
            effect: record.effect().into(),
            judge: record.judge.into(),
            millis: record.millis,
            session_id: record.session_id,
            project: record.project,
            agent_id: record.agent_id,
            reason: record.reason,
            stats: record.stats.into(),
        }
    }
}

impl From<ReportRecord> for Report {
    fn from(ReportRecord { compaction, decisions, map, .. }: ReportRecord) -> Self {
        Self {
            entry: compaction.into(),
            decisions: decisions.into_iter().map(Into::into).collect(),
            map,
            balance: None,
        }
    }
}

impl From<Heard> for HelloRecord {
    fn from(Heard { at, hello }: Heard) -> Self {
        let Hello { plugin_version, host_version, has_key, judge, .. } = hello;
        Self { at, plugin_version, host_version, has_key, judge: judge.into() }
    }
}

impl From<HelloRecord> for Heard {
    fn from(HelloRecord { at, plugin_version, host_version, has_key, judge }: HelloRecord) -> Self {
        let hello = Hello { plugin_version, host_version, has_key, judge: judge.into(), data_rules: Vec::new() };
        Self { at, hello }
    }
}
