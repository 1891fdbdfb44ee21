//! Says why fjcd starts no compaction, where the user has turned automatic ones off.

use std::env;

use fjcd_client::wire::Status;
use serde_json::Value;

use super::check::Check;
use crate::figures::plural;
use crate::input;
use crate::setup::{Host, Installation, pi};

const NAME: &str = "trigger";

/// From the user's own settings. It is their choice, and so no fault.
pub(super) fn examine(installation: &Installation, host: Host) -> Option<Check> {
    let (cause, command) = match host {
        Host::ClaudeCode => (cause_in_claude_code(installation)?, "/compact"),
        Host::Pi => {
            let is_off = input::json_or_null(&pi::settings_file(installation))["compaction"]["enabled"] == false;
            (is_off.then(|| "compaction.enabled is false".to_owned())?, "/fjcd prune")
        }
    };
    let finding = format!("{cause}, so fjcd starts nothing by itself in {}", host.name());
    Some(Check::warning(NAME, finding, format!("turn it on again, or prune with {command}")))
}

/// A project's settings or a session's environment may turn it off too, which only that session sees.
pub(super) fn of_sessions(status: &Status) -> Option<Check> {
    let count = status.sessions.iter().filter(|session| session.is_manual_only).count();
    let finding =
        format!("automatic compaction is off in {}, so fjcd starts none there", plural(count, "live session"));
    let fix = "`fjcd status` lists them; see autoCompactEnabled, DISABLE_AUTO_COMPACT or pi's compaction.enabled";
    (count > 0).then(|| Check::warning("sessions", finding, fix))
}

fn cause_in_claude_code(installation: &Installation) -> Option<String> {
    let settings = input::claude_settings();
    let is_on = |value: &str| ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str());
    let is_set = |name: &&str| {
        env::var(name).is_ok_and(|value| is_on(&value)) || settings["env"][name].as_str().is_some_and(is_on)
    };
    if let Some(variable) = ["DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"].into_iter().find(is_set) {
        return Some(format!("{variable} is set"));
    }
    // `/config` may have saved it in Claude Code's state file instead.
    let folder = env::var_os("CLAUDE_CONFIG_DIR").map_or_else(|| installation.home.clone(), Into::into);
    let state = input::json_or_null(&folder.join(".claude.json"));
    let enabled = [&settings, &state].into_iter().find_map(|file| Value::as_bool(&file["autoCompactEnabled"]));
    (enabled == Some(false)).then(|| "autoCompactEnabled is false".into())
}
