//! A host's options, the key and the endpoint.

use std::env;

use fjcd_client::wire::Status;
use fjcd_daemon::{Config, Jev, JevError};
use fjcd_engine::{DEFAULT_BASE_URL, Judge};

use super::check::Check;
use crate::setup::{Host, Installation, pi, plugin};

pub(super) fn examine(installation: &Installation, host: Host, config: &Config, status: Option<&Status>) -> Check {
    let (judge, options_check, configure) = match host {
        Host::ClaudeCode => ("judge", "options", format!("in Claude Code, `/plugin configure {}`", plugin::ID)),
        Host::Pi => {
            let settings = installation.show(&pi::settings_file(installation));
            ("pi's judge", "pi's options", format!("under \"fjcd\" in {settings}"))
        }
    };
    let adapter = host.adapter();
    let mut options = match host.options(installation) {
        Ok(options) => options,
        Err(error) => return Check::fault(options_check, error, configure),
    };
    let variable = env::var("TYPESAFE_BASE_URL").ok().filter(|url| !url.trim().is_empty());
    let variable = variable.filter(|url| options.base_url == DEFAULT_BASE_URL && url != DEFAULT_BASE_URL);
    options.base_url = variable.clone().unwrap_or(options.base_url);

    match (options.judge, options.key()) {
        (Judge::Local, _) => Check::ok(judge, "local, as the judge option says; nothing leaves this machine"),
        (_, None) if host.reported_key(status) => Check::warning(
            judge,
            format!("Jev, with a key that only the {adapter} can see, so it was not tried"),
            "to try it, set TYPESAFE_API_KEY for this command",
        ),
        (Judge::Jev, None) => Check::fault(judge, JevError::NoKey, format!("or choose another judge: {configure}")),
        (Judge::Auto, None) => Check::ok(judge, "local, as there is no key; nothing leaves this machine"),
        (_, Some(_)) => match Jev::new(config).check(&options) {
            Ok(()) if variable.is_some() => Check::warning(
                judge,
                format!("Jev accepts the key at TYPESAFE_BASE_URL, which the {adapter} does not read"),
                format!("set baseUrl: {configure}"),
            ),
            Ok(()) => Check::ok(judge, format!("Jev accepts the key and the model {}", options.model)),
            Err(error @ (JevError::Unreachable(_) | JevError::TimedOut(_) | JevError::Setup(_))) => {
                Check::fault(judge, error, "check the network, and proxy and extra_ca in ~/.config/fjcd/config.toml")
            }
            Err(error) => Check::fault(judge, error, format!("the options are set {configure}")),
        },
    }
}
