//! Any sequence of turns, prunes, rewinds and undos, against a model that keeps a copy of each history.

use std::collections::HashMap;

use fjcd_engine::undo::PruneRecord;
use fjcd_engine::{Compaction, Options, Role, Row, Scores, Setting, rows_of};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::*;

#[derive(Clone, Debug)]
enum Event {
    /// For each reply: whether it has words, and the kinds of its parallel calls.
    Turn(Vec<(bool, Vec<u8>)>),
    Prune {
        keep_budget: f64,
        recent: usize,
    },
    Undo,
    /// Takes back this many turns.
    Rewind(usize),
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        4 => vec((any::<bool>(), vec(0..4_u8, 1..3)), 1..5).prop_map(Event::Turn),
        4 => (select(&[0.0, 0.05, 0.2, 0.5][..]), 0..7_usize).prop_map(|(keep_budget, recent)| Event::Prune { keep_budget, recent }),
        2 => Just(Event::Undo),
        1 => (1..3_usize).prop_map(Event::Rewind),
    ]
}

#[derive(Default)]
struct Session {
    rows: Vec<Row>,
    /// What each undo has to give back, the next one last.
    earlier: Vec<Vec<Row>>,
    records: Vec<PruneRecord>,
    archive: HashMap<String, (Value, String)>,
    serial: usize,
}

impl Session {
    fn histories(&mut self) -> impl Iterator<Item = &mut Vec<Row>> {
        self.earlier.iter_mut().chain([&mut self.rows])
    }

    fn turn(&mut self, replies: &[(bool, Vec<u8>)]) {
        self.serial += 1;
        let mut rows = vec![Row::user(format!("Prompt {}.", self.serial))];
        for (has_words, kinds) in replies {
            rows.extend(has_words.then(|| Row::assistant(format!("Words {}.\n\nMore.", self.serial))));
            let pairs: Vec<Vec<Row>> = kinds.iter().map(|kind| self.call(*kind)).collect();
            rows.extend([0, 1].iter().flat_map(|at| pairs.iter().map(|pair| pair[*at].clone())));
        }
        rows.push(Row::assistant("Done."));
        for history in self.histories() {
            history.extend(rows.clone());
        }
    }

    fn call(&mut self, kind: u8) -> Vec<Row> {
        self.serial += 1;
        let id = format!("t{}", self.serial);
        match kind {
            0 => read(&id, 60),
            1 => bash(&id, "git push", "ok"),
            _ => pair(&id, "Write", json!({"file_path": "/a.md", "content": filler(&id, 60)}), "Written."),
        }
    }

    fn prune(&mut self, options: &Options) {
        let compaction = Compaction::new(&self.rows, options, Setting::default()).unwrap();
        let pruned = compaction.prune(&Scores::new());
        let after = pruned.rows(&self.rows);
        let Some(record) = PruneRecord::new(&compaction, &pruned.decisions, &after) else { return };
        for (call, decision) in compaction.calls().iter().zip(&pruned.decisions) {
            if let Some(reference) = decision.reference.clone() {
                self.archive.entry(reference).or_insert((call.tool_use.input.clone(), call.result.text.clone()));
            }
        }
        let after = after.into_iter().cloned().collect();
        self.records.push(serde_json::from_value(json!(record)).unwrap());
        self.earlier.push(std::mem::replace(&mut self.rows, after));
    }

    fn rewind(&mut self, turns: usize) {
        for history in self.histories() {
            let prompts = (0..history.len()).rev().filter(|at| history[*at].text.starts_with("Prompt"));
            history.truncate(prompts.take(turns).last().unwrap_or(0));
        }
    }

    /// It says whether there was anything to undo.
    fn undo(&mut self) -> bool {
        // A rewind may have taken back all that a prune changed.
        while self.earlier.pop_if(|earlier| events(earlier) == events(&self.rows)).is_some() {}
        let records = self.records.iter().cloned().enumerate().rev().map(Ok::<_, ()>);
        let found = PruneRecord::find(&self.rows, records).unwrap();
        assert_eq!(found.is_some(), !self.earlier.is_empty());
        let Some((_, record)) = found else { return false };
        let undone = record.undo(&self.rows, None, |reference| Ok(self.archive[reference].clone())).unwrap();
        self.rows = rows_of(&undone.slots, &self.rows).into_iter().cloned().collect();
        assert_eq!(events(&self.rows), events(&self.earlier.pop().unwrap()));
        true
    }
}

/// The paragraphs and the calls in order, each call with its result.
fn events(rows: &[Row]) -> Vec<String> {
    let results: HashMap<&str, &str> =
        rows.iter().flat_map(Row::results).map(|it| (&*it.tool_use_id, &*it.text)).collect();
    let mut events = Vec::new();
    for row in rows {
        let speaker = if row.role == Role::User { "user" } else { "model" };
        events.extend(row.text.split_terminator("\n\n").map(|paragraph| format!("{speaker}: {paragraph}")));
        for call in &row.tool_uses {
            let whole = format!("{}{}", call.input, results[&*call.tool_use_id]);
            events.push(format!("{} {:.8}", call.tool_use_id, blake3::hash(whole.as_bytes()).to_hex().as_str()));
        }
    }
    events
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_undo_gives_back_the_history_before_the_last_prune(all in vec(event(), 1..16)) {
        let mut session = Session::default();
        for event in all {
            match event {
                Event::Turn(replies) => session.turn(&replies),
                Event::Prune { keep_budget, recent } => session.prune(&Options { preserve_recent_messages: recent, ..budget(keep_budget) }),
                Event::Undo => drop(session.undo()),
                Event::Rewind(turns) => session.rewind(turns),
            }
        }
        while session.undo() {}
    }
}
