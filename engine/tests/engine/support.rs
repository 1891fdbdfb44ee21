use fjcd_engine::note::DroppedLine;
use fjcd_engine::{Compaction, Decision, Options, Pruned, Row, Score, Scores, Setting, ToolResult};
use serde_json::{Value, json};

pub const TYPICAL: Score = Score { keep_call: 0.3, keep_result: 0.15 };

pub fn filler(name: &str, lines: usize) -> String {
    (1..=lines).map(|line| format!("{name} line {line} of plain filler text")).collect::<Vec<_>>().join("\n")
}

pub fn pair(id: &str, tool: &str, input: Value, result: impl Into<String>) -> Vec<Row> {
    vec![Row::call(id, tool, input), Row::result(id, result)]
}

pub fn failing(id: &str, tool: &str, input: Value, result: impl Into<String>) -> Vec<Row> {
    vec![Row::call(id, tool, input), ToolResult::new(id, result, true).into()]
}

pub fn bash(id: &str, command: &str, output: impl Into<String>) -> Vec<Row> {
    pair(id, "Bash", json!({"command": command}), output)
}

pub fn read(id: &str, lines: usize) -> Vec<Row> {
    pair(id, "Read", json!({"file_path": format!("/src/{id}.txt")}), filler(id, lines))
}

/// Reads with the ids `{name}0` and up.
pub fn reads(name: &str, count: usize) -> Vec<Row> {
    (0..count).flat_map(|at| read(&format!("{name}{at}"), 100)).collect()
}

pub fn says(text: &str) -> Vec<Row> {
    vec![Row::assistant(text)]
}

/// A prompt, the parts, and enough talk for every call in them to be cuttable.
pub fn conversation(parts: impl IntoIterator<Item = Vec<Row>>) -> Vec<Row> {
    let talk = (1..=3).flat_map(|turn| [Row::user(format!("Question {turn}?")), Row::assistant("Yes.")]);
    [Row::user("Do the work.")].into_iter().chain(parts.into_iter().flatten()).chain(talk).collect()
}

pub struct Outcome {
    pub rows: Vec<Row>,
    pub pruned: Pruned,
}

pub fn prune(rows: &[Row]) -> Outcome {
    prune_with(rows, &Options::default(), Setting::default(), |_| None)
}

pub fn prune_with(rows: &[Row], options: &Options, setting: Setting, score: impl Fn(&str) -> Option<Score>) -> Outcome {
    let compaction = Compaction::new(rows, options, setting).unwrap();
    let ids = compaction.calls().iter().map(|call| &call.tool_use.tool_use_id);
    let scores: Scores = ids.filter_map(|id| Some((id.clone(), score(id)?))).collect();
    let pruned = compaction.prune(&scores);
    Outcome { rows: pruned.rows(rows).into_iter().cloned().collect(), pruned }
}

pub fn budget(keep_budget: f64) -> Options {
    Options { keep_budget: Some(keep_budget), ..Options::default() }
}

/// What is left of the call's own result.
pub fn result_in<'a>(rows: &'a [Row], id: &str) -> Option<&'a str> {
    let result = rows.iter().flat_map(Row::results).find(|result| result.tool_use_id == id)?;
    Some(DroppedLine::split_off(&result.text, id).0)
}

pub fn input_in<'a>(rows: &'a [Row], id: &str) -> Option<&'a Value> {
    rows.iter().flat_map(|row| &row.tool_uses).find(|call| call.tool_use_id == id).map(|call| &call.input)
}

impl Outcome {
    pub fn result(&self, id: &str) -> &str {
        result_in(&self.rows, id).unwrap_or_else(|| panic!("{id} was dropped"))
    }

    pub fn input(&self, id: &str) -> &Value {
        input_in(&self.rows, id).unwrap_or_else(|| panic!("{id} was dropped"))
    }

    pub fn decision(&self, id: &str) -> &Decision {
        self.pruned.decisions.iter().find(|decision| decision.tool_use_id == id).unwrap()
    }

    /// The characters of the cuttable calls: before, and after.
    pub fn tool_text(&self) -> (usize, usize) {
        self.pruned.decisions.iter().fold((0, 0), |sum, one| (sum.0 + one.chars_before, sum.1 + one.chars_after))
    }
}

/// The parts, far enough in the past that recency alone would keep none of them.
pub fn long_ago(parts: impl IntoIterator<Item = Vec<Row>>) -> Outcome {
    prune_with(&conversation(parts.into_iter().chain([reads("r", 30)])), &budget(0.05), Setting::default(), |_| None)
}

pub fn steered(rows: &[Row], instructions: &str) -> Outcome {
    prune_with(rows, &Options::default(), Setting { instructions: Some(instructions), ..Setting::default() }, |_| None)
}
