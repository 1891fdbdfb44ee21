//! What is remembered of each live session, as a JSON file in `sessions/` beside the packs.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::files::{ignore_not_found, modified, write_durably};
use super::handle::Store;
use super::pack::digest;
use super::records::SessionRecord;

impl Store {
    /// A file that is missing or damaged only costs a prune that comes early.
    pub fn session_file(&self, session_id: &str) -> Option<SessionRecord> {
        serde_json::from_slice(&fs::read(self.session_path(session_id)).ok()?).ok()
    }

    pub fn save_session_file(&self, record: &SessionRecord) -> io::Result<()> {
        write_durably(&self.sessions_folder(), &self.session_path(&record.session_id), &serde_json::to_vec(record)?)
    }

    pub fn remove_session_file(&self, session_id: &str) -> io::Result<()> {
        ignore_not_found(fs::remove_file(self.session_path(session_id)))
    }

    /// Removes those that have not changed since this time.
    pub(super) fn expire_session_files(&self, oldest: u64) -> io::Result<()> {
        let paths = fs::read_dir(self.sessions_folder()).into_iter().flatten().flatten().map(|file| file.path());
        paths.filter(|path| modified(path).is_some_and(|changed| changed < oldest)).try_for_each(fs::remove_file)
    }

    fn sessions_folder(&self) -> PathBuf {
        self.files.folder.join("sessions")
    }

    /// A session's id is the caller's text, so it is not used as a name.
    fn session_path(&self, session_id: &str) -> PathBuf {
        self.sessions_folder().join(format!("{:032x}.json", digest(session_id)))
    }
}
