//! A call as lines that a person can read.

use serde_json::Value;

/// Each field of the input under its name, and then the result. Every line ends in a line break.
pub fn call_text(input: &Value, result: &str) -> String {
    let mut text = String::new();
    let mut add = |part: &str| {
        text += part;
        if !part.is_empty() && !part.ends_with('\n') {
            text.push('\n');
        }
    };
    match input {
        Value::Object(fields) => {
            for (name, value) in fields {
                add(&match value {
                    Value::String(lines) if lines.contains('\n') => format!("{name}:\n{lines}"),
                    Value::String(line) => format!("{name}: {line}"),
                    other => format!("{name}: {other}"),
                });
            }
        }
        Value::Null => {}
        other => add(&other.to_string()),
    }
    add("result:");
    add(result);
    text
}
