//! The socket: taken over from systemd or bound here, and open to one user only.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net;
use std::path::{Path, PathBuf};

use tokio::net::unix::SocketAddr;
use tokio::net::{UnixListener, UnixStream};
use tracing::warn;

/// A listening socket. Dropping it removes its file, unless that is systemd's.
pub(crate) struct Socket {
    listener: UnixListener,
    /// The path and inode of the file that this process made.
    bound: Option<(PathBuf, u64)>,
    put_back: Option<(UnixStream, SocketAddr)>,
}

/// The socket that systemd passed, if it did. This edits the environment, so it comes before any thread.
pub(crate) fn inherited() -> io::Result<Option<net::UnixListener>> {
    listenfd::ListenFd::from_env().take_unix_listener(0)
}

impl Socket {
    /// Only the holder of the lock may call this: it replaces whatever is at `path` and does not listen.
    pub fn open(inherited: Option<net::UnixListener>, path: &Path) -> io::Result<Self> {
        let is_own = inherited.is_none();
        let listener = inherited.map_or_else(|| bind(path), Ok)?;
        let bound = inode(path).filter(|_| is_own).map(|inode| (path.to_owned(), inode));
        listener.set_nonblocking(true)?;
        Ok(Self { listener: UnixListener::from_std(listener)?, bound, put_back: None })
    }

    /// Has this connection accepted once more.
    pub fn put_back(&mut self, connection: (UnixStream, SocketAddr)) {
        self.put_back = Some(connection);
    }
}

fn bind(path: &Path) -> io::Result<net::UnixListener> {
    if net::UnixStream::connect(path).is_ok() {
        return Err(io::Error::other("systemd holds it; `systemctl --user stop fjcd.socket` frees it"));
    }
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
    let listener = net::UnixListener::bind(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

pub(crate) fn inode(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|file| file.ino())
}

impl Drop for Socket {
    fn drop(&mut self) {
        // By now the path may lead to the socket of systemd or of a successor.
        if let Some((path, _)) = self.bound.as_ref().filter(|(path, own)| inode(path) == Some(*own)) {
            let _ = fs::remove_file(path);
        }
    }
}

impl axum::serve::Listener for Socket {
    type Io = UnixStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (UnixStream, SocketAddr) {
        if let Some(connection) = self.put_back.take() {
            return connection;
        }
        loop {
            let (stream, address) = axum::serve::Listener::accept(&mut self.listener).await;
            match stream.peer_cred().map(|peer| peer.uid()) {
                Ok(uid) if uid == rustix::process::geteuid().as_raw() => return (stream, address),
                Ok(uid) => warn!(uid, "refused a connection from another user"),
                // On macOS, a peer that has hung up already.
                Err(_) => {}
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}
