//! What a person agrees to by installing: who judges, what leaves the machine, and what stays on disk.

use anyhow::Result;
use fjcd_client::wire::FullStatus;
use fjcd_daemon::Config;
use fjcd_engine::Judge;
use serde::Serialize;

use super::host::Host;
use super::installation::Installation;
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
    /// Describes all these hosts at once. Each has its own options, so where they differ, the text names each host.
    pub fn new(
        installation: &Installation,
        hosts: &[Host],
        config: &Config,
        status: Option<&FullStatus>,
    ) -> Result<Self> {
        let each = hosts.iter().map(|host| Self::of_host(installation, *host, config, status));
        let each = each.collect::<Result<Vec<Self>>>()?;
        let joined = |entry: fn(&Self) -> &str| {
            let texts: Vec<&str> = each.iter().map(entry).collect();
            if texts.windows(2).all(|pair| pair[0] == pair[1]) {
                return texts.first().copied().unwrap_or_default().to_owned();
            }
            let named = hosts.iter().zip(texts).map(|(host, text)| format!("In {}: {text}", host.name()));
            named.collect::<Vec<_>>().join(" ")
        };
        Ok(Self {
            judge: joined(|one| &one.judge),
            leaves_the_machine: joined(|one| &one.leaves_the_machine),
            stays_on_disk: joined(|one| &one.stays_on_disk),
        })
    }

    fn of_host(installation: &Installation, host: Host, config: &Config, status: Option<&FullStatus>) -> Result<Self> {
        let options = host.options(installation).unwrap_or_default();
        let has_key = options.key().is_some() || host.reported_key(status);
        let judge = match (options.judge, has_key) {
            (Judge::Local, _) => "The local judge, as the judge option says.",
            (_, true) => "Jev, since there is a key.",
            (Judge::Jev, false) => "Jev, for which there is no key: until there is, the built-in summary runs.",
            (Judge::Auto, false) => "The local judge. With TYPESAFE_API_KEY or the apiKey option, Jev.",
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
