//! One module for each command.

pub mod compact;
pub mod doctor;
pub mod eval;
pub mod generate;
pub mod install;
pub mod purge;
pub mod recall;
mod request;
pub mod search;
pub mod serve;
pub mod show;
pub mod status;
pub mod stop;
pub mod uninstall;
