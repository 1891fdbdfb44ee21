//! Pins and undo.

use fjcd_client::wire::{Text, UndoAnswer};
use fjcd_engine::formats::json;
use tokio_util::sync::CancellationToken;

use super::bodies::{Refused, Reply};
use crate::commands::{self, pins::PinError};
use crate::daemon::Daemon;

pub(super) fn pins(daemon: &Daemon, text: &str, _: &CancellationToken) -> Reply<Text> {
    match commands::pins::answer(&daemon.store, &json::parse(text)?) {
        Ok(text) => Ok(text.into()),
        Err(PinError::Store(error)) => Err(error.into()),
        Err(error) => Err(Refused::bad(error)),
    }
}

pub(super) fn undo(daemon: &Daemon, text: &str, _: &CancellationToken) -> Reply<UndoAnswer> {
    Ok(commands::undo::answer(daemon, &json::parse(text)?))
}
