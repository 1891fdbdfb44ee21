//! Cutting: which of three outcomes a call gets, what is left of it, and the new history.

pub(crate) mod assemble;
pub(crate) mod call_text;
mod command_outline;
pub(crate) mod decide;
pub(crate) mod draft;
pub(crate) mod draft_text;
pub(crate) mod dropped_runs;
mod headings;
pub(crate) mod kept_map;
mod long_lines;
mod long_lists;
mod short_lines;
