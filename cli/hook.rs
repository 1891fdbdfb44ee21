//! `fjc-hook`: sends standard input to a route of the daemon, starting one if need be, and prints the answer.

use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;
use std::time::Duration;

use fjcd_client::wire::MAX_REQUEST_BYTES;
use fjcd_client::{Client, Error, VERSION};

const USAGE: &str = "\
Sends the JSON on standard input to the fjcd daemon and prints its answer.
Starts the daemon if none is running.

Usage: fjc-hook [ROUTE]

ROUTE is what follows /v1/, and `compact` by default. `health`, `status` and
`compactions/ID` read no input. On a failure the reason goes to standard error
and the exit code is 1.

Example:
  fjc-hook compact < event.json
";

/// Past the longest wait for Jev that the config file allows.
const TIMEOUT: Duration = Duration::from_secs(150);

fn main() -> ExitCode {
    let argument = std::env::args_os().nth(1).map(|argument| argument.to_string_lossy().into_owned());
    let outcome = match argument.as_deref() {
        Some("-h" | "--help") => print(USAGE.as_bytes()),
        Some("-V" | "--version") => print(format!("fjc-hook {VERSION}\n").as_bytes()),
        None if io::stdin().is_terminal() => print(USAGE.as_bytes()),
        route => relay(route.unwrap_or("compact").trim_start_matches("/v1/")),
    };
    if let Err(error) = &outcome {
        eprintln!("{error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn relay(route: &str) -> Result<(), Error> {
    let is_get = matches!(route, "health" | "status") || route.starts_with("compactions/");
    let mut body = Vec::new();
    if !is_get && io::stdin().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut body)? > MAX_REQUEST_BYTES {
        return Err(Error::TooLarge);
    }
    let client = Client::from_env()?;
    let body = if is_get { None } else { Some(body.into()) };
    let response = client.with_daemon(|client| client.send(&format!("/v1/{route}"), body.clone(), TIMEOUT))?;
    print(&response.body)?;
    if io::stdout().is_terminal() {
        print(b"\n")?;
    }
    response.success().map(drop)
}

fn print(bytes: &[u8]) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    Ok(stdout.write_all(bytes).and_then(|()| stdout.flush())?)
}
