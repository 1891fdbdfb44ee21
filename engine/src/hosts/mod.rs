//! All that one agent's words mean: its tools, tags, reminders and version quirks.
//!
//! The rest of fjcd names no tool. It asks [`classify`] what kind of call it has before it.

mod call_kind;
pub mod claude_code;

pub(crate) use call_kind::TextKind;
pub use call_kind::{CallInfo, CallKind, Change, PlanStep, Replacement};
pub use claude_code::tools::{classify, target_of};
