//! What `fjcd install` puts where, and what `fjcd doctor` looks for there.

pub mod claude;
pub mod disclosure;
mod host;
mod installation;
mod launchd;
pub mod pi;
pub mod plan;
pub mod plugin;
pub mod service;
mod systemd;

pub use host::{Host, is_installed};
pub use installation::Installation;
