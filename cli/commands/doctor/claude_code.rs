//! Claude Code's side: its version, the plugin, and any rival.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use fjcd_client::wire::{Heard, Status};
use fjcd_client::{VERSION, is_older};
use fjcd_engine::hosts::FIRST_TO_KEEP_ROWS;
use walkdir::{DirEntry, WalkDir};

use super::check::{Check, REINSTALL};
use crate::figures::ago;
use crate::input;
use crate::setup::claude::{self, Plugin};

const RESTART: &str = "start a new Claude Code session, then run this again";

pub(super) fn examine(status: Option<&Status>, checks: &mut Vec<Check>) {
    let version = match claude::supported_version() {
        Ok(version) => version,
        Err(problem) => {
            let fix = format!("after that, {REINSTALL}; to do without it, `fjcd uninstall --host claude-code`");
            return checks.push(Check::fault("Claude Code", problem, fix));
        }
    };
    if is_older(&version, FIRST_TO_KEEP_ROWS) {
        let finding = format!("{version}; before {FIRST_TO_KEEP_ROWS}, a prune costs all thinking and images");
        checks.push(Check::warning("Claude Code", finding, "run `claude update`"));
    } else {
        checks.push(Check::ok("Claude Code", &version));
    }
    let plugins = match claude::plugins() {
        Ok(plugins) => plugins,
        Err(error) => return checks.push(Check::fault("plugin", error, "see what `claude plugin list` says")),
    };
    let (own, others): (Vec<&Plugin>, _) = plugins.iter().partition(|plugin| plugin.id.starts_with("fjcd@"));
    checks.push(match (own.iter().find(|plugin| plugin.enabled), own.first(), status) {
        (Some(plugin), _, Some(status)) => heard(plugin, status.plugin.as_ref(), &version),
        (Some(_), _, None) => Check::ok("plugin", "installed; only the daemon can say whether it loads"),
        (None, Some(plugin), _) => Check::fault("plugin", "disabled", format!("claude plugin enable {}", plugin.id)),
        (None, None, _) => Check::fault("plugin", "not installed", REINSTALL),
    });
    checks.push(match others.into_iter().find(|plugin| plugin.enabled && compacts(plugin)) {
        Some(Plugin { id, .. }) => {
            Check::fault("rivals", format!("{id} handles compactions too"), format!("claude plugin disable {id}"))
        }
        None => Check::ok("rivals", "no other plugin handles compactions"),
    });
}

/// A plugin that fails to load is silent, so it counts only once it has said hello.
fn heard(plugin: &Plugin, heard: Option<&Heard>, host_version: &str) -> Check {
    let installed = plugin.last_updated.unwrap_or_default().as_second().unsigned_abs();
    let has_run = has_run_since(UNIX_EPOCH + Duration::from_secs(installed + 1));
    match heard.filter(|heard| heard.at >= installed || !has_run) {
        None if has_run => {
            let fix = format!("{RESTART}; `claude --debug` logs why a plugin does not load");
            Check::fault("plugin", "installed, but Claude Code has run since and did not load it", fix)
        }
        None => Check::warning("plugin", "installed, and not heard from yet", RESTART),
        Some(Heard { hello, .. }) if is_older(&hello.plugin_version, VERSION) => {
            let finding = format!("{} was loaded last, and this is {VERSION}", hello.plugin_version);
            Check::warning("plugin", finding, format!("{REINSTALL}, and start a new Claude Code session"))
        }
        Some(Heard { hello, .. }) if hello.host_version != host_version => {
            Check::warning("plugin", format!("not heard from since Claude Code {}", hello.host_version), RESTART)
        }
        Some(Heard { at, .. }) => Check::ok("plugin", format!("loaded {}", ago(*at))),
    }
}

fn has_run_since(time: SystemTime) -> bool {
    let Ok(config) = input::claude_config() else { return false };
    let transcripts = WalkDir::new(config.join("projects")).min_depth(2).max_depth(2).into_iter().flatten();
    let mut files = transcripts.filter_map(|entry| entry.path().metadata().ok()).filter(std::fs::Metadata::is_file);
    files.any(|file| file.created().is_ok_and(|created| created > time))
}

fn compacts(plugin: &Plugin) -> bool {
    let is_own_code = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || name.ends_with(".d.ts"))
    };
    let hooks_compaction = |entry: DirEntry| {
        let is_code =
            entry.path().extension().is_some_and(|kind| ["ts", "tsx", "js", "mjs"].iter().any(|own| kind == *own));
        is_code && input::read(entry.path()).is_ok_and(|code| code.text().contains("session.compact"))
    };
    let is_mod =
        |folder: &&std::path::PathBuf| input::json_or_null(&folder.join("hooks/hooks.json"))["modules"].is_array();
    let files = plugin.folder().filter(is_mod).map(|folder| WalkDir::new(folder).max_depth(4));
    plugin.id.starts_with("fast-jev-compaction@")
        || files.is_some_and(|files| files.into_iter().filter_entry(is_own_code).flatten().any(hooks_compaction))
}
