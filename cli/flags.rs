//! The options of a compaction, as flags.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fjcd_client::Paths;
use fjcd_daemon::Config;
use fjcd_engine::{Extras, Judge, OnJevFailure, Options};

use crate::output::hinted;
use crate::tools;

fn defaults() -> Options {
    Options::default()
}

/// Every option but the key, which would show in the process list, and the judge, whose default differs by command.
#[derive(clap::Args)]
#[command(next_help_heading = "Pruning", allow_negative_numbers = true)]
pub struct Flags {
    /// Share of the cuttable characters that rescue fills up to; 0 turns it off
    #[arg(long, value_name = "SHARE", default_value_t = defaults().keep_budget)]
    keep_budget: f64,
    /// Lowest score at which a call or result stays
    #[arg(long, value_name = "SCORE", default_value_t = defaults().keep_threshold)]
    keep_threshold: f64,
    /// Newest messages that are never touched
    #[arg(long, value_name = "N", default_value_t = defaults().preserve_recent_messages)]
    preserve_recent_messages: usize,
    /// Smallest cut that replaces the history; eval without --sessions measures every cut
    #[arg(long, value_name = "SHARE", default_value_t = defaults().min_reduction_ratio)]
    min_reduction_ratio: f64,
    /// Characters kept of a result that Jev's scores shorten
    #[arg(long, value_name = "N", default_value_t = defaults().truncate_head_chars)]
    truncate_head_chars: usize,
    /// A tool name or path glob whose calls stay whole; may be repeated
    #[arg(long, value_name = "PATTERN")]
    never_cut: Vec<String>,
    /// A JSON file that describes tools which fjcd does not know, as a request's `tools` does
    #[arg(long, value_name = "FILE")]
    pub tools: Option<PathBuf>,
    /// Whether notes offer the cut text back
    #[arg(long, value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    archive: bool,
    /// Whether a long input may be shortened; if not, it stays whole or its call goes
    #[arg(long, value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    shorten_inputs: bool,
    /// Fill at which the plugin starts a compaction; only eval --sessions uses it
    #[arg(long, value_name = "PERCENT", default_value_t = defaults().compact_at_percent)]
    compact_at_percent: f64,

    /// The name of Jev's model
    #[arg(long, help_heading = "Jev", value_name = "NAME", default_value_t = defaults().model)]
    model: String,
    /// Jev's address: HTTPS, or HTTP on loopback
    #[arg(long, help_heading = "Jev", value_name = "URL", default_value_t = defaults().base_url)]
    #[arg(env = "TYPESAFE_BASE_URL", hide_env_values = true)]
    base_url: String,
    /// What happens when Jev cannot be asked; eval ignores it and stops
    #[arg(long, help_heading = "Jev", value_name = "WHAT", default_value = "summary", value_parser = on_jev_failure())]
    on_jev_failure: OnJevFailure,
    /// Estimated size of the state sent to Jev
    #[arg(long, help_heading = "Jev", value_name = "N", default_value_t = defaults().max_state_tokens)]
    max_state_tokens: usize,
    /// Estimated size of one request to Jev
    #[arg(long, help_heading = "Jev", value_name = "N", default_value_t = defaults().max_request_tokens)]
    max_request_tokens: usize,
}

impl Flags {
    /// The options that are no part of [`Options`].
    pub fn extras(&self) -> Result<Extras> {
        let mut extras = Extras::default();
        extras.options.shorten_inputs = self.shorten_inputs;
        if let Some(file) = &self.tools {
            extras.tools = tools::read(file)?;
        }
        Ok(extras)
    }

    /// The checked options, with the key if the judge may need it.
    pub fn resolve(self, judge: Judge) -> Result<Options> {
        let options = Options {
            api_key: if judge == Judge::Local { None } else { api_key().map(Into::into) },
            keep_threshold: self.keep_threshold,
            preserve_recent_messages: self.preserve_recent_messages,
            compact_at_percent: self.compact_at_percent,
            min_reduction_ratio: self.min_reduction_ratio,
            truncate_head_chars: self.truncate_head_chars,
            max_state_tokens: self.max_state_tokens,
            max_request_tokens: self.max_request_tokens,
            model: self.model,
            base_url: self.base_url,
            judge,
            on_jev_failure: self.on_jev_failure,
            keep_budget: self.keep_budget,
            archive: self.archive,
            never_cut: self.never_cut,
        };
        if let Err(error) = options.validate() {
            let flag = kebab_case(error.option);
            return Err(hinted(&error, format!("change --{flag}, or leave it out for the default")));
        }
        Ok(options)
    }
}

fn kebab_case(camel_case: &str) -> String {
    let mut name = String::new();
    for letter in camel_case.chars() {
        if letter.is_ascii_uppercase() {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The daemon's settings, for a command that does the daemon's work itself.
pub fn config() -> Result<Config> {
    Ok(Paths::from_env().map_or_else(|_| Ok(Config::default()), |paths| Config::load(&paths))?)
}

/// Parses `--judge`.
pub fn judge() -> impl TypedValueParser<Value = Judge> {
    PossibleValuesParser::new(["auto", "jev", "local"]).try_map(|name| serde_json::from_value(name.into()))
}

fn on_jev_failure() -> impl TypedValueParser<Value = OnJevFailure> {
    PossibleValuesParser::new(["summary", "local"]).try_map(|name| serde_json::from_value(name.into()))
}

/// `TYPESAFE_API_KEY` from the environment, else from the `env` block of the user's Claude Code settings.
pub fn api_key() -> Option<String> {
    let from_settings = || crate::input::claude_settings()["env"]["TYPESAFE_API_KEY"].as_str().map(str::to_owned);
    let is_set = |key: &String| !key.trim().is_empty();
    std::env::var("TYPESAFE_API_KEY").ok().filter(is_set).or_else(|| from_settings().filter(is_set))
}
