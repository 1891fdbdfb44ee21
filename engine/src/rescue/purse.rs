//! The budget while it is being spent, with what is set aside for the stubs that have to stay.

use std::ops::Range;

use super::claims::{Claim, Witnesses};
use crate::draft::Draft;

/// Stubs from before an earlier compaction may take one part in this many of the budget. That is how they age out.
const OLD_STUBS_PART: usize = 6;

/// The price of a report's cheapest stub. It is spent last, unless one of the report's calls has stayed by then.
struct Reserve {
    draft: usize,
    chars: usize,
    why: &'static str,
    is_open: bool,
}

pub(super) struct Purse<'d, 'a> {
    pub drafts: &'d mut [Draft<'a>],
    pub left: usize,
    reserves: Vec<Reserve>,
    /// By draft: an index into `reserves`.
    reserve_of: Vec<Option<usize>>,
}

impl<'d, 'a> Purse<'d, 'a> {
    pub fn new(drafts: &'d mut [Draft<'a>], budget: usize) -> Self {
        let spent: usize = drafts.iter().filter(|draft| draft.call.pinned.is_none()).map(Draft::size).sum();
        Self { left: budget.saturating_sub(spent), reserves: Vec::new(), reserve_of: vec![None; drafts.len()], drafts }
    }

    /// What keeping these lines would take from `left`.
    pub fn price(&self, draft: usize, text: usize, lines: Range<usize>) -> usize {
        self.drafts[draft].price(text, lines).saturating_sub(self.reserved_for(draft))
    }

    /// Keeps the lines if they can be afforded. The first reason for a call is the one that it is shown with.
    pub fn buy(&mut self, draft: usize, text: usize, lines: Range<usize>, why: &'static str) -> bool {
        if self.price(draft, text, lines.clone()) > self.left {
            return false;
        }
        let (funds, own) = (self.left + self.reserved_for(draft), &mut self.drafts[draft]);
        let before = own.size();
        if !own.is_present() {
            own.why = why;
        }
        own.keep(text, lines);
        self.left = funds + before - own.size();
        self.reserve_of[draft].into_iter().for_each(|reserve| self.reserves[reserve].is_open = false);
        true
    }

    /// Of a claim that is too large, as much of its start stays as fits.
    pub fn grant(&mut self, Claim { draft, text, lines, why }: &Claim) {
        if !self.buy(*draft, *text, lines.clone(), why) {
            lines.clone().all(|line| self.buy(*draft, *text, line..line + 1, why));
        }
    }

    pub fn provide_for(&mut self, all: &[Witnesses], budget: usize) {
        let mut for_old = budget / OLD_STUBS_PART;
        for Witnesses { drafts, why, is_old } in all {
            if self.drafts[drafts.clone()].iter().any(Draft::is_present) {
                continue;
            }
            let prices = drafts.clone().rev().map(|draft| (self.drafts[draft].price(0, 0..0), draft));
            let Some((chars, draft)) = prices.min_by_key(|(chars, _)| *chars) else { continue };
            if *is_old {
                let Some(rest) = for_old.checked_sub(chars) else { continue };
                for_old = rest;
            }
            if drafts.len() == 1 {
                self.buy(draft, 0, 0..0, why);
            } else if let Some(rest) = self.left.checked_sub(chars) {
                self.left = rest;
                self.reserve_of[drafts.clone()].fill(Some(self.reserves.len()));
                self.reserves.push(Reserve { draft, chars, why, is_open: true });
            }
        }
    }

    pub fn spend_reserves(&mut self) {
        for reserve in 0..self.reserves.len() {
            let Reserve { draft, why, is_open, .. } = self.reserves[reserve];
            if is_open {
                self.buy(draft, 0, 0..0, why);
            }
        }
    }

    fn reserved_for(&self, draft: usize) -> usize {
        self.reserve_of[draft]
            .map(|reserve| &self.reserves[reserve])
            .filter(|reserve| reserve.is_open)
            .map_or(0, |reserve| reserve.chars)
    }
}
