//! The agent in `launchd/`, with this machine's paths filled in.

use std::path::PathBuf;

use anyhow::Result;
use plist::{Dictionary, Value};

use super::installation::{Installation, as_text};
use super::plan::{Step, words};

const LABEL: &str = "local.fjcd";
const AGENT: &[u8] = include_bytes!("../../launchd/local.fjcd.plist");

pub(super) fn file(installation: &Installation) -> PathBuf {
    installation.home.join(format!("Library/LaunchAgents/{LABEL}.plist"))
}

pub(super) fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

pub(super) fn target() -> String {
    format!("{}/{LABEL}", domain())
}

pub(super) fn install(installation: &Installation) -> Result<Vec<Step>> {
    let mut agent: Dictionary = plist::from_bytes(AGENT)?;
    let arguments = [as_text(&installation.daemon)?, "serve", "--managed", "--log-file"];
    agent.insert("ProgramArguments".into(), Value::Array(arguments.map(Value::from).into()));
    let variables = Dictionary::from_iter([("FJCD_HOME", as_text(&installation.paths().state)?)]);
    agent.insert("EnvironmentVariables".into(), variables.into());
    // What the daemon says before its own log is open. launchd creates no folder, and every Mac has this one.
    let errors = installation.home.join("Library/Logs/fjcd.log");
    agent.insert("StandardErrorPath".into(), as_text(&errors)?.into());
    let mut xml = Vec::new();
    plist::to_writer_xml(&mut xml, &agent)?;
    let bootstrap =
        [words(&format!("launchctl bootstrap {}", domain())), vec![as_text(&file(installation))?.into()]].concat();
    Ok(vec![
        Step::Write(file(installation), String::from_utf8(xml)? + "\n"),
        // macOS does not run a program that a browser downloaded, and the person has only allowed this one.
        Step::Try([words("xattr -d com.apple.quarantine"), vec![as_text(&installation.hook)?.into()]].concat()),
        // launchd refuses to load an agent whose last process is still on its way out.
        Step::StopDaemon,
        unload(),
        Step::Run(words(&format!("launchctl enable {}", target()))),
        // `bootout` returns before the agent is gone, and until then this fails with error 5.
        Step::Retry(bootstrap),
    ])
}

pub(super) fn unload() -> Step {
    Step::Try(words(&format!("launchctl bootout {}", target())))
}
