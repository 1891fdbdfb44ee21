//! The options of one compaction, and their ranges.

use std::fmt::Display;
use std::ops::RangeInclusive;

use globset::{ErrorKind, Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serialize};
use url::{Host, Url};

/// TypeSafe's own endpoint.
pub const DEFAULT_BASE_URL: &str = "https://api.typesafe.ai";
/// What an unset `keepBudget` starts from.
const DEFAULT_KEEP_SHARE: f64 = 0.25;

/// Who decides what still matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Judge {
    /// Jev when there is a key, else the local judge.
    #[default]
    Auto,
    Jev,
    Local,
}

/// What happens when Jev cannot be asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnJevFailure {
    #[default]
    Summary,
    Local,
}

/// What a summary replaces when a prune cannot make room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Summarise {
    /// The whole conversation.
    All,
    /// In a full context, only the oldest part. The answer then has the newest turns, pruned.
    Oldest,
}

/// The options of one compaction. In JSON any may be left out. Unknown ones are ignored.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    /// The key for Jev. It is never serialised.
    #[serde(skip_serializing)]
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// Lowest score at which a call or result stays.
    pub keep_threshold: f64,
    /// Newest rows that stay as they are, unless a summary would take them too.
    pub preserve_recent_messages: usize,
    /// Fill of the context window at which the plugin starts a compaction at the latest.
    pub compact_at_percent: f64,
    /// Smallest cut that replaces the history.
    pub min_reduction_ratio: f64,
    /// Characters kept of a result that Jev's scores shorten.
    pub truncate_head_chars: usize,
    /// Estimated size of the state sent to Jev.
    pub max_state_tokens: usize,
    /// Estimated size of one request to Jev.
    pub max_request_tokens: usize,
    /// The name of Jev's model.
    pub model: String,
    /// HTTPS, or HTTP on loopback.
    pub base_url: String,
    pub judge: Judge,
    pub on_jev_failure: OnJevFailure,
    /// Share of the cuttable characters that rescue fills up to. Left out, it is about a quarter, and with picks at most
    /// 70,000 characters.
    pub keep_budget: Option<f64>,
    /// Whether cut text is stored and notes say how to get it back.
    pub archive: bool,
    /// Tool names and path globs whose calls stay whole: a list, or one string with commas.
    #[serde(deserialize_with = "list_or_commas")]
    #[schemars(with = "Patterns")]
    pub never_cut: Vec<String>,
    /// Whether a long input may be shortened. If not, each input stays whole or its call goes.
    pub shorten_inputs: bool,
    /// Whether task notifications and the output of `!` and local commands are cut like results.
    pub cut_machine_output: bool,
    pub summarise: Summarise,
    /// Whether a turn that reports an expired prompt cache may be answered with a prune.
    pub prune_when_idle: bool,
    /// Whether a prune may come before `compactAtPercent`, once it pays.
    pub prune_early: bool,
    /// Whether the conversation's own model is to be asked which passages to keep.
    pub ask_model: bool,
}

/// The defaults for the plugin, the socket and the commands alike.
impl Default for Options {
    fn default() -> Self {
        Self {
            api_key: None,
            keep_threshold: 0.5,
            preserve_recent_messages: 6,
            compact_at_percent: 60.0,
            min_reduction_ratio: 0.25,
            truncate_head_chars: 300,
            max_state_tokens: 25_000,
            max_request_tokens: 30_000,
            model: "jev-latest".into(),
            base_url: DEFAULT_BASE_URL.into(),
            judge: Judge::Auto,
            on_jev_failure: OnJevFailure::Summary,
            keep_budget: None,
            archive: true,
            never_cut: Vec::new(),
            shorten_inputs: true,
            cut_machine_output: true,
            summarise: Summarise::Oldest,
            prune_when_idle: true,
            prune_early: true,
            ask_model: true,
        }
    }
}

/// An option whose value cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{option} {problem}")]
pub struct OptionError {
    /// The option's name, in camel case.
    pub option: &'static str,
    pub problem: String,
}

impl Options {
    /// Names the first option that is out of range.
    pub fn validate(&self) -> Result<(), OptionError> {
        within("keepThreshold", self.keep_threshold, 0.0..=1.0)?;
        within("compactAtPercent", self.compact_at_percent, 1.0..=100.0)?;
        within("minReductionRatio", self.min_reduction_ratio, 0.0..=1.0)?;
        within("keepBudget", self.keep_share(), 0.0..=1.0)?;
        within("maxStateTokens", self.max_state_tokens, 1..=1_000_000)?;
        within("maxRequestTokens", self.max_request_tokens, 1..=1_000_000)?;
        if self.model.trim().is_empty() {
            return Err(OptionError { option: "model", problem: "must not be blank".into() });
        }
        self.endpoint("")?;
        NeverCut::new(&self.never_cut).map(drop)
    }

    /// `keepBudget`, or its default before a prune adjusts that.
    pub fn keep_share(&self) -> f64 {
        self.keep_budget.unwrap_or(DEFAULT_KEEP_SHARE)
    }

    /// The key, unless it is blank.
    pub fn key(&self) -> Option<&str> {
        self.api_key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty())
    }

    /// Whether these options ask for Jev, with or without a key to reach it.
    pub fn wants_jev(&self) -> bool {
        self.judge == Judge::Jev || (self.judge == Judge::Auto && self.key().is_some())
    }

    /// The address of one of Jev's routes, such as `/v1/systemone`.
    pub fn endpoint(&self, route: &str) -> Result<Url, OptionError> {
        let refuse = |problem: String| OptionError { option: "baseUrl", problem };
        let base = Some(self.base_url.trim()).filter(|base| !base.is_empty()).unwrap_or(DEFAULT_BASE_URL);
        let mut url = Url::parse(base).map_err(|error| refuse(format!("is not a URL: {error}")))?;
        let loopback = match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        if url.scheme() != "https" && !(url.scheme() == "http" && loopback) {
            return Err(refuse("must be HTTPS, or HTTP on loopback".into()));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(refuse("must not hold a user name or password".into()));
        }
        url.set_path(&format!("{}{route}", url.path().trim_end_matches('/')));
        Ok(url)
    }
}

fn within<T: PartialOrd + Display>(
    option: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), OptionError> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(OptionError { option, problem: format!("must be from {} to {}, not {value}", range.start(), range.end()) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a list of strings, or one string with commas")]
enum Patterns {
    List(Vec<String>),
    Commas(String),
}

fn list_or_commas<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(match Patterns::deserialize(deserializer)? {
        Patterns::List(patterns) => patterns,
        Patterns::Commas(patterns) => vec![patterns],
    })
}

/// The `neverCut` patterns, compiled.
pub(crate) struct NeverCut(GlobSet);

impl NeverCut {
    pub fn new(patterns: &[String]) -> Result<Self, OptionError> {
        let refuse = |error: globset::Error| OptionError { option: "neverCut", problem: format!("has an {error}") };
        let mut globs = GlobSetBuilder::new();
        for pattern in patterns.iter().flat_map(|list| split_outside_braces(list)) {
            let (starts, path) = starts_and_path(pattern)?;
            // It may name a folder.
            for (start, inside) in starts.iter().flat_map(|start| ["", "/**"].map(|inside| (start, inside))) {
                let as_typed = format!("{start}{}{inside}", with_plain_brackets(path));
                globs.add(GlobBuilder::new(&as_typed).backslash_escape(false).build().map_err(refuse)?);
                match Glob::new(&format!("{start}{path}{inside}")) {
                    Ok(glob) => {
                        globs.add(glob);
                    }
                    // `[user-id]` is no range of letters, so it can only be a name.
                    Err(error) if matches!(error.kind(), ErrorKind::InvalidRange(..)) => {}
                    Err(error) => return Err(refuse(error)),
                }
            }
        }
        globs.build().map(Self).map_err(refuse)
    }

    /// Whether a pattern matches this tool's name or this path.
    pub fn covers(&self, tool: &str, path: Option<&str>) -> bool {
        !self.0.is_empty() && (self.0.is_match(tool) || path.is_some_and(|path| self.0.is_match(path)))
    }
}

/// The globs for where a pattern may start, and the rest of it.
fn starts_and_path(pattern: &str) -> Result<(Vec<String>, &str), OptionError> {
    let path = pattern.trim_start_matches("./").trim_end_matches('/');
    if pattern == "~" || pattern.starts_with("~/") {
        let problem = format!("has {pattern}, but the home folder is not known");
        let home = std::env::home_dir().ok_or(OptionError { option: "neverCut", problem })?;
        let home = with_plain_brackets(home.to_string_lossy().trim_end_matches('/'));
        // A call may spell the home folder either way.
        return Ok((vec![home, "~".into()], &path[1..]));
    }
    // Calls carry absolute paths, so a relative pattern may start at any folder.
    let start = if pattern.starts_with('/') { "" } else { "**/" };
    Ok((vec![start.into()], path))
}

/// A glob in which brackets and braces stand for themselves, as they do in `app/[slug]/page.tsx`.
fn with_plain_brackets(path: &str) -> String {
    path.chars().map(|letter| if "[]{}".contains(letter) { format!("[{letter}]") } else { letter.into() }).collect()
}

/// The commas of `*.{ts,tsx}` belong to the glob.
fn split_outside_braces(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |letter: char| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth == 0
    };
    list.split(separates).map(str::trim).filter(|pattern| !pattern.is_empty())
}
