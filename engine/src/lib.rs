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

// In the order of a compaction. Each module uses only those above it.

mod ids;

pub mod text;

mod options;

mod row;

pub mod note;

pub mod hosts;

mod machine_output;

mod setting;

mod judgement;

mod conversation;

pub mod formats;

pub mod jev;

pub mod picks;

mod prune;

mod rescue;

mod room;

mod compaction;

mod newest_turns;

pub mod undo;

pub mod eval;

pub use compaction::{Compaction, Pruned, Question, Shortened, Shortfall};
pub use conversation::{Call, PinCost, find_output};
pub use judgement::{Judgement, PickedPassage, Score, Scores};
pub use machine_output::MachineOutput;
pub use newest_turns::NewestTurns;
pub use note::Reference;
pub use options::{DEFAULT_BASE_URL, Judge, OnJevFailure, OptionError, Options, Summarise};
pub use prune::call_text::call_text;
pub use prune::decide::{Action, Decision};
pub use prune::dropped_runs::DroppedList;
pub use rescue::weights::Weights;
pub use row::{Role, Row, Slot, Thinking, ToolResult, ToolUse, rows_of};
pub use setting::{CacheLifetime, Context, Files, Host, Pin, PinKind, PromptCache, Seen, Setting, Trigger};
