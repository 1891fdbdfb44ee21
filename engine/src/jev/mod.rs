//! What Jev is asked, and how its answers are read. Sending is the caller's job.

mod answer;
pub mod mask;
mod mask_nested;
mod plan;
mod state;
mod tokens;

pub use answer::{Answer, Malformed};
pub use plan::{Interview, MAX_REQUESTS, Request, Unfittable};
pub use tokens::estimate_tokens;
