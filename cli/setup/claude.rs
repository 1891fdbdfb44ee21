//! What the user's Claude Code has: its version, its plugins and their options.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fjcd_client::is_older;
use fjcd_engine::Options;
use fjcd_engine::formats::json;
use fjcd_engine::hosts::OLDEST_SUPPORTED;
use jiff::Timestamp;
use serde::Deserialize;

use super::plan::{run, words};
use crate::{flags, input};

/// An entry of `claude plugin list`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plugin {
    pub id: String,
    #[serde(default)]
    pub enabled: bool,
    pub last_updated: Option<Timestamp>,
    install_path: Option<PathBuf>,
    read_from_folder: Option<PathBuf>,
}

impl Plugin {
    /// Where its code is; the built-in ones have no folder.
    pub fn folder(&self) -> Option<&PathBuf> {
        self.read_from_folder.as_ref().or(self.install_path.as_ref())
    }
}

/// Claude Code's version. If it is missing or too old, the error tells the user what to do.
pub fn supported_version() -> Result<String> {
    let said = run(&words("claude --version")).ok().context("`claude` cannot be run; put Claude Code on PATH")?;
    let version = said.split_whitespace().next().unwrap_or_default();
    ensure!(!is_older(version, OLDEST_SUPPORTED), "Claude Code {version} is older than {OLDEST_SUPPORTED}; update it");
    Ok(version.to_owned())
}

pub fn plugins() -> Result<Vec<Plugin>> {
    serde_json::from_str(&run(&words("claude plugin list --json"))?).context("cannot read Claude Code's plugin list")
}

/// A plugin's options as far as they can be seen: its own `apiKey` is in Claude Code's secure storage.
pub fn plugin_options(id: &str) -> Result<Options> {
    let set = input::claude_settings()["pluginConfigs"][id]["options"].to_string();
    let options = json::parse::<Option<Options>>(&set)?.unwrap_or_default();
    options.validate()?;
    Ok(Options { api_key: flags::api_key().map(Into::into), ..options })
}
