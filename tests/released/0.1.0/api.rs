// Recorded by scripts/record-release.mjs. Never edit it.

// fjcd_engine::eval::head_and_tail
const _: () = { fn call(a0: &[fjcd_engine::Row], a1: f64) -> std::vec::Vec<fjcd_engine::Row> { ({ let f: fn(&[fjcd_engine::Row], f64) -> std::vec::Vec<fjcd_engine::Row> = fjcd_engine::eval::head_and_tail; f })(a0, a1) } };

// fjcd_engine::eval::newest_whole
const _: () = { fn call(a0: &[fjcd_engine::Row], a1: f64) -> std::vec::Vec<fjcd_engine::Row> { ({ let f: fn(&[fjcd_engine::Row], f64) -> std::vec::Vec<fjcd_engine::Row> = fjcd_engine::eval::newest_whole; f })(a0, a1) } };

// fjcd_engine::eval::Cut
const _: () = { fn build<'a>(f0: &'a [fjcd_engine::Row], f1: std::collections::BTreeSet<&'a str>, f2: std::vec::Vec<std::collections::BTreeSet<&'a str>>) -> fjcd_engine::eval::Cut<'a> { fjcd_engine::eval::Cut { rows: f0, facts: f1, edits: f2 } } };
const _: () = { fn call<'this, 'block>(a0: &'this fjcd_engine::eval::Cut<'block>, a1: &[&fjcd_engine::Row], a2: &[fjcd_engine::Decision]) -> fjcd_engine::eval::Tally { ({ let f: fn(&'this fjcd_engine::eval::Cut<'block>, &[&fjcd_engine::Row], &[fjcd_engine::Decision]) -> fjcd_engine::eval::Tally = fjcd_engine::eval::Cut::measure; f })(a0, a1, a2) } };
const _: () = { fn call<'this, 'block>(a0: &'this fjcd_engine::eval::Cut<'block>, a1: f64, a2: u32) -> fjcd_engine::Scores { ({ let f: fn(&'this fjcd_engine::eval::Cut<'block>, f64, u32) -> fjcd_engine::Scores = fjcd_engine::eval::Cut::stub_scores; f })(a0, a1, a2) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {} let _ = implements::<fjcd_engine::eval::Cut<'static>>; };

// fjcd_engine::eval::FIRST_CUT_CHARS
const _: () = { const _: usize = fjcd_engine::eval::FIRST_CUT_CHARS; };

// fjcd_engine::eval::cuts
const _: () = { fn call(a0: &[fjcd_engine::Row]) -> std::vec::Vec<fjcd_engine::eval::Cut<'_>> { ({ let f: fn(&[fjcd_engine::Row]) -> std::vec::Vec<fjcd_engine::eval::Cut<'_>> = fjcd_engine::eval::cuts; f })(a0) } };

// fjcd_engine::eval::fit
const _: () = { fn call(a0: &[&[fjcd_engine::Row]]) -> fjcd_engine::Weights { ({ let f: fn(&[&[fjcd_engine::Row]]) -> fjcd_engine::Weights = fjcd_engine::eval::fit; f })(a0) } };

// fjcd_engine::eval::Share
const _: () = { fn build(f0: usize, f1: usize) -> fjcd_engine::eval::Share { fjcd_engine::eval::Share { kept: f0, of: f1 } } };
const _: () = { fn call(a0: fjcd_engine::eval::Share) -> std::option::Option<f64> { ({ let f: fn(fjcd_engine::eval::Share) -> std::option::Option<f64> = fjcd_engine::eval::Share::percent; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + std::ops::AddAssign>() {} let _ = implements::<fjcd_engine::eval::Share>; };

// fjcd_engine::eval::Tally
const _: () = { fn build(f0: fjcd_engine::eval::Share, f1: fjcd_engine::eval::Share, f2: fjcd_engine::eval::Share, f3: fjcd_engine::eval::Share, f4: fjcd_engine::eval::Share) -> fjcd_engine::eval::Tally { fjcd_engine::eval::Tally { facts: f0, edits: f1, backed: f2, tool_text: f3, recoverable: f4 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + std::ops::AddAssign>() {} let _ = implements::<fjcd_engine::eval::Tally>; };

// fjcd_engine::formats::anthropic::Message
const _: () = { fn build(f0: std::string::String, f1: serde_json::Value, f2: serde_json::Map<std::string::String, serde_json::Value>) -> fjcd_engine::formats::anthropic::Message { fjcd_engine::formats::anthropic::Message { role: f0, content: f1, extra: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::formats::anthropic::Message>; };

// fjcd_engine::formats::anthropic::Messages
const _: () = { fn read(value: &fjcd_engine::formats::anthropic::Messages) {  } };
const _: () = { fn call(a0: fjcd_engine::formats::anthropic::Messages, a1: &[fjcd_engine::Row], a2: &[fjcd_engine::Slot]) -> std::vec::Vec<fjcd_engine::formats::anthropic::Message> { ({ let f: fn(fjcd_engine::formats::anthropic::Messages, &[fjcd_engine::Row], &[fjcd_engine::Slot]) -> std::vec::Vec<fjcd_engine::formats::anthropic::Message> = fjcd_engine::formats::anthropic::Messages::pruned; f })(a0, a1, a2) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug>() {} let _ = implements::<fjcd_engine::formats::anthropic::Messages>; };

// fjcd_engine::formats::json::MAX_DEPTH
const _: () = { const _: usize = fjcd_engine::formats::json::MAX_DEPTH; };

// fjcd_engine::formats::json::mend
const _: () = { fn call(a0: &str) -> std::borrow::Cow<'_, str> { ({ let f: fn(&str) -> std::borrow::Cow<'_, str> = fjcd_engine::formats::json::mend; f })(a0) } };

// fjcd_engine::formats::json::parse
const _: () = { fn call<'a, T: serde::Deserialize<'a>>(a0: &'a str) -> std::result::Result<T, fjcd_engine::formats::ReadError> { ({ let f: fn(&'a str) -> std::result::Result<T, fjcd_engine::formats::ReadError> = fjcd_engine::formats::json::parse; f })(a0) } };

// fjcd_engine::formats::transcript::histories
const _: () = { fn call(a0: &str) -> std::result::Result<std::vec::Vec<std::vec::Vec<fjcd_engine::Row>>, fjcd_engine::formats::ReadError> { ({ let f: fn(&str) -> std::result::Result<std::vec::Vec<std::vec::Vec<fjcd_engine::Row>>, fjcd_engine::formats::ReadError> = fjcd_engine::formats::transcript::histories; f })(a0) } };

// fjcd_engine::formats::MAX_MESSAGES
const _: () = { const _: usize = fjcd_engine::formats::MAX_MESSAGES; };

// fjcd_engine::formats::ReadError
const _: () = { fn matches(value: fjcd_engine::formats::ReadError) { match value { fjcd_engine::formats::ReadError::Empty => {  } fjcd_engine::formats::ReadError::TooManyMessages => {  } fjcd_engine::formats::ReadError::TooDeep => {  } fjcd_engine::formats::ReadError::Malformed(f0) => { let _: std::string::String = f0; } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::error::Error + std::fmt::Display>() {} let _ = implements::<fjcd_engine::formats::ReadError>; };

// fjcd_engine::formats::Input
const _: () = { fn build(f0: std::vec::Vec<fjcd_engine::Row>, f1: std::option::Option<fjcd_engine::formats::anthropic::Messages>, f2: fjcd_engine::Trigger, f3: std::option::Option<std::string::String>, f4: std::vec::Vec<usize>) -> fjcd_engine::formats::Input { fjcd_engine::formats::Input { rows: f0, anthropic: f1, trigger: f2, instructions: f3, skipped_lines: f4 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::default::Default>() {} let _ = implements::<fjcd_engine::formats::Input>; };

// fjcd_engine::formats::read
const _: () = { fn call(a0: &str) -> std::result::Result<fjcd_engine::formats::Input, fjcd_engine::formats::ReadError> { ({ let f: fn(&str) -> std::result::Result<fjcd_engine::formats::Input, fjcd_engine::formats::ReadError> = fjcd_engine::formats::read; f })(a0) } };

// fjcd_engine::formats::messages
const _: () = { fn call(a0: &str) -> std::result::Result<fjcd_engine::formats::Input, fjcd_engine::formats::ReadError> { ({ let f: fn(&str) -> std::result::Result<fjcd_engine::formats::Input, fjcd_engine::formats::ReadError> = fjcd_engine::formats::messages; f })(a0) } };

// fjcd_engine::jev::Answer
const _: () = { fn build(f0: fjcd_engine::Scores, f1: std::option::Option<u64>) -> fjcd_engine::jev::Answer { fjcd_engine::jev::Answer { scores: f0, input_tokens: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug>() {} let _ = implements::<fjcd_engine::jev::Answer>; };

// fjcd_engine::jev::Malformed
const _: () = { fn read(value: &fjcd_engine::jev::Malformed) {  } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::error::Error + std::fmt::Display>() {} let _ = implements::<fjcd_engine::jev::Malformed>; };

// fjcd_engine::jev::Interview
const _: () = { fn read<'a>(value: &fjcd_engine::jev::Interview<'a>) {  } };
const _: () = { fn call<'a>(a0: &'a fjcd_engine::Compaction<'_>) -> fjcd_engine::jev::Interview<'a> { ({ let f: fn(&'a fjcd_engine::Compaction<'_>) -> fjcd_engine::jev::Interview<'a> = fjcd_engine::jev::Interview::new; f })(a0) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::jev::Interview<'a>) -> std::result::Result<std::vec::Vec<fjcd_engine::jev::Request>, fjcd_engine::jev::Unfittable> { ({ let f: fn(&'this fjcd_engine::jev::Interview<'a>) -> std::result::Result<std::vec::Vec<fjcd_engine::jev::Request>, fjcd_engine::jev::Unfittable> = fjcd_engine::jev::Interview::requests; f })(a0) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::jev::Interview<'a>, a1: usize, a2: usize, a3: &fjcd_engine::Scores) -> std::result::Result<std::vec::Vec<fjcd_engine::jev::Request>, fjcd_engine::jev::Unfittable> { ({ let f: fn(&'this fjcd_engine::jev::Interview<'a>, usize, usize, &fjcd_engine::Scores) -> std::result::Result<std::vec::Vec<fjcd_engine::jev::Request>, fjcd_engine::jev::Unfittable> = fjcd_engine::jev::Interview::plan; f })(a0, a1, a2, a3) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Unpin + std::panic::UnwindSafe>() {} let _ = implements::<fjcd_engine::jev::Interview<'static>>; };

// fjcd_engine::jev::MAX_REQUESTS
const _: () = { const _: usize = fjcd_engine::jev::MAX_REQUESTS; };

// fjcd_engine::jev::Request
const _: () = { fn read(value: &fjcd_engine::jev::Request) { let _: &std::string::String = &value.body; let _: &usize = &value.estimated_tokens; } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::jev::Request, a1: &[u8]) -> std::result::Result<fjcd_engine::jev::Answer, fjcd_engine::jev::Malformed> { ({ let f: fn(&'this fjcd_engine::jev::Request, &[u8]) -> std::result::Result<fjcd_engine::jev::Answer, fjcd_engine::jev::Malformed> = fjcd_engine::jev::Request::read_answer; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug>() {} let _ = implements::<fjcd_engine::jev::Request>; };

// fjcd_engine::jev::Unfittable
const _: () = { fn build() -> fjcd_engine::jev::Unfittable { fjcd_engine::jev::Unfittable {  } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::error::Error + std::fmt::Display>() {} let _ = implements::<fjcd_engine::jev::Unfittable>; };

// fjcd_engine::jev::estimate_tokens
const _: () = { fn call(a0: &str) -> usize { ({ let f: fn(&str) -> usize = fjcd_engine::jev::estimate_tokens; f })(a0) } };

// fjcd_engine::mask::MASK
const _: () = { const _: &str = fjcd_engine::mask::MASK; };

// fjcd_engine::mask::prepare
const _: () = { fn call() -> () { ({ let f: fn() -> () = fjcd_engine::mask::prepare; f })() } };

// fjcd_engine::mask::mask
const _: () = { fn call(a0: &str) -> std::borrow::Cow<'_, str> { ({ let f: fn(&str) -> std::borrow::Cow<'_, str> = fjcd_engine::mask::mask; f })(a0) } };

// fjcd_engine::mask::mask_value
const _: () = { fn call(a0: &serde_json::Value) -> serde_json::Value { ({ let f: fn(&serde_json::Value) -> serde_json::Value = fjcd_engine::mask::mask_value; f })(a0) } };

// fjcd_engine::note::RECALL_TOOL
const _: () = { const _: &str = fjcd_engine::note::RECALL_TOOL; };

// fjcd_engine::note::RESTORED
const _: () = { const _: &str = fjcd_engine::note::RESTORED; };

// fjcd_engine::note::SEARCHABLE
const _: () = { const _: &str = fjcd_engine::note::SEARCHABLE; };

// fjcd_engine::note::QUOTE_TAG
const _: () = { const _: &str = fjcd_engine::note::QUOTE_TAG; };

// fjcd_engine::note::searchable
const _: () = { fn call(a0: fjcd_engine::Reference) -> std::string::String { ({ let f: fn(fjcd_engine::Reference) -> std::string::String = fjcd_engine::note::searchable; f })(a0) } };

// fjcd_engine::note::Marker
const _: () = { fn build<'a>(f0: usize, f1: bool, f2: bool, f3: bool, f4: std::option::Option<&'a str>) -> fjcd_engine::note::Marker<'a> { fjcd_engine::note::Marker { lines: f0, image: f1, in_input: f2, stale: f3, pointer: f4 } } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::note::Marker<'a>) -> std::string::String { ({ let f: fn(&'this fjcd_engine::note::Marker<'a>) -> std::string::String = fjcd_engine::note::Marker::write; f })(a0) } };
const _: () = { fn call<'a>(a0: &'a str) -> std::option::Option<fjcd_engine::note::Marker<'a>> { ({ let f: fn(&'a str) -> std::option::Option<fjcd_engine::note::Marker<'a>> = fjcd_engine::note::Marker::read; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq>() {} let _ = implements::<fjcd_engine::note::Marker<'static>>; };

// fjcd_engine::note::Earlier
const _: () = { fn build(f0: std::option::Option<fjcd_engine::Reference>) -> fjcd_engine::note::Earlier { fjcd_engine::note::Earlier { reference: f0 } } };
const _: () = { fn call(a0: &fjcd_engine::ToolUse, a1: std::option::Option<&fjcd_engine::ToolResult>) -> std::option::Option<fjcd_engine::note::Earlier> { ({ let f: fn(&fjcd_engine::ToolUse, std::option::Option<&fjcd_engine::ToolResult>) -> std::option::Option<fjcd_engine::note::Earlier> = fjcd_engine::note::Earlier::find; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq>() {} let _ = implements::<fjcd_engine::note::Earlier>; };

// fjcd_engine::text::chars
const _: () = { fn call(a0: &str) -> usize { ({ let f: fn(&str) -> usize = fjcd_engine::text::chars; f })(a0) } };

// fjcd_engine::text::head
const _: () = { fn call(a0: &str, a1: usize) -> &str { ({ let f: fn(&str, usize) -> &str = fjcd_engine::text::head; f })(a0, a1) } };

// fjcd_engine::text::tail
const _: () = { fn call(a0: &str, a1: usize) -> &str { ({ let f: fn(&str, usize) -> &str = fjcd_engine::text::tail; f })(a0, a1) } };

// fjcd_engine::text::one_line
const _: () = { fn call(a0: &str, a1: usize) -> std::string::String { ({ let f: fn(&str, usize) -> std::string::String = fjcd_engine::text::one_line; f })(a0, a1) } };

// fjcd_engine::text::json_chars
const _: () = { fn call(a0: &serde_json::Value) -> usize { ({ let f: fn(&serde_json::Value) -> usize = fjcd_engine::text::json_chars; f })(a0) } };

// fjcd_engine::text::strings
const _: () = { fn call(a0: &serde_json::Value) -> std::vec::Vec<(&str, &str,)> { ({ let f: fn(&serde_json::Value) -> std::vec::Vec<(&str, &str,)> = fjcd_engine::text::strings; f })(a0) } };

// fjcd_engine::text::split_gutter
const _: () = { fn call(a0: &str) -> (std::option::Option<u32>, &str,) { ({ let f: fn(&str) -> (std::option::Option<u32>, &str,) = fjcd_engine::text::split_gutter; f })(a0) } };

// fjcd_engine::voice::typed
const _: () = { fn call(a0: &fjcd_engine::Row) -> std::option::Option<std::borrow::Cow<'_, str>> { ({ let f: fn(&fjcd_engine::Row) -> std::option::Option<std::borrow::Cow<'_, str>> = fjcd_engine::voice::typed; f })(a0) } };

// fjcd_engine::Slot
const _: () = { fn matches(value: fjcd_engine::Slot) { match value { fjcd_engine::Slot::Untouched(f0) => { let _: usize = f0; } fjcd_engine::Slot::Rebuilt(f0) => { let _: fjcd_engine::Row = f0; } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Slot>; };

// fjcd_engine::Compaction
const _: () = { fn read<'a>(value: &fjcd_engine::Compaction<'a>) {  } };
const _: () = { fn call<'a>(a0: &'a [fjcd_engine::Row], a1: &'a fjcd_engine::Options, a2: fjcd_engine::Setting<'a>) -> std::result::Result<fjcd_engine::Compaction<'a>, fjcd_engine::OptionError> { ({ let f: fn(&'a [fjcd_engine::Row], &'a fjcd_engine::Options, fjcd_engine::Setting<'a>) -> std::result::Result<fjcd_engine::Compaction<'a>, fjcd_engine::OptionError> = fjcd_engine::Compaction::new; f })(a0, a1, a2) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::Compaction<'a>) -> &'this [fjcd_engine::Call<'a>] { ({ let f: fn(&'this fjcd_engine::Compaction<'a>) -> &'this [fjcd_engine::Call<'a>] = fjcd_engine::Compaction::calls; f })(a0) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::Compaction<'a>) -> usize { ({ let f: fn(&'this fjcd_engine::Compaction<'a>) -> usize = fjcd_engine::Compaction::chars; f })(a0) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::Compaction<'a>, a1: &fjcd_engine::Scores) -> usize { ({ let f: fn(&'this fjcd_engine::Compaction<'a>, &fjcd_engine::Scores) -> usize = fjcd_engine::Compaction::unanswered; f })(a0, a1) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::Compaction<'a>) -> impl std::iter::Iterator<Item = &'this str> { fjcd_engine::Compaction::hidden(a0) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::Compaction<'a>) -> std::option::Option<fjcd_engine::Shortfall> { ({ let f: fn(&'this fjcd_engine::Compaction<'a>) -> std::option::Option<fjcd_engine::Shortfall> = fjcd_engine::Compaction::obstacle; f })(a0) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::Compaction<'a>) -> () { ({ let f: fn(&'this fjcd_engine::Compaction<'a>) -> () = fjcd_engine::Compaction::prepare; f })(a0) } };
const _: () = { fn call<'this, 'a>(a0: &'this fjcd_engine::Compaction<'a>, a1: &fjcd_engine::Scores) -> fjcd_engine::Pruned { ({ let f: fn(&'this fjcd_engine::Compaction<'a>, &fjcd_engine::Scores) -> fjcd_engine::Pruned = fjcd_engine::Compaction::prune; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {} let _ = implements::<fjcd_engine::Compaction<'static>>; };

// fjcd_engine::Pruned
const _: () = { fn build(f0: std::vec::Vec<fjcd_engine::Slot>, f1: std::vec::Vec<fjcd_engine::Decision>, f2: usize, f3: usize, f4: u64, f5: u64, f6: std::vec::Vec<u8>, f7: std::option::Option<fjcd_engine::Shortfall>) -> fjcd_engine::Pruned { fjcd_engine::Pruned { slots: f0, decisions: f1, chars_before: f2, chars_after: f3, tokens_before: f4, tokens_after: f5, map: f6, shortfall: f7 } } };
const _: () = { fn call<'r>(a0: &'r fjcd_engine::Pruned, a1: &'r [fjcd_engine::Row]) -> std::vec::Vec<&'r fjcd_engine::Row> { ({ let f: fn(&'r fjcd_engine::Pruned, &'r [fjcd_engine::Row]) -> std::vec::Vec<&'r fjcd_engine::Row> = fjcd_engine::Pruned::rows; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug>() {} let _ = implements::<fjcd_engine::Pruned>; };

// fjcd_engine::Setting
const _: () = { fn build<'a>(f0: fjcd_engine::Trigger, f1: std::option::Option<&'a str>, f2: std::option::Option<&'a fjcd_engine::Host>, f3: std::option::Option<&'a fjcd_engine::Context>, f4: std::option::Option<&'a fjcd_engine::Weights>) -> fjcd_engine::Setting<'a> { fjcd_engine::Setting { trigger: f0, instructions: f1, host: f2, context: f3, weights: f4 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default>() {} let _ = implements::<fjcd_engine::Setting<'static>>; };

// fjcd_engine::Shortfall
const _: () = { fn matches(value: fjcd_engine::Shortfall) { match value { fjcd_engine::Shortfall::NothingToCut => {  } fjcd_engine::Shortfall::TooSmall { reduction: f0, minimum: f1 } => { let _: f64 = f0; let _: f64 = f1; } fjcd_engine::Shortfall::NoRoom => {  } fjcd_engine::Shortfall::Unseen => {  } fjcd_engine::Shortfall::NewImage => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::error::Error + std::fmt::Display>() {} let _ = implements::<fjcd_engine::Shortfall>; };

// fjcd_engine::Call
const _: () = { fn read<'a>(value: &fjcd_engine::Call<'a>) { let _: &&'a fjcd_engine::ToolUse = &value.tool_use; let _: &&'a fjcd_engine::ToolResult = &value.result; let _: &usize = &value.chars; } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug>() {} let _ = implements::<fjcd_engine::Call<'static>>; };

// fjcd_engine::Action
const _: () = { fn matches(value: fjcd_engine::Action) { match value { fjcd_engine::Action::Keep => {  } fjcd_engine::Action::Shorten => {  } fjcd_engine::Action::Drop => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Action>; };

// fjcd_engine::Decision
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: fjcd_engine::Action, f3: std::option::Option<f64>, f4: std::option::Option<f64>, f5: std::option::Option<std::string::String>, f6: std::string::String, f7: std::option::Option<std::string::String>, f8: usize, f9: usize) -> fjcd_engine::Decision { fjcd_engine::Decision { tool_use_id: f0, tool: f1, action: f2, keep_call: f3, keep_result: f4, reference: f5, why: f6, target: f7, chars_before: f8, chars_after: f9 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Decision>; };

// fjcd_engine::Score
const _: () = { fn build(f0: f64, f1: f64) -> fjcd_engine::Score { fjcd_engine::Score { keep_call: f0, keep_result: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq>() {} let _ = implements::<fjcd_engine::Score>; };

// fjcd_engine::Scores
const _: () = { fn alias(value: fjcd_engine::Scores) -> std::collections::HashMap<std::string::String, fjcd_engine::Score> { value } };

// fjcd_engine::DEFAULT_BASE_URL
const _: () = { const _: &str = fjcd_engine::DEFAULT_BASE_URL; };

// fjcd_engine::Judge
const _: () = { fn matches(value: fjcd_engine::Judge) { match value { fjcd_engine::Judge::Auto => {  } fjcd_engine::Judge::Jev => {  } fjcd_engine::Judge::Local => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Judge>; };

// fjcd_engine::OnJevFailure
const _: () = { fn matches(value: fjcd_engine::OnJevFailure) { match value { fjcd_engine::OnJevFailure::Summary => {  } fjcd_engine::OnJevFailure::Local => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::OnJevFailure>; };

// fjcd_engine::OptionError
const _: () = { fn build(f0: &'static str, f1: std::string::String) -> fjcd_engine::OptionError { fjcd_engine::OptionError { option: f0, problem: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::error::Error + std::fmt::Display>() {} let _ = implements::<fjcd_engine::OptionError>; };

// fjcd_engine::Options
const _: () = { fn build(f0: std::option::Option<secrecy::SecretString>, f1: f64, f2: usize, f3: f64, f4: f64, f5: usize, f6: usize, f7: usize, f8: std::string::String, f9: std::string::String, f10: fjcd_engine::Judge, f11: fjcd_engine::OnJevFailure, f12: f64, f13: bool, f14: std::vec::Vec<std::string::String>) -> fjcd_engine::Options { fjcd_engine::Options { api_key: f0, keep_threshold: f1, preserve_recent_messages: f2, compact_at_percent: f3, min_reduction_ratio: f4, truncate_head_chars: f5, max_state_tokens: f6, max_request_tokens: f7, model: f8, base_url: f9, judge: f10, on_jev_failure: f11, keep_budget: f12, archive: f13, never_cut: f14 } } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Options) -> std::result::Result<(), fjcd_engine::OptionError> { ({ let f: fn(&'this fjcd_engine::Options) -> std::result::Result<(), fjcd_engine::OptionError> = fjcd_engine::Options::validate; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Options) -> std::option::Option<&'this str> { ({ let f: fn(&'this fjcd_engine::Options) -> std::option::Option<&'this str> = fjcd_engine::Options::key; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Options) -> bool { ({ let f: fn(&'this fjcd_engine::Options) -> bool = fjcd_engine::Options::wants_jev; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Options, a1: &str) -> std::result::Result<url::Url, fjcd_engine::OptionError> { ({ let f: fn(&'this fjcd_engine::Options, &str) -> std::result::Result<url::Url, fjcd_engine::OptionError> = fjcd_engine::Options::endpoint; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema + std::default::Default>() {} let _ = implements::<fjcd_engine::Options>; };

// fjcd_engine::Reference
const _: () = { fn read(value: &fjcd_engine::Reference) {  } };
const _: () = { fn call(a0: &fjcd_engine::ToolUse, a1: std::option::Option<&fjcd_engine::ToolResult>) -> fjcd_engine::Reference { ({ let f: fn(&fjcd_engine::ToolUse, std::option::Option<&fjcd_engine::ToolResult>) -> fjcd_engine::Reference = fjcd_engine::Reference::of_call; f })(a0, a1) } };
const _: () = { fn call(a0: &str, a1: &str) -> fjcd_engine::Reference { ({ let f: fn(&str, &str) -> fjcd_engine::Reference = fjcd_engine::Reference::of_text; f })(a0, a1) } };
const _: () = { fn call(a0: &str) -> std::option::Option<fjcd_engine::Reference> { ({ let f: fn(&str) -> std::option::Option<fjcd_engine::Reference> = fjcd_engine::Reference::parse; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + std::hash::Hash + std::cmp::PartialOrd + std::cmp::Ord + std::fmt::Display>() {} let _ = implements::<fjcd_engine::Reference>; };

// fjcd_engine::Weights
const _: () = { fn read(value: &fjcd_engine::Weights) {  } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::Serialize + serde::de::DeserializeOwned + std::default::Default>() {} let _ = implements::<fjcd_engine::Weights>; };

// fjcd_engine::Context
const _: () = { fn build(f0: std::option::Option<u64>, f1: u64, f2: std::option::Option<u64>, f3: u64) -> fjcd_engine::Context { fjcd_engine::Context { tokens: f0, window: f1, threshold: f2, overhead: f3 } } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Context, a1: f64) -> u64 { ({ let f: fn(&'this fjcd_engine::Context, f64) -> u64 = fjcd_engine::Context::trigger; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Context>; };

// fjcd_engine::Trigger
const _: () = { fn matches(value: fjcd_engine::Trigger) { match value { fjcd_engine::Trigger::Manual => {  } fjcd_engine::Trigger::Auto => {  } fjcd_engine::Trigger::Plugin => {  } fjcd_engine::Trigger::Precompute => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Trigger>; };

// fjcd_engine::Role
const _: () = { fn matches(value: fjcd_engine::Role) { match value { fjcd_engine::Role::User => {  } fjcd_engine::Role::Assistant => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Role>; };

// fjcd_engine::Row
const _: () = { fn build(f0: fjcd_engine::Role, f1: std::string::String, f2: std::vec::Vec<fjcd_engine::ToolUse>, f3: std::option::Option<std::vec::Vec<fjcd_engine::ToolResult>>, f4: serde_json::Map<std::string::String, serde_json::Value>) -> fjcd_engine::Row { fjcd_engine::Row { role: f0, text: f1, tool_uses: f2, tool_results: f3, extra: f4 } } };
const _: () = { fn call(a0: impl std::convert::Into<std::string::String>) -> fjcd_engine::Row { fjcd_engine::Row::user(a0) } };
const _: () = { fn call(a0: impl std::convert::Into<std::string::String>) -> fjcd_engine::Row { fjcd_engine::Row::assistant(a0) } };
const _: () = { fn call(a0: impl std::convert::Into<std::string::String>, a1: impl std::convert::Into<std::string::String>, a2: serde_json::Value) -> fjcd_engine::Row { fjcd_engine::Row::call(a0, a1, a2) } };
const _: () = { fn call(a0: impl std::convert::Into<std::string::String>, a1: impl std::convert::Into<std::string::String>) -> fjcd_engine::Row { fjcd_engine::Row::result(a0, a1) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Row) -> &'this [fjcd_engine::ToolResult] { ({ let f: fn(&'this fjcd_engine::Row) -> &'this [fjcd_engine::ToolResult] = fjcd_engine::Row::results; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Row) -> bool { ({ let f: fn(&'this fjcd_engine::Row) -> bool = fjcd_engine::Row::is_thinking; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::Row) -> usize { ({ let f: fn(&'this fjcd_engine::Row) -> usize = fjcd_engine::Row::chars; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema + std::convert::From<fjcd_engine::ToolResult>>() {} let _ = implements::<fjcd_engine::Row>; };

// fjcd_engine::ToolResult
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: std::option::Option<bool>, f3: serde_json::Map<std::string::String, serde_json::Value>) -> fjcd_engine::ToolResult { fjcd_engine::ToolResult { tool_use_id: f0, text: f1, is_error: f2, extra: f3 } } };
const _: () = { fn call(a0: impl std::convert::Into<std::string::String>, a1: impl std::convert::Into<std::string::String>, a2: bool) -> fjcd_engine::ToolResult { fjcd_engine::ToolResult::new(a0, a1, a2) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::ToolResult) -> bool { ({ let f: fn(&'this fjcd_engine::ToolResult) -> bool = fjcd_engine::ToolResult::failed; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::ToolResult>; };
const _: () = { fn implements<T: std::convert::From<fjcd_engine::ToolResult>>() {} let _ = implements::<fjcd_engine::Row>; };

// fjcd_engine::ToolUse
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: serde_json::Value, f3: serde_json::Map<std::string::String, serde_json::Value>) -> fjcd_engine::ToolUse { fjcd_engine::ToolUse { tool_use_id: f0, tool: f1, input: f2, extra: f3 } } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::ToolUse) -> std::option::Option<&'this str> { ({ let f: fn(&'this fjcd_engine::ToolUse) -> std::option::Option<&'this str> = fjcd_engine::ToolUse::path; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_engine::ToolUse) -> &'this str { ({ let f: fn(&'this fjcd_engine::ToolUse) -> &'this str = fjcd_engine::ToolUse::target; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::cmp::PartialEq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::ToolUse>; };

// fjcd_engine::target_of
const _: () = { fn call(a0: &serde_json::Value) -> &str { ({ let f: fn(&serde_json::Value) -> &str = fjcd_engine::target_of; f })(a0) } };

// fjcd_engine::Host
const _: () = { fn build(f0: std::string::String, f1: std::vec::Vec<fjcd_engine::Seen>) -> fjcd_engine::Host { fjcd_engine::Host { version: f0, view: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Host>; };

// fjcd_engine::ROUTINE
const _: () = { const _: &[&str] = fjcd_engine::ROUTINE; };

// fjcd_engine::Seen
const _: () = { fn matches(value: fjcd_engine::Seen) { match value { fjcd_engine::Seen::Reply { calls: f0 } => { let _: std::vec::Vec<std::string::String> = f0; } fjcd_engine::Seen::Result { id: f0, beyond: f1, media: f2 } => { let _: std::string::String = f0; let _: std::string::String = f1; let _: bool = f2; } fjcd_engine::Seen::Text { text: f0 } => { let _: std::string::String = f0; } fjcd_engine::Seen::Media => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_engine::Seen>; };

// fjcd_client::lock::acquire
const _: () = { fn call(a0: &fjcd_client::Paths) -> std::io::Result<std::option::Option<std::fs::File>> { ({ let f: fn(&fjcd_client::Paths) -> std::io::Result<std::option::Option<std::fs::File>> = fjcd_client::lock::acquire; f })(a0) } };

// fjcd_client::lock::holder
const _: () = { fn call(a0: &fjcd_client::Paths) -> std::option::Option<rustix::process::Pid> { ({ let f: fn(&fjcd_client::Paths) -> std::option::Option<rustix::process::Pid> = fjcd_client::lock::holder; f })(a0) } };

// fjcd_client::wire::openapi
const _: () = { fn call() -> serde_json::Value { ({ let f: fn() -> serde_json::Value = fjcd_client::wire::openapi; f })() } };

// fjcd_client::wire::MAX_REQUEST_BYTES
const _: () = { const _: usize = fjcd_client::wire::MAX_REQUEST_BYTES; };

// fjcd_client::wire::Refusal
const _: () = { fn build(f0: std::string::String) -> fjcd_client::wire::Refusal { fjcd_client::wire::Refusal { error: f0 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Refusal>; };

// fjcd_client::wire::Text
const _: () = { fn build(f0: std::string::String) -> fjcd_client::wire::Text { fjcd_client::wire::Text { text: f0 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Text>; };

// fjcd_client::wire::Scope
const _: () = { fn build(f0: std::option::Option<std::string::String>, f1: std::option::Option<std::string::String>, f2: std::vec::Vec<std::string::String>) -> fjcd_client::wire::Scope { fjcd_client::wire::Scope { session_id: f0, project: f1, marks: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Scope>; };

// fjcd_client::wire::RecallRequest
const _: () = { fn build(f0: std::string::String) -> fjcd_client::wire::RecallRequest { fjcd_client::wire::RecallRequest { reference: f0 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::RecallRequest>; };

// fjcd_client::wire::Recalled
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: serde_json::Value, f3: std::string::String, f4: bool, f5: std::option::Option<std::string::String>, f6: std::option::Option<std::string::String>, f7: u64) -> fjcd_client::wire::Recalled { fjcd_client::wire::Recalled { reference: f0, tool: f1, input: f2, result: f3, is_error: f4, session_id: f5, project: f6, at: f7 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Recalled>; };

// fjcd_client::wire::SearchRequest
const _: () = { fn build(f0: std::string::String, f1: fjcd_client::wire::Scope, f2: std::option::Option<usize>) -> fjcd_client::wire::SearchRequest { fjcd_client::wire::SearchRequest { query: f0, scope: f1, limit: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::SearchRequest>; };

// fjcd_client::wire::SearchAnswer
const _: () = { fn build(f0: std::vec::Vec<fjcd_client::wire::Hit>, f1: usize) -> fjcd_client::wire::SearchAnswer { fjcd_client::wire::SearchAnswer { hits: f0, total: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::SearchAnswer>; };

// fjcd_client::wire::Hit
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: std::string::String, f3: std::option::Option<std::string::String>, f4: std::option::Option<std::string::String>, f5: u64, f6: std::vec::Vec<fjcd_client::wire::MatchedLine>) -> fjcd_client::wire::Hit { fjcd_client::wire::Hit { reference: f0, tool: f1, target: f2, session_id: f3, project: f4, at: f5, lines: f6 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Hit>; };

// fjcd_client::wire::MatchedLine
const _: () = { fn build(f0: usize, f1: bool, f2: std::string::String) -> fjcd_client::wire::MatchedLine { fjcd_client::wire::MatchedLine { number: f0, in_input: f1, text: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::MatchedLine>; };

// fjcd_client::wire::ToolRequest
const _: () = { fn build(f0: fjcd_client::wire::Scope, f1: std::option::Option<std::string::String>, f2: std::option::Option<std::string::String>, f3: std::option::Option<std::string::String>, f4: bool, f5: std::option::Option<usize>) -> fjcd_client::wire::ToolRequest { fjcd_client::wire::ToolRequest { scope: f0, reference: f1, lines: f2, query: f3, input: f4, page: f5 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::ToolRequest>; };

// fjcd_client::wire::HintRequest
const _: () = { fn build(f0: std::string::String, f1: fjcd_client::wire::Scope, f2: std::vec::Vec<std::string::String>) -> fjcd_client::wire::HintRequest { fjcd_client::wire::HintRequest { prompt: f0, scope: f1, visible: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::HintRequest>; };

// fjcd_client::wire::Hint
const _: () = { fn build(f0: std::option::Option<std::string::String>, f1: std::vec::Vec<std::string::String>) -> fjcd_client::wire::Hint { fjcd_client::wire::Hint { text: f0, terms: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Hint>; };

// fjcd_client::wire::PurgeRequest
const _: () = { fn build(f0: std::option::Option<std::string::String>, f1: bool) -> fjcd_client::wire::PurgeRequest { fjcd_client::wire::PurgeRequest { session_id: f0, all: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::PurgeRequest>; };

// fjcd_client::wire::Purged
const _: () = { fn build(f0: usize, f1: u64) -> fjcd_client::wire::Purged { fjcd_client::wire::Purged { compactions: f0, bytes: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Purged>; };

// fjcd_client::wire::Messages
const _: () = { fn matches(value: fjcd_client::wire::Messages) { match value { fjcd_client::wire::Messages::Rows(f0) => { let _: std::vec::Vec<fjcd_engine::Slot> = f0; } fjcd_client::wire::Messages::Anthropic(f0) => { let _: std::vec::Vec<fjcd_engine::formats::anthropic::Message> = f0; } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Messages>; };

// fjcd_client::wire::CompactRequest
const _: () = { fn build<'a>(f0: &'a serde_json::value::RawValue, f1: std::option::Option<std::string::String>, f2: std::option::Option<std::string::String>, f3: std::option::Option<std::string::String>, f4: std::option::Option<fjcd_engine::Trigger>, f5: std::option::Option<std::string::String>, f6: std::option::Option<fjcd_engine::Options>, f7: std::option::Option<fjcd_engine::Host>, f8: std::option::Option<fjcd_engine::Context>, f9: bool, f10: std::option::Option<std::string::String>, f11: std::option::Option<u64>) -> fjcd_client::wire::CompactRequest<'a> { fjcd_client::wire::CompactRequest { messages: f0, session_id: f1, project: f2, agent_id: f3, trigger: f4, instructions: f5, options: f6, host: f7, context: f8, by_index: f9, fallback: f10, rejected: f11 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + serde::Deserialize<'static> + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::CompactRequest<'static>>; };

// fjcd_client::wire::Outcome
const _: () = { fn matches(value: fjcd_client::wire::Outcome) { match value { fjcd_client::wire::Outcome::Pruned => {  } fjcd_client::wire::Outcome::Fallback => {  } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::cmp::PartialEq + std::cmp::Eq + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Outcome>; };

// fjcd_client::wire::CompactAnswer
const _: () = { fn build(f0: fjcd_client::wire::Outcome, f1: std::string::String, f2: fjcd_engine::Judge, f3: std::option::Option<std::string::String>, f4: std::option::Option<fjcd_client::wire::Messages>, f5: std::option::Option<std::string::String>, f6: std::vec::Vec<std::string::String>, f7: std::vec::Vec<fjcd_engine::Decision>, f8: fjcd_client::wire::Stats, f9: std::vec::Vec<u8>, f10: std::option::Option<u64>) -> fjcd_client::wire::CompactAnswer { fjcd_client::wire::CompactAnswer { outcome: f0, toast: f1, judge: f2, reason: f3, messages: f4, notice: f5, routine: f6, decisions: f7, stats: f8, map: f9, id: f10 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::CompactAnswer>; };

// fjcd_client::wire::Stats
const _: () = { fn build(f0: usize, f1: usize, f2: usize, f3: usize, f4: u64, f5: u64, f6: usize, f7: u64, f8: usize) -> fjcd_client::wire::Stats { fjcd_client::wire::Stats { chars_before: f0, chars_after: f1, messages_before: f2, messages_after: f3, tokens_before: f4, tokens_after: f5, jev_requests: f6, jev_tokens: f7, judged_locally: f8 } } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::wire::Stats) -> f64 { ({ let f: fn(&'this fjcd_client::wire::Stats) -> f64 = fjcd_client::wire::Stats::reduction; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Stats>; };

// fjcd_client::wire::TurnRequest
const _: () = { fn build(f0: std::string::String, f1: std::option::Option<std::string::String>, f2: fjcd_engine::Context, f3: bool, f4: std::option::Option<fjcd_engine::Options>) -> fjcd_client::wire::TurnRequest { fjcd_client::wire::TurnRequest { session_id: f0, project: f1, context: f2, passive: f3, options: f4 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::TurnRequest>; };

// fjcd_client::wire::TurnAnswer
const _: () = { fn build(f0: bool, f1: fjcd_client::wire::Session) -> fjcd_client::wire::TurnAnswer { fjcd_client::wire::TurnAnswer { compact: f0, session: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::TurnAnswer>; };

// fjcd_client::wire::DOLLARS_PER_JEV_TOKEN
const _: () = { const _: f64 = fjcd_client::wire::DOLLARS_PER_JEV_TOKEN; };

// fjcd_client::wire::Health
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: u32, f3: usize, f4: std::string::String, f5: bool, f6: u64) -> fjcd_client::wire::Health { fjcd_client::wire::Health { status: f0, version: f1, pid: f2, jobs: f3, executable: f4, managed: f5, uptime_seconds: f6 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Health>; };

// fjcd_client::wire::Hello
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: bool, f3: fjcd_engine::Judge) -> fjcd_client::wire::Hello { fjcd_client::wire::Hello { plugin_version: f0, host_version: f1, has_key: f2, judge: f3 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Hello>; };

// fjcd_client::wire::Heard
const _: () = { fn build(f0: u64, f1: fjcd_client::wire::Hello) -> fjcd_client::wire::Heard { fjcd_client::wire::Heard { at: f0, hello: f1 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Heard>; };

// fjcd_client::wire::Status
const _: () = { fn build(f0: fjcd_client::wire::Health, f1: std::option::Option<fjcd_client::wire::Heard>, f2: std::vec::Vec<fjcd_client::wire::Session>, f3: std::vec::Vec<fjcd_client::wire::Summary>, f4: fjcd_client::wire::Totals, f5: fjcd_client::wire::StoreStatus) -> fjcd_client::wire::Status { fjcd_client::wire::Status { daemon: f0, plugin: f1, sessions: f2, compactions: f3, totals: f4, store: f5 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Status>; };

// fjcd_client::wire::Session
const _: () = { fn build(f0: std::string::String, f1: std::option::Option<std::string::String>, f2: u64, f3: bool, f4: u64, f5: u64, f6: std::option::Option<u64>, f7: std::option::Option<u64>, f8: u64) -> fjcd_client::wire::Session { fjcd_client::wire::Session { session_id: f0, project: f1, tokens: f2, estimated: f3, window: f4, trigger: f5, growth_per_turn: f6, turns_left: f7, idle_seconds: f8 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Session>; };

// fjcd_client::wire::Summary
const _: () = { fn build(f0: u64, f1: u64, f2: std::option::Option<std::string::String>, f3: std::option::Option<std::string::String>, f4: std::option::Option<std::string::String>, f5: fjcd_engine::Trigger, f6: fjcd_client::wire::Outcome, f7: fjcd_engine::Judge, f8: std::option::Option<std::string::String>, f9: u64, f10: fjcd_client::wire::Stats) -> fjcd_client::wire::Summary { fjcd_client::wire::Summary { id: f0, at: f1, session_id: f2, project: f3, agent_id: f4, trigger: f5, outcome: f6, judge: f7, reason: f8, millis: f9, stats: f10 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Summary>; };

// fjcd_client::wire::Report
const _: () = { fn build(f0: fjcd_client::wire::Summary, f1: std::vec::Vec<fjcd_engine::Decision>, f2: std::vec::Vec<u8>) -> fjcd_client::wire::Report { fjcd_client::wire::Report { summary: f0, decisions: f1, map: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Report>; };

// fjcd_client::wire::Totals
const _: () = { fn build(f0: u64, f1: u64, f2: u64, f3: u64, f4: f64) -> fjcd_client::wire::Totals { fjcd_client::wire::Totals { compactions: f0, summaries_avoided: f1, tokens_freed: f2, jev_tokens: f3, jev_dollars: f4 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::Totals>; };

// fjcd_client::wire::StoreStatus
const _: () = { fn build(f0: u64, f1: u64, f2: u64, f3: std::option::Option<std::string::String>) -> fjcd_client::wire::StoreStatus { fjcd_client::wire::StoreStatus { archive_bytes: f0, max_bytes: f1, max_days: f2, problem: f3 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned + schemars::JsonSchema>() {} let _ = implements::<fjcd_client::wire::StoreStatus>; };

// fjcd_client::Probe
const _: () = { fn matches(value: fjcd_client::Probe) { match value { fjcd_client::Probe::Ready(f0) => { let _: fjcd_client::wire::Health = f0; } fjcd_client::Probe::Outdated(f0) => { let _: fjcd_client::wire::Health = f0; } fjcd_client::Probe::Unreachable(f0) => { let _: fjcd_client::Error = f0; } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::fmt::Debug>() {} let _ = implements::<fjcd_client::Probe>; };

// fjcd_client::Paths
const _: () = { fn build(f0: std::option::Option<std::path::PathBuf>, f1: std::path::PathBuf) -> fjcd_client::Paths { fjcd_client::Paths { home: f0, state: f1 } } };
const _: () = { fn call() -> std::result::Result<fjcd_client::Paths, fjcd_client::Error> { ({ let f: fn() -> std::result::Result<fjcd_client::Paths, fjcd_client::Error> = fjcd_client::Paths::from_env; f })() } };
const _: () = { fn call(a0: &std::path::Path) -> std::path::PathBuf { ({ let f: fn(&std::path::Path) -> std::path::PathBuf = fjcd_client::Paths::default_state; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::result::Result<std::path::PathBuf, fjcd_client::Error> { ({ let f: fn(&'this fjcd_client::Paths) -> std::result::Result<std::path::PathBuf, fjcd_client::Error> = fjcd_client::Paths::socket; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::path::PathBuf { ({ let f: fn(&'this fjcd_client::Paths) -> std::path::PathBuf = fjcd_client::Paths::lock; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::path::PathBuf { ({ let f: fn(&'this fjcd_client::Paths) -> std::path::PathBuf = fjcd_client::Paths::log; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::path::PathBuf { ({ let f: fn(&'this fjcd_client::Paths) -> std::path::PathBuf = fjcd_client::Paths::index; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::path::PathBuf { ({ let f: fn(&'this fjcd_client::Paths) -> std::path::PathBuf = fjcd_client::Paths::archive; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> [std::path::PathBuf; 5] { ({ let f: fn(&'this fjcd_client::Paths) -> [std::path::PathBuf; 5] = fjcd_client::Paths::stored; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::path::PathBuf { ({ let f: fn(&'this fjcd_client::Paths) -> std::path::PathBuf = fjcd_client::Paths::install_record; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::option::Option<std::path::PathBuf> { ({ let f: fn(&'this fjcd_client::Paths) -> std::option::Option<std::path::PathBuf> = fjcd_client::Paths::config; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Paths) -> std::io::Result<()> { ({ let f: fn(&'this fjcd_client::Paths) -> std::io::Result<()> = fjcd_client::Paths::create_state; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug>() {} let _ = implements::<fjcd_client::Paths>; };

// fjcd_client::Client
const _: () = { fn build(f0: fjcd_client::Paths) -> fjcd_client::Client { fjcd_client::Client { paths: f0 } } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Client) -> fjcd_client::Probe { ({ let f: fn(&'this fjcd_client::Client) -> fjcd_client::Probe = fjcd_client::Client::probe; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Client) -> std::result::Result<(), fjcd_client::Error> { ({ let f: fn(&'this fjcd_client::Client) -> std::result::Result<(), fjcd_client::Error> = fjcd_client::Client::ensure_running; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Client) -> std::result::Result<bool, fjcd_client::Error> { ({ let f: fn(&'this fjcd_client::Client) -> std::result::Result<bool, fjcd_client::Error> = fjcd_client::Client::stop; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Client) -> bool { ({ let f: fn(&'this fjcd_client::Client) -> bool = fjcd_client::Client::kill; f })(a0) } };
const _: () = { fn call() -> std::result::Result<fjcd_client::Client, fjcd_client::Error> { ({ let f: fn() -> std::result::Result<fjcd_client::Client, fjcd_client::Error> = fjcd_client::Client::from_env; f })() } };
const _: () = { fn call<'this, T: serde::de::DeserializeOwned>(a0: &'this fjcd_client::Client, a1: &str) -> std::result::Result<T, fjcd_client::Error> { ({ let f: fn(&'this fjcd_client::Client, &str) -> std::result::Result<T, fjcd_client::Error> = fjcd_client::Client::get; f })(a0, a1) } };
const _: () = { fn call<'this, T: serde::de::DeserializeOwned>(a0: &'this fjcd_client::Client, a1: &str, a2: &impl serde::Serialize) -> std::result::Result<T, fjcd_client::Error> { fjcd_client::Client::post(a0, a1, a2) } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Client, a1: &str, a2: std::option::Option<bytes::Bytes>, a3: std::time::Duration) -> std::result::Result<fjcd_client::Response, fjcd_client::Error> { ({ let f: fn(&'this fjcd_client::Client, &str, std::option::Option<bytes::Bytes>, std::time::Duration) -> std::result::Result<fjcd_client::Response, fjcd_client::Error> = fjcd_client::Client::send; f })(a0, a1, a2, a3) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug>() {} let _ = implements::<fjcd_client::Client>; };

// fjcd_client::Error
const _: () = { fn matches(value: fjcd_client::Error) { match value { fjcd_client::Error::NoHome => {  } fjcd_client::Error::PathTooLong(f0) => { let _: std::path::PathBuf = f0; } fjcd_client::Error::TooLarge => {  } fjcd_client::Error::NotRunning => {  } fjcd_client::Error::Hung => {  } fjcd_client::Error::Dropped => {  } fjcd_client::Error::Start(f0) => { let _: std::string::String = f0; } fjcd_client::Error::Refused(f0) => { let _: std::string::String = f0; } fjcd_client::Error::Garbled(f0) => { let _: serde_json::Error = f0; } fjcd_client::Error::Io(f0) => { let _: std::io::Error = f0; } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::fmt::Debug + std::error::Error + std::fmt::Display + std::convert::From<std::io::Error>>() {} let _ = implements::<fjcd_client::Error>; };

// fjcd_client::Response
const _: () = { fn build(f0: u16, f1: bytes::Bytes) -> fjcd_client::Response { fjcd_client::Response { status: f0, body: f1 } } };
const _: () = { fn call<'this>(a0: &'this fjcd_client::Response) -> std::result::Result<&'this [u8], fjcd_client::Error> { ({ let f: fn(&'this fjcd_client::Response) -> std::result::Result<&'this [u8], fjcd_client::Error> = fjcd_client::Response::success; f })(a0) } };
const _: () = { fn call<'this, T: serde::de::DeserializeOwned>(a0: &'this fjcd_client::Response) -> std::result::Result<T, fjcd_client::Error> { ({ let f: fn(&'this fjcd_client::Response) -> std::result::Result<T, fjcd_client::Error> = fjcd_client::Response::json; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug>() {} let _ = implements::<fjcd_client::Response>; };

// fjcd_client::VERSION
const _: () = { const _: &str = fjcd_client::VERSION; };

// fjcd_client::is_older
const _: () = { fn call(a0: &str, a1: &str) -> bool { ({ let f: fn(&str, &str) -> bool = fjcd_client::is_older; f })(a0, a1) } };

// fjcd_daemon::Config
const _: () = { fn build(f0: bool, f1: u64, f2: u64, f3: std::option::Option<url::Url>, f4: std::option::Option<std::path::PathBuf>, f5: u64, f6: u64, f7: tracing::Level) -> fjcd_daemon::Config { fjcd_daemon::Config { archive: f0, retention_days: f1, retention_mib: f2, proxy: f3, extra_ca: f4, jev_deadline_seconds: f5, jev_parallel_requests: f6, log_level: f7 } } };
const _: () = { fn call(a0: &fjcd_client::Paths) -> std::result::Result<fjcd_daemon::Config, fjcd_daemon::ConfigError> { ({ let f: fn(&fjcd_client::Paths) -> std::result::Result<fjcd_daemon::Config, fjcd_daemon::ConfigError> = fjcd_daemon::Config::load; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_daemon::Config) -> u64 { ({ let f: fn(&'this fjcd_daemon::Config) -> u64 = fjcd_daemon::Config::retention_bytes; f })(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::de::DeserializeOwned + std::default::Default>() {} let _ = implements::<fjcd_daemon::Config>; };

// fjcd_daemon::ConfigError
const _: () = { fn matches(value: fjcd_daemon::ConfigError) { match value { fjcd_daemon::ConfigError::Unreadable { file: f0, cause: f1 } => { let _: std::path::PathBuf = f0; let _: std::io::Error = f1; } fjcd_daemon::ConfigError::Mistake { file: f0, line: f1, problem: f2 } => { let _: std::path::PathBuf = f0; let _: usize = f1; let _: std::string::String = f2; } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::fmt::Debug + std::error::Error + std::fmt::Display>() {} let _ = implements::<fjcd_daemon::ConfigError>; };

// fjcd_daemon::Jev
const _: () = { fn read(value: &fjcd_daemon::Jev) {  } };
const _: () = { fn call(a0: &fjcd_daemon::Config) -> fjcd_daemon::Jev { ({ let f: fn(&fjcd_daemon::Config) -> fjcd_daemon::Jev = fjcd_daemon::Jev::new; f })(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_daemon::Jev, a1: &fjcd_engine::Compaction<'_>, a2: &fjcd_engine::Options) -> std::result::Result<fjcd_daemon::Verdict, fjcd_daemon::JevError> { ({ let f: fn(&'this fjcd_daemon::Jev, &fjcd_engine::Compaction<'_>, &fjcd_engine::Options) -> std::result::Result<fjcd_daemon::Verdict, fjcd_daemon::JevError> = fjcd_daemon::Jev::judge; f })(a0, a1, a2) } };
const _: () = { fn call<'this>(a0: &'this fjcd_daemon::Jev, a1: &fjcd_engine::Options) -> std::result::Result<(), fjcd_daemon::JevError> { ({ let f: fn(&'this fjcd_daemon::Jev, &fjcd_engine::Options) -> std::result::Result<(), fjcd_daemon::JevError> = fjcd_daemon::Jev::check; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::ops::Drop>() {} let _ = implements::<fjcd_daemon::Jev>; };

// fjcd_daemon::JevError
const _: () = { fn matches(value: fjcd_daemon::JevError) { match value { fjcd_daemon::JevError::NoKey => {  } fjcd_daemon::JevError::GarbledKey => {  } fjcd_daemon::JevError::WrongKey(f0) => { let _: u16 = f0; } fjcd_daemon::JevError::NoCredit => {  } fjcd_daemon::JevError::Firewall => {  } fjcd_daemon::JevError::Usage => {  } fjcd_daemon::JevError::Overflow => {  } fjcd_daemon::JevError::BodyTooLarge => {  } fjcd_daemon::JevError::Encoding => {  } fjcd_daemon::JevError::Invalid => {  } fjcd_daemon::JevError::Redirect(f0) => { let _: u16 = f0; } fjcd_daemon::JevError::Busy { status: f0, retry_after: f1 } => { let _: u16 = f0; let _: std::option::Option<std::time::Duration> = f1; } fjcd_daemon::JevError::Status(f0) => { let _: u16 = f0; } fjcd_daemon::JevError::NotJev => {  } fjcd_daemon::JevError::Unreachable(f0) => { let _: std::string::String = f0; } fjcd_daemon::JevError::TimedOut(f0) => { let _: std::time::Duration = f0; } fjcd_daemon::JevError::Setup(f0) => { let _: std::string::String = f0; } fjcd_daemon::JevError::Cancelled => {  } fjcd_daemon::JevError::Malformed(f0) => { let _: fjcd_engine::jev::Malformed = f0; } fjcd_daemon::JevError::Unfittable(f0) => { let _: fjcd_engine::jev::Unfittable = f0; } fjcd_daemon::JevError::Option(f0) => { let _: fjcd_engine::OptionError = f0; } } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::error::Error + std::fmt::Display + std::convert::From<fjcd_engine::jev::Malformed> + std::convert::From<fjcd_engine::jev::Unfittable> + std::convert::From<fjcd_engine::OptionError>>() {} let _ = implements::<fjcd_daemon::JevError>; };

// fjcd_daemon::Verdict
const _: () = { fn build(f0: fjcd_engine::Scores, f1: usize, f2: u64) -> fjcd_daemon::Verdict { fjcd_daemon::Verdict { scores: f0, requests: f1, input_tokens: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::default::Default>() {} let _ = implements::<fjcd_daemon::Verdict>; };

// fjcd_daemon::preview
const _: () = { fn call(a0: fjcd_engine::formats::Input, a1: &fjcd_engine::Options, a2: &fjcd_daemon::Jev) -> std::result::Result<fjcd_client::wire::CompactAnswer, fjcd_engine::OptionError> { ({ let f: fn(fjcd_engine::formats::Input, &fjcd_engine::Options, &fjcd_daemon::Jev) -> std::result::Result<fjcd_client::wire::CompactAnswer, fjcd_engine::OptionError> = fjcd_daemon::preview; f })(a0, a1, a2) } };

// fjcd_daemon::AlreadyRunning
const _: () = { fn build() -> fjcd_daemon::AlreadyRunning { fjcd_daemon::AlreadyRunning {  } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Debug + std::error::Error + std::fmt::Display>() {} let _ = implements::<fjcd_daemon::AlreadyRunning>; };

// fjcd_daemon::Mode
const _: () = { fn build(f0: bool, f1: bool, f2: bool) -> fjcd_daemon::Mode { fjcd_daemon::Mode { detached: f0, managed: f1, log_to_file: f2 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::marker::Copy + std::fmt::Debug + std::default::Default>() {} let _ = implements::<fjcd_daemon::Mode>; };

// fjcd_daemon::serve
const _: () = { fn call(a0: &fjcd_client::Paths, a1: fjcd_daemon::Mode) -> anyhow::Result<()> { ({ let f: fn(&fjcd_client::Paths, fjcd_daemon::Mode) -> anyhow::Result<()> = fjcd_daemon::serve; f })(a0, a1) } };

// fjcd_daemon::pack::Digest
const _: () = { fn alias(value: fjcd_daemon::pack::Digest) -> u128 { value } };

// fjcd_daemon::pack::digest
const _: () = { fn call(a0: &str) -> fjcd_daemon::pack::Digest { ({ let f: fn(&str) -> fjcd_daemon::pack::Digest = fjcd_daemon::pack::digest; f })(a0) } };

// fjcd_daemon::pack::Origin
const _: () = { fn build(f0: u64, f1: std::option::Option<std::string::String>, f2: std::option::Option<std::string::String>, f3: std::vec::Vec<std::string::String>) -> fjcd_daemon::pack::Origin { fjcd_daemon::pack::Origin { at: f0, session_id: f1, project: f2, ancestors: f3 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned>() {} let _ = implements::<fjcd_daemon::pack::Origin>; };

// fjcd_daemon::pack::Entry
const _: () = { fn build(f0: std::string::String, f1: std::string::String, f2: bool, f3: std::option::Option<fjcd_daemon::pack::Digest>, f4: fjcd_daemon::pack::Digest) -> fjcd_daemon::pack::Entry { fjcd_daemon::pack::Entry { reference: f0, tool: f1, is_error: f2, input: f3, result: f4 } } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned>() {} let _ = implements::<fjcd_daemon::pack::Entry>; };

// fjcd_daemon::pack::Header
const _: () = { fn read(value: &fjcd_daemon::pack::Header) { let _: &fjcd_daemon::pack::Origin = &value.origin; let _: &std::vec::Vec<fjcd_daemon::pack::Digest> = &value.marks; let _: &std::vec::Vec<fjcd_daemon::pack::Entry> = &value.entries; } };
const _: () = { fn call(a0: fjcd_daemon::pack::Origin, a1: std::vec::Vec<fjcd_daemon::pack::Digest>, a2: std::vec::Vec<fjcd_daemon::pack::Entry>) -> fjcd_daemon::pack::Header { ({ let f: fn(fjcd_daemon::pack::Origin, std::vec::Vec<fjcd_daemon::pack::Digest>, std::vec::Vec<fjcd_daemon::pack::Entry>) -> fjcd_daemon::pack::Header = fjcd_daemon::pack::Header::new; f })(a0, a1, a2) } };
const _: () = { fn call<'this>(a0: &'this fjcd_daemon::pack::Header) -> impl std::iter::Iterator<Item = (fjcd_daemon::pack::Digest, usize,)> { fjcd_daemon::pack::Header::held(a0) } };
const _: () = { fn call<'this>(a0: &'this fjcd_daemon::pack::Header) -> impl std::iter::Iterator<Item = fjcd_daemon::pack::Digest> { fjcd_daemon::pack::Header::named(a0) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::clone::Clone + std::fmt::Debug + std::default::Default + serde::Serialize + serde::de::DeserializeOwned>() {} let _ = implements::<fjcd_daemon::pack::Header>; };

// fjcd_daemon::pack::write
const _: () = { fn call(a0: &mut fjcd_daemon::pack::Header, a1: &fjcd_client::wire::Report, a2: &[(fjcd_daemon::pack::Digest, &str,)]) -> std::io::Result<std::vec::Vec<u8>> { ({ let f: fn(&mut fjcd_daemon::pack::Header, &fjcd_client::wire::Report, &[(fjcd_daemon::pack::Digest, &str,)]) -> std::io::Result<std::vec::Vec<u8>> = fjcd_daemon::pack::write; f })(a0, a1, a2) } };

// fjcd_daemon::pack::Pack
const _: () = { fn read<R>(value: &fjcd_daemon::pack::Pack<R>) { let _: &fjcd_daemon::pack::Header = &value.header; } };
const _: () = { fn call<R: std::io::Read + std::io::Seek>(a0: R) -> std::io::Result<fjcd_daemon::pack::Pack<R>> { ({ let f: fn(R) -> std::io::Result<fjcd_daemon::pack::Pack<R>> = fjcd_daemon::pack::Pack::read; f })(a0) } };
const _: () = { fn call<'this, R: std::io::Read + std::io::Seek>(a0: &'this mut fjcd_daemon::pack::Pack<R>) -> std::io::Result<fjcd_client::wire::Report> { ({ let f: fn(&'this mut fjcd_daemon::pack::Pack<R>) -> std::io::Result<fjcd_client::wire::Report> = fjcd_daemon::pack::Pack::report; f })(a0) } };
const _: () = { fn call<'this, R: std::io::Read + std::io::Seek>(a0: &'this mut fjcd_daemon::pack::Pack<R>, a1: fjcd_daemon::pack::Digest) -> std::io::Result<std::option::Option<std::string::String>> { ({ let f: fn(&'this mut fjcd_daemon::pack::Pack<R>, fjcd_daemon::pack::Digest) -> std::io::Result<std::option::Option<std::string::String>> = fjcd_daemon::pack::Pack::text; f })(a0, a1) } };
const _: () = { fn implements<T: std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {} let _ = implements::<fjcd_daemon::pack::Pack<std::fs::File>>; };
