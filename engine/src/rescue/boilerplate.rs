//! Lines that every run of their kind prints, and that tell a reader nothing.

use crate::hosts::results;

const OPENINGS: [&str; 9] = [
    "Compiling ",
    "Downloading ",
    "Downloaded ",
    "Requirement already satisfied",
    "npm warn deprecated",
    "remote: Counting objects",
    "remote: Compressing objects",
    "go: downloading ",
    "Progress: resolved ",
];
/// A CI job's own steps, in the logs that `gh run view` prints.
const RUNNER_STEPS: [&str; 4] = ["\tSet up job\t", "\tPost ", "\tComplete job\t", "##[endgroup]"];
const RUNNER_BOOT: [&str; 2] = ["Current runner version:", "Complete job name:"];
const MOST_BOOT_LINES: usize = 60;

/// For each of a text's lines, whether it is boilerplate.
pub(super) fn by_line<'a>(lines: impl Iterator<Item = &'a str>, is_output: bool) -> impl Iterator<Item = bool> {
    let mut boot_lines_left = 0_usize;
    lines.map(move |line| {
        if !is_output {
            return results::is_boilerplate(line) || results::counts_usage(line);
        }
        let is_stamped = line.contains("Z ");
        boot_lines_left = boot_lines_left.saturating_sub(1);
        if is_stamped && line.contains(RUNNER_BOOT[0]) {
            boot_lines_left = MOST_BOOT_LINES;
        } else if is_stamped && line.contains(RUNNER_BOOT[1]) {
            boot_lines_left = 1;
        }
        let bare = line.trim_ascii_start();
        let is_runners = is_stamped && (boot_lines_left > 0 || RUNNER_STEPS.iter().any(|step| line.contains(step)));
        let is_progress_bar = bare.starts_with('|') && bare.contains("% of ");
        is_runners
            || is_progress_bar
            || OPENINGS.iter().any(|opening| bare.starts_with(opening))
            || results::is_boilerplate(line)
    })
}
