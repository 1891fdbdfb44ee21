//! All that an agent's words mean: its tools, tags, reminders and version quirks.
//!
//! The rest of fjcd names no tool and no host. It asks [`classify()`] what kind of call it has before it, and a
//! [`Profile`] what the host can do. Claude Code's wordings are looked for in every conversation, since agents built
//! on its SDK or modelled on it use them too.

mod call_kind;
mod classify;
mod claude_code;
mod description;
mod gutter;
pub mod models;
mod profile;
mod tool_kind;
mod vocabulary;

pub use call_kind::{CallInfo, CallKind, Change, PlanStep, Replacement};
pub(crate) use call_kind::{TextKind, is_prose_file};
pub use classify::{classify, target_of};
pub use claude_code::tools::read_before_edit;
pub(crate) use claude_code::{background, tools};
pub use claude_code::{output_rows, reminders, results, user_rows};
pub use description::Tools;
pub use gutter::Gutter;
pub use profile::{FIRST_TO_KEEP_ROWS, OLDEST_SUPPORTED, PI_VERSION_PREFIX, Profile};
pub(crate) use tool_kind::ToolKind;
pub(crate) use vocabulary::kind_in_claude_code;
pub use vocabulary::{TOOL_NAMES, loading_tools};
