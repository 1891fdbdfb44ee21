//! The extension that is embedded in this program, and its place in pi.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use fjcd_engine::Options;
use fjcd_engine::formats::json;
use include_dir::{Dir, include_dir};

use super::installation::Installation;
use super::plan::{Part, Step};
use super::plugin::HOOKS;
use crate::input;
use crate::output::hinted;

/// The release that the extension is tested with.
pub const OLDEST_SUPPORTED: &str = "1.10.0";

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/pi");
const ENTRY_POINT: &str = "export { default } from \"./pi/index.ts\";\n";
/// Names each file that fjcd wrote into the extension's folder. No other is ever replaced or removed.
const FILE_LIST: &str = ".fjcd-files";
/// The extension's folders, innermost first so that each is empty by the time it is removed.
const SUBFOLDERS: [&str; 3] = ["plugin/hooks", "plugin", "pi"];

fn agent_folder(installation: &Installation) -> PathBuf {
    let variable = env::var_os("PI_CODING_AGENT_DIR").filter(|value| !value.is_empty());
    let folder = PathBuf::from(variable.unwrap_or_else(|| "~/.pi/agent".into()));
    match folder.strip_prefix("~") {
        Ok(rest) => installation.home.join(rest),
        Err(_) => folder,
    }
}

pub fn folder(installation: &Installation) -> PathBuf {
    agent_folder(installation).join("extensions/fjcd")
}

pub fn settings_file(installation: &Installation) -> PathBuf {
    agent_folder(installation).join("settings.json")
}

/// Each file's path in the folder, and its text. The entry point is last, so that pi never finds half an extension.
fn files() -> Vec<(String, String)> {
    let mut files = Vec::new();
    for (subfolder, embedded) in [("plugin/hooks", &HOOKS), ("pi", &SOURCES)] {
        for file in embedded.files().filter(|file| file.path().extension().is_some_and(|ending| ending == "ts")) {
            let text = String::from_utf8_lossy(file.contents()).into_owned();
            if !text.contains("from \"claude-code\"") {
                files.push((format!("{subfolder}/{}", file.path().display()), text));
            }
        }
    }
    files.push(("index.ts".into(), ENTRY_POINT.into()));
    files
}

/// What the last install wrote, as far as it is still there.
fn written(folder: &Path) -> Vec<String> {
    let list = fs::read_to_string(folder.join(FILE_LIST)).unwrap_or_default();
    let is_inside = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    list.lines().filter(|name| is_inside(name) && folder.join(name).is_file()).map(str::to_owned).collect()
}

pub fn is_installed(installation: &Installation) -> bool {
    folder(installation).join(FILE_LIST).is_file()
}

/// A file of the extension that is missing, or is not as this program would write it.
pub fn differing_file(installation: &Installation) -> Option<PathBuf> {
    let folder = folder(installation);
    let mut files = files().into_iter().map(|(name, text)| (folder.join(name), text));
    files.find(|(file, text)| !fs::read(file).is_ok_and(|found| found == text.as_bytes())).map(|(file, _)| file)
}

/// A file or folder that an install would overwrite, and that fjcd did not write.
fn in_the_way(installation: &Installation, names: &[&str]) -> Option<PathBuf> {
    let folder = folder(installation);
    let exists = |path: &PathBuf| path.symlink_metadata().is_ok();
    if !is_installed(installation) {
        let is_empty = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
        return Some(folder).filter(|folder| exists(folder) && !is_empty);
    }
    let written = written(&folder);
    names.iter().filter(|name| !written.iter().any(|own| own == *name)).map(|name| folder.join(name)).find(exists)
}

pub fn install(installation: &Installation) -> Result<Part> {
    let folder = folder(installation);
    let files = files();
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    if let Some(path) = in_the_way(installation, &names) {
        let problem = format!("{} is not fjcd's, and is in the way", installation.show(&path));
        return Err(hinted(problem, "move it, then run `fjcd install --host pi` again"));
    }
    let outdated = written(&folder).into_iter().filter(|name| !names.contains(&name.as_str()));
    let mut steps: Vec<Step> = outdated.map(|name| Step::Remove(folder.join(name))).collect();
    steps.push(Step::Write(folder.join(FILE_LIST), names.join("\n") + "\n"));
    steps.extend(files.into_iter().map(|(name, text)| Step::Write(folder.join(name), text)));
    let outcome = format!("unpacked to {}, for pi sessions that start from now on", installation.show(&folder));
    Ok(Part::new("Extension", outcome, steps))
}

pub fn uninstall(installation: &Installation) -> Part {
    let folder = folder(installation);
    if !is_installed(installation) {
        return Part::new("Extension", format!("not found in {}", installation.show(&folder)), Vec::new()).warning();
    }
    let files = written(&folder).into_iter().rev().chain([FILE_LIST.to_owned()]);
    let mut steps: Vec<Step> = files.map(|name| Step::Remove(folder.join(name))).collect();
    steps.extend(SUBFOLDERS.map(|name| Step::RemoveIfEmpty(folder.join(name))));
    steps.push(Step::RemoveIfEmpty(folder));
    Part::new("Extension", "removed from pi; its options stay in pi's settings", steps)
}

/// The options in the user's settings. A project's may add to them.
pub fn options(installation: &Installation) -> Result<Options> {
    let set = input::json_or_null(&settings_file(installation))["fjcd"].to_string();
    let mut options = json::parse::<Option<Options>>(&set)?.unwrap_or_default();
    options.validate()?;
    if options.key().is_none() {
        options.api_key = env::var("TYPESAFE_API_KEY").ok().map(Into::into);
    }
    Ok(options)
}
