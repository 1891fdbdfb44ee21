//! Tracks how many characters rescue may still keep, and reserves some for the stubs that have to stay.

use typed_index_collections::{TiVec, ti_vec};

use super::must_keep::{RequiredLines, RequiredStub};
use super::passages::Passage;
use super::records::Record;
use crate::conversation::CuttableId;
use crate::ids::define_id;
use crate::prune::draft::{Draft, Drafts};

/// Stubs from earlier compactions are guaranteed only 1/N of the budget, so that they cannot pile up.
const OLD_STUBS_PART: usize = 6;
/// The same for records of what was done.
const OLD_RECORDS_PART: usize = 5;
/// At most one call in this many may have a shortened input, because a model imitates markers in its own calls.
const CALLS_PER_SHORTENED_INPUT: usize = 6;

pub(super) const REPLACES_A_STATE: &str = "it replaces an older state";

define_id! {
    ReserveId
}

/// Characters set aside for the cheapest stub of several calls. They go to whichever of the calls is kept first.
struct Reserve {
    cheapest: CuttableId,
    chars: usize,
    why: &'static str,
    is_spent: bool,
}

pub(super) struct Budget<'d, 'a> {
    pub drafts: &'d mut Drafts<'a>,
    replacements: &'d TiVec<CuttableId, Vec<CuttableId>>,
    /// The characters that are neither spent nor set aside.
    pub left: usize,
    pub total: usize,
    left_for_old_records: usize,
    /// The calls that stay or have a stub reserved, and how many of them have a shortened input.
    calls: usize,
    shortened_inputs: usize,
    reserves: TiVec<ReserveId, Reserve>,
    reserve_of: TiVec<CuttableId, Option<ReserveId>>,
}

impl<'d, 'a> Budget<'d, 'a> {
    /// What the drafts hold already counts as spent, unless they are pinned.
    pub fn new(drafts: &'d mut Drafts<'a>, replacements: &'d TiVec<CuttableId, Vec<CuttableId>>, total: usize) -> Self {
        let spent: usize = drafts.iter().filter(|draft| draft.call.pinned.is_none()).map(Draft::size).sum();
        let reserve_of = ti_vec![None; drafts.len()];
        let calls = drafts.iter().filter(|draft| draft.is_present()).count();
        let shortened_inputs = drafts.iter().filter(|draft| draft.is_present() && draft.has_shortened_input()).count();
        Self {
            drafts,
            replacements,
            left: total.saturating_sub(spent),
            total,
            left_for_old_records: total / OLD_RECORDS_PART,
            calls,
            shortened_inputs,
            reserves: TiVec::new(),
            reserve_of,
        }
    }

    /// Whether the call can stay as things stand, without showing a state whose replacement has gone.
    pub fn is_truthful(&self, draft: CuttableId) -> bool {
        self.replacements[draft].iter().all(|newer| self.drafts[*newer].is_present())
    }

    /// Keeps what replaced the call's state, if that fits beside `chars` more. It says whether the call can then stay.
    pub fn make_truthful(&mut self, draft: CuttableId, chars: usize) -> bool {
        let replacements = &self.replacements[draft];
        if replacements.iter().map(|newer| self.stub_cost(*newer)).sum::<usize>() + chars <= self.left {
            for newer in replacements {
                self.spend(*newer, REPLACES_A_STATE, |draft| draft.keep_stub());
            }
        }
        self.is_truthful(draft)
    }

    /// Runs a step that may spend only this many characters.
    pub fn at_most(&mut self, chars: usize, step: impl FnOnce(&mut Self)) {
        let held_back = self.left.saturating_sub(chars);
        self.left -= held_back;
        step(self);
        self.left += held_back;
    }

    /// What keeping the passage would take from `left`.
    pub fn cost(&self, Passage { draft, text, lines }: &Passage) -> usize {
        self.drafts[*draft].cost_of_lines(*text, lines.clone()).saturating_sub(self.reserved_for(*draft))
    }

    /// What keeping the call's stub would take from `left`.
    pub fn stub_cost(&self, draft: CuttableId) -> usize {
        self.drafts[draft].stub_cost().saturating_sub(self.reserved_for(draft))
    }

    /// What keeping the call with all of its input would take from `left`.
    pub fn whole_input_cost(&self, draft: CuttableId) -> usize {
        self.drafts[draft].cost_of_whole_input().saturating_sub(self.reserved_for(draft))
    }

    /// How many more calls may have a shortened input; under zero if too many have.
    pub fn shortened_inputs_allowed(&self) -> isize {
        (self.calls / CALLS_PER_SHORTENED_INPUT) as isize - self.shortened_inputs as isize
    }

    pub fn keep_whole_input(&mut self, draft: CuttableId, why: &'static str) {
        if self.whole_input_cost(draft) <= self.left {
            self.spend(draft, why, |draft| draft.keep_input());
        }
    }

    pub fn keep_records(&mut self, records: &[Record]) {
        for &Record { draft, ref lines, why, is_old } in records {
            let left_before = self.left;
            if is_old && self.stub_cost(draft) > self.left_for_old_records {
                // Stop at the first that does not fit. Keeping older ones would leave a hole in the history.
                self.left_for_old_records = 0;
                continue;
            }
            self.keep_stub(draft, why);
            for line in lines {
                self.keep(&Passage { draft, text: self.drafts[draft].result(), lines: *line..line + 1 }, why);
            }
            if is_old {
                let spent = left_before.saturating_sub(self.left);
                self.left_for_old_records = self.left_for_old_records.saturating_sub(spent);
            }
        }
    }

    /// Keeps the passage if it fits, and says whether it did.
    pub fn keep(&mut self, passage: &Passage, why: &'static str) -> bool {
        let cost = self.cost(passage);
        let fits = cost <= self.left && self.make_truthful(passage.draft, cost);
        if fits {
            self.spend(passage.draft, why, |draft| draft.keep_lines(passage.text, passage.lines.clone()));
        }
        fits
    }

    /// Keeps the lines, or if they do not fit, as many of the first ones as do.
    pub fn keep_as_much_as_fits(&mut self, RequiredLines { passage, why }: &RequiredLines) {
        if self.keep(passage, why) {
            return;
        }
        for line in passage.lines.clone() {
            if !self.keep(&Passage { lines: line..line + 1, ..*passage }, why) {
                break;
            }
        }
    }

    /// Makes sure that one call of each group can stay. A single call is kept now; for several, the cost is reserved.
    pub fn reserve_stubs(&mut self, required: &[RequiredStub]) {
        let mut left_for_old = self.total / OLD_STUBS_PART;
        for RequiredStub { among, why, is_old } in required {
            let candidates = (usize::from(*among.start())..usize::from(*among.end()) + 1).map(CuttableId::from);
            // Output in a user row always stays, and shows no call.
            let candidates: Vec<CuttableId> =
                candidates.filter(|it| !self.drafts[*it].call.is_machine_output()).collect();
            if candidates.iter().any(|draft| self.drafts[*draft].is_present()) {
                continue;
            }
            let Some(cheapest) = candidates.iter().copied().rev().min_by_key(|draft| self.stub_burden(*draft)) else {
                continue;
            };
            let chars = self.drafts[cheapest].stub_cost();
            if *is_old {
                let Some(rest) = left_for_old.checked_sub(chars) else { continue };
                left_for_old = rest;
            }
            if candidates.len() == 1 {
                self.keep_stub(cheapest, why);
            } else if chars <= self.left && self.make_truthful(cheapest, chars) {
                self.left -= chars;
                self.calls += 1;
                let reserve = self.reserves.push_and_get_key(Reserve { cheapest, chars, why, is_spent: false });
                for draft in candidates {
                    self.reserve_of[draft] = Some(reserve);
                }
            }
        }
    }

    /// Keeps the cheapest stub wherever none of a reserve's calls has been kept.
    pub fn keep_reserved_stubs(&mut self) {
        for reserve in self.reserves.keys() {
            let Reserve { cheapest, why, is_spent, .. } = self.reserves[reserve];
            if !is_spent {
                self.keep_stub(cheapest, why);
            }
        }
    }

    /// A sort key for choosing which stub to keep: first a state that holds, then a whole input, then a call that
    /// succeeded, then the cheapest.
    fn stub_burden(&self, draft: CuttableId) -> (bool, bool, bool, usize) {
        let is_old_state = !self.is_truthful(draft);
        let draft = &self.drafts[draft];
        (is_old_state, draft.has_shortened_input(), draft.call.result.failed(), draft.stub_cost())
    }

    pub fn keep_stub(&mut self, draft: CuttableId, why: &'static str) {
        let cost = self.stub_cost(draft);
        if cost <= self.left && self.make_truthful(draft, cost) {
            self.spend(draft, why, |draft| draft.keep_stub());
        }
    }

    /// Applies `keep` and charges the budget. `why` is recorded only if nothing of the call was kept before.
    fn spend(&mut self, id: CuttableId, why: &'static str, keep: impl FnOnce(&mut Draft)) {
        let available = self.left + self.reserved_for(id) + self.drafts[id].size();
        let is_counted = self.reserved_for(id) > 0;
        let draft = &mut self.drafts[id];
        if draft.is_present() {
            self.shortened_inputs -= usize::from(draft.has_shortened_input());
        } else {
            draft.why = why;
            self.calls += usize::from(!is_counted);
        }
        keep(draft);
        self.shortened_inputs += usize::from(draft.has_shortened_input());
        self.left = available.saturating_sub(draft.size());
        if let Some(reserve) = self.reserve_of[id] {
            self.reserves[reserve].is_spent = true;
        }
    }

    fn reserved_for(&self, draft: CuttableId) -> usize {
        match self.reserve_of[draft].map(|reserve| &self.reserves[reserve]) {
            Some(reserve) if !reserve.is_spent => reserve.chars,
            _ => 0,
        }
    }
}
