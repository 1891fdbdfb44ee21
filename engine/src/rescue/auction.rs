//! Spends the rest of the budget, always on the passage that adds the most for its price.
//!
//! A passage loses worth as its names are kept elsewhere, so a bid is checked when it reaches the top. Its price falls
//! when its call or a neighbour is kept, so it then bids again.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::appraisal::{Appraisal, Appraised};
use super::purse::Purse;
use crate::draft::Draft;

/// What a passage that stands apart costs the reader, in characters.
const ISLAND_CHARS: f32 = 30.0;
/// The share of a stub's price that the first passage of a call has to earn. Later ones share the stub.
const STUB_SHARE: f32 = 0.6;
/// An edit takes several lines, so a passage that stands apart serves it as if it were this much shorter.
const EDIT_MARGIN_LINES: f32 = 0.5;
/// How far Jev's scores tilt the ranking: worth grows with this power of a score.
const JEV_POWER: f32 = 0.7;
/// A bid that has lost no more than this share since it was made still wins.
const SLACK: f32 = 0.95;

/// Something to buy: some lines of a text in the appraisal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lot {
    text: u32,
    start: u32,
    end: u32,
}

#[derive(Default)]
struct Gain {
    names: f32,
    edit: f32,
    error: f32,
    wish: f32,
    recency: f32,
}

struct Auction<'p, 'd, 'a> {
    appraisal: &'p Appraisal,
    purse: &'p mut Purse<'d, 'a>,
    /// By draft: its texts in the appraisal, and the factor from Jev's scores.
    texts_of: Vec<Range<usize>>,
    tilts: Vec<f32>,
    chances: Vec<f32>,
    shown: Vec<bool>,
    /// By word: the last valuation that counted it.
    counted: Vec<u32>,
    valuation: u32,
    /// The bits of a positive float are ordered as the float is. Of equal bids, the newest wins.
    bids: BinaryHeap<(u32, Lot)>,
}

pub(super) fn run(appraisal: &Appraisal, purse: &mut Purse) {
    let mut texts_of = vec![0..0; purse.drafts.len()];
    for (at, text) in appraisal.texts.iter().enumerate().rev() {
        texts_of[text.draft] = at..texts_of[text.draft].end.max(at + 1);
    }
    let mut auction = Auction {
        tilts: tilts(purse.drafts),
        chances: appraisal.chances.clone(),
        shown: appraisal.visible_lines.clone(),
        counted: vec![0; appraisal.chances.len()],
        valuation: 0,
        bids: BinaryHeap::new(),
        texts_of,
        appraisal,
        purse,
    };
    let drafts = 0..auction.texts_of.len();
    drafts.clone().for_each(|draft| auction.show_call(draft));
    drafts.for_each(|draft| auction.bid_for_call(draft));
    while let Some((bid, lot)) = auction.bids.pop() {
        auction.settle(f32::from_bits(bid), lot);
    }
}

/// Each call's scores against those of the others. Real scores are all low, so only their ratios can count.
fn tilts(drafts: &[Draft]) -> Vec<f32> {
    let level = |draft: &Draft| draft.score.map(|score| (0.05 + score.keep_result + score.keep_call / 2.0).ln() as f32);
    let levels = || drafts.iter().filter_map(level);
    let mean = levels().sum::<f32>() / levels().count().max(1) as f32;
    drafts.iter().map(|draft| level(draft).map_or(1.0, |level| (JEV_POWER * (level - mean)).exp())).collect()
}

impl Gain {
    fn why(&self) -> &'static str {
        let reasons = [
            (self.recency, "recent"),
            (self.names, "names likely to be used"),
            (self.edit, "likely to be edited"),
            (self.error, "it shows an error"),
            (self.wish, "named in the instructions"),
        ];
        reasons.into_iter().max_by(|one, other| one.0.total_cmp(&other.0)).map_or("", |(_, why)| why)
    }
}

impl<'p> Auction<'p, '_, '_> {
    fn lines(&self, lot: Lot) -> (&'p Appraised, Range<usize>) {
        (&self.appraisal.texts[lot.text as usize], lot.start as usize..lot.end as usize)
    }

    fn settle(&mut self, bid: f32, lot: Lot) {
        let Some((rate, gain)) = self.rate(lot) else { return };
        if rate < bid * SLACK {
            return self.bids.push((rate.to_bits(), lot));
        }
        let (text, lines) = self.lines(lot);
        let was_present = self.purse.drafts[text.draft].is_present();
        self.purse.buy(text.draft, text.text, lines.clone(), gain.why());
        if !was_present {
            self.show_call(text.draft);
            return self.bid_for_call(text.draft);
        }
        lines.clone().for_each(|line| self.show(text.lines[line].line));
        for passages in &text.passages {
            let touching = &passages[passages.partition_point(|passage| passage.end < lines.start)..];
            touching
                .iter()
                .take_while(|passage| passage.start <= lines.end)
                .for_each(|passage| self.bid(lot.text as usize, passage));
        }
    }

    fn bid_for_call(&mut self, draft: usize) {
        for text in self.texts_of[draft].clone() {
            let Appraised { passages: [long, short], lines, .. } = &self.appraisal.texts[text];
            let whole = (long.len() > 1).then_some(0..lines.len());
            let short = if short.len() > long.len() { &short[..] } else { &[] };
            long.iter().chain(short).chain(&whole).for_each(|passage| self.bid(text, passage));
        }
    }

    fn bid(&mut self, text: usize, lines: &Range<usize>) {
        let lot = Lot { text: text as u32, start: lines.start as u32, end: lines.end as u32 };
        if let Some((rate, _)) = self.rate(lot) {
            self.bids.push((rate.to_bits(), lot));
        }
    }

    /// The lot's worth for its price; `None` if it adds nothing or cannot be afforded.
    fn rate(&mut self, lot: Lot) -> Option<(f32, Gain)> {
        let (text, lines) = self.lines(lot);
        let draft = &self.purse.drafts[text.draft];
        let (own, is_present) = (&draft.texts[text.text].lines, draft.is_present());
        if is_present && own[lines.clone()].iter().all(|line| line.kept || line.earlier_gap.is_some()) {
            return None;
        }
        let price =
            Some(self.purse.price(text.draft, text.text, lines.clone())).filter(|price| *price <= self.purse.left)?;
        let is_gap = |line: usize| own.get(line).is_some_and(|line| !line.kept);
        let edges = usize::from(is_gap(lines.start.wrapping_sub(1))) + usize::from(is_gap(lines.end));
        let stub = if is_present || lines.len() == own.len() { 0 } else { self.purse.price(text.draft, 0, 0..0) };
        let felt =
            price as f32 - (1.0 - STUB_SHARE) * stub.min(price) as f32 + ISLAND_CHARS * (edges as f32 - 1.0).max(0.0);

        let mut gain = Gain::default();
        self.valuation += 1;
        lines.clone().for_each(|line| self.add(&mut gain, text, line));
        gain.edit *= if edges == 2 { lines.len() as f32 / (lines.len() as f32 + EDIT_MARGIN_LINES) } else { 1.0 };
        if !is_present {
            for other in &self.appraisal.texts[self.texts_of[text.draft].clone()] {
                let in_stub =
                    self.purse.drafts[text.draft].texts[other.text].lines.first().is_some_and(|line| line.kept);
                in_stub.then(|| self.add_names(&mut gain, other.lines[0].line));
            }
        }
        let worth =
            (gain.names + gain.edit + gain.error + gain.wish + gain.recency) * text.trust * self.tilts[text.draft];
        // A gap that is no longer than its marker closes for nothing.
        let rate = if price == 0 && is_present { f32::MAX } else { worth / felt.max(1.0) };
        (rate > 0.0).then_some((rate, gain))
    }

    fn add(&mut self, gain: &mut Gain, text: &Appraised, line: usize) {
        let worth = text.lines[line];
        if self.shown[worth.line as usize] {
            // A line that stands elsewhere too still makes this passage whole.
            gain.recency += worth.recency / 8.0;
        } else {
            gain.edit += worth.edit;
            gain.error += worth.error;
            gain.wish += worth.wish;
            gain.recency += worth.recency;
            self.add_names(gain, worth.line);
        }
    }

    fn add_names(&mut self, gain: &mut Gain, line: u32) {
        for word in self.appraisal.names_in(line) {
            if std::mem::replace(&mut self.counted[word], self.valuation) != self.valuation {
                gain.names += self.chances[word];
            }
        }
    }

    fn show_call(&mut self, draft: usize) {
        if self.purse.drafts[draft].is_present() {
            for text in &self.appraisal.texts[self.texts_of[draft].clone()] {
                for (at, worth) in text.lines.iter().enumerate() {
                    self.purse.drafts[draft].texts[text.text].lines[at].kept.then(|| self.show(worth.line));
                }
            }
        }
    }

    fn show(&mut self, line: u32) {
        self.shown[line as usize] = true;
        self.appraisal.names_in(line).for_each(|word| self.chances[word] = 0.0);
    }
}
