//! The plugin's options, the key and the endpoint.

use std::env;

use fjcd_client::wire::Status;
use fjcd_daemon::{Config, Jev, JevError};
use fjcd_engine::{DEFAULT_BASE_URL, Judge};

use super::check::Check;
use crate::setup::{claude, plugin};

pub(super) fn examine(config: &Config, status: Option<&Status>) -> Check {
    let configure = format!("in Claude Code, `/plugin configure {}`", plugin::ID);
    let mut options = match claude::plugin_options(plugin::ID) {
        Ok(options) => options,
        Err(error) => return Check::fault("options", error, configure),
    };
    let variable = env::var("TYPESAFE_BASE_URL").ok().filter(|url| !url.trim().is_empty());
    let variable = variable.filter(|url| options.base_url == DEFAULT_BASE_URL && url != DEFAULT_BASE_URL);
    options.base_url = variable.clone().unwrap_or(options.base_url);
    let plugin_has_key = status.and_then(|status| status.plugin.as_ref()).is_some_and(|heard| heard.hello.has_key);

    match (options.judge, options.key()) {
        (Judge::Local, _) => Check::ok("judge", "local, as the judge option says; nothing leaves this machine"),
        (_, None) if plugin_has_key => Check::warning(
            "judge",
            "Jev, with a key that only the plugin can see, so it was not tried",
            "to try it, set TYPESAFE_API_KEY for this command",
        ),
        (Judge::Jev, None) => Check::fault("judge", JevError::NoKey, format!("or choose another judge: {configure}")),
        (Judge::Auto, None) => Check::ok("judge", "local, as there is no key; nothing leaves this machine"),
        (_, Some(_)) => match Jev::new(config).check(&options) {
            Ok(()) if variable.is_some() => Check::warning(
                "judge",
                "Jev accepts the key at TYPESAFE_BASE_URL, which the plugin does not read",
                format!("set baseUrl: {configure}"),
            ),
            Ok(()) => Check::ok("judge", format!("Jev accepts the key and the model {}", options.model)),
            Err(error @ (JevError::Unreachable(_) | JevError::TimedOut(_) | JevError::Setup(_))) => {
                Check::fault("judge", error, "check the network, and proxy and extra_ca in ~/.config/fjcd/config.toml")
            }
            Err(error) => Check::fault("judge", error, format!("the options are set {configure}")),
        },
    }
}
