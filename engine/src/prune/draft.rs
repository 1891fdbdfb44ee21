//! A call while it is being cut: what stays of it, what that costs, and how it then reads.
//!
//! The least that can stay of a call is its *stub*: the short parts of its input, and a note for the rest.

use std::ops::Range;

use serde_json::Value;
use typed_index_collections::TiVec;

use super::draft_text::{DraftText, Tally, TextId};
use super::{command_outline, long_lists};
use crate::conversation::{Call, Conversation, CuttableId};
use crate::hosts::{CallKind, TextKind, is_prose_file, results};
use crate::judgement::Score;
use crate::note::{self, Marker, Reference};
use crate::text::{chars, escaped_chars, head, json_chars, map_strings, strings};

/// A string of an input up to this long, such as a path or a description, is part of every stub.
const SHORT_INPUT_CHARS: usize = 160;
/// Past this many strings of one input, the short ones are not ranked, since they stay with the stub anyway.
pub(crate) const MOST_SHORT_STRINGS: usize = 64;
/// A result up to this long is part of every stub, since a note would hardly be shorter.
const SHORT_RESULT_CHARS: usize = 80;
/// So is a single line up to this long. It says whether the call worked, which a note does not.
const ONE_LINE_RESULT_CHARS: usize = 200;
/// An input is shortened only if that saves this many characters, because a model imitates markers in its own calls.
pub(crate) const LEAST_INPUT_SAVING: usize = 250;
/// The most that a cut inside a line adds: an ellipsis, a line break, and a marker that counts characters, not lines.
const SPLIT_LINE_CHARS: usize = 14;
/// A stub whose input takes more than this has its lists shortened.
const LONG_STUB_CHARS: usize = 600;

/// One draft for each cuttable call.
pub(crate) type Drafts<'a> = TiVec<CuttableId, Draft<'a>>;

pub(crate) struct Draft<'a> {
    pub call: &'a Call<'a>,
    pub score: Option<Score>,
    /// The reason that its decision is shown with.
    pub why: &'static str,
    pub in_progress: bool,
    /// It came after the model was asked for its picks.
    pub is_unjudged: bool,
    pub texts: TiVec<TextId, DraftText<'a>>,
    archive: bool,
    /// The characters of the input's JSON less the strings in `texts`.
    frame_chars: usize,
    /// While the input stands with its lists shortened, the characters that it then takes.
    short_lists_chars: Option<usize>,
    /// The most that the note costs beyond a plain marker.
    note_cost: usize,
    /// The sum over all texts.
    tally: Tally,
    /// The call stays, at least as a stub.
    present: bool,
    /// The call stays exactly as it came, with any image and any earlier note.
    untouched: bool,
    /// False for a call with an image if the host needs every row rebuilt. The image is then archived, with a note.
    can_stay_untouched: bool,
    /// It is a read of a file that changed later.
    stale: bool,
    /// Bytes at the start of the result that stay even if they end inside a line.
    head_bytes: usize,
    /// An earlier note on this call says that an image was cut.
    had_image: bool,
    /// An earlier note on this call says that the file has changed.
    was_stale: bool,
    /// Its result says only that it worked, or did so before an earlier prune.
    is_confirmation: bool,
}

/// What is left of a call.
pub(crate) enum Remains {
    Whole,
    /// `None` is a part that did not change.
    Part {
        input: Option<Value>,
        result: Option<String>,
    },
    Nothing,
}

/// A draft of each cuttable call, of which nothing stays yet.
pub(crate) fn empty_drafts<'a>(conversation: &'a Conversation<'a>) -> Drafts<'a> {
    conversation.cuttable.iter().map(|call| Draft::new(conversation, call)).collect()
}

/// Whether the input's string at this place is one of a draft's texts.
fn is_drafted(at: usize, text: &str) -> bool {
    at < MOST_SHORT_STRINGS || text.len() > SHORT_INPUT_CHARS
}

impl<'a> Draft<'a> {
    fn new(conversation: &Conversation, call: &'a Call<'a>) -> Self {
        let reply = conversation.reply_of(call);
        let may_shorten_input = reply.is_some_and(|reply| reply.rebuildable) && conversation.options.shorten_inputs;
        let inputs = strings(&call.tool_use.input).into_iter().enumerate();
        let inputs: Vec<(&str, &str)> =
            inputs.filter(|(at, (_, text))| is_drafted(*at, text)).map(|(_, input)| input).collect();
        let string_chars: usize = inputs.iter().map(|(_, text)| escaped_chars(text)).sum();
        let sources = inputs.into_iter().map(|(key, text)| (Some(key), text)).chain([(None, call.text)]);

        let mut texts: TiVec<TextId, DraftText> = TiVec::with_capacity(sources.size_hint().0);
        let mut tally = Tally::default();
        let info = &conversation.all_calls[call.id].info;
        let is_file = matches!(info.kind, CallKind::ReadFile { .. } | CallKind::ChangeFile(_));
        let is_confirmation = results::is_boilerplate(call.text) && conversation.options.keep_share() > 0.0;
        for (key, source) in sources {
            let kind = conversation.all_calls[call.id].text_kind(key);
            let mut text = DraftText::new(key, kind, source, call.earlier.is_some());
            text.gutter = conversation.all_calls[call.id].gutter(key);
            let cost = text.cost_of(text.all_lines());
            let stays_whole = match key {
                Some(_) => {
                    cost <= SHORT_INPUT_CHARS || !may_shorten_input || (kind == TextKind::Path && text.lines.len() == 1)
                }
                None if is_confirmation => false,
                None => cost <= if text.lines.len() == 1 { ONE_LINE_RESULT_CHARS } else { SHORT_RESULT_CHARS },
            };
            if stays_whole {
                text.keep(text.all_lines());
            } else if kind == TextKind::Command {
                command_outline::keep(&mut text);
            } else if !is_file || is_prose_file(info.target) {
                text.find_headings(true);
            }
            tally = tally.replacing(Tally::default(), text.tally);
            texts.push(text);
        }

        let earlier_gaps = texts.last().into_iter().flat_map(|result| &result.lines).filter(|line| line.is_marker);
        let earlier_markers: Vec<Marker> = earlier_gaps.filter_map(|line| Marker::read(line.text)).collect();
        let was_stale = earlier_markers.iter().any(|marker| marker.stale);
        let mut draft = Self {
            call,
            score: None,
            why: "",
            in_progress: reply.is_some_and(|reply| reply.in_progress),
            is_unjudged: false,
            texts,
            archive: conversation.options.archive,
            frame_chars: json_chars(&call.tool_use.input) - string_chars,
            short_lists_chars: None,
            note_cost: 0,
            tally,
            present: false,
            untouched: false,
            can_stay_untouched: !(call.has_image() && conversation.rebuild_every_row),
            stale: was_stale,
            head_bytes: 0,
            had_image: earlier_markers.iter().any(|marker| marker.image),
            was_stale,
            is_confirmation: is_confirmation || earlier_markers.iter().any(|marker| marker.succeeded),
        };
        draft.update_note_cost();
        if draft.cost_of_whole_input() - draft.stub_cost() < LEAST_INPUT_SAVING {
            draft.keep_input();
            draft.present = false;
        }
        let input_chars = draft.frame_chars + draft.tally.cost - draft.texts[draft.result()].tally.cost;
        let may_have_lists = !matches!(info.kind, CallKind::RunCommand { .. }) && call.earlier.is_none();
        if may_shorten_input && may_have_lists && input_chars > LONG_STUB_CHARS {
            let short = json_chars(&long_lists::shortened(&call.tool_use.input, &mut None));
            draft.short_lists_chars = Some(short).filter(|short| short + LEAST_INPUT_SAVING < input_chars);
        }
        draft
    }

    /// Which of [`Draft::texts`] is the result.
    pub fn result(&self) -> TextId {
        self.texts.last_key().expect("a draft ends in its result")
    }

    /// The text and the lines that hold these bytes of the input's string at this place, or with `None` of the result.
    pub fn lines_at(&self, input_string: Option<usize>, bytes: &Range<usize>) -> Option<(TextId, Range<usize>)> {
        let source = match input_string {
            Some(at) => strings(&self.call.tool_use.input).get(at)?.1,
            None => self.call.text,
        };
        let id = self.texts.position(|text| std::ptr::eq(text.source, source))?;
        Some((id, self.texts[id].lines_at(bytes)))
    }

    pub fn is_present(&self) -> bool {
        self.present
    }

    pub fn is_untouched(&self) -> bool {
        self.untouched
    }

    pub fn is_archived(&self) -> bool {
        self.archive
    }

    /// Whether the line for a run of dropped calls can be added to its result.
    pub fn can_carry_a_line(&self) -> bool {
        self.present && !self.untouched && !self.call.is_machine_output()
    }

    /// The most characters that the call now takes.
    pub fn size(&self) -> usize {
        if self.present { self.size_with_result(self.texts[self.result()].tally) } else { 0 }
    }

    /// The size with the input as it stands, and this tally of the result.
    fn size_with_result(&self, result: Tally) -> usize {
        match self.short_lists_chars {
            Some(input) => input + result.cost + self.note_cost,
            None => self.size_with(self.tally.replacing(self.texts[self.result()].tally, result)),
        }
    }

    /// What [`Draft::keep_stub`] would add to the size.
    pub fn stub_cost(&self) -> usize {
        self.size_with_result(self.texts[self.result()].tally) - self.size()
    }

    /// What [`Draft::keep_lines`] would add to the size.
    pub fn cost_of_lines(&self, text: TextId, lines: Range<usize>) -> usize {
        let tally = self.texts[text].tally_with(lines);
        let size = match text == self.result() {
            true => self.size_with_result(tally),
            false => self.size_with(self.tally.replacing(self.texts[text].tally, tally)),
        };
        size.saturating_sub(self.size())
    }

    /// What [`Draft::keep_input`] would add to the size.
    pub fn cost_of_whole_input(&self) -> usize {
        let inputs = self.inputs().iter();
        let tally =
            inputs.fold(self.tally, |tally, text| tally.replacing(text.tally, text.tally_with(text.all_lines())));
        self.size_with(tally).max(self.size_with(self.tally)).saturating_sub(self.size())
    }

    /// Whether the input, as it now stands, would have a marker in it.
    pub fn has_shortened_input(&self) -> bool {
        self.short_lists_chars.is_some() || self.tally.gaps > self.texts[self.result()].tally.gaps
    }

    /// Whether there is more of the input to keep. What an earlier compaction cut is not there to be kept.
    pub fn has_input_left_out(&self) -> bool {
        self.short_lists_chars.is_some() || self.inputs().iter().any(DraftText::is_cut_anew)
    }

    fn inputs(&self) -> &[DraftText<'a>] {
        &self.texts.raw[..self.texts.len() - 1]
    }

    /// Keeps what markers would not make shorter. That never adds to the size.
    pub fn close_small_gaps(&mut self) {
        for text in &mut self.texts {
            let before = text.tally;
            text.close_small_gaps();
            self.tally = self.tally.replacing(before, text.tally);
        }
    }

    pub fn keep_stub(&mut self) {
        self.present = true;
    }

    /// Keeps the stub, and these lines of one of the call's texts.
    pub fn keep_lines(&mut self, text: TextId, lines: Range<usize>) {
        self.add_to_stub(text, lines);
        self.present = true;
    }

    /// Makes these lines stay if the call does.
    pub fn add_to_stub(&mut self, text: TextId, lines: Range<usize>) {
        if text != self.result() {
            self.short_lists_chars = None;
        }
        let text = &mut self.texts[text];
        let before = text.tally;
        text.keep(lines);
        self.tally = self.tally.replacing(before, text.tally);
    }

    pub fn keep_untouched(&mut self, why: &'static str) {
        self.keep_input();
        self.keep_lines(self.result(), self.texts[self.result()].all_lines());
        self.untouched = self.can_stay_untouched;
        self.why = why;
    }

    /// Keeps the input and the first `count` characters of the result.
    pub fn keep_head(&mut self, count: usize, why: &'static str) {
        self.keep_input();
        self.head_bytes = head(self.call.text, count).len();
        let result = &self.texts[self.result()];
        let ends_in_head =
            |line: &usize| count > 0 && result.offset(*line) + result.lines[*line].text.len() <= self.head_bytes;
        let whole_lines = result.all_lines().take_while(ends_in_head).count();
        // A head is exactly that, with no closing fence after it.
        let result = self.texts.last_mut().expect("a draft ends in its result");
        let before = result.tally;
        result.keep_only(0..whole_lines);
        self.tally = self.tally.replacing(before, result.tally);
        self.why = why;
        if self.size() >= self.call.chars + self.call.media_chars && self.call.earlier.is_none() {
            self.keep_untouched(why);
        }
    }

    /// Keeps the stub, and all of the input.
    pub fn keep_input(&mut self) {
        self.present = true;
        self.short_lists_chars = None;
        for text in self.texts.keys().take(usize::from(self.result())) {
            self.keep_lines(text, self.texts[text].all_lines());
        }
    }

    /// Makes the note say that the file changed after this read. Call it before rescue, since it changes the cost.
    pub fn mark_stale(&mut self) {
        self.stale = true;
        self.update_note_cost();
    }

    /// Leads to the original in the archive.
    pub fn reference(&self) -> Option<Reference> {
        match self.call.earlier {
            Some(earlier) => earlier.reference,
            None => self.archive.then(|| self.call.own_reference()),
        }
    }

    /// Writes out what is left of the call. `reference` is lazy because computing it hashes the whole call.
    pub fn remains(&self, reference: impl FnOnce() -> Option<Reference>) -> Remains {
        if !self.present {
            return Remains::Nothing;
        }
        let is_cut = self.short_lists_chars.is_some() || self.texts.iter().any(DraftText::is_cut_anew);
        let saves = is_cut && self.size() < self.call.chars;
        if self.untouched || !(saves || self.note_has_news()) {
            return Remains::Whole;
        }

        let pointer = note::pointer(&self.call.tool_use.tool_use_id, reference());
        let note = Marker { pointer: Some(&pointer), ..self.note() };
        let (result, inputs) = self.texts.raw.split_last().expect("a draft ends in its result");
        let result_has_note = result.tally.gaps > 0 || note.image || note.stale;
        let result_note = Marker { succeeded: self.is_confirmation && !self.call.result.failed(), ..note };
        let result = result_has_note.then(|| result.write(self.head_bytes, Some(result_note)));
        if self.short_lists_chars.is_some() {
            let mut pointer = note.pointer.filter(|_| !result_has_note);
            return Remains::Part {
                input: Some(long_lists::shortened(&self.call.tool_use.input, &mut pointer)),
                result,
            };
        }
        let noted_input = inputs.iter().rposition(|text| text.tally.gaps > 0).filter(|_| !result_has_note);
        let input = inputs.iter().any(DraftText::is_cut_anew).then(|| {
            let mut written = inputs.iter().enumerate().map(|(index, text)| match text.tally.gaps {
                0 => text.source.to_owned(),
                _ => text.write(0, (noted_input == Some(index)).then_some(note)),
            });
            let mut count = 0;
            map_strings(&self.call.tool_use.input, &mut |text| {
                count += 1;
                if is_drafted(count - 1, text) { written.next().unwrap_or_default() } else { text.to_owned() }
            })
        });
        Remains::Part { input, result }
    }

    fn note(&self) -> Marker<'static> {
        Marker { image: self.call.has_image() || self.had_image, stale: self.stale, ..Marker::default() }
    }

    /// Whether the call needs a new note even if no line of it is cut.
    fn note_has_news(&self) -> bool {
        self.call.has_image() || self.stale != self.was_stale
    }

    fn update_note_cost(&mut self) {
        let fetchable = self.call.earlier.map_or(self.archive, |earlier| earlier.reference.is_some());
        let plain = chars(&Marker { lines: 2, ..Marker::default() }.write());
        let full = Marker { lines: 2, succeeded: self.is_confirmation, ..self.note() };
        let full = chars(&full.write()) + note::pointer_chars(fetchable);
        // A note about an image or a changed file may need a line of its own.
        self.note_cost = if self.note() == Marker::default() { full - plain } else { full };
    }

    fn size_with(&self, tally: Tally) -> usize {
        if self.untouched {
            return self.call.chars + self.call.dropped_lines_chars();
        }
        if tally.gaps == 0 && !self.note_has_news() {
            return self.call.chars;
        }
        let size = self.frame_chars + tally.cost + self.split_line_cost() + self.note_cost;
        // A cut that saves nothing is not made.
        if self.note_has_news() { size } else { size.min(self.call.chars) }
    }

    /// The extra cost if the kept head of the result ends inside a line: that part, an ellipsis and a longer marker.
    fn split_line_cost(&self) -> usize {
        if self.head_bytes == 0 {
            return 0;
        }
        let result = &self.texts[self.result()];
        let Some(first_cut) = result.lines.iter().position(|line| !line.kept) else { return 0 };
        let part = result.source.get(result.offset(first_cut)..self.head_bytes).unwrap_or_default();
        if part.is_empty() { 0 } else { chars(part) + SPLIT_LINE_CHARS }
    }
}
