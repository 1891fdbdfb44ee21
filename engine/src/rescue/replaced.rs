//! Finds the calls that show a state which a later one has replaced: a task's status, a to-do list, a verdict.

use foldhash::HashMap;
use typed_index_collections::{TiVec, ti_vec};

use super::call_history::CallHistory;
use crate::conversation::{AnyCall, CallId, CuttableId};
use crate::hosts::{CallKind, PlanStep, results};

/// Whether a call's state still holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Holds,
    /// It may only stay if this call does.
    ReplacedBy(CuttableId),
    /// It lists several tasks, and some have changed since. It may not stay.
    OutOfDate,
}

#[derive(PartialEq, Eq, Hash)]
enum Subject<'a> {
    Task(&'a str),
    Todos,
    Check((&'a str, &'a str)),
}

pub(super) struct States {
    pub of: TiVec<CuttableId, State>,
    /// The calls that replace the state of a protected call.
    pub replacing_protected: Vec<CuttableId>,
}

pub(super) fn states(history: &CallHistory, cuttable: usize) -> States {
    let mut states = States { of: ti_vec![State::Holds; cuttable], replacing_protected: Vec::new() };
    let mut newest: HashMap<Subject, CallId> = HashMap::default();
    let mut tasks_change_later = false;
    for (id, call) in history.calls.iter_enumerated().rev() {
        let subject = match history.purposes[id].checks.last() {
            Some(check) => Some(Subject::Check(check.runner)).filter(|_| !call.was_refused()),
            None => plan_subject(call),
        };
        if let (CallKind::Plan(PlanStep::ShowTasks), Some(draft), true) =
            (&call.info.kind, call.cuttable, tasks_change_later)
        {
            states.of[draft] = State::OutOfDate;
        }
        let Some(subject) = subject else { continue };
        tasks_change_later |= matches!(subject, Subject::Task(_));
        let replacement = *newest.entry(subject).or_insert(id);
        let Some(replacement) = history.calls[replacement].cuttable.filter(|_| replacement != id) else { continue };
        match call.cuttable {
            Some(draft) => states.of[draft] = State::ReplacedBy(replacement),
            None => states.replacing_protected.push(replacement),
        }
    }
    states
}

fn plan_subject<'a>(call: &AnyCall<'a>) -> Option<Subject<'a>> {
    match call.info.kind {
        _ if call.failed() => None,
        CallKind::Plan(PlanStep::SetTodos { .. }) => Some(Subject::Todos),
        CallKind::Plan(PlanStep::CreateTask { .. }) => results::created_task_id(call.result?).map(Subject::Task),
        CallKind::Plan(PlanStep::CloseTask { id } | PlanStep::UpdateTask { id, sets_status: true }) => {
            Some(Subject::Task(id))
        }
        _ => None,
    }
}
