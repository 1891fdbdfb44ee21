//! The log. It never holds a key or any text of a conversation.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing::level_filters::LevelFilter;
use tracing::{Level, Subscriber, error};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, fmt};

/// The size of the log, and of the one before it that is kept.
const FILE_BYTES: usize = 1 << 20;

/// Logs to a capped file, or else to standard error.
pub(crate) fn start(level: Level, file: Option<&Path>) {
    // A program that embeds the daemon may have a subscriber of its own.
    let _ = tracing::subscriber::set_global_default(subscriber(level, file));
    // A panic's message can quote the text that was being cut.
    std::panic::set_hook(Box::new(|panic| {
        error!("panicked at {}", panic.location().map_or_else(String::new, ToString::to_string))
    }));
}

/// Logs an error before the log's level is known.
pub(crate) fn early_error(message: &str, file: Option<&Path>) {
    tracing::subscriber::with_default(subscriber(Level::ERROR, file), || error!("{message}"));
}

fn subscriber(level: Level, file: Option<&Path>) -> impl Subscriber + Send + Sync + use<> {
    let capped = |file: &Path| {
        let limit = ContentLimit::BytesSurpassed(FILE_BYTES);
        BoxMakeWriter::new(Mutex::new(FileRotate::new(file, AppendCount::new(1), limit, Compression::None, None)))
    };
    let lines = fmt::layer().with_target(false).log_internal_errors(false);
    let lines = lines.with_writer(file.map_or_else(|| BoxMakeWriter::new(io::stderr), capped));
    // The journal adds the time itself.
    let lines = if file.is_some() || io::stderr().is_terminal() { lines.boxed() } else { lines.without_time().boxed() };
    // At their lower levels the HTTP crates log what they send.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level).with_default(LevelFilter::OFF);
    tracing_subscriber::registry().with(lines).with(ours)
}
