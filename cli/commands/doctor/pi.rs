//! pi's side: its version, and the extension.

use fjcd_client::wire::{Heard, Status};
use fjcd_client::{VERSION, is_older};
use fjcd_engine::hosts::PI_VERSION_PREFIX;

use super::check::Check;
use crate::figures::ago;
use crate::setup::pi::{self, OLDEST_SUPPORTED};
use crate::setup::{Installation, plan};

const REINSTALL: &str = "run `fjcd install --host pi`";
const RESTART: &str =
    "start a new pi session, then run this again; pi says at its start why an extension does not load";

pub(super) fn examine(installation: &Installation, status: Option<&Status>, checks: &mut Vec<Check>) {
    let said = plan::run(&plan::words("pi --version"));
    let version = said.as_deref().map(str::trim);
    checks.push(match version {
        // It may be started in another way, such as with npx.
        Err(error) => Check::warning("pi", error, "put pi on PATH, to have its version checked"),
        Ok(version) if is_older(version, OLDEST_SUPPORTED) => {
            Check::fault("pi", format!("{version} is older than {OLDEST_SUPPORTED}"), "update it")
        }
        Ok(version) => Check::ok("pi", version),
    });
    checks.push(match (pi::differing_file(installation), status) {
        (Some(file), _) if file.exists() => Check::warning(
            "extension",
            format!("{} is not that of fjcd {VERSION}", installation.show(&file)),
            REINSTALL,
        ),
        (Some(file), _) => Check::fault("extension", format!("{} is missing", installation.show(&file)), REINSTALL),
        (None, Some(status)) => heard(status.pi.as_ref(), version.ok()),
        (None, None) => Check::ok("extension", "installed; only the daemon can say whether it loads"),
    });
}

fn heard(heard: Option<&Heard>, pi_version: Option<&str>) -> Check {
    let Some(Heard { at, hello }) = heard else {
        return Check::warning("extension", "installed, and not heard from yet", RESTART);
    };
    if is_older(&hello.plugin_version, VERSION) {
        Check::warning("extension", format!("{} was loaded last, and this is {VERSION}", hello.plugin_version), RESTART)
    } else if pi_version.is_some() && hello.host_version.strip_prefix(PI_VERSION_PREFIX) != pi_version {
        Check::warning("extension", format!("not heard from since {}", hello.host_version), RESTART)
    } else {
        Check::ok("extension", format!("loaded {}", ago(*at)))
    }
}
