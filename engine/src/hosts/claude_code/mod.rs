//! Claude Code's names, wordings and version quirks.

pub(crate) mod background;
pub(crate) mod output_rows;
pub(crate) mod reminders;
pub(crate) mod results;
pub(crate) mod tools;
pub(crate) mod user_rows;
pub(crate) mod versions;

pub use output_rows::{COMMAND_TAGS, NOTIFICATION_TAG};
pub use reminders::{
    CLOSING_TAG, OPENING_TAG, PROMPT_CONTEXT, RESENT_REMINDERS, ROUTINE_REMINDERS, VERSIONED_REMINDERS,
};
pub use results::{is_api_error, is_saved_tool_output};
pub use user_rows::is_summary;
pub use versions::{FIRST_TO_KEEP_ROWS, OLDEST_SUPPORTED};
