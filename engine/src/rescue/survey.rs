//! One pass over the conversation: its texts as numbered lines, what stays visible, and which words are in play.

use foldhash::HashSet;

use super::index::Index;
use super::story::{Kind, Story};
use super::topics::{self, Topic};
use super::words::stem;
use crate::conversation::Conversation;
use crate::draft::Draft;
use crate::text::strings;
use crate::voice;

/// After this many calls, a mention counts half.
const HALF_HEAT_CALLS: f32 = 6.0;

/// One string of a call's input, or its result.
pub(super) struct Source {
    pub step: usize,
    pub kind: Kind,
    /// The draft and which of its texts; `None` for what no prune touches.
    pub place: Option<(usize, usize)>,
    pub lines: Vec<u32>,
    pub bytes: usize,
}

/// How recently a word stood in each kind of place, from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Heat {
    pub said: f32,
    pub asked: f32,
    pub planned: f32,
    pub sought: f32,
    pub printed: f32,
    pub written: f32,
    pub removed: f32,
}

pub(super) struct Survey<'a> {
    pub story: Story<'a>,
    pub index: Index<'a>,
    pub sources: Vec<Source>,
    /// By word.
    pub heat: Vec<Heat>,
    pub topics: Vec<Topic>,
    /// By word and by line: whether it stands in prose or in a call that stays.
    pub visible_words: Vec<bool>,
    pub visible_lines: Vec<bool>,
    /// How many calls came after the last prompt.
    pub turn_calls: f32,
}

pub(super) fn warmth(age: f32) -> f32 {
    1.0 / (1.0 + age / HALF_HEAT_CALLS)
}

impl Heat {
    pub fn merged(self, other: Self, weight: f32) -> Self {
        Self {
            said: self.said.max(other.said * weight),
            asked: self.asked.max(other.asked * weight),
            planned: self.planned.max(other.planned * weight),
            sought: self.sought.max(other.sought * weight),
            printed: self.printed.max(other.printed * weight),
            written: self.written.max(other.written * weight),
            removed: self.removed.max(other.removed * weight),
        }
    }
}

impl<'a> Survey<'a> {
    pub fn new(conversation: &Conversation<'a>, drafts: &[Draft<'a>]) -> Self {
        let (story, mut index) = (Story::new(conversation), Index::for_chars(conversation.chars()));
        let sources = sources(&story, drafts, &mut index);
        let rows = conversation.rows.iter().enumerate().filter(|(_, row)| !row.text.is_empty());
        let prose: Vec<(usize, Vec<u32>)> =
            rows.map(|(at, row)| (at, row.text.lines().map(|line| index.add(line)).collect())).collect();
        index.link_paths();

        let last_prompt = conversation.rows.iter().rposition(|row| voice::typed(row).is_some());
        let mut survey = Self {
            heat: vec![Heat::default(); index.words.len()],
            visible_words: vec![false; index.words.len()],
            visible_lines: vec![false; index.lines.len()],
            turn_calls: story.age_of_row(last_prompt.unwrap_or(0)),
            sources: Vec::new(),
            topics: Vec::new(),
            story,
            index,
        };
        for (row, lines) in &prose {
            let said = warmth(survey.story.age_of_row(*row));
            // The task stands however many calls it has taken.
            let planned = if Some(*row) == last_prompt { 1.0 } else { 0.0 };
            survey.warm(lines, Heat { said, planned, asked: planned, ..Heat::default() }, |_| true);
            survey.show(lines);
        }
        for call in sources.chunk_by(|one, next| one.step == next.step) {
            survey.warm_call(call);
            call.iter().filter(|source| source.place.is_none()).for_each(|source| survey.show(&source.lines));
        }
        Self { sources, topics: topics::of_words(&survey.index, &survey.heat), ..survey }
    }

    /// The heat of a file's name, bare or in a path.
    pub fn heat_of_path(&self, path: &str) -> Heat {
        self.index.find(stem(path)).or_else(|| self.index.find(path)).map_or_else(Heat::default, |word| self.heat[word])
    }

    fn warm_call(&mut self, call: &[Source]) {
        let (age, cold) = (self.story.age(call[0].step), Heat::default());
        let words = |kind: Kind| -> HashSet<usize> {
            let lines = call.iter().filter(|source| source.kind == kind).flat_map(|source| &source.lines);
            lines.flat_map(|line| self.index.words_of(*line)).collect()
        };
        let is_edit = call.iter().any(|source| source.kind == Kind::Replaced);
        let (old, new) = if is_edit { (words(Kind::Replaced), words(Kind::Written)) } else { Default::default() };
        for Source { kind, lines, .. } in call {
            match kind {
                Kind::Command => self.warm(lines, Heat { sought: warmth(age), ..cold }, |_| true),
                Kind::Output => self.warm(lines, Heat { printed: warmth(age), ..cold }, |_| true),
                // A plan is carried out over many calls.
                Kind::Brief | Kind::Report => self.warm(lines, Heat { planned: warmth(age / 4.0), ..cold }, |_| true),
                Kind::Written => self.warm(lines, Heat { written: warmth(age), ..cold }, |word| !old.contains(&word)),
                Kind::Replaced => self.warm(lines, Heat { removed: warmth(age), ..cold }, |word| !new.contains(&word)),
                Kind::Read | Kind::Path | Kind::Other => {}
            }
        }
    }

    fn warm(&mut self, lines: &[u32], heat: Heat, counts: impl Fn(usize) -> bool) {
        for line in lines {
            let words = self.index.spelled_by(*line).filter(|word| counts(*word));
            words.for_each(|word| self.heat[word] = self.heat[word].merged(heat, 1.0));
        }
    }

    fn show(&mut self, lines: &[u32]) {
        for line in lines {
            self.visible_lines[*line as usize] = true;
            self.index.spelled_by(*line).for_each(|word| self.visible_words[word] = true);
        }
    }
}

fn sources<'a>(story: &Story<'a>, drafts: &[Draft<'a>], index: &mut Index<'a>) -> Vec<Source> {
    let mut sources = Vec::new();
    for (at, step) in story.steps.iter().enumerate() {
        let mut add = |key: Option<&str>, place: Option<(usize, usize)>, lines: &mut dyn Iterator<Item = &'a str>| {
            let mut bytes = 0;
            let lines = lines.inspect(|line| bytes += line.len() + 1).map(|line| index.add(line)).collect();
            sources.push(Source { step: at, kind: step.kind(key), place, lines, bytes });
        };
        if let Some(draft) = step.call.filter(|draft| drafts[*draft].call.pinned.is_none()) {
            for (number, text) in drafts[draft].texts.iter().enumerate() {
                let mut lines = text.lines.iter().map(|line| if line.earlier_gap.is_some() { "" } else { line.text });
                add(text.key, Some((draft, number)), &mut lines);
            }
        } else {
            let inputs = strings(&step.tool_use.input).into_iter().map(|(key, text)| (Some(key), text));
            for (key, text) in inputs.chain(step.result.map(|result| (None, result.text.as_str()))) {
                add(key, None, &mut text.lines());
            }
        }
    }
    sources
}
