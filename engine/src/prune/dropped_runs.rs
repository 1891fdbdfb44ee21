//! Gives each run of dropped calls its line, in the result of a call that stays.

use typed_index_collections::{TiVec, ti_vec};

use super::draft::{Draft, Drafts};
use crate::conversation::{Conversation, CuttableId};
use crate::note::{self, DroppedCalls, DroppedLine, Reference};
use crate::text::{chars, one_line};

const LISTED_CHARS: usize = 100;

/// The list that the reference in a run's line leads to. Each line of it starts with a reference.
#[derive(Clone, Debug)]
pub struct DroppedList {
    pub reference: Reference,
    pub text: String,
}

#[derive(Clone, Copy)]
enum Member<'a> {
    Call(CuttableId),
    /// A run that an earlier prune dropped.
    Run(&'a DroppedLine),
}

struct Run<'a> {
    members: Vec<Member<'a>>,
    calls: DroppedCalls,
    /// The call whose result gets the line.
    carrier: CuttableId,
    is_later: bool,
}

/// What is known of each cuttable call before anything is kept.
pub(crate) struct DroppedRuns {
    /// What a line says of it.
    effects: TiVec<CuttableId, DroppedCalls>,
    /// How many prompts and replies came before it.
    stretches: TiVec<CuttableId, usize>,
}

impl DroppedRuns {
    pub fn new(conversation: &Conversation, effects: TiVec<CuttableId, DroppedCalls>) -> Self {
        let spoken = conversation.rows.iter().enumerate().filter(|(_, row)| !row.text.trim().is_empty());
        let spoken: Vec<usize> = spoken.map(|(at, _)| at).collect();
        let stretches = conversation.cuttable.iter().map(|call| spoken.partition_point(|row| *row <= call.call_row));
        Self { effects, stretches: stretches.collect() }
    }

    /// The characters that the lines would take, if no further call stayed.
    pub fn chars(&self, drafts: &Drafts) -> usize {
        self.runs(drafts).iter().map(|run| run.chars(drafts)).sum()
    }

    /// The lines for each call's result, and their lists. Where they would pass `room`, the oldest runs are merged.
    pub fn write(
        &self,
        conversation: &Conversation,
        drafts: &Drafts,
        room: usize,
    ) -> (TiVec<CuttableId, Vec<String>>, Vec<DroppedList>) {
        let mut runs = self.runs(drafts);
        let mut total: usize = runs.iter().map(|run| run.chars(drafts)).sum();
        runs.reverse();
        while total > room
            && let Some(mut oldest) = runs.pop()
        {
            total -= oldest.chars(drafts);
            if let Some(next) = runs.last_mut() {
                total -= next.chars(drafts);
                oldest.take_in(std::mem::take(&mut next.members), &next.calls);
                (next.members, next.calls) = (oldest.members, oldest.calls);
                // All of them are later than the oldest run's call, or else earlier than the next one's.
                if oldest.is_later || next.is_later {
                    (next.carrier, next.is_later) = (oldest.carrier, true);
                }
                total += next.chars(drafts);
            }
        }

        let mut lines: TiVec<CuttableId, Vec<String>> = ti_vec![Vec::new(); drafts.len()];
        let mut lists = Vec::new();
        for run in runs.iter().rev() {
            let id = &drafts[run.carrier].call.tool_use.tool_use_id;
            let reference = match run.members[..] {
                [Member::Run(line)] if line.reference.is_none_or(|old| old.belongs_to(id)) => line.reference,
                _ if conversation.options.archive => {
                    let text: String = run.members.iter().filter_map(|one| one.listed(conversation, drafts)).collect();
                    lists.push(DroppedList { reference: Reference::of_list(id, &text), text });
                    lists.last().map(|list| list.reference)
                }
                _ => None,
            };
            let reference = reference.filter(|_| conversation.options.archive);
            lines[run.carrier].push(run.calls.write(run.is_later, &note::pointer(id, reference)));
        }
        (lines, lists)
    }

    /// Oldest first. Calls that follow a reply's words go with the next call that stays, so that they are read after them.
    fn runs<'d>(&self, drafts: &'d Drafts) -> Vec<Run<'d>> {
        let mut runs = Vec::new();
        let mut waiting: Vec<(usize, Member)> = Vec::new();
        let mut last_carrier = None;
        for (id, draft) in drafts.iter_enumerated().filter(|(_, draft)| !draft.is_untouched()) {
            let stretch = self.stretches[id];
            let old_lines = |are_later: bool| {
                let lines = draft.call.dropped_lines.iter().filter(move |line| line.are_later == are_later);
                lines.map(move |line| (stretch, Member::Run(line)))
            };
            waiting.extend(old_lines(false));
            if draft.can_carry_a_line() {
                let follows_last = |(own, _): &(usize, Member)| {
                    last_carrier.is_some_and(|last| *own < stretch || self.stretches[last] == stretch)
                };
                let own = waiting.split_off(waiting.partition_point(follows_last));
                runs.extend(last_carrier.and_then(|last| self.run(&waiting, last, true)));
                runs.extend(self.run(&own, id, false));
                waiting.clear();
                last_carrier = Some(id);
            } else if !draft.is_present() {
                waiting.push((stretch, Member::Call(id)));
            }
            waiting.extend(old_lines(true));
        }
        runs.extend(last_carrier.and_then(|last| self.run(&waiting, last, true)));
        runs
    }

    fn run<'d>(&self, members: &[(usize, Member<'d>)], carrier: CuttableId, is_later: bool) -> Option<Run<'d>> {
        let mut run = Run { members: Vec::new(), calls: DroppedCalls::default(), carrier, is_later };
        for &(_, member) in members {
            let calls = match member {
                Member::Call(id) => &self.effects[id],
                Member::Run(line) => &line.calls,
            };
            run.take_in([member], calls);
        }
        (!members.is_empty()).then_some(run)
    }
}

impl<'a> Run<'a> {
    fn take_in(&mut self, members: impl IntoIterator<Item = Member<'a>>, calls: &DroppedCalls) {
        self.members.extend(members);
        self.calls.add(calls);
    }

    fn chars(&self, drafts: &Drafts) -> usize {
        let pointer = note::pointer_chars(drafts[self.carrier].is_archived()) - ": ".len();
        "\n".len() + chars(&self.calls.write(self.is_later, "")) + pointer
    }
}

impl Member<'_> {
    fn listed(self, conversation: &Conversation, drafts: &Drafts) -> Option<String> {
        match self {
            Self::Call(id) => {
                let Draft { call, .. } = &drafts[id];
                let (tool, target) = (&call.tool_use.tool, conversation.all_calls[call.id].info.target);
                let reference = drafts[id].reference()?;
                Some(format!("{reference} {}: {}\n", one_line(tool, LISTED_CHARS), one_line(target, LISTED_CHARS)))
            }
            Self::Run(line) => Some(format!("{} list: {} more, cut before\n", line.reference?, line.calls.count)),
        }
    }
}
