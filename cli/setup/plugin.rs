//! The plugin that is embedded in this program, and its place in Claude Code.

use std::path::PathBuf;

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::claude;
use super::installation::{Installation, as_text};
use super::plan::{Part, Step, words};

pub const ID: &str = "fjcd@fjcd";

pub(super) static HOOKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/plugin/hooks");
/// The manifests, listed one by one because Claude Code writes its own type definitions into their folder.
const MANIFESTS: [(&str, &str); 2] = [
    ("marketplace.json", include_str!("../../plugin/.claude-plugin/marketplace.json")),
    ("plugin.json", include_str!("../../plugin/.claude-plugin/plugin.json")),
];

/// Where the plugin is unpacked. It is outside the state folder, so that deleting that does not break Claude Code.
fn data_folder(installation: &Installation) -> PathBuf {
    installation.home.join(".local/share/fjcd")
}

/// Whether Claude Code has the plugin, either from `fjcd install` or added by hand from a clone.
pub fn is_installed(installation: &Installation) -> bool {
    let is_listed =
        || claude::plugins().is_ok_and(|plugins| plugins.iter().any(|plugin| plugin.id.starts_with("fjcd@")));
    data_folder(installation).join("plugin").is_dir() || is_listed()
}

pub fn install(installation: &Installation) -> Result<Part> {
    let folder = data_folder(installation).join("plugin");
    let mut steps = Vec::new();
    for (name, text) in MANIFESTS {
        steps.push(Step::Write(folder.join(".claude-plugin").join(name), text.into()));
    }
    for file in HOOKS.files() {
        let text = String::from_utf8_lossy(file.contents()).into_owned();
        steps.push(Step::Write(folder.join("hooks").join(file.path()), text));
    }
    let unpacked = format!("unpacked to {}", installation.show(&folder));
    if let Err(problem) = claude::supported_version() {
        let outcome = format!(
            "{unpacked}, but not registered: {problem:#}. Then run `fjcd install` again. For pi, add `--host pi`."
        );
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

pub fn uninstall(installation: &Installation) -> Part {
    let files = [Step::Remove(data_folder(installation))];
    let Ok(plugins) = claude::plugins() else {
        let outcome =
            "deleted, but claude cannot be run; if it has the plugin, `claude plugin marketplace remove fjcd`";
        return Part::new("Plugin", outcome, files.into()).warning();
    };
    let mut steps = Vec::new();
    if plugins.iter().any(|plugin| plugin.id == ID) {
        steps.push(Step::Run(words(&format!("claude plugin uninstall {ID}"))));
    }
    steps.push(Step::Try(words("claude plugin marketplace remove fjcd")));
    steps.extend(files);
    Part::new("Plugin", "removed from Claude Code, with its options", steps)
}
