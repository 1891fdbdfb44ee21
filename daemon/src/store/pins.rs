//! Each conversation's pins, as a JSON file in `pins/` beside the packs. The index could not erase their text.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fjcd_engine::Pin;
use serde::{Deserialize, Serialize};

use super::files::{ignore_not_found, modified, write_durably};
use super::handle::Store;
use super::pack::digest;
use super::records::PinRecord;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PinsRecord {
    session_id: String,
    project: Option<String>,
    /// Ids of calls, and references of outlines, by which a fork of the conversation is recognised.
    marks: BTreeSet<String>,
    pins: Vec<PinRecord>,
}

impl Store {
    /// A session's pins. One that has never had any takes over those of the sessions that share most of its `marks`.
    pub fn pins(&self, session_id: &str, project: Option<&str>, marks: &HashSet<&str>) -> io::Result<Vec<Pin>> {
        if let Some(own) = read(&self.pins_path(session_id))? {
            return Ok(own.pins.into_iter().map(Pin::from).collect());
        }
        let shared = |record: &PinsRecord| record.marks.iter().filter(|mark| marks.contains(mark.as_str())).count();
        let mut relatives = self.all_pins()?;
        relatives.retain(|record| record.project.as_deref() == project && shared(record) > 0);
        let most = relatives.iter().map(shared).max();
        // A parent cannot be told from a sibling that shares as much, and keeping too much is the lesser harm.
        let mut pins = Vec::new();
        for pin in relatives
            .into_iter()
            .filter(|record| Some(shared(record)) == most)
            .flat_map(|record| record.pins)
            .map(Pin::from)
        {
            if !pins.contains(&pin) {
                pins.push(pin);
            }
        }
        Ok(pins)
    }

    /// An empty list is stored too, or a fork would take its parent's pins over again.
    pub fn save_pins(&self, session_id: &str, project: Option<&str>, pins: Vec<Pin>) -> io::Result<()> {
        let _alone = self.pins_lock.lock();
        let marks = read(&self.pins_path(session_id))?.map(|record| record.marks).unwrap_or_default();
        let pins = pins.into_iter().map(PinRecord::from).collect();
        self.write_pins(&PinsRecord { session_id: session_id.into(), project: project.map(str::to_owned), marks, pins })
    }

    /// Whether the session has pins of its own, if only an empty list.
    pub fn has_pins(&self, session_id: &str) -> bool {
        self.pins_path(session_id).exists()
    }

    /// Adds to the marks of a session that has pins, and starts their retention again.
    pub fn mark_pins(&self, session_id: &str, marks: Vec<String>) -> io::Result<()> {
        let _alone = self.pins_lock.lock();
        let Some(mut record) = read(&self.pins_path(session_id))? else { return Ok(()) };
        record.marks.extend(marks);
        self.write_pins(&record)
    }

    pub(super) fn sessions_with_pins(&self) -> io::Result<Vec<String>> {
        Ok(self.all_pins()?.into_iter().map(|record| record.session_id).collect())
    }

    pub(super) fn remove_pins(&self, session_id: &str) -> io::Result<()> {
        let _alone = self.pins_lock.lock();
        ignore_not_found(fs::remove_file(self.pins_path(session_id)))
    }

    /// Removes the pins that have not been used since this time.
    pub(super) fn expire_pins(&self, oldest: u64) -> io::Result<()> {
        let _alone = self.pins_lock.lock();
        for path in self.pin_files()? {
            if modified(&path).is_some_and(|used| used < oldest) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// One session's damaged file is no concern of the others.
    fn all_pins(&self) -> io::Result<Vec<PinsRecord>> {
        Ok(self.pin_files()?.iter().filter_map(|path| read(path).ok()?).collect())
    }

    fn pin_files(&self) -> io::Result<Vec<PathBuf>> {
        match fs::read_dir(self.pins_folder()) {
            Err(error) if is_absent(&error) => Ok(Vec::new()),
            files => files?.map(|file| Ok(file?.path())).collect(),
        }
    }

    fn write_pins(&self, record: &PinsRecord) -> io::Result<()> {
        write_durably(&self.pins_folder(), &self.pins_path(&record.session_id), &serde_json::to_vec(record)?)
    }

    fn pins_folder(&self) -> PathBuf {
        self.files.folder.join("pins")
    }

    /// A session's id is the caller's text, so it is not used as a name.
    pub(super) fn pins_path(&self, session_id: &str) -> PathBuf {
        self.pins_folder().join(format!("{:032x}.json", digest(session_id)))
    }
}

fn read(path: &Path) -> io::Result<Option<PinsRecord>> {
    match fs::read(path) {
        Err(error) if is_absent(&error) => Ok(None),
        json => serde_json::from_slice(&json?)
            .map_err(|_| io::Error::other(format!("{} is damaged; remove it, and pin again", path.display()))),
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
