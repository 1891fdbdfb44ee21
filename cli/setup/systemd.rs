//! The two units in `systemd/`, with this machine's paths filled in.

use std::path::PathBuf;

use anyhow::Result;

use super::installation::{Installation, as_text};
use super::plan::{Step, words};

const SOCKET: &str = include_str!("../../systemd/fjcd.socket");
const SERVICE: &str = include_str!("../../systemd/fjcd.service");

/// The units' paths. They ignore `XDG_CONFIG_HOME`, because the manager does not see a shell's variables.
pub(super) fn files(installation: &Installation) -> [PathBuf; 2] {
    ["fjcd.socket", "fjcd.service"].map(|name| installation.home.join(".config/systemd/user").join(name))
}

pub(super) fn install(installation: &Installation) -> Result<Vec<Step>> {
    let daemon = as_text(&installation.daemon)?;
    let state = as_text(&installation.paths().state)?;
    // systemd refuses these characters in a program's path but allows them in an argument, so go through `env`.
    let program = if daemon.contains(['"', '\'', '\\']) {
        format!("/usr/bin/env {}", quoted(daemon).replace('$', "$$"))
    } else {
        quoted(daemon)
    };
    let socket = with(SOCKET, "ListenStream", &as_text(&installation.paths().socket()?)?.replace('%', "%%"));
    let service = with(SERVICE, "ExecStart", &format!("{program} serve --managed"));
    let service = with(&service, "Environment", &quoted(&format!("FJCD_HOME={state}")));
    let [socket_file, service_file] = files(installation);
    Ok(vec![
        Step::Write(socket_file, socket),
        Step::Write(service_file, service),
        Step::Run(words("systemctl --user daemon-reload")),
        Step::Run(words("systemctl --user enable fjcd.socket fjcd.service")),
        Step::StopDaemon,
        Step::Try(words("systemctl --user reset-failed fjcd.socket fjcd.service")),
        Step::Run(words("systemctl --user restart fjcd.socket fjcd.service")),
    ])
}

pub(super) fn disable() -> Step {
    Step::Try(words("systemctl --user disable --now fjcd.socket fjcd.service"))
}

pub(super) fn reload() -> Step {
    Step::Try(words("systemctl --user daemon-reload"))
}

fn with(unit: &str, key: &str, value: &str) -> String {
    let line = |line: &str| match line.split_once('=') {
        Some((own, _)) if own == key => format!("{key}={value}\n"),
        _ => format!("{line}\n"),
    };
    unit.lines().map(line).collect()
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}
