//! The features of the line model, which says where the next edits will fall.

use foldhash::{HashMap, HashMapExt};

use super::story::{File, Kind};
use super::survey::{Heat, Source, Survey, warmth};
use super::weights::{LineFeatures, TextFeatures};
use super::words::{LEAST_LINE_BYTES, stem};
use crate::draft::Text;
use crate::text::split_gutter;

/// The share of a line's heat that reaches the next line.
const SPREAD: f32 = 0.85;
/// Reads this close together were made for one purpose.
const BATCH_CALLS: usize = 4;
/// The weight of a neighbour in a line's topic.
const SMOOTHING: f32 = 0.75;
const DECLARATIONS: [&str; 11] =
    ["pub", "export ", "def", "fn ", "func", "class ", "async ", "interface ", "type ", "struct ", "##"];
const IMPORTS: [&str; 8] = ["import ", "from ", "use ", "using ", "#include", "require", "alias ", "pub use "];

/// What is known of a distinct line, wherever it stands.
#[derive(Clone, Copy, Default)]
struct Record {
    heat: Heat,
    topic_asked: f32,
    copies: u32,
    /// How recently an edit had it on either side.
    edited: f32,
    /// The step of the last edit that took it out for good.
    gone_at: Option<u32>,
}

pub(super) struct Edits<'s, 'a> {
    survey: &'s Survey<'a>,
    records: Vec<Record>,
    /// The last two files that changed in each folder, with their heat.
    folders: HashMap<&'a str, [(&'a str, f32); 2]>,
    /// By a file's stem: the line numbers that output gave with it, and how recently.
    cited: HashMap<&'a str, HashMap<u32, f32>>,
}

fn is_import(line: &str) -> bool {
    IMPORTS.iter().any(|word| line.starts_with(word))
}

pub(super) fn flag(is_so: bool) -> f32 {
    f32::from(u8::from(is_so))
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

impl<'s, 'a> Edits<'s, 'a> {
    pub fn new(survey: &'s Survey<'a>) -> Self {
        let Survey { index, story, .. } = survey;
        let rarity: Vec<f32> = index
            .words
            .iter()
            .map(|word| (3.0 / word.lines as f32).sqrt().min(1.0) * if word.is_name { 1.0 } else { 0.5 })
            .collect();
        let heat = |line| {
            index.words_of(line).fold(Heat::default(), |heat, word| heat.merged(survey.heat[word], rarity[word]))
        };
        let topic = |line| {
            let asked: f32 = index.words_of(line).map(|word| survey.topics[word].asked).sum();
            asked / (1.0 + asked)
        };
        let records = (0..index.lines.len() as u32).map(|line| Record {
            heat: heat(line),
            topic_asked: topic(line),
            ..Record::default()
        });
        let mut edits = Self { survey, records: records.collect(), folders: HashMap::new(), cited: HashMap::new() };
        survey.sources.iter().for_each(|source| edits.note(source));
        for (at, step) in story.steps.iter().enumerate().filter(|(_, step)| step.changes_a_file()) {
            let path = step.tool_use.path().unwrap_or_default();
            let newest = edits.folders.entry(folder(path)).or_default();
            *newest = [(path, warmth(story.age(at))), newest[usize::from(newest[0].0 == path)]];
        }
        edits
    }

    fn note(&mut self, source: &Source) {
        let Survey { index, story, .. } = self.survey;
        let (step, heat) = (&story.steps[source.step], warmth(story.age(source.step)));
        for line in &source.lines {
            let record = &mut self.records[*line as usize];
            record.copies += 1;
            match source.kind {
                Kind::Replaced if step.changes_a_file() => {
                    (record.gone_at, record.edited) = (Some(source.step as u32), heat)
                }
                Kind::Written if step.tool() != "Write" => (record.gone_at, record.edited) = (None, heat),
                Kind::Output | Kind::Report => {
                    if let Some((file, number)) = citation(index.lines[*line as usize].text) {
                        self.cited.entry(file).or_default().insert(number, heat);
                    }
                }
                _ => {}
            }
        }
    }

    pub fn of_text(&self, source: &Source) -> TextFeatures {
        let story = &self.survey.story;
        let (step, age) = (&story.steps[source.step], story.age(source.step));
        let is_content = matches!(source.kind, Kind::Read | Kind::Written | Kind::Replaced);
        let general = TextFeatures {
            bias: 1.0,
            is_read: flag(source.kind == Kind::Read),
            is_written: flag(source.kind == Kind::Written),
            is_replaced: flag(source.kind == Kind::Replaced),
            is_output: flag(source.kind == Kind::Output),
            age: age.ln_1p(),
            file_age: age.ln_1p(),
            size: (source.bytes as f32 / 1_000.0).ln_1p(),
            in_this_turn: flag(age < self.survey.turn_calls),
            ..TextFeatures::default()
        };
        let Some(file) = story.file(source.step).filter(|_| is_content) else { return general };
        let (File { path, .. }, heat) = (file, self.survey.heat_of_path(file.path));
        let neighbour =
            self.folders.get(folder(path)).and_then(|newest| newest.iter().find(|(other, _)| other != path));
        let heat_of_change = |file: &File| file.last_change.map_or(0.0, |change| warmth(story.age(change)));
        let change_heat = heat_of_change(file);
        let around = source.step.saturating_sub(BATCH_CALLS)..story.steps.len().min(source.step + BATCH_CALLS + 1);
        let batch = around.filter(|step| story.is_stale(*step)).filter_map(|step| story.file(step)).map(heat_of_change);
        TextFeatures {
            is_partial_read: flag(step.reads_a_part()),
            is_superseded: flag(story.is_superseded(source.step)),
            file_age: story.age(file.last_touch).ln_1p(),
            file_changes: (file.changes as f32).ln_1p(),
            file_reads: (file.reads as f32).ln_1p(),
            file_change_heat: change_heat,
            file_changed_since: flag(file.last_change > Some(source.step)),
            folder_change_heat: neighbour.map_or(0.0, |(_, heat)| *heat),
            file_said: heat.said,
            file_planned: heat.planned,
            file_topic: self
                .survey
                .index
                .find(path)
                .map_or(0.0, |word| (self.survey.topics[word].said + self.survey.topics[word].asked).ln_1p()),
            file_sought: heat.sought,
            file_printed: heat.printed,
            file_pending: flag(file.changes == 0) * heat.planned,
            batch_changed: flag(file.last_change.is_none_or(|change| change < source.step)) * batch.fold(0.0, f32::max),
            file_is_prose: flag(matches!(extension(path), "md" | "mdx" | "txt" | "rst")),
            ..general
        }
    }

    /// The features of each line of a text.
    pub fn of_lines(&self, source: &Source, text: &Text, features: &mut Vec<LineFeatures>) {
        let cited = self.survey.story.file(source.step).and_then(|file| self.cited.get(stem(file.path)));
        let count = source.lines.len();
        let own = |(at, id): (usize, &u32)| {
            let (record, bare) = (&self.records[*id as usize], self.survey.index.lines[*id as usize].text);
            let number = cited.and_then(|_| split_gutter(text.lines[at].text).0);
            let Heat { said, planned, sought, printed, written, removed, .. } = record.heat;
            let is_telling = bare.len() >= LEAST_LINE_BYTES;
            LineFeatures {
                said,
                planned,
                sought,
                printed: if source.kind == Kind::Output { 0.0 } else { printed },
                written: if source.kind == Kind::Written { 0.0 } else { written },
                removed,
                topic_asked: record.topic_asked,
                is_gone: flag(record.gone_at >= Some(source.step as u32)),
                near_edit: if is_telling { record.edited } else { 0.0 },
                near_cited: cited.zip(number).and_then(|(cited, number)| cited.get(&number).copied()).unwrap_or(0.0),
                is_import: flag(is_import(bare)),
                is_declaration: flag(DECLARATIONS.iter().any(|word| bare.starts_with(word))),
                near_end: 4.0 / (3 + count - at) as f32,
                length: bare.len().min(160) as f32 / 80.0,
                copies: 1.0 - 1.0 / record.copies as f32,
            }
        };
        features.clear();
        features.extend(source.lines.iter().enumerate().map(own));
        let neighbours = (1..count).map(|at| (at - 1, at)).chain((1..count).rev().map(|at| (at, at - 1)));
        for (from, to) in neighbours {
            let (from, to) = (features[from], &mut features[to]);
            let spread = |to: &mut f32, from: f32| *to = to.max(from * SPREAD - f32::EPSILON);
            spread(&mut to.said, from.said);
            spread(&mut to.planned, from.planned);
            spread(&mut to.sought, from.sought);
            spread(&mut to.printed, from.printed);
            spread(&mut to.written, from.written);
            spread(&mut to.removed, from.removed);
            to.topic_asked += (from.topic_asked - to.topic_asked) * SMOOTHING;
            spread(&mut to.near_edit, from.near_edit);
            spread(&mut to.near_cited, from.near_cited);
        }
    }
}

/// The first `file.ext:12` or `file.ext(12,` of a line.
fn citation(line: &str) -> Option<(&str, u32)> {
    memchr::memchr2_iter(b':', b'(', line.as_bytes()).find_map(|at| {
        let number = line[at + 1..].split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
        let file = crate::text::tail(&line[..at], 80).rsplit([' ', '`', '(']).next()?;
        file.contains('.').then(|| (stem(file), number))
    })
}
