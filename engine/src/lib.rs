//! Prunes old tool calls from a conversation and keeps every prompt and reply word for word.
//!
//! The engine does no I/O and reads no clock, so the same input always gives the same output.
//!
//! ```
//! use fjcd_engine::{Compaction, Options, Row, Scores, Setting};
//!
//! let log: String = (0..400).map(|n| format!("compiling unit {n}\n")).collect();
//! let rows = [
//!     Row::user("Fix the build."),
//!     Row::call("t1", "Bash", serde_json::json!({"command": "make"})),
//!     Row::result("t1", log),
//!     Row::assistant("It builds."),
//! ];
//! let options = Options { preserve_recent_messages: 1, ..Options::default() };
//! let pruned = Compaction::new(&rows, &options, Setting::default())?.prune(&Scores::new());
//!
//! assert!(pruned.shortfall.is_none());
//! assert_eq!(pruned.rows(&rows).last().unwrap().text, "It builds.");
//! # Ok::<(), fjcd_engine::OptionError>(())
//! ```
//!
//! Empty [`Scores`] mean the local judge. To use Jev, send what [`jev::Interview`] plans and pass its answers.

mod assemble;
mod compaction;
mod conversation;
mod decide;
mod draft;
pub mod eval;
pub mod formats;
pub mod jev;
pub mod mask;
pub mod note;
mod options;
mod reference;
mod rescue;
mod room;
mod row;
pub mod text;
mod view;
pub mod voice;

pub use assemble::Slot;
pub use compaction::{Compaction, Pruned, Setting, Shortfall};
pub use conversation::Call;
pub use decide::{Action, Decision, Score, Scores};
pub use options::{DEFAULT_BASE_URL, Judge, OnJevFailure, OptionError, Options};
pub use reference::Reference;
pub use rescue::weights::Weights;
pub use room::{Context, Trigger};
pub use row::{Role, Row, ToolResult, ToolUse, target_of};
pub use view::{Host, ROUTINE, Seen};
