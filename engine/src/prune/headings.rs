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
        if gutter.is_none() && names_a_file(line, lines.get(at + 1).copied()) {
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
    if let Some((opening, closing)) = fence {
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
    let is_between =
        |opening: &str, closing: &str| line.len() > 8 && line.starts_with(opening) && line.ends_with(closing);
    line.starts_with("diff --git ")
        || is_between("==> ", " <==")
        || is_between("=== ", " ===")
        || is_between("--- ", " ---")
        || (next.is_some_and(is_match) && !is_match(line) && line.contains(['/', '.']) && !line.contains(' '))
}

/// The first tag that stands alone on its line near the start, and the last line that closes it.
fn outer_tags(lines: &[&str]) -> Option<(usize, usize)> {
    lines.iter().take(8).enumerate().find_map(|(opening, line)| {
        let name = line.strip_prefix('<')?.strip_suffix('>')?.split(' ').next()?;
        let closes = |line: &&str| line.strip_prefix("</").and_then(|rest| rest.strip_suffix('>')) == Some(name);
        Some((opening, lines.iter().rposition(closes).filter(|closing| *closing > opening)?))
    })
}
