//! Finds the tools that a client would do well to describe.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::calls::AnyCall;
use crate::text::{chars, json_chars};

const MOST_TOOLS: usize = 20;

/// The tools of which no call was understood, those with the most text first.
pub(crate) fn tools<'a>(calls: &[AnyCall<'a>]) -> Vec<&'a str> {
    let mut understood = HashSet::default();
    let mut sizes: HashMap<&str, usize> = HashMap::default();
    for &AnyCall { tool_use, ref info, result, .. } in calls {
        if info.is_recognised {
            understood.insert(&tool_use.tool);
        } else if let Some(result) = result.filter(|result| !result.failed()) {
            // A call that failed does not count, as the model may have made its tool up.
            *sizes.entry(&tool_use.tool).or_default() += json_chars(&tool_use.input) + chars(&result.text);
        }
    }
    for tool in understood {
        sizes.remove(tool.as_str());
    }
    let mut tools: Vec<&str> = sizes.keys().copied().collect();
    tools.sort_by_key(|tool| (Reverse(sizes[tool]), *tool));
    tools.truncate(MOST_TOOLS);
    tools
}
