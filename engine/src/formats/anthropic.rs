//! The path under which a message array was released, when Anthropic's was the only kind.

pub use super::message::Message;
pub use super::message_array::Messages;
