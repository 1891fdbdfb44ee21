//! What `fjcd install` puts where, and what `fjcd doctor` looks for there.

pub mod claude;
pub mod disclosure;
mod installation;
mod launchd;
pub mod plan;
pub mod plugin;
pub mod service;
mod systemd;

pub use installation::Installation;
