//! Brings archived lines back unasked, when a prompt names something that only the archive still has.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use fjcd_client::wire::{Hint, HintRequest, MatchedLine};
use fjcd_engine::note::RECALL_TOOL;
use fjcd_engine::target_of;
use fjcd_engine::text::{chars, head};
use regex::Regex;

use super::quote::{excerpt, quoted};
use super::search::{MAX_TERMS, Terms, around, hit, rank, scan, spread};
use crate::store::{Archived, Reader, Store};

const MAX_CHARS: usize = 1_500;
const MAX_HITS: usize = 3;
/// The plugin waits 100 ms in all, and may have to ask twice.
const SEARCH_FOR: Duration = Duration::from_millis(35);
/// A term that more calls than this have, and more than a quarter of all, singles none of them out.
const TELLING_SPREAD: usize = 8;
const PROMPT_CHARS: usize = 8_000;

/// Only these are known to give text from this machine or this conversation.
const LOCAL: [&str; 11] =
    ["Read", "Grep", "Glob", "LS", "Edit", "MultiEdit", "Write", "NotebookEdit", "Bash", "prompt", "reply"];

static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        // Quoted text, and what follows the word for an error.
        r#"`([^`\n]{8,120})`|"([^"\n]{12,120})"|(?i-u:error|exception|panicked|fatal|failed)[^\n:]{0,20}: +([^\n]{12,120})"#,
        r"(?-u)[\w./@~-]{5,}",
        // A path, a file's name, a name with a joint or a digit, a long number, or an error's code.
        r"(?-u)\w/[\w.-]+[/.]\w|\w\w\.[a-z]{1,5}$|^[\w.-]*(?:\w_\w|[a-z][A-Z]|[A-Za-z]-?\d|\d[A-Za-z])|^\d{5,}$|^E[A-Z]{5,}$",
        // A command that fetches, or the file in which Claude Code put another tool's long output.
        concat!(
            r"(?i-u)\b(?:curl|wget|gh|glab|https?|httpx|xh|lynx|w3m|nc|ssh|mcp|requests|axios|playwright|puppeteer)\b",
            r"|\b(?:url|fetch|download|scrape|crawl)|\b(?:npm|pnpm|yarn|pip3?|cargo|brew) +(?:view|info|search|index)\b",
            r"|/tool-results/",
        ),
    ]
    .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
});

pub(crate) fn hint(store: &Store, request: &HintRequest) -> io::Result<Hint> {
    if request.scope.session_id.is_none() || store.packs(&request.scope)?.is_empty() {
        return Ok(Hint::default());
    }
    let mut names = named_in(head(&request.prompt, PROMPT_CHARS));
    names.retain(|name| !request.visible.iter().any(|visible| visible == name));
    if names.is_empty() {
        return Ok(Hint::default());
    }
    let (terms, started) = (Terms::new(names.iter().copied(), false), Instant::now());
    let admit = |archived: &Archived| match started.elapsed() < SEARCH_FOR {
        true => ControlFlow::Continue(is_local(archived)),
        false => ControlFlow::Break(()),
    };
    let (mut matches, read) = scan(store, &request.scope, &terms, admit)?;
    let telling = (0..names.len()).filter(|term| (1..=TELLING_SPREAD.max(read / 4)).contains(&spread(&matches, *term)));
    let telling: Vec<usize> = telling.collect();
    let mask: u32 = telling.iter().map(|term| 1 << term).sum();
    matches.retain_mut(|found| {
        found.terms &= mask;
        found.terms != 0
    });
    rank(&mut matches, read);

    let (mut reader, mut excerpts, mut text) = (Reader::new(store), String::new(), None);
    for (mut hit, archived) in matches.iter().take(MAX_HITS).filter_map(|found| hit(&mut reader, &terms, found)) {
        // Where only the input has the name, as with a file that was read, its start says more than its path again.
        if hit.lines.iter().all(|line| line.in_input) {
            let start = |(number, line)| MatchedLine { number, in_input: false, text: around(line, 0) };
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
    Ok(Hint { text, terms: telling.into_iter().map(|term| names[term].to_owned()).collect() })
}

fn is_local(archived: &Archived) -> bool {
    let [.., fetches] = &*PATTERNS;
    let (tool, target) = (archived.entry.tool.as_str(), target_of(&archived.input));
    LOCAL.contains(&tool) && !(fetches.is_match(target) && (tool == "Bash" || target.contains("/tool-results/")))
}

/// The paths, identifiers and error texts in a prompt. Plain words are none of those.
fn named_in(prompt: &str) -> Vec<&str> {
    let [phrase, word, code_shaped, _] = &*PATTERNS;
    let phrases = phrase.captures_iter(prompt).filter_map(|groups| groups.iter().skip(1).flatten().next());
    let phrases = phrases.map(|found| found.as_str().trim().trim_end_matches(['.', '?', '!']));
    let words = word.find_iter(prompt).map(|found| found.as_str().trim_start_matches('@').trim_end_matches(['.', '-']));
    let is_long_enough = |word: &str| word.len() >= 8 || word.contains(|c: char| c == '.' || c.is_ascii_digit());
    let words = words.filter(|word| word.len() >= 5 && is_long_enough(word) && code_shaped.is_match(word));
    let mut seen = HashSet::new();
    phrases.filter(|phrase| phrase.len() >= 8).chain(words).filter(|name| seen.insert(*name)).take(MAX_TERMS).collect()
}
