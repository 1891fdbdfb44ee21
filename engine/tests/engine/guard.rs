//! The check that keeps markers out of calls. `tests/plugin/guard.test.mjs` runs the plugin's on the same cases.

use fjcd_engine::hosts::TOOL_NAMES;
use fjcd_engine::note::{Marker, check_call, find_markers};
use serde_json::{Value, json};

#[test]
fn each_case_is_refused_for_its_marker_or_let_through() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("guard.json")).unwrap();
    for case in cases {
        let file = case["file"].as_str().map(str::to_owned);
        let refusal = check_call(case["tool"].as_str().unwrap(), &case["input"], |_| file, &TOOL_NAMES);
        let named = refusal.as_deref().map(|refusal| refusal.split('`').nth(1).unwrap());
        assert_eq!(named, case["refused"].as_str(), "{case}");
    }
}

#[test]
fn every_marker_that_fjcd_writes_is_found() {
    for (lines, image) in [(0, true), (1, false), (1200, false), (2, true)] {
        for (in_input, stale) in [(false, false), (true, false), (false, true), (true, true)] {
            for pointer in [None, Some("fjcd abcd"), Some("mcp__fjcd__recall abcdefghjkmn")] {
                let line = Marker { lines, chars: 0, image, in_input, stale, succeeded: lines == 1, pointer }.write();
                assert_eq!(find_markers(&format!("a {line} b")), [line]);
            }
        }
    }
}

#[test]
fn an_ordinary_call_reads_no_file() {
    let input = json!({"file_path": "a", "content": "a cut above"});
    assert_eq!(check_call("Write", &input, |_| panic!("a file was read"), &TOOL_NAMES), None);
}
