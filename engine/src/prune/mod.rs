//! Cutting: which of three outcomes a call gets, what is left of it, and the new history.

pub(crate) mod assemble;
pub(crate) mod decide;
pub(crate) mod draft;
pub(crate) mod draft_text;
pub(crate) mod kept_map;
mod long_lines;
mod short_lines;
