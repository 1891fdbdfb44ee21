//! Claude Code's names and wordings.

pub mod background;
pub mod output_rows;
pub mod reminders;
pub mod results;
pub mod tools;
pub mod user_rows;
