// The two forms of a conversation that the shared files work on. Claude Code's own types fit them.

export type ToolUseSummary = { tool_use_id: string; tool: string; input: unknown };
export type ToolResultSummary = { tool_use_id: string; text: string; isError?: boolean };

/** A row: one content block, or one result. */
export type SessionMessage = {
  role: "user" | "assistant";
  text: string;
  toolUses: ToolUseSummary[];
  toolResults?: ToolResultSummary[];
};

export type ApiContentBlock = { type: string; [field: string]: unknown };

/** A message of Anthropic's Messages API. */
export type ApiMessage = { role: "user" | "assistant"; content: ApiContentBlock[] };
