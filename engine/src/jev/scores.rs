//! What Jev says about each call.

use std::collections::HashMap;

/// Jev's two answers about a call, each a probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub keep_call: f64,
    pub keep_result: f64,
}

/// Scores by `tool_use_id`. A call without one is judged locally.
pub type Scores = HashMap<String, Score>;
