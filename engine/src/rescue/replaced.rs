//! Finds the calls that show a state which a later one has replaced: a task's status, a to-do list, a verdict.

use foldhash::HashMap;
use typed_index_collections::{TiVec, ti_vec};

use super::call_history::CallHistory;
use crate::conversation::{AnyCall, CallId, CuttableId};
use crate::hosts::{CallKind, PlanStep, results};

#[derive(PartialEq, Eq, Hash)]
enum Subject<'a> {
    Task(&'a str),
    Todos,
    Check((&'a str, &'a str)),
}

pub(super) struct Replacements {
    /// For each call, the calls that have to stay if it does.
    pub of: TiVec<CuttableId, Vec<CuttableId>>,
    /// Those of all protected calls.
    pub of_protected: Vec<CuttableId>,
}

pub(super) fn replacements(history: &CallHistory, cuttable: usize) -> Replacements {
    let mut replacements = Replacements { of: ti_vec![Vec::new(); cuttable], of_protected: Vec::new() };
    let mut newest: HashMap<Subject, CallId> = HashMap::default();
    for (id, call) in history.calls.iter_enumerated().rev() {
        let subject = match history.purposes[id].checks.last() {
            Some(check) => Some(Subject::Check(check.runner)).filter(|_| !call.was_refused()),
            None => plan_subject(call),
        };
        let mut later: Vec<CallId> = subject.map(|subject| *newest.entry(subject).or_insert(id)).into_iter().collect();
        if let (CallKind::Plan(PlanStep::ShowTasks), Some(result)) = (&call.info.kind, call.result) {
            later.extend(results::task_ids(result).filter_map(|task| newest.get(&Subject::Task(task))));
        }
        let later = later.into_iter().filter(|later| *later != id).filter_map(|later| history.calls[later].cuttable);
        call.cuttable.map_or(&mut replacements.of_protected, |draft| &mut replacements.of[draft]).extend(later);
    }
    replacements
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
