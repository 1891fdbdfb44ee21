//! Answers Claude's calls of the recall tool. A mistake gets an answer too, which says what to do instead.

use std::io;

use fjcd_client::wire::{Media, Text, ToolRequest, WithMedia};
use fjcd_engine::hosts::target_of;
use fjcd_engine::text::{head, one_line};
use regex::RegexBuilder;
use tokio_util::sync::CancellationToken;

use super::long_lines::around_matches;
use super::media::describe;
use super::quote::{excerpt, input_text, quoted, title};
use super::recall::{RecallError, recall};
use super::search::search;
use crate::store::{Archived, Store};

/// Claude Code turns a much longer result into a file.
const PAGE_CHARS: usize = 20_000;
const HITS_PER_PAGE: usize = 8;

pub(crate) fn answer_tool(
    store: &Store,
    request: &ToolRequest,
    cancel: &CancellationToken,
) -> io::Result<WithMedia<Text>> {
    let page = request.page.unwrap_or(1).max(1);
    let mut shown = Vec::new();
    let text = match (given(&request.reference), given(&request.query)) {
        (Some(reference), query) => match recall(store, reference) {
            Ok((archived, media)) => {
                let text = fetch(&archived, &media, request, page)?;
                // An image costs as much as many lines, so it does not come with a request for a part.
                if page == 1 && !request.input && query.is_none() && given(&request.lines).is_none() {
                    shown = media;
                }
                text
            }
            Err(RecallError::Unreadable(error)) => return Err(error),
            Err(mistake) => format!("{mistake}."),
        },
        (None, Some(query)) if request.scope.session_id.is_some() => find(store, query, request, page, cancel)?,
        (None, Some(_)) => "A search needs the session that it is for.".into(),
        (None, None) => "Give `ref` from a note to fetch what was cut, or `query` to search for it.".into(),
    };
    Ok(WithMedia::new(Text { text }, shown))
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn find(
    store: &Store,
    query: &str,
    request: &ToolRequest,
    page: usize,
    cancel: &CancellationToken,
) -> io::Result<String> {
    let from = (page - 1).saturating_mul(HITS_PER_PAGE);
    let found = search(store, &request.scope, query, (from, HITS_PER_PAGE), cancel)?;
    if found.total == 0 {
        return Ok(format!("Nothing in this conversation's archive matches `{}`.", one_line(query, 100)));
    }
    let excerpts: Vec<String> = found.hits.iter().map(excerpt).collect();
    let heading = format!("Matches: {}, the best first. Give a `ref` to fetch one.", found.total);
    Ok(paged(&heading, &excerpts.join("\n"), page, found.total.div_ceil(HITS_PER_PAGE)))
}

fn fetch(archived: &Archived, media: &[Media], request: &ToolRequest, page: usize) -> io::Result<String> {
    let input = input_text(&archived.input);
    let (start, whole) = if request.input { (1, &input) } else { (archived.first_line(), &archived.result) };
    let lines: Vec<&str> = whole.split_inclusive('\n').collect();
    let Some((first, last)) = given(&request.lines).map_or(Some((0, usize::MAX)), range) else {
        return Ok("`lines` is a range such as 120-180, or 120- for the rest.".into());
    };
    let chosen = (start..).zip(&lines).filter(|(number, _)| (first..=last).contains(number));
    let (text, matches) = match given(&request.query) {
        None => (chosen.map(|(_, line)| *line).collect(), 0),
        Some(query) => matching(chosen.map(|(number, line)| (number, *line)), query)?,
    };

    let part = if request.input { "input" } else { "result" };
    let mut heading = title(&archived.entry.reference, &archived.entry.tool, target_of(&archived.input));
    heading += &format!("\nIts {part} has {} lines.", lines.len());
    if start > 1 {
        heading += &format!(" The first is line {start}.");
    }
    if matches > 0 {
        heading += &format!(" Matches: {matches}.");
    }
    if archived.entry.is_error {
        heading += " The call failed.";
    }
    if !request.input && input.lines().count() > 4 {
        heading += " `input: true` gives its input.";
    }
    heading += match (whole.is_empty(), text.is_empty()) {
        (true, _) if media.is_empty() => " The archive has no image for it.",
        (false, true) => " None of them was asked for.",
        _ => "",
    };
    heading += &describe(media, &archived.entry.reference);
    let pages = pages(&text);
    Ok(paged("", &format!("{heading}\n\n{}", pages.get(page - 1).unwrap_or(&"")), page, pages.len().max(1)))
}

/// Every match of the query with its line's number, and how many there are.
fn matching<'a>(lines: impl Iterator<Item = (usize, &'a str)>, query: &str) -> io::Result<(String, usize)> {
    let pattern = RegexBuilder::new(&regex::escape(head(query, 200))).case_insensitive(true).build();
    let pattern = pattern.map_err(io::Error::other)?;
    let mut text = String::new();
    let mut matches = 0;
    for (number, line) in lines {
        matches += pattern.find_iter(line).count();
        for part in around_matches(line.trim_end(), &pattern) {
            text += &format!("{number}: {part}\n");
        }
    }
    Ok((text, matches))
}

fn paged(heading: &str, text: &str, page: usize, pages: usize) -> String {
    if page > pages {
        return format!("The last page is {pages}.");
    }
    let more = if page < pages {
        format!("\nPage {page} of {pages}. Call again with `page: {}`.", page + 1)
    } else {
        String::new()
    };
    format!("{heading}\n{}{more}", quoted(text)).trim_start().to_owned()
}

/// `120-180`, `120-` or `120`.
fn range(text: &str) -> Option<(usize, usize)> {
    let (first, last) = text.split_once(['-', ':', ',']).unwrap_or((text, text));
    let last = if last.trim().is_empty() { usize::MAX } else { last.trim().parse().ok()? };
    first.trim().parse::<usize>().ok().filter(|first| *first <= last).map(|first| (first, last))
}

/// A page ends with a line, unless that would leave it half empty.
fn pages(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while !text.is_empty() {
        let most = head(text, PAGE_CHARS);
        let line_end = most.rfind('\n').filter(|end| most.len() < text.len() && *end > most.len() / 2);
        let (page, rest) = text.split_at(line_end.map_or(most.len(), |end| end + 1));
        pages.push(page);
        text = rest;
    }
    pages
}
