//! All that an agent's words mean: its tools, tags, reminders and version quirks.
//!
//! The rest of fjcd names no tool. It asks [`classify()`] what kind of call it has before it.

mod call_kind;
mod classify;
pub mod claude_code;
mod description;
mod gutter;
mod tool_kind;
mod vocabulary;

pub(crate) use call_kind::TextKind;
pub use call_kind::{CallInfo, CallKind, Change, PlanStep, Replacement};
pub use classify::{classify, target_of};
pub use description::Tools;
pub use gutter::Gutter;
pub(crate) use tool_kind::ToolKind;
pub(crate) use vocabulary::kind_in_claude_code;
pub use vocabulary::{TOOL_NAMES, loading_tools};
