//! This release's version, and the order of releases.

/// The version of the binaries and of the plugin, which are released together.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Whether `version` is a release before `other`. Only the numbers count, so `1.2.3-rc.1` is as new as `1.2.3`.
/// Text that is no version is older than any.
pub fn is_older(version: &str, other: &str) -> bool {
    numbers(version) < numbers(other)
}

fn numbers(version: &str) -> Option<(u64, Option<u64>, Option<u64>)> {
    // Unlike `Version`, this takes a short version such as `2.1`.
    let parsed = semver::Comparator::parse(version).ok()?;
    Some((parsed.major, parsed.minor, parsed.patch))
}

#[cfg(test)]
mod tests {
    use super::is_older;

    #[test]
    fn versions_are_ordered_by_their_numbers() {
        let ascending = ["", "0.1.0", "0.2.0", "0.10.0", "2.1", "2.1.9", "2.1.287", "2.2", "3"];
        for (at, version) in ascending.iter().enumerate() {
            for (other_at, other) in ascending.iter().enumerate() {
                assert_eq!(is_older(version, other), at < other_at, "{version} and {other}");
            }
        }
        for same in ["1.2.3-rc.1", "1.2.3+build"] {
            assert!(!is_older(same, "1.2.3") && !is_older("1.2.3", same), "{same}");
        }
    }
}
