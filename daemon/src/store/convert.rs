//! Converts between the records on disk and the types of the socket API.

use fjcd_client::wire::{Heard, Hello, Outcome, Report, Stats, Summary, Totals};
use fjcd_engine::Decision;

use super::records::{
    CompactionRecord, DecisionRecord, HelloRecord, OutcomeRecord, ReportRecord, StatsRecord, TotalsRecord,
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

convert_by_field!(Summary, CompactionRecord:
    id, at, session_id, project, agent_id, trigger, outcome, judge, reason, millis, stats);
convert_by_field!(Stats, StatsRecord:
    chars_before, chars_after, messages_before, messages_after, tokens_before, tokens_after,
    jev_requests, jev_tokens, judged_locally);
convert_by_field!(Decision, DecisionRecord:
    tool_use_id, tool, action, keep_call, keep_result, reference, why, target, chars_before, chars_after);
convert_by_field!(Totals, TotalsRecord: compactions, summaries_avoided, tokens_freed, jev_tokens, jev_dollars);

impl From<Outcome> for OutcomeRecord {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Pruned => Self::Pruned,
            Outcome::Fallback => Self::Fallback,
        }
    }
}

impl From<OutcomeRecord> for Outcome {
    fn from(outcome: OutcomeRecord) -> Self {
        match outcome {
            OutcomeRecord::Pruned => Self::Pruned,
            OutcomeRecord::Fallback => Self::Fallback,
        }
    }
}

impl From<Report> for ReportRecord {
    fn from(Report { summary, decisions, map }: Report) -> Self {
        Self { compaction: summary.into(), decisions: decisions.into_iter().map(Into::into).collect(), map }
    }
}

impl From<ReportRecord> for Report {
    fn from(ReportRecord { compaction, decisions, map }: ReportRecord) -> Self {
        Self { summary: compaction.into(), decisions: decisions.into_iter().map(Into::into).collect(), map }
    }
}

impl From<Heard> for HelloRecord {
    fn from(Heard { at, hello }: Heard) -> Self {
        let Hello { plugin_version, host_version, has_key, judge } = hello;
        Self { at, plugin_version, host_version, has_key, judge }
    }
}

impl From<HelloRecord> for Heard {
    fn from(HelloRecord { at, plugin_version, host_version, has_key, judge }: HelloRecord) -> Self {
        Self { at, hello: Hello { plugin_version, host_version, has_key, judge } }
    }
}
