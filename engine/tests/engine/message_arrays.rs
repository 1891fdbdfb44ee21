//! Particular message arrays, and the shapes that are refused.

use fjcd_engine::formats::{self, requests, transcript};
use fjcd_engine::{Compaction, Options, Setting};
use serde_json::{Value, json};

use crate::support::*;

fn user(content: Value) -> Value {
    json!({"role": "user", "content": content})
}

fn assistant(content: Value) -> Value {
    json!({"role": "assistant", "content": content})
}

fn call(id: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "ls"}})
}

fn result(id: &str, content: Value) -> Value {
    json!({"type": "tool_result", "tool_use_id": id, "content": content})
}

fn error_of(text: &str) -> String {
    formats::read(text).unwrap_err().to_string()
}

#[test]
fn plain_text_comes_back_as_it_is_in_either_shape() {
    for role in ["system", "developer"] {
        let array = json!([{"role": role, "content": "Be brief."}, user(json!("Hi")), assistant(json!("Hello"))]);
        let input = formats::read(&array.to_string()).unwrap();
        assert_eq!(json!(input.array.unwrap().pruned(&input.rows, &prune(&input.rows).pruned.slots)), array);
    }
}

#[test]
fn calls_with_one_id_in_one_reply_are_answered_in_order() {
    let results = json!([result("", json!("first")), result("", json!("second"))]);
    let array = json!([user(json!("Go.")), assistant(json!([call(""), call("")])), user(results)]);
    let rows = formats::read(&array.to_string()).unwrap().rows;
    let answers = rows.iter().flat_map(|row| &row.tool_uses).map(|call| result_in(&rows, &call.tool_use_id));
    assert_eq!(answers.collect::<Vec<_>>(), [Some("first"), Some("second")]);
}

#[test]
fn the_address_of_a_linked_image_is_text_that_can_be_archived() {
    let image = json!({"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}});
    let array = json!([assistant(json!([call("a")])), user(json!([result("a", json!([image]))]))]);
    assert!(result_in(&formats::read(&array.to_string()).unwrap().rows, "a").unwrap().contains("example.com/a.png"));
}

#[test]
fn a_document_in_a_prompt_is_weighed_and_can_be_archived() {
    let document = json!({"type": "document", "source": {"type": "text", "data": filler("spec", 100)}});
    let rows = formats::read(&json!([user(json!([document]))]).to_string()).unwrap().rows;
    let options = Options::default();
    let compaction = Compaction::new(&rows, &options, Setting::default()).unwrap();
    assert!(compaction.chars() > filler("spec", 100).len());
    assert_eq!(compaction.hidden().collect::<Vec<_>>(), [document.to_string()]);
}

#[test]
fn a_system_message_after_every_result_does_not_stand_in_the_way_of_a_prune() {
    let step = |at: usize| {
        let id = format!("t{at}");
        [
            assistant(json!([{"type": "text", "text": "Next."}, call(&id)])),
            user(json!([result(&id, json!(filler(&id, 100)))])),
            json!({"role": "system", "content": "Be brief.", "clear_at": "next_user_message"}),
        ]
    };
    let array: Vec<Value> = [user(json!("Go."))].into_iter().chain((0..30).flat_map(step)).collect();
    let input = formats::read(&json!(array).to_string()).unwrap();
    let pruned = prune(&input.rows).pruned;
    assert_eq!(pruned.shortfall, None);
    assert_eq!(input.array.unwrap().pruned(&input.rows, &pruned.slots).len(), array.len());
}

#[test]
fn a_summary_of_the_oldest_part_takes_along_what_cannot_do_without_it() {
    let server_call = json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}});
    let server_result = json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []});
    let cited = json!({"type": "text", "text": "So.", "citations": [{"search_result_index": 0}]});
    let text = json!({"type": "text", "text": "So."});
    for (opening, content, next, summarised) in [
        (&text, json!("ok"), &text, 3),
        (&server_call, json!("ok"), &server_result, 5),
        (&text, json!([{"type": "search_result"}]), &cited, 5),
    ] {
        let array = json!([
            user(json!("Go.")),
            assistant(json!([opening, call("a")])),
            user(json!([result("a", content)])),
            assistant(json!([next, call("b")])),
            user(json!([result("b", json!("ok"))])),
            assistant(json!("Done.")),
        ]);
        let messages = formats::read(&array.to_string()).unwrap().array.unwrap();
        assert_eq!(messages.count_before(4), Some(summarised));
    }
}

#[test]
fn another_shape_is_refused_by_name_wherever_it_starts() {
    for (item, name) in [
        (json!({"type": "function_call", "call_id": "c", "name": "ls", "arguments": "{}"}), "OpenAI Responses"),
        (json!({"type": "function_call_output", "call_id": "c", "output": "a"}), "OpenAI Responses"),
        (assistant(json!([{"type": "output_text", "text": "Hi"}])), "OpenAI Responses"),
        (json!({"role": "assistant", "content": null, "function_call": {"name": "ls"}}), "legacy function_call"),
        (json!({"role": "function", "name": "ls", "content": "a"}), "legacy function_call"),
        (json!({"role": "user", "parts": [{"functionResponse": {"name": "ls"}}]}), "Gemini"),
        (json!({"role": "model", "parts": [{"text": "Hi"}]}), "Gemini"),
        (assistant(json!([{"type": "tool-call", "toolCallId": "c", "toolName": "ls"}])), "Vercel AI SDK"),
        (json!({"role": "assistant", "parts": [{"type": "tool-ls", "toolCallId": "c"}]}), "Vercel AI SDK"),
        (json!({"type": "ai", "data": {"content": "Hi"}}), "LangChain"),
        (json!({"lc": 1, "type": "constructor", "id": ["AIMessage"], "kwargs": {}}), "LangChain"),
        (json!({"role": "assistant", "content": "", "tool_calls": [{"id": "c", "args": {}}]}), "LangChain"),
        (json!({"info": {"role": "user"}, "parts": [{"type": "text", "text": "Hi"}]}), "OpenCode"),
        (assistant(json!([{"type": "toolCall", "id": "c", "name": "ls"}])), "pi's in-memory messages"),
        (json!({"role": "toolResult", "toolCallId": "c", "content": []}), "pi's in-memory messages"),
        (json!({"type": "message", "id": "a", "parentId": null, "message": {}}), "pi's session entries"),
        (assistant(json!([{"toolUse": {"toolUseId": "c", "name": "ls"}}])), "Bedrock"),
        (json!({"type": "response_item", "payload": {"type": "message"}}), "Codex rollout"),
        (json!({"role": "assistant", "content": "", "toolCalls": [{"id": "c"}]}), "camel case"),
    ] {
        let (plain, row) = (user(json!("Hi")), json!({"role": "user", "text": "Hi"}));
        for (text, place) in [
            (json!([item]).to_string(), "messages[0]"),
            (json!([plain, plain, item]).to_string(), "messages[2]"),
            (json!([row, item]).to_string(), "messages[1]"),
            (format!("{:#}", json!({"info": {}, "messages": [plain, item]})), "messages[1]"),
            (format!("{:#}", json!({"contents": [plain, item]})), "it has"),
            (format!("{item}\n{item}\n"), "it has"),
        ] {
            let error = error_of(&text);
            assert!(error.starts_with(place) && error.contains(name), "{text}: {error}");
        }
    }
}

#[test]
fn a_replay_refuses_another_hosts_file_too() {
    let rollout = format!("{}\n", json!({"type": "session_meta", "payload": {"id": "a"}}));
    assert!(transcript::histories(&rollout).unwrap_err().to_string().contains("Codex rollout"));
    assert!(requests::read(&rollout).unwrap_err().to_string().contains("Codex rollout"));
}

#[test]
fn a_mixed_or_faulty_array_names_the_message() {
    let row = json!({"role": "user", "text": "Hi"});
    let answer = json!({"role": "tool", "tool_call_id": "a", "content": "x"});
    for (input, cause) in [
        (json!([assistant(json!([call("a")])), answer]), "mixes two shapes: messages[0] is an Anthropic message"),
        (json!([row, answer]), "mixes two shapes: messages[0] is a row and messages[1] a message"),
        (json!([row, {"role": "assistant", "text": "", "tool_calls": [{}]}]), "mixes two shapes: messages[1] has"),
        (json!([user(json!("Hi")), row]), "mixes two shapes: messages[1] has a row's fields"),
        (json!([{"role": "tool", "content": "x"}]), "messages[0]: a tool message needs a tool_call_id"),
        (json!([{"role": "assistant", "tool_calls": [{"id": "a"}]}]), "messages[0]: a tool call needs"),
        (json!([{"role": "assistant", "content": "", "tool_calls": {}}]), "messages[0]: tool_calls must be an array"),
        (json!([user(json!([call("a")]))]), "messages[0]: a tool_use belongs in an assistant message"),
        (json!([user(json!([{"call": 1}]))]), "messages[0]: a content block needs a type"),
        (user(json!("Hi")), "make one array of them"),
        (json!({"type": "log", "level": "info"}), "no line is a message"),
    ] {
        let error = error_of(&input.to_string());
        assert!(error.contains(cause), "{input}: {error}");
    }
}

#[test]
fn a_signed_call_stays_with_the_calls_beside_it() {
    let step = |at: usize| {
        let call = |id: &str| json!({"id": id, "type": "function", "function": {"name": "search", "arguments": "{}"}});
        let result =
            |id: &str| json!({"role": "tool", "tool_call_id": id, "content": filler(&format!("{id}{at}"), 100)});
        let mut signed = call("a");
        signed["extra_content"] = json!({"google": {"thought_signature": "c2ln"}});
        [json!({"role": "assistant", "content": null, "tool_calls": [signed, call("b")]}), result("a"), result("b")]
    };
    let array: Vec<Value> = [user(json!("Go."))].into_iter().chain((0..30).flat_map(step)).collect();
    let input = formats::read(&json!(array).to_string()).unwrap();
    let after = json!(input.array.unwrap().pruned(&input.rows, &prune(&input.rows).pruned.slots));
    let replies: Vec<&Value> = after.as_array().unwrap().iter().filter(|it| it["role"] == "assistant").collect();
    assert_eq!(replies.len(), 30);
    assert!(replies.iter().all(|reply| reply["tool_calls"][0]["extra_content"].is_object()));
    assert!(replies.iter().any(|reply| reply["tool_calls"][1].is_null()), "the others can still go");
}

#[test]
fn calls_in_blocks_of_an_unknown_type_are_refused() {
    let with = |kind: &str| json!([user(json!("Go.")), assistant(json!([{"type": kind, "id": "1"}]))]).to_string();
    for kind in ["toolRequest", "toolUseBlock", "functionCall"] {
        assert!(error_of(&with(kind)).contains(&format!("messages[1] has the shape of messages with `{kind}` blocks")));
    }
    for kind in ["server_tool_use", "something_new"] {
        assert!(formats::read(&with(kind)).is_ok(), "{kind}");
    }
}
