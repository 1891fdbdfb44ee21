//! The daemon's own settings, from `~/.config/fjcd/config.toml`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use fjcd_client::Paths;
use serde::{Deserialize, Deserializer, de};
use tracing::Level;
use url::Url;

use crate::prices::PriceTable;

/// Every key of the config file. A key that is left out has its default.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// False stores no text, whatever a request asks for.
    pub archive: bool,
    #[serde(deserialize_with = "within::<_, 1, 36_500>")]
    pub retention_days: u64,
    #[serde(deserialize_with = "within::<_, 1, 1_048_576>")]
    pub retention_mib: u64,
    /// Used for HTTPS only: plain HTTP never leaves loopback.
    #[serde(deserialize_with = "proxy")]
    pub proxy: Option<Url>,
    /// A PEM file of certificates to trust besides the system's.
    pub extra_ca: Option<PathBuf>,
    /// The hook client gives up after 150 seconds, so this has to end well before.
    #[serde(deserialize_with = "within::<_, 1, 120>")]
    pub jev_deadline_seconds: u64,
    #[serde(deserialize_with = "within::<_, 1, 24>")]
    pub jev_parallel_requests: u64,
    #[serde(deserialize_with = "level")]
    pub log_level: Level,
    pub prices: PriceTable,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            archive: true,
            retention_days: 30,
            retention_mib: 1024,
            proxy: None,
            extra_ca: None,
            jev_deadline_seconds: 20,
            jev_parallel_requests: 4,
            log_level: Level::INFO,
            prices: PriceTable::default(),
        }
    }
}

/// Why the config file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {problem}", file.display())]
    Mistake { file: PathBuf, line: usize, problem: String },
}

impl Config {
    /// The user's settings; the defaults if there is no file.
    pub fn load(paths: &Paths) -> Result<Self, ConfigError> {
        let (Some(file), Some(home)) = (paths.config(), &paths.home) else { return Ok(Self::default()) };
        let bytes = match fs::read(&file) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            Err(cause) => return Err(ConfigError::Unreadable { file, cause }),
        };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let mut config: Self = toml::from_str(&text).map_err(|error| mistake(&file, &text, &error))?;
        // A service has no meaningful working folder.
        let anchored = |ca: PathBuf| ca.strip_prefix("~").map_or_else(|_| file.with_file_name(&ca), |ca| home.join(ca));
        config.extra_ca = config.extra_ca.map(anchored);
        Ok(config)
    }

    pub fn retention_bytes(&self) -> u64 {
        self.retention_mib << 20
    }
}

/// Names the key and not the whole line, which may hold a proxy's password.
fn mistake(file: &Path, text: &str, error: &toml::de::Error) -> ConfigError {
    let start = error.span().map_or(0, |span| span.start);
    let index = text.bytes().take(start).filter(|byte| *byte == b'\n').count();
    let key = text.lines().nth(index).and_then(|line| line.split(['=', ':']).next()?.split_whitespace().next());
    let problem = format!("`{}`: {}", key.unwrap_or_default(), error.message().replace("field", "key"));
    ConfigError::Mistake { file: file.to_owned(), line: index + 1, problem }
}

fn within<'de, D: Deserializer<'de>, const LEAST: u64, const MOST: u64>(value: D) -> Result<u64, D::Error> {
    let number = u64::deserialize(value).ok().filter(|number| (LEAST..=MOST).contains(number));
    number.ok_or_else(|| de::Error::custom(format!("must be a whole number from {LEAST} to {MOST}")))
}

fn proxy<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Url>, D::Error> {
    let url = Url::parse(&String::deserialize(value)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(Some).ok_or_else(|| de::Error::custom("must be a URL such as \"http://proxy.example.com:3128\""))
}

fn level<'de, D: Deserializer<'de>>(value: D) -> Result<Level, D::Error> {
    String::deserialize(value)?.parse().map_err(|_| de::Error::custom("must be error, warn, info or debug"))
}
