//! Reads descriptions of tools from the files that people give to a command.

use std::path::Path;

use anyhow::Result;
use fjcd_engine::formats::json;
use fjcd_engine::hosts::Tools;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::input;
use crate::output::hinted;

const EXAMPLE: &str = r#"tools are described as in {"open_doc": {"kind": "read", "path": "doc"}}"#;

/// From a file that holds only descriptions.
pub fn read(file: &Path) -> Result<Tools> {
    let contents = input::read(file)?;
    let text = contents.text();
    let name = input::name(file);
    // A request's list is ignored, but a file that was named for its descriptions has to hold some.
    if text.trim_start().starts_with('[') {
        return Err(hinted(format!("cannot use {name}: it is a list, and not an object"), EXAMPLE));
    }
    json::parse(&text).map_err(|error| hinted(format!("cannot use {name}: {error}"), EXAMPLE))
}

/// The `tools` beside a file's `messages`. A transcript or an array has none.
pub fn beside_messages(text: &str, name: &str) -> Result<Tools> {
    #[derive(Deserialize)]
    struct Shape {
        messages: Option<IgnoredAny>,
        tools: Option<IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Request {
        tools: Tools,
    }

    if !text.trim_start().starts_with('{') {
        return Ok(Tools::default());
    }
    let first = Shape::deserialize(&mut serde_json::Deserializer::from_str(text));
    if !first.is_ok_and(|shape| shape.messages.is_some() && shape.tools.is_some()) {
        return Ok(Tools::default());
    }
    let request: Request = json::parse(text).map_err(|error| hinted(format!("cannot use {name}: {error}"), EXAMPLE))?;
    Ok(request.tools)
}
