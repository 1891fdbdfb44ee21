//! The options of a compaction, as flags.

use std::path::PathBuf;

use anyhow::{Error, Result};
use clap::builder::{PossibleValuesParser, ValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use fjcd_client::Paths;
use fjcd_daemon::Config;
use fjcd_engine::formats::json;
use fjcd_engine::hosts::Tools;
use fjcd_engine::{OptionError, Options};
use serde_json::{Map, Value};

use crate::input;
use crate::output::hinted;

const TOOLS_EXAMPLE: &str = r#"tools are described as in {"open_doc": {"kind": "read", "path": "doc"}}"#;

/// An option's name, what its value is called or the values that it can have, and its help.
type Flag = (&'static str, &'static str, &'static str);

const PRUNING: &[Flag] = &[
    (
        "keepBudget",
        "SHARE",
        "Share of the cuttable characters that rescue fills up to; 0 turns it off [default: about 0.25]",
    ),
    ("keepThreshold", "SCORE", "Lowest score at which a call or result stays"),
    ("preserveRecentMessages", "N", "Newest messages that stay as they are, unless a summary would take them too"),
    ("minReductionRatio", "SHARE", "Smallest cut that replaces the history"),
    ("truncateHeadChars", "N", "Characters kept of a result that Jev's scores shorten"),
    ("neverCut", "PATTERN", "A tool name or path glob whose calls stay whole; may be repeated"),
    ("archive", "BOOL", "Whether notes offer the cut text back"),
    ("shortenInputs", "BOOL", "Whether a long input may be shortened; if not, it stays whole or its call goes"),
    ("cutMachineOutput", "BOOL", "Whether task notifications and the output of commands may be cut"),
    ("summarise", "oldest|all", "What a summary replaces when a prune cannot make room"),
    (
        "compactAtPercent",
        "PERCENT",
        "Fill at which a compaction starts at the latest, which a prune has to stay well under",
    ),
    ("pruneWhenIdle", "BOOL", "Whether to prune once the prompt cache has expired"),
    ("pruneEarly", "BOOL", "Whether to prune before compactAtPercent, once it pays"),
    ("askModel", "BOOL", "Whether each prune has the model's picks, and pays for the question"),
];
/// The key is no flag, since it would show in the process list.
const JEV: &[Flag] = &[
    ("judge", "auto|jev|local", "Who decides; auto is Jev when TYPESAFE_API_KEY is set"),
    ("model", "NAME", "The name of Jev's model"),
    ("baseUrl", "URL", "Jev's address: HTTPS, or HTTP on loopback"),
    ("onJevFailure", "summary|local", "What happens when Jev cannot be asked"),
    ("maxStateTokens", "N", "Estimated size of the state sent to Jev"),
    ("maxRequestTokens", "N", "Estimated size of one request to Jev"),
];
const NOT_FOR_COMPACT: &[&str] = &["pruneWhenIdle", "pruneEarly", "askModel"];
/// `eval` has a `--judge` of its own, and stops when Jev fails.
const NOT_FOR_EVAL: &[&str] = &["judge", "onJevFailure"];
/// `eval` takes these only with `--sessions`.
const FOR_SESSIONS: &[&str] = &["cutMachineOutput", "summarise", "pruneWhenIdle", "pruneEarly", "askModel"];

/// The options that were given, in the form of a request's `options`, and `--tools`.
pub struct Flags<const FOR_EVAL: bool> {
    options: Map<String, Value>,
    tools: Option<PathBuf>,
}

impl<const FOR_EVAL: bool> Flags<FOR_EVAL> {
    fn all() -> impl Iterator<Item = (&'static str, &'static Flag)> {
        let left_out = if FOR_EVAL { NOT_FOR_EVAL } else { NOT_FOR_COMPACT };
        let all = PRUNING.iter().map(|flag| ("Pruning", flag)).chain(JEV.iter().map(|flag| ("Jev", flag)));
        all.filter(|(_, (name, ..))| !left_out.contains(name))
    }

    /// Lays the flags over other options, and adds the person's key if there is none.
    pub fn over(&self, base: Options) -> Result<Options> {
        let mut merged = as_json(&base);
        merged.extend(self.options.clone());
        let mut options: Options = serde_json::from_value(merged.into())?;
        // A file from elsewhere must not choose where the person's key goes.
        let is_own_address = self.options.contains_key("baseUrl") || base.base_url == Options::default().base_url;
        options.api_key = match base.key() {
            Some(_) => base.api_key,
            None => is_own_address.then(api_key).flatten().map(Into::into),
        };
        options.validate().map_err(|error| self.explain(&error))?;
        Ok(options)
    }

    fn explain(&self, error: &OptionError) -> Error {
        match self.options.contains_key(error.option) {
            true => hinted(error, format!("change --{}, or leave it out for the default", kebab_case(error.option))),
            false => hinted(error, "change it in the file's `options`"),
        }
    }

    pub fn tools(&self) -> Result<Option<Tools>> {
        let Some(file) = &self.tools else { return Ok(None) };
        let contents = input::read(file)?;
        let text = contents.text();
        let refuse = |problem: &str| hinted(format!("cannot use {}: {problem}", input::name(file)), TOOLS_EXAMPLE);
        // A request's list is ignored, but a file that was named for its descriptions has to hold some.
        if text.trim_start().starts_with('[') {
            return Err(refuse("it is a list, and not an object"));
        }
        json::parse(&text).map(Some).map_err(|error| refuse(&error.to_string()))
    }
}

impl<const FOR_EVAL: bool> clap::Args for Flags<FOR_EVAL> {
    fn augment_args(command: Command) -> Command {
        let defaults = as_json(&Options::default());
        let flags = Self::all().map(|(heading, flag)| {
            let argument = argument(flag, &defaults[flag.0]).help_heading(heading);
            if FOR_EVAL && FOR_SESSIONS.contains(&flag.0) { argument.requires("sessions") } else { argument }
        });
        let tools = Arg::new("tools").long("tools").value_name("FILE").value_parser(value_parser!(PathBuf));
        let help = "A JSON file that describes tools which fjcd does not know, as a request's `tools` does";
        command.args(flags).arg(tools.help(help).help_heading("Pruning"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const FOR_EVAL: bool> clap::FromArgMatches for Flags<FOR_EVAL> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let defaults = as_json(&Options::default());
        let is_given = |name: &&str| matches.value_source(name).is_some_and(|from| from != ValueSource::DefaultValue);
        let value = |name: &str| {
            let texts = matches.get_raw(name).into_iter().flatten().map(|text| text.to_string_lossy());
            match &defaults[name] {
                Value::Array(_) => texts.collect(),
                Value::Bool(_) => matches.get_one::<bool>(name).copied().into(),
                Value::Null => matches.get_one::<f64>(name).copied().into(),
                Value::Number(number) if number.is_f64() => matches.get_one::<f64>(name).copied().into(),
                Value::Number(_) => matches.get_one::<usize>(name).copied().into(),
                _ => texts.collect::<String>().into(),
            }
        };
        let given = Self::all().map(|(_, (name, ..))| *name).filter(is_given);
        let options = given.map(|name| (name.to_owned(), value(name))).collect();
        Ok(Self { options, tools: matches.get_one("tools").cloned() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// A flag takes the kind of value that its option's default is. One without a default takes a share.
fn argument(&(name, value_name, help): &Flag, default: &Value) -> Arg {
    let flag = Arg::new(name).long(kebab_case(name)).value_name(value_name).help(help);
    let parser: ValueParser = match default {
        Value::Array(_) => return flag.action(ArgAction::Append),
        Value::Null => return flag.value_parser(finite).allow_negative_numbers(true),
        Value::Bool(_) => ValueParser::bool(),
        Value::Number(number) if number.is_f64() => ValueParser::new(finite),
        Value::Number(_) => value_parser!(usize).into(),
        _ if value_name.contains('|') => PossibleValuesParser::new(value_name.split('|')).into(),
        _ => ValueParser::string(),
    };
    let flag =
        flag.value_parser(parser).default_value(default.as_str().map_or_else(|| default.to_string(), Into::into));
    match default {
        Value::Bool(_) => flag.num_args(0..=1).default_missing_value("true"),
        Value::Number(_) => flag.allow_negative_numbers(true),
        _ if name == "baseUrl" => flag.env("TYPESAFE_BASE_URL").hide_env_values(true),
        _ if value_name.contains('|') => flag.value_name("WHICH"),
        _ => flag,
    }
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("it is no number")
}

fn as_json(options: &Options) -> Map<String, Value> {
    serde_json::to_value(options).and_then(serde_json::from_value).expect("options are a JSON object")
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

/// `TYPESAFE_API_KEY` from the environment, else from the `env` block of the user's Claude Code settings.
pub fn api_key() -> Option<String> {
    let from_settings = || input::claude_settings()["env"]["TYPESAFE_API_KEY"].as_str().map(str::to_owned);
    let is_set = |key: &String| !key.trim().is_empty();
    std::env::var("TYPESAFE_API_KEY").ok().filter(is_set).or_else(|| from_settings().filter(is_set))
}
