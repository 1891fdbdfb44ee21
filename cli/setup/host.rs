//! The agents that fjcd can be installed into.

use anyhow::Result;
use fjcd_client::wire::{Heard, Status};
use fjcd_engine::Options;

use super::installation::{Installation, as_text};
use super::plan::{Part, Step};
use super::service::Manager;
use super::{claude, pi, plugin};
use crate::output::hinted;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    #[value(alias = "claude")]
    ClaudeCode,
    Pi,
}

impl Host {
    pub const ALL: [Self; 2] = [Self::ClaudeCode, Self::Pi];

    /// Those that have fjcd, or Claude Code if none has.
    pub fn in_use(installation: &Installation) -> Vec<Self> {
        if !Self::Pi.is_installed(installation) {
            return vec![Self::ClaudeCode];
        }
        Self::ALL.into_iter().filter(|host| host.is_installed(installation)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Pi => "pi",
        }
    }

    /// What this host calls fjcd's part in it.
    pub fn adapter(self) -> &'static str {
        match self {
            Self::ClaudeCode => "plugin",
            Self::Pi => "extension",
        }
    }

    pub fn is_installed(self, installation: &Installation) -> bool {
        match self {
            Self::ClaudeCode => plugin::is_installed(installation),
            Self::Pi => pi::is_installed(installation),
        }
    }

    pub fn install(self, installation: &Installation) -> Result<Part> {
        let record = write_record(installation)?;
        let mut part = match self {
            Self::ClaudeCode => plugin::install(installation)?,
            Self::Pi => pi::install(installation)?,
        };
        part.steps.insert(0, record);
        Ok(part)
    }

    pub fn uninstall(self, installation: &Installation) -> Part {
        match self {
            Self::ClaudeCode => plugin::uninstall(installation),
            Self::Pi => pi::uninstall(installation),
        }
    }

    pub fn options(self, installation: &Installation) -> Result<Options> {
        match self {
            Self::ClaudeCode => claude::plugin_options(plugin::ID),
            Self::Pi => pi::options(installation),
        }
    }

    /// When it last loaded fjcd.
    pub fn heard(self, status: &Status) -> Option<&Heard> {
        match self {
            Self::ClaudeCode => status.plugin.as_ref(),
            Self::Pi => status.pi.as_ref(),
        }
    }

    /// Whether it has said that it has a key, which this program may be unable to see.
    pub fn reported_key(self, status: Option<&Status>) -> bool {
        status.and_then(|status| self.heard(status)).is_some_and(|heard| heard.hello.has_key)
    }
}

/// Whether anything would start the daemon: `fjcd install`, a service, or a host that was given fjcd by hand.
pub fn is_installed(installation: &Installation) -> bool {
    installation.paths().install_record().exists()
        || Manager::installed(installation) != Manager::None
        || Host::ALL.iter().any(|host| host.is_installed(installation))
}

/// Tells the hosts where the binaries are.
fn write_record(installation: &Installation) -> Result<Step> {
    if !installation.hook.is_file() {
        return Err(hinted(
            format!("{} is missing", installation.hook.display()),
            "put it beside fjcd, as `cargo install` and the release archive do",
        ));
    }
    let record = serde_json::json!({"hook": as_text(&installation.hook)?, "daemon": as_text(&installation.daemon)?});
    Ok(Step::Write(installation.paths().install_record(), format!("{record:#}\n")))
}
