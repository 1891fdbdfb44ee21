//! Finds the lines without which another would be misread: its heading, and the fence around it.

use crate::hosts::Gutter;

/// A heading is a short line.
const MOST_HEADING_BYTES: usize = 240;

/// For each line, the line that has to stay with it. That one may need another in turn. It is empty if none does.
pub(super) fn needed_lines<'a>(
    lines: impl Iterator<Item = &'a str>,
    gutter: Option<Gutter>,
    is_prose: bool,
) -> Vec<u32> {
    let lines: Vec<&str> =
        lines.map(|line| gutter.map_or(line, |gutter| gutter.split(line).1).trim_ascii_end()).collect();
    let mut needs: Vec<usize> = (0..lines.len()).collect();
    let fence = outer_tags(&lines);
    // A file's heading, the section's inside it, and the opening of the code block inside that.
    let (mut file, mut section, mut block) = (fence.map(|(opening, _)| opening), None, None);
    let mut is_prose = is_prose;
    for (at, line) in lines.iter().enumerate() {
        let inside_fence = fence.map(|(opening, _)| opening).filter(|opening| *opening < at);
        needs[at] = block.or(section).or(file).filter(|needed| *needed < at).unwrap_or(at);
        if line.len() > MOST_HEADING_BYTES {
            continue;
        }
        let is_in_git_diff = file.is_some_and(|file| lines[file].starts_with("diff --git "));
        let opens_a_plain_diff = line.starts_with("+++ ") && !is_in_git_diff;
        let is_diffs_content = is_in_git_diff && line.starts_with(['+', '-', ' ']);
        let opens_a_file = opens_a_plain_diff || (!is_diffs_content && names_a_file(line, lines.get(at + 1).copied()));
        if gutter.is_none() && opens_a_file {
            needs[at] = inside_fence.unwrap_or(at);
            (file, section, block) = (Some(at), None, None);
            is_prose &= !line.starts_with("diff ");
        } else if is_prose && line.starts_with("```") {
            // A block's lines need its opening, that its closing, and that the heading.
            match block.take() {
                Some(opening) => (needs[at], needs[opening]) = (needs[opening], at),
                None => block = Some(at),
            }
        } else if is_prose && block.is_none() && line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
        {
            needs[at] = file.filter(|file| *file < at).unwrap_or(at);
            section = Some(at);
        }
    }
    for (opening, closing) in inner_tags(&lines).chain(fence) {
        (needs[opening], needs[closing]) = (closing, opening);
    }
    let has_any = needs.iter().enumerate().any(|(at, needed)| at != *needed);
    if has_any { needs.into_iter().map(|line| line as u32).collect() } else { Vec::new() }
}

/// Whether the line opens one file's part of some output, as in a diff, `rg --heading`, or `tail` over several files.
fn names_a_file(line: &str, next: Option<&str>) -> bool {
    let is_match = |line: &str| {
        let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
        rest.len() < line.len() && rest.starts_with([':', '-'])
    };
    let name = line.trim_matches(['=', '-', '#', '═', '─']);
    let is_between_rules =
        line.len() >= name.len() + 6 && name.len() > 2 && name.starts_with(' ') && name.ends_with(' ');
    let is_path = |text: &str| text.contains(['/', '.']) && !text.contains(' ');
    line.starts_with("diff --git ")
        || (line.starts_with("==> ") && line.ends_with(" <=="))
        || is_between_rules
        || line.strip_suffix(':').is_some_and(is_path)
        || (next.is_some_and(is_match) && !is_match(line) && is_path(line))
}

/// Pairs of tags such as `<some-note>` that stand alone on their lines. A name of one word is more likely a page's markup.
fn inner_tags<'l>(lines: &'l [&str]) -> impl Iterator<Item = (usize, usize)> + 'l {
    let mut open: Option<(usize, &str)> = None;
    lines.iter().enumerate().filter_map(move |(at, line)| {
        let name = line.strip_prefix('<')?.strip_suffix('>').filter(|name| name.contains(['-', '_']))?;
        match name.strip_prefix('/') {
            Some(name) => open.take_if(|(_, opened)| *opened == name).map(|(opening, _)| (opening, at)),
            None => {
                open = Some((at, name.split(' ').next()?));
                None
            }
        }
    })
}

/// The first tag that stands alone on its line near the start, and the last line that closes it.
fn outer_tags(lines: &[&str]) -> Option<(usize, usize)> {
    lines.iter().take(8).enumerate().find_map(|(opening, line)| {
        let name = line.strip_prefix('<')?.strip_suffix('>')?.split(' ').next()?;
        let closes = |line: &&str| line.strip_prefix("</").and_then(|rest| rest.strip_suffix('>')) == Some(name);
        Some((opening, lines.iter().rposition(closes).filter(|closing| *closing > opening)?))
    })
}
