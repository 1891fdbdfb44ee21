//! What differs between releases of Claude Code.

use semver::Version;

/// The oldest release whose mod API the plugin works with.
pub const OLDEST_SUPPORTED: &str = "2.1.287";
/// Before this release, a resume undoes a compaction that kept any of the host's own rows.
pub const FIRST_TO_KEEP_ROWS: &str = "2.1.347";

/// Whether a prune has to rebuild every row to survive a resume. A version that cannot be read counts as a new one.
pub(crate) fn needs_every_row_rebuilt(version: &str) -> bool {
    let first = Version::parse(FIRST_TO_KEEP_ROWS).expect("the constant is a version");
    // A pre-release behaves like its release.
    Version::parse(version).is_ok_and(|host| Version::new(host.major, host.minor, host.patch) < first)
}
