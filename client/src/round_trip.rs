//! One HTTP request and its answer over a Unix socket. It can be waited for a little at a time.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use bytes::buf::Chain;
use bytes::{Buf, Bytes};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use socket2::{Domain, SockAddr, Socket, Type};

use crate::error::Error;

/// The longest that one call on the socket blocks. It is set once: macOS refuses to after the peer has closed.
const TICK: Duration = Duration::from_millis(20);
/// How long a daemon may take from ending its half of a connection to closing it.
const CLOSE_WITHIN: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };
const READ_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 32;

/// A status and a body.
pub(crate) type Answer = Result<(u16, Bytes), Error>;

pub(crate) struct RoundTrip {
    stream: UnixStream,
    unsent: Chain<Bytes, Bytes>,
    received: Vec<u8>,
    /// The daemon closed the connection before it had read the whole request.
    is_unread: bool,
}

impl RoundTrip {
    /// Posts the body, or gets the route if there is none.
    pub fn start(socket: &Path, route: &str, body: Option<Bytes>) -> Result<Self, Error> {
        let route: http::Uri = route.parse().map_err(io::Error::other)?;
        let method = if body.is_some() { "POST" } else { "GET" };
        let body = body.unwrap_or_default();
        // In HTTP/1.0 an answer is never chunked, and the connection ends with it.
        let head = format!(
            "{method} {route} HTTP/1.0\r\nhost: fjcd\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        let stream = connect(socket).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => Error::NotRunning,
            // The queue of connections is full, because nothing accepts them.
            ErrorKind::WouldBlock => Error::Hung,
            _ => Error::Io(error),
        })?;
        Ok(Self { stream, unsent: Buf::chain(Bytes::from(head), body), received: Vec::new(), is_unread: false })
    }

    /// `None` if it is not over within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Option<Answer> {
        let started = Instant::now();
        loop {
            if self.unsent.has_remaining() && !self.is_unread {
                self.write_some();
            } else if !self.read_some() {
                return Some(self.answer());
            }
            if started.elapsed() >= patience {
                return None;
            }
        }
    }

    fn write_some(&mut self) {
        match self.stream.write(self.unsent.chunk()) {
            Ok(written) => self.unsent.advance(written),
            // A refusal may be waiting to be read.
            Err(error) => self.is_unread = !is_delay(&error),
        }
    }

    /// Returns whether more may come.
    fn read_some(&mut self) -> bool {
        let mut buffer = [0; READ_BYTES];
        match self.stream.read(&mut buffer) {
            Ok(read) => {
                self.received.extend_from_slice(&buffer[..read]);
                read > 0
            }
            Err(error) => {
                self.is_unread |= error.kind() == ErrorKind::ConnectionReset;
                is_delay(&error)
            }
        }
    }

    fn answer(&mut self) -> Answer {
        // A daemon that was stopping never saw this request, so it is safe to send to the next.
        if self.received.is_empty() && (self.is_unread || self.closes_unread()) {
            return Err(Error::NotRunning);
        }
        parse(std::mem::take(&mut self.received).into()).ok_or(Error::Dropped)
    }

    /// Whether the daemon closes with the request unread. A stopping daemon first ends only its own half of the
    /// connection. The reset that tells of unread bytes comes with the close, and only on Linux.
    fn closes_unread(&self) -> bool {
        if !cfg!(target_os = "linux") {
            return false;
        }
        // With no flags, this waits for the close alone.
        let _ = poll(&mut [PollFd::new(&self.stream, PollFlags::empty())], Some(&CLOSE_WITHIN));
        matches!(self.stream.take_error(), Ok(Some(error)) if error.kind() == ErrorKind::ConnectionReset)
    }
}

/// The standard library cannot connect with a timeout.
fn connect(path: &Path) -> io::Result<UnixStream> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.set_read_timeout(Some(TICK))?;
    socket.set_write_timeout(Some(TICK))?;
    socket.connect(&SockAddr::unix(path)?)?;
    Ok(OwnedFd::from(socket).into())
}

fn is_delay(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// `None` unless it is a whole answer.
fn parse(received: Bytes) -> Option<(u16, Bytes)> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(head_bytes) = head.parse(&received).ok()? else { return None };
    let body = received.slice(head_bytes..);
    let length = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let is_whole = length.is_none_or(|length| length.value == body.len().to_string().as_bytes());
    is_whole.then_some((head.code?, body))
}
