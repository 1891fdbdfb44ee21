//! The login service, under whichever manager this machine has.

use std::path::PathBuf;

use anyhow::Result;

use super::installation::Installation;
use super::plan::{self, Part, Step, words};
use super::{launchd, systemd};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Manager {
    Systemd,
    Launchd,
    None,
}

impl Manager {
    /// Finds the manager that responds. Containers and WSL often have `systemctl` but no running systemd.
    pub fn detect() -> Self {
        let answers = |line: &str| plan::run(&words(line)).is_ok();
        if answers("systemctl --user show-environment") {
            Self::Systemd
        } else if answers(&format!("launchctl print {}", launchd::domain())) {
            Self::Launchd
        } else {
            Self::None
        }
    }

    /// The one whose files are in place.
    pub fn installed(installation: &Installation) -> Self {
        let is_there = |manager: &Self| manager.files(installation).iter().any(|file| file.exists());
        [Self::Systemd, Self::Launchd].into_iter().find(is_there).unwrap_or(Self::None)
    }

    fn files(self, installation: &Installation) -> Vec<PathBuf> {
        match self {
            Self::Systemd => systemd::files(installation).into(),
            Self::Launchd => vec![launchd::file(installation)],
            Self::None => Vec::new(),
        }
    }

    pub fn install(self, installation: &Installation) -> Result<Part> {
        let started = |under: &str, mut steps: Vec<Step>| {
            let files: Vec<String> = self.files(installation).iter().map(|file| installation.show(file)).collect();
            steps.push(Step::StartDaemon);
            Part::new("Daemon", format!("started now and at each login by {under} ({})", files.join(", ")), steps)
        };
        Ok(match self {
            Self::Systemd => started("systemd", systemd::install(installation)?),
            Self::Launchd => started("launchd", launchd::install(installation)?),
            Self::None => {
                let outcome = "started without a service manager, so not at login: a session starts it when needed";
                Part::new("Daemon", outcome, vec![Step::StopDaemon, Step::StartDaemon])
            }
        })
    }

    pub fn uninstall(self, installation: &Installation) -> Part {
        let (mut steps, after) = match self {
            Self::Systemd => (vec![systemd::disable()], Some(systemd::reload())),
            Self::Launchd => (vec![launchd::unload()], None),
            Self::None => (Vec::new(), None),
        };
        steps.push(Step::StopDaemon);
        steps.extend(self.files(installation).into_iter().map(Step::Remove).chain(after));
        Part::new("Daemon", "stopped, and not started at login", steps)
    }

    /// Whether the manager will start the daemon at the next login.
    pub fn is_enabled(self) -> bool {
        match self {
            Self::Systemd => plan::run(&words("systemctl --user is-enabled fjcd.socket")).is_ok(),
            Self::Launchd => plan::run(&words(&format!("launchctl print {}", launchd::target()))).is_ok(),
            Self::None => false,
        }
    }
}
