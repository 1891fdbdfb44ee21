//! Where fjcd keeps things. Only `HOME` and `FJCD_HOME` count: services and hooks disagree on every other variable.

use std::env;
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{self, Path, PathBuf};

use crate::error::Error;

/// macOS has 104 bytes for a socket's path, the closing zero included.
const MAX_SOCKET_BYTES: usize = 103;

/// The places of one user's fjcd.
#[derive(Clone, Debug)]
pub struct Paths {
    /// The user's home folder, if there is one.
    pub home: Option<PathBuf>,
    /// `$FJCD_HOME`, by default `~/.local/state/fjcd`.
    pub state: PathBuf,
}

impl Paths {
    pub fn from_env() -> Result<Self, Error> {
        let variable = |name: &str| env::var_os(name).and_then(|value| path::absolute(value).ok());
        let home = variable("HOME");
        let state = variable("FJCD_HOME").or_else(|| home.as_deref().map(Self::default_state));
        Ok(Self { state: state.ok_or(Error::NoHome)?, home })
    }

    pub fn default_state(home: &Path) -> PathBuf {
        home.join(".local/state/fjcd")
    }

    /// The socket, unless its path is too long for one.
    pub fn socket(&self) -> Result<PathBuf, Error> {
        let socket = self.state.join("fjcd.sock");
        if socket.as_os_str().len() > MAX_SOCKET_BYTES { Err(Error::PathTooLong(socket)) } else { Ok(socket) }
    }

    /// Locked by the running daemon.
    pub fn lock(&self) -> PathBuf {
        self.state.join("fjcd.lock")
    }

    /// The log of a daemon that has no journal or terminal.
    pub fn log(&self) -> PathBuf {
        self.state.join("fjcd.log")
    }

    /// The sled database.
    pub fn index(&self) -> PathBuf {
        self.state.join("index")
    }

    /// The compressed text.
    pub fn archive(&self) -> PathBuf {
        self.state.join("archive")
    }

    /// The balances of the prunes, and what the trigger knows of each session.
    pub fn sessions(&self) -> PathBuf {
        self.state.join("sessions.json")
    }

    /// Every path that the daemon stores data in, including a damaged index and the rotated log.
    pub fn stored(&self) -> [PathBuf; 7] {
        let index = self.index();
        let log = self.log();
        [
            self.archive(),
            self.sessions(),
            index.with_extension("damaged"),
            index.with_extension("new"),
            index,
            log.with_extension("log.1"),
            log,
        ]
    }

    /// Where `fjcd install` records the binaries for the plugin: a JSON object whose `hook` is the path of `fjc-hook`.
    pub fn install_record(&self) -> PathBuf {
        self.state.join("install.json")
    }

    /// The daemon's own settings.
    pub fn config(&self) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(".config/fjcd/config.toml"))
    }

    /// Makes the state folder, and makes it private if it was not.
    pub fn create_state(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.state)?;
        if fs::metadata(&self.state)?.permissions().mode() & 0o077 != 0 {
            fs::set_permissions(&self.state, Permissions::from_mode(0o700))?;
        }
        Ok(())
    }
}
