//! Paths and signatures that a release made public, and that the daemon itself does not use in that form.

/// The archive's file format. One pack holds all that one compaction cut.
pub mod pack {
    use std::io::{self, Read, Seek};

    use fjcd_client::wire::Report;

    pub use crate::store::pack::{Digest, Entry, Header, Origin, Pack, digest};

    /// A pack's bytes. The header is updated to list the texts.
    pub fn write(header: &mut Header, report: &Report, texts: &[(Digest, &str)]) -> io::Result<Vec<u8>> {
        crate::store::pack::encode(header, &crate::store::records::ReportRecord::from(report.clone()), texts)
    }

    impl<R: Read + Seek> Pack<R> {
        /// The compaction that wrote this pack, with its decisions.
        pub fn report(&mut self) -> io::Result<Report> {
            self.report_record().map(Report::from)
        }
    }
}
