//! What Jev is asked, and how its answers are read. Sending is the caller's job.

mod answer;
mod command_gist;
pub mod mask;
mod mask_commands;
mod mask_nested;
mod mask_words;
mod plan;
mod secret_looks;
mod state;
mod tokens;

pub use answer::{Answer, Malformed};
pub use plan::{Interview, MAX_REQUESTS, Request, Unfittable};
pub use tokens::estimate_tokens;
