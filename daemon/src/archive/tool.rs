//! Answers Claude's calls of the recall tool. A mistake gets an answer too, which says what to do instead.

use std::io;

use fjcd_client::wire::{Hit, Media, Text, ToolRequest};
use fjcd_engine::text::{head, one_line};
use regex::RegexBuilder;
use tokio_util::sync::CancellationToken;

use super::lines::{self, Line, input_text};
use super::long_lines::around_matches;
use super::media::describe;
use super::other_sessions::{Audience, masked};
use super::past::{Conversation, LookupError};
use super::quote::{excerpt, quoted, title};
use super::recall::{RecallError, recall_for};
use super::search::search;
use crate::store::{Archived, Store};

/// Claude Code turns a much longer result into a file.
const PAGE_CHARS: usize = 20_000;
const HITS_PER_PAGE: usize = 8;

pub(crate) fn answer_tool(
    store: &Store,
    request: &ToolRequest,
    cancel: &CancellationToken,
) -> Result<Text, LookupError> {
    let page = request.page.unwrap_or(1).max(1);
    let conversation = Conversation::read(&request.conversation)?;
    let audience = Audience { asker: conversation.asker(), past: &store.past(conversation.asker())? };
    let mut shown = Vec::new();
    let text = match (given(&request.reference), given(&request.query)) {
        (Some(reference), query) => match recall_for(store, reference, &audience) {
            Ok((archived, _)) if audience.needs_mask(&archived) => {
                // An image cannot be masked.
                let label = audience.label(&archived).unwrap_or_default() + " Images are left out.\n";
                fetch(&label, &masked(archived), &[], request, page)?
            }
            Ok((archived, media)) => {
                let label = audience.label(&archived);
                let text = fetch(&label.map(|it| it + "\n").unwrap_or_default(), &archived, &media, request, page)?;
                // An image costs as much as many lines, so it does not come with a request for a part.
                if page == 1 && !request.input && query.is_none() && given(&request.lines).is_none() {
                    shown = media;
                }
                text
            }
            Err(RecallError::Unreadable(error)) => return Err(error.into()),
            Err(mistake) => format!("{mistake}."),
        },
        (None, Some(query)) => find(store, query, given(&request.scope), &audience, page, cancel)?,
        (None, None) => "Give `ref` from a note to fetch what was cut, or `query` to search for it.".into(),
    };
    Ok(Text { text, media: shown })
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn find(
    store: &Store,
    query: &str,
    scope: Option<&str>,
    audience: &Audience,
    page: usize,
    stop: &CancellationToken,
) -> io::Result<String> {
    let Audience { asker, past } = audience;
    let place = scope.unwrap_or("conversation");
    let packs = match place {
        "conversation" if asker.session_id.is_none() => return Ok("A search needs the session that it is for.".into()),
        "conversation" => past.uncertain.iter().chain(&past.own).map(|(id, turn)| (*id, *turn)).collect(),
        // A scope that names nothing would be every project's archive.
        "project" if asker.project.is_none() => {
            return Ok("A search of a project needs the project that it is for.".into());
        }
        "project" => store.packs(asker.project)?,
        _ => return Ok("`scope` is `conversation` or `project`.".into()),
    };
    let from = (page - 1).saturating_mul(HITS_PER_PAGE);
    let found = search(store, (&packs, Some(audience)), query, (from, HITS_PER_PAGE), stop);
    if found.total == 0 {
        let can_widen = place == "conversation" && asker.project.is_some();
        let wider = if can_widen { " `scope: \"project\"` also searches earlier sessions." } else { "" };
        return Ok(format!("Nothing in this {place}'s archive matches `{}`.{wider}", one_line(query, 100)));
    }
    let show = |(hit, label): &(Hit, Option<String>)| {
        label.as_ref().map(|it| format!("{it} ")).unwrap_or_default() + &excerpt(hit)
    };
    let excerpts: Vec<String> = found.hits.iter().map(show).collect();
    let heading = format!("Matches: {}, the best first. Give a `ref` to fetch one.", found.total);
    Ok(paged(&heading, &excerpts.join("\n"), page, found.total.div_ceil(HITS_PER_PAGE)))
}

fn fetch(label: &str, archived: &Archived, media: &[Media], request: &ToolRequest, page: usize) -> io::Result<String> {
    let input = input_text(&archived.input);
    let whole = if request.input { &input } else { &archived.result };
    let lines = || -> Box<dyn Iterator<Item = Line>> {
        if request.input { Box::new(lines::of_input(&input)) } else { Box::new(lines::of_result(archived)) }
    };
    let Some((first, last)) = given(&request.lines).map_or(Some((0, usize::MAX)), range) else {
        return Ok("`lines` is a range such as 120-180, or 120- for the rest.".into());
    };
    let chosen = lines().filter(|line| line.number <= last && first <= line.last_number);
    let (text, matches) = match given(&request.query) {
        None => (chosen.map(|line| line.stored).collect(), 0),
        Some(query) => matching(chosen, query)?,
    };

    let part = if request.input { "input" } else { "result" };
    let mut heading = title(&archived.entry.reference, &archived.entry.tool, archived.call().target);
    let count: usize = lines().filter(|line| !line.is_frame).map(|line| line.last_number - line.number + 1).sum();
    heading += &format!("\nIts {part} has {count} lines.");
    if let Some(start) = lines().next().map(|line| line.number).filter(|start| *start > 1) {
        heading += &format!(" The first is line {start}.");
    }
    if archived.is_remainder() {
        heading += " This is what an earlier prune left of the call; the lines that it cut are gone.";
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
        (true, _) if media.is_empty() && label.is_empty() => " The archive has no image for it.",
        (false, true) => " None of them was asked for.",
        _ => "",
    };
    heading += &describe(media, &archived.entry.reference);
    let pages = pages(&text);
    Ok(paged("", &format!("{label}{heading}\n\n{}", pages.get(page - 1).unwrap_or(&"")), page, pages.len().max(1)))
}

/// Every match of the query with its line's number, and how many there are.
fn matching<'a>(lines: impl Iterator<Item = Line<'a>>, query: &str) -> io::Result<(String, usize)> {
    let pattern = RegexBuilder::new(&regex::escape(head(query, 200))).case_insensitive(true).build();
    let pattern = pattern.map_err(io::Error::other)?;
    let mut text = String::new();
    let mut matches = 0;
    for line in lines {
        matches += pattern.find_iter(line.text).count();
        for part in around_matches(line.text.trim_end(), &pattern) {
            text += &format!("{}: {part}\n", line.number);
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
