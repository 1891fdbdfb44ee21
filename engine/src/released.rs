//! The paths and methods that earlier releases offered, for what now lives elsewhere.

use crate::hosts::classify;
pub use crate::hosts::claude_code::ROUTINE_REMINDERS as ROUTINE;
pub use crate::hosts::target_of;
use crate::row::ToolUse;

/// Masks secrets in what leaves the machine.
pub mod mask {
    pub use crate::jev::mask::{MASK, mask, mask_value, prepare};
}

/// Tells what a person typed from the other things that sit in user rows.
pub mod voice {
    pub use crate::hosts::claude_code::user_rows::typed;
}

impl ToolUse {
    /// The file or folder that the call names.
    pub fn path(&self) -> Option<&str> {
        classify(&self.tool, &self.input).path
    }

    /// What the call is about: its command, pattern, address or path.
    pub fn target(&self) -> &str {
        classify(&self.tool, &self.input).target
    }
}
