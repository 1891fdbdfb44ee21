//! One HTTP request and its answer over a Unix socket. It can be waited for a little at a time.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use bytes::buf::Chain;
use bytes::{Buf, Bytes};
use socket2::{Domain, SockAddr, Socket, Type};

use crate::error::Error;

/// The longest that one call on the socket blocks. It is set once: macOS refuses to after the peer has closed.
const TICK: Duration = Duration::from_millis(20);
const READ_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 32;

/// A status and a body.
pub(crate) type Answer = Result<(u16, Bytes), Error>;

pub(crate) struct RoundTrip {
    stream: UnixStream,
    unsent: Chain<Bytes, Bytes>,
    received: Vec<u8>,
    /// The daemon takes no more of the request.
    is_closed: bool,
}

impl RoundTrip {
    /// Posts the body, or gets the route if there is none.
    pub fn start(socket: &Path, route: &str, body: Option<Bytes>) -> Result<Self, Error> {
        let route: http::Uri = route.parse().map_err(io::Error::other)?;
        let method = if body.is_some() { "POST" } else { "GET" };
        let body = body.unwrap_or_default();
        // With `expect`, the daemon sends a line as soon as it starts on the body. The client does not wait for it.
        let head = format!(
            "{method} {route} HTTP/1.1\r\nhost: fjcd\r\nconnection: close\r\nexpect: 100-continue\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n",
            body.len()
        );
        let stream = connect(socket).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NotRunning,
            // The queue of connections is full, because nothing accepts them.
            ErrorKind::WouldBlock => Error::Hung,
            _ => Error::Io(error),
        })?;
        Ok(Self { stream, unsent: Buf::chain(Bytes::from(head), body), received: Vec::new(), is_closed: false })
    }

    /// `None` if it is not over within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Option<Answer> {
        let started = Instant::now();
        loop {
            if self.unsent.has_remaining() && !self.is_closed {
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
            Err(error) => self.is_closed = !is_delay(&error),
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
            Err(error) => is_delay(&error),
        }
    }

    fn answer(&mut self) -> Answer {
        // The daemon went away before it started on this request, so it is safe to send to the next.
        if self.received.is_empty() {
            return Err(Error::NotRunning);
        }
        parse(std::mem::take(&mut self.received).into()).ok_or(Error::Dropped)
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
    if head.code == Some(100) {
        return parse(body);
    }
    let length = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let is_whole = length.is_none_or(|length| length.value == body.len().to_string().as_bytes());
    is_whole.then_some((head.code?, body))
}
