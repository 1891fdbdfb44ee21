//! Tells from a model's name whether a prune invalidates its reasoning.

/// In the name of a model, or of the API that serves it under an alias.
pub const CLAUDE_WORDS: [&str; 3] = ["claude", "anthropic", "bedrock"];
/// Models that may be served over those APIs too.
pub const OTHER_MODELS: [&str; 8] = ["deepseek", "kimi", "moonshot", "gemini", "minimax", "glm", "qwen", "gpt"];

/// Whether the model signs its thinking over all that precedes it. `pi/conversation.ts` goes by the same lists.
pub(crate) fn binds_thinking(api: &str, model: &str) -> bool {
    let names = format!("{api} {model}").to_ascii_lowercase();
    CLAUDE_WORDS.iter().any(|word| names.contains(word)) && !OTHER_MODELS.iter().any(|word| names.contains(word))
}
