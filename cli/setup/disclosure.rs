//! What a person agrees to by installing: who judges, what leaves the machine, and what stays on disk.

use anyhow::Result;
use fjcd_client::wire::Status;
use fjcd_daemon::Config;
use fjcd_engine::Judge;
use serde::Serialize;

use super::installation::Installation;
use super::{claude, plugin};
use crate::figures::{bytes, plural};
use crate::output::{BOLD, pad, paint, plain, wrap};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Disclosure {
    judge: String,
    leaves_the_machine: String,
    stays_on_disk: String,
}

impl Disclosure {
    /// `status` knows of a key that only the plugin can see.
    pub fn new(installation: &Installation, config: &Config, status: Option<&Status>) -> Result<Self> {
        let options = claude::plugin_options(plugin::ID).unwrap_or_default();
        let heard = status.and_then(|status| status.plugin.as_ref());
        let has_key = options.key().is_some() || heard.is_some_and(|heard| heard.hello.has_key);
        let judge = match (options.judge, has_key) {
            (Judge::Local, _) => "The local judge, as the plugin's judge option says.",
            (_, true) => "Jev, since there is a key.",
            (Judge::Jev, false) => "Jev, for which there is no key: until there is, the built-in summary runs.",
            (Judge::Auto, false) => "The local judge. With TYPESAFE_API_KEY or the plugin's apiKey option, Jev.",
        };
        let leaves_the_machine = if options.judge != Judge::Local && has_key {
            format!(
                "At each compaction, prompts, replies and tool inputs go to {}, with secrets masked. Tool results never do.",
                options.endpoint("")?.origin().ascii_serialization()
            )
        } else {
            "Nothing.".into()
        };
        let stays_on_disk = if config.archive && options.archive {
            format!(
                "What is cut, unmasked and readable only by you, in {}: for {}, and at most {}. `fjcd purge` erases it.",
                installation.show(&installation.paths().archive()),
                plural(config.retention_days, "day"),
                bytes(config.retention_bytes())
            )
        } else {
            "Decisions only, and no text: the archive is turned off.".into()
        };
        Ok(Self { judge: judge.into(), leaves_the_machine, stays_on_disk })
    }

    pub fn describe(&self) -> String {
        let entries =
            [("Judge", &self.judge), ("Sent out", &self.leaves_the_machine), ("On disk", &self.stays_on_disk)];
        entries.map(|(name, text)| wrap(&paint(BOLD, pad(name, 10)), &plain(text))).concat()
    }
}
