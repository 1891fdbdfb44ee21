//! Finds the values under a secret's name in JSON, YAML or TOML. It uses patterns, since the text may be a fragment.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A key whose value opens with a bracket. In code a bare `token = {` is seldom a secret, so most keys need quotes.
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"(?:([A-Za-z0-9_.-]+)\\*["'] *:|((?i-u:credentials|secrets|passwords)) *[:=])[ \t\r\n]*[{\[]"#)
});
/// A bracket, a number, or a string under up to two layers of escapes. The last group marks a key.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"[{}\[\]]|(?:\\{3}"(.*?)\\{3}"|\\"((?:\\{3}.|.)*?)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'"#,
        r"|(?-u:\b)([0-9]+)(?-u:\b))( *:)?",
    ))
});
/// A YAML key with nothing after it.
static HEADING: LazyLock<Regex> = LazyLock::new(|| compile(r"(?m)^( *)(?:- )?([A-Za-z0-9_.-]+): *\r?\n"));
static ENTRY: LazyLock<Regex> = LazyLock::new(|| compile(r"^ *(?:(?:- +)?[^ :]+:(?: +|$)|- +)(.*)"));
/// A table of TOML or a section of an INI file, by the last part of its name, with the lines up to the next one.
static TABLE: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?m)^\[+(?:[A-Za-z0-9_.-]+\.)?([A-Za-z0-9_-]+)\]+ *\r?\n((?:[^\[\n].*\n?|\n)*)"));
static SETTING: LazyLock<Regex> = LazyLock::new(|| compile(r#"(?m)^[^=\n#]+= *["']?([^"'\r\n]+)"#));
/// A variable as Kubernetes lists them: its name on one line, and its value on the next.
static NAME_AND_VALUE: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"name: +["']?([A-Za-z0-9_.-]+)["']? *\r?\n +value: +["']?([^"'\r\n]+)"#));

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are valid")
}

pub(super) fn prepare() {
    for pattern in [&BRACKETED, &TOKEN, &HEADING, &ENTRY, &TABLE, &SETTING, &NAME_AND_VALUE] {
        LazyLock::force(pattern);
    }
}

/// Where the values are, at any depth under a key for which `is_telling` holds.
pub(super) fn nested_values(text: &str, is_telling: fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let mut done = 0;
    for groups in BRACKETED.captures_iter(text) {
        let bracket = groups.get_match().end() - 1;
        if bracket >= done && groups.iter().skip(1).flatten().any(|key| is_telling(key.as_str())) {
            done = add_bracketed(text, bracket, &mut values);
        }
    }
    done = 0;
    for groups in HEADING.captures_iter(text) {
        let start = groups.get_match().end();
        if start > done && is_telling(&groups[2]) {
            done = add_indented(text, start, groups[1].len(), &mut values);
        }
    }
    for table in TABLE.captures_iter(text).filter(|groups| is_telling(&groups[1])).filter_map(|groups| groups.get(2)) {
        let settings = SETTING.captures_iter(table.as_str()).filter_map(|groups| groups.get(1));
        values.extend(settings.map(|value| table.start() + value.start()..table.start() + value.end()));
    }
    let variables = NAME_AND_VALUE.captures_iter(text).filter(|groups| is_telling(&groups[1]));
    values.extend(variables.filter_map(|groups| groups.get(2)).map(|value| value.range()));
    values
}

/// Adds the values up to the bracket that closes the one at `start`, and returns where that is.
fn add_bracketed(text: &str, start: usize, values: &mut Vec<Range<usize>>) -> usize {
    let mut depth = 0;
    for groups in TOKEN.captures_iter(&text[start..]) {
        match &groups[0] {
            "{" | "[" => depth += 1,
            "}" | "]" => depth -= 1,
            _ if groups.get(6).is_some() => {}
            _ => values.extend(groups.iter().skip(1).flatten().map(|value| start + value.start()..start + value.end())),
        }
        if depth == 0 {
            return start + groups.get_match().end();
        }
    }
    text.len()
}

/// Adds the values of the lines from `start` that belong to a key at `indent`, and returns where they end.
fn add_indented(text: &str, start: usize, indent: usize, values: &mut Vec<Range<usize>>) -> usize {
    let mut at = start;
    for line in text[start..].split_inclusive('\n') {
        let words = line.trim_start();
        let own_indent = line.len() - words.len();
        let is_inside = own_indent > indent || (own_indent == indent && words.starts_with("- "));
        if !is_inside && !words.is_empty() {
            break;
        }
        if let Some(value) = ENTRY.captures(line.trim_end()).and_then(|groups| groups.get(1)) {
            values.push(at + value.start()..at + value.end());
        }
        at += line.len();
    }
    at
}
