//! Brings archived lines back unasked, when a prompt names something that only the archive still has.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use fjcd_client::wire::{Hint, HintRequest, MatchedLine};
use fjcd_engine::hosts::claude_code::is_saved_tool_output;
use fjcd_engine::hosts::{CallKind, classify};
use fjcd_engine::note::RECALL_TOOL;
use fjcd_engine::text::{chars, head};
use regex::Regex;

use super::long_lines::line_start;
use super::quote::{excerpt, quoted};
use super::search::{MAX_TERMS, Terms, hit, matches_with_term, rank, scan};
use crate::store::{Archived, Reader, Store};

const MAX_CHARS: usize = 1_500;
const MAX_HITS: usize = 3;
/// The plugin waits 100 ms in all, and may have to ask twice.
const SEARCH_FOR: Duration = Duration::from_millis(35);
/// A term that more calls than this have, and more than a quarter of all, singles none of them out.
const MAX_MATCHES_OF_RARE_TERM: usize = 8;
const PROMPT_CHARS: usize = 8_000;

/// Quoted text, and what follows the word for an error.
static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"`([^`\n]{8,120})`|"([^"\n]{12,120})"|(?i-u:error|exception|panicked|fatal|failed)[^\n:]{0,20}: +([^\n]{12,120})"#,
    )
});
static WORD: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)[\w./@~-]{5,}"));
/// A path, a file's name, a name in snake or camel case or with a digit, a long number, or an error's code.
static CODE_SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?-u)\w/[\w.-]+[/.]\w|\w\w\.[a-z]{1,5}$|^[\w.-]*(?:\w_\w|[a-z][A-Z]|[A-Za-z]-?\d|\d[A-Za-z])|^\d{5,}$|^E[A-Z]{5,}$",
    )
});
/// A command that may fetch text from another machine.
static FETCHES: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?i-u)\b(?:curl|wget|gh|glab|https?|httpx|xh|lynx|w3m|nc|ssh|mcp|requests|axios|playwright|puppeteer)\b",
        r"|\b(?:url|fetch|download|scrape|crawl)|\b(?:npm|pnpm|yarn|pip3?|cargo|brew) +(?:view|info|search|index)\b",
    ))
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub(crate) fn hint(store: &Store, request: &HintRequest) -> io::Result<Hint> {
    if request.scope.session_id.is_none() || store.packs(&request.scope)?.is_empty() {
        return Ok(Hint::default());
    }
    let mut names = named_in(head(&request.prompt, PROMPT_CHARS));
    names.retain(|name| !request.visible.iter().any(|visible| visible == name));
    if names.is_empty() {
        return Ok(Hint::default());
    }
    let terms = Terms::new(names.iter().copied(), false);
    // Compiled before the clock starts, so that the first hint has as long to search as any other.
    LazyLock::force(&FETCHES);
    let started = Instant::now();
    let admit = |archived: &Archived| {
        if started.elapsed() < SEARCH_FOR { ControlFlow::Continue(is_local(archived)) } else { ControlFlow::Break(()) }
    };
    let (mut matches, read) = scan(store, &request.scope, &terms, admit)?;
    let rare_terms = (0..names.len())
        .filter(|term| (1..=MAX_MATCHES_OF_RARE_TERM.max(read / 4)).contains(&matches_with_term(&matches, *term)));
    let rare_terms: Vec<usize> = rare_terms.collect();
    let mask: u32 = rare_terms.iter().map(|term| 1 << term).sum();
    matches.retain_mut(|found| {
        found.terms &= mask;
        found.terms != 0
    });
    rank(&mut matches, read);

    let mut reader = Reader::new(store);
    let mut excerpts = String::new();
    let mut text = None;
    for (mut hit, archived) in matches.iter().take(MAX_HITS).filter_map(|found| hit(&mut reader, &terms, found)) {
        // Where only the input has the name, as with a file that was read, its start says more than its path again.
        if hit.lines.iter().all(|line| line.in_input) {
            let start = |(number, line)| MatchedLine { number, in_input: false, text: line_start(line) };
            hit.lines.truncate(1);
            hit.lines.extend((archived.first_line()..).zip(archived.result.lines()).take(3).map(start));
        }
        // This goes where the host's own notices go, so nothing in it may pass for one of their tags.
        excerpts += &(excerpt(&hit).replace('<', "‹") + "\n");
        let whole = quoted(&format!("{excerpts}{RECALL_TOOL} gives the rest of a ref."));
        if chars(&whole) > MAX_CHARS {
            break;
        }
        text = Some(whole);
    }
    Ok(Hint { text, terms: rare_terms.into_iter().map(|term| names[term].to_owned()).collect() })
}

/// Whether the text is known to come from this machine or this conversation. No other text is shown unasked.
fn is_local(archived: &Archived) -> bool {
    let tool = archived.entry.tool.as_str();
    if matches!(tool, "prompt" | "reply") {
        return true;
    }
    let call = classify(tool, &archived.input);
    // The host saves the long output of any tool to a file, so what is read from there may be a web page.
    if is_saved_tool_output(call.target) {
        return false;
    }
    match call.kind {
        CallKind::ReadFile { .. } | CallKind::ChangeFile(_) | CallKind::Search => true,
        CallKind::RunCommand { .. } => !FETCHES.is_match(call.target),
        _ => false,
    }
}

/// The paths, identifiers and error texts in a prompt. Plain words are none of those.
fn named_in(prompt: &str) -> Vec<&str> {
    let phrases = PHRASE.captures_iter(prompt).filter_map(|groups| groups.iter().skip(1).flatten().next());
    let phrases = phrases.map(|found| found.as_str().trim().trim_end_matches(['.', '?', '!']));
    let words = WORD.find_iter(prompt).map(|found| found.as_str().trim_start_matches('@').trim_end_matches(['.', '-']));
    let is_long_enough = |word: &str| word.len() >= 8 || word.contains(|c: char| c == '.' || c.is_ascii_digit());
    let words = words.filter(|word| word.len() >= 5 && is_long_enough(word) && CODE_SHAPED.is_match(word));
    let mut seen = HashSet::new();
    phrases.filter(|phrase| phrase.len() >= 8).chain(words).filter(|name| seen.insert(*name)).take(MAX_TERMS).collect()
}
