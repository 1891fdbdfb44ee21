//! What a judge says still matters: scores for whole calls, and passages inside them.

use std::collections::HashMap;
use std::ops::Range;

/// The verdict of any number of judges. With an empty one, the local judge decides alone.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    pub scores: Scores,
    /// They stay word for word as far as the budget allows. The most important comes first.
    pub passages: Vec<PickedPassage>,
    /// The id of the newest call that their judge saw. Later calls are favoured, as nobody has passed them over.
    pub seen_up_to: Option<String>,
    /// A replay has no model to ask, so the ranking fills the room that picks would get.
    pub stands_in_for_picks: bool,
}

/// The reason that a call with a picked passage is shown with.
pub(crate) const PICKED: &str = "picked by the model";

/// Scores by `tool_use_id`. A call that has none is judged locally.
pub type Scores = HashMap<String, Score>;

/// Jev's two answers about one call, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub keep_call: f64,
    pub keep_result: f64,
}

/// A piece of a call's input or result that a judge wants kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PickedPassage {
    pub tool_use_id: String,
    /// Which of the input's [`strings`](crate::text::strings) it lies in. `None` for the result.
    pub input_string: Option<usize>,
    pub bytes: Range<usize>,
}
