//! The plugin that is embedded in this program, and its place in Claude Code.

use std::path::PathBuf;

use anyhow::Result;

use super::plan::{Part, Step, words};
use super::{Site, as_text, claude};
use crate::output::hinted;

pub const ID: &str = "fjcd@fjcd";

macro_rules! embed {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../plugin/", $name)))),*] };
}

/// A test in `tests/install/plugin.test.mjs` fails if a file of the plugin is missing here.
const FILES: &[(&str, &str)] = embed![
    ".claude-plugin/marketplace.json",
    ".claude-plugin/plugin.json",
    "hooks/compact.ts",
    "hooks/daemon.ts",
    "hooks/gather.ts",
    "hooks/hidden.ts",
    "hooks/hooks.json",
    "hooks/host.ts",
    "hooks/invariants.ts",
    "hooks/recall.ts",
    "hooks/register.ts",
    "hooks/view.ts",
    "hooks/wire.ts",
];

/// Outside the state folder, so that deleting the archive does not break Claude Code's plugin list.
fn data_folder(site: &Site) -> PathBuf {
    site.home.join(".local/share/fjcd")
}

pub fn install(site: &Site) -> Result<Part> {
    if !site.hook.is_file() {
        return Err(hinted(format!("{} is missing", site.hook.display()), "`cargo install` puts it beside fjcd"));
    }
    let folder = data_folder(site).join("plugin");
    let mut steps: Vec<Step> =
        FILES.iter().map(|(name, text)| Step::Write(folder.join(name), (*text).into())).collect();
    let record = serde_json::json!({"hook": as_text(&site.hook)?, "daemon": as_text(&site.daemon)?});
    steps.push(Step::Write(site.paths().install_record(), format!("{record:#}\n")));
    let unpacked = format!("unpacked to {}", site.show(&folder));
    if let Err(problem) = claude::supported_version() {
        let outcome = format!("{unpacked}, but not registered: {problem:#}. Then run `fjcd install` again.");
        return Ok(Part::new("Plugin", outcome, steps).warning());
    }
    steps.extend([
        Step::Run([words("claude plugin marketplace add"), vec![as_text(&folder)?.into()]].concat()),
        Step::Run(words(&format!("claude plugin install {ID}"))),
        // Older releases of Claude Code run a copy of the folder.
        Step::Try(words(&format!("claude plugin update {ID}"))),
    ]);
    Ok(Part::new("Plugin", format!("{unpacked} and registered as {ID}, for sessions that start from now on"), steps))
}

pub fn uninstall(site: &Site) -> Part {
    let files = [Step::Remove(data_folder(site)), Step::Remove(site.paths().install_record())];
    let Ok(plugins) = claude::plugins() else {
        let outcome =
            "deleted, but claude cannot be run; if it has the plugin, `claude plugin marketplace remove fjcd`";
        return Part::new("Plugin", outcome, files.into()).warning();
    };
    let is_registered = plugins.iter().any(|plugin| plugin.id == ID);
    let steps = is_registered.then(|| Step::Run(words(&format!("claude plugin uninstall {ID}"))));
    let steps = steps.into_iter().chain([Step::Try(words("claude plugin marketplace remove fjcd"))]).chain(files);
    Part::new("Plugin", "removed from Claude Code, with its options", steps.collect())
}
