//! What differs between the programs that a conversation can come from.

use semver::Version;

/// The oldest release of Claude Code whose mod API the plugin works with.
pub const OLDEST_SUPPORTED: &str = "2.1.287";
/// Before this release of Claude Code, a resume undoes a compaction that kept any of the host's own rows.
pub const FIRST_TO_KEEP_ROWS: &str = "2.1.347";
/// Opens the version that pi's extension gives for its host.
pub const PI_VERSION_PREFIX: &str = "pi ";

/// Where a conversation comes from. That says what its rows mean, and which answers can go back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Profile {
    /// Rows in Claude Code's shape, from a transcript or from a caller that names no host.
    #[default]
    Rows,
    ClaudeCode,
    /// One before [`FIRST_TO_KEEP_ROWS`].
    OldClaudeCode,
    Pi,
    /// Anthropic or OpenAI messages.
    MessageArray,
}

impl Profile {
    /// The running host that gives this version. One that cannot be read counts as a new Claude Code.
    pub fn of_version(version: &str) -> Self {
        if version.starts_with(PI_VERSION_PREFIX) {
            return Self::Pi;
        }
        let first = Version::parse(FIRST_TO_KEEP_ROWS).expect("the constant is a version");
        // A pre-release behaves like its release.
        let is_old = Version::parse(version).is_ok_and(|host| Version::new(host.major, host.minor, host.patch) < first);
        if is_old { Self::OldClaudeCode } else { Self::ClaudeCode }
    }

    /// Whether a prune has to rebuild every row to survive a resume.
    pub fn needs_every_row_rebuilt(self) -> bool {
        self == Self::OldClaudeCode
    }

    /// Whether user rows can hold a program's output, and can be given back shortened.
    pub fn can_cut_user_rows(self) -> bool {
        !matches!(self, Self::Pi | Self::MessageArray)
    }

    /// Whether a summary can replace just the oldest part. pi decides for itself what its summary replaces.
    pub fn can_summarise_part(self) -> bool {
        self != Self::Pi
    }

    /// Whether the host ends the turn when it has to compact again and again, which it calls thrashing.
    pub fn gives_up_on_repeats(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::OldClaudeCode)
    }

    /// Whether the host's own compaction always summarises, so that a prune has to come before its threshold.
    pub fn summarises_at_threshold(self) -> bool {
        self == Self::Pi
    }
}
