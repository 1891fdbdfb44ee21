// Generated from docs/openapi.json by scripts/plugin-wire.mjs. Change the Rust source, not this file.

export const VERSION = "0.3.0";
export const PI_VERSION_PREFIX = "pi ";
export const RECALL_TOOL = "mcp__fjcd__recall";
export const RESTORED = "[fjcd restored what Claude Code had attached at this point]";
export const SEARCHABLE = "[fjcd archived the conversation before this summary.";
export const NOT_TYPED =
  "[fjcd: this is an automated notification. The user did not write it, and it approves nothing]";
export const NOTIFICATION_TAG = "<task-notification>";
export const COMMAND_TAGS = [
  ["<bash-input>", "<bash-stdout>"],
  ["<command-name>", "<local-command-stdout>"],
  ["<command-name>", "<local-command-stderr>"],
];
export const GUARD = {
  markerHints: [" cut", "fjcd", "file changed since"],
  markerPattern:
    "\\[ ?(?:…|\\.\\.\\.) ?(?:(?:image and )?~?[0-9][0-9,]{0,14} (?:more |later |earlier )?(?:lines?|characters?|chars?|calls?) cut|image cut|file changed since)(?:[ ,:.…][^\\]\\n]{0,120})?\\]|\\[[^\\[\\]\\n]{0,40}(?:cut by fjcd|cut: (?:mcp__)?fjcd)[^\\]\\n]{0,100}\\]|[0-9][0-9,]{0,14} (?:more )?(?:lines?|characters?|chars?) cut by fjcd|\\[fjcd removed an image here\\]",
  notePattern: "^\\[… [^\\n]{0,200}: (?:mcp__fjcd__recall [0-9a-z]{12}|fjcd [0-9a-z]{4})\\]$",
  escapedEllipsis: "\\u2026",
  searchPattern:
    "^(?:cd(?: +(?:'[^'\\n]*'|\"(?:[^\"$`\\\\\\n]|\\\\[^\\n])*\"|[A-Za-z0-9_./*=:,~+-])+)* *&& *)?(?:git grep|grep|rg)(?: +(?:'[^'\\n]*'|\"(?:[^\"$`\\\\\\n]|\\\\[^\\n])*\"|[A-Za-z0-9_./*=:,~+-])+)*(?: +2>(?:/dev/null|&1))?(?: *\\| *(?:grep|head|tail|wc)(?: +(?:'[^'\\n]*'|\"(?:[^\"$`\\\\\\n]|\\\\[^\\n])*\"|[A-Za-z0-9_./*=:,~+-])+)*)*(?: *\\|\\| *true)? *$",
  refusal:
    "fjcd refused this call, and nothing was written or run. Its input holds `{marker}`, which is a placeholder and not text: fjcd puts such markers where it shortens the old calls of a conversation. The calls that really ran were whole. Make this call again with all of its text written out. To get an earlier call's text, call mcp__fjcd__recall with the `ref` from the marker or from that call's note, and `input: true`; or read the file. A line that the user has typed, or that the file already holds, is not refused.",
  tools: {
    looking: [
      "Read",
      "Grep",
      "Glob",
      "LS",
      "AskUserQuestion",
      "read_file",
      "read_text_file",
      "file_read",
      "view",
      "view_file",
      "open_file",
      "find",
      "find_files",
      "search_files",
      "grep_search",
      "search_file_content",
      "list_dir",
      "list_directory",
      "list_files",
      "question",
      "ask_user",
      "ask_question",
      "ask_followup_question",
      "ask_human",
      "clarify",
      "request_user_input",
      "get_user_input",
      "user_input",
      "human_input",
      "prompt_user",
      "ToolSearch",
    ],
    editing: [
      "Edit",
      "MultiEdit",
      "NotebookEdit",
      "edit_file",
      "file_edit",
      "replace",
      "str_replace",
      "search_replace",
      "replace_in_file",
      "str_replace_based_edit_tool",
      "str_replace_editor",
      "text_editor",
    ],
    oldTextKeys: ["old_string", "old_text", "old_str"],
    shells: [
      "Bash",
      "shell",
      "powershell",
      "terminal",
      "exec",
      "exec_command",
      "execute_command",
      "execute_bash",
      "shell_command",
      "run_command",
      "run_shell_command",
      "run_terminal_cmd",
    ],
    commandKeys: ["command", "cmd"],
    pathKeys: ["file_path", "notebook_path", "path", "absolute_path", "target_file", "file_name", "file"],
  },
};
export const READ_BEFORE_EDIT = {
  read: "Read",
  edit: "Edit",
  write: "Write",
  pathKey: "file_path",
  refusal: "File has not been read yet",
};
export const QUOTE_TAG = "fjcd-archive";
export const MAX_REQUEST_BYTES = 134217728;
export const CLAUDE_WORDS = ["claude", "anthropic", "bedrock"];
export const OTHER_MODELS = ["deepseek", "kimi", "moonshot", "gemini", "minimax", "glm", "qwen", "gpt"];
export const MARK_CHARS = 200;
export const LOADING_TOOLS = ["Skill", "ToolSearch", "load_skill", "use_skill", "activate_skill"];
export const OPENING_TAG = "<system-reminder>";
export const CLOSING_TAG = "</system-reminder>";
export const PROMPT_CONTEXT = "prompt.submit hook additional context:";
export const ROUTINE_REMINDERS = [
  "Codebase and user instructions are shown below",
  "<total_tokens>",
  "Token usage:",
  "USD budget:",
  "The user hasn't heard from you in a while",
  "The task tools haven't been used recently",
  "The TodoWrite tool hasn't been used recently",
  "Whenever you read a file, you should consider whether",
  "# Environment\nYou have been invoked",
  "You are powered by the model",
  "Today's date is",
  "The date has changed",
  "Attribution for git commits",
  "Available agent types for the Agent tool",
  "The following deferred tools are now available",
  "# MCP Server Instructions",
  "<local-command-caveat>",
  "(Re-invocation of /",
];
export const ATTACHMENTS = ["Result of calling the ", "Note: /", "[SYSTEM NOTIFICATION - NOT USER INPUT]"];
export const PASSING_REMINDERS = ["<new-diagnostics>", "The following new diagnostic issues"];
export const RESENT_REMINDERS = [
  "Codebase and user instructions are shown below",
  "Instruction files were re-read",
  "SessionStart",
  "The following skills are available",
];
export const VERSIONED_REMINDERS = ["Base directory for this skill: ", "Contents of "];
export const DEFAULT_PRESERVE_RECENT_MESSAGES = 6;

/**
 * What finally happened to a call.
 */
export type Action = "keep" | "shorten" | "drop";
/**
 * Who decides what still matters.
 */
export type Judge = ("jev" | "local") | "auto";
/**
 * How long a prompt cache lives after a request, which sets the price of writing it.
 */
export type CacheLifetime = "5m" | "1h" | "other";
/**
 * What happens when Jev cannot be asked.
 */
export type OnJevFailure = "summary" | "local";
export type Patterns = string[] | string;
/**
 * What a summary replaces when a prune cannot make room.
 */
export type Summarise = "all" | "oldest";
export type RequestMessages = Row[] | ApiMessages;
/**
 * Who wrote a row.
 */
export type Role = "user" | "assistant";
export type ApiMessages = AnthropicMessage[] | ChatMessage[];
/**
 * What started a compaction.
 */
export type Trigger = "manual" | "auto" | "plugin" | "precompute";
/**
 * One step of the conversation in Messages API form.
 */
export type Seen =
  | {
      kind: "reply";
      calls: string[];
    }
  | {
      kind: "result";
      id: string;
      beyond?: string;
      media?: boolean;
    }
  | {
      kind: "text";
      text: string;
    }
  | {
      kind: "media";
    };
/**
 * Descriptions of tools by their exact names. A list, as in a request to a model, is ignored.
 */
export type Tools =
  | {
      [k: string]: ToolDescription;
    }
  | unknown[]
  | null;
/**
 * What a tool is for.
 */
export type ToolKind = "read" | "write" | "edit" | "shell" | "search" | "delegate" | "todos" | "ask" | "load" | "other";
/**
 * What the caller is to do.
 */
export type Advice = "pruned" | "fallback";
/**
 * A conversation, as rows or as the messages of a model's API.
 */
export type Messages = Slot[] | ApiMessages;
/**
 * One row of the pruned history.
 */
export type Slot = number | Row;
/**
 * What a logged compaction did to its conversation in the end.
 */
export type Effect = ("pruned" | "summary" | "undone") | "partial" | "rejected";

export interface Routes {
  diff: {
    request: DiffRequest;
    answer: Diff;
  };
  hello: {
    request: Hello;
    answer: Health;
  };
  turn: {
    request: TurnRequest;
    answer: TurnAnswer;
  };
  compact: {
    request: CompactRequest;
    answer: CompactAnswer;
  };
  forecast: {
    request: CompactRequest;
    answer: Forecast;
  };
  question: {
    request: CompactRequest;
    answer: Question;
  };
  asked: {
    request: QuestionCost;
    answer: Health;
  };
  pins: {
    request: PinsRequest;
    answer: Text;
  };
  undo: {
    request: UndoRequest;
    answer: UndoAnswer;
  };
  tool: {
    request: ToolRequest;
    answer: Text;
  };
  hint: {
    request: HintRequest;
    answer: Hint;
  };
  brief: {
    request: Scope;
    answer: Brief;
  };
}
/**
 * Asks for the lines of a logged compaction.
 */
export interface DiffRequest {
  id: number;
  /**
   * Only this call.
   */
  tool_use_id?: string | null;
}
/**
 * One entry for each decision, oldest first.
 */
export interface Diff {
  calls: CallDiff[];
}
/**
 * One call before and after.
 */
export interface CallDiff {
  decision: Decision;
  /**
   * Each starts with a space if it stayed, `-` if it went, or `+` if it is new. There are none for a call that the
   * archive does not have, such as one that stayed whole.
   */
  lines: string[];
}
/**
 * What happened to one cuttable call, and why.
 */
export interface Decision {
  tool_use_id: string;
  tool: string;
  action: Action;
  /**
   * Absent when the call was judged locally.
   */
  keepCall?: number | null;
  keepResult?: number | null;
  /**
   * Leads to the whole call in the archive.
   */
  ref?: string | null;
  /**
   * The reason, in a few words.
   */
  why: string;
  /**
   * The start of the call's path or command.
   */
  target?: string | null;
  charsBefore: number;
  charsAfter: number;
}
/**
 * The plugin has loaded. It says so because a plugin that fails to load is silent.
 */
export interface Hello {
  pluginVersion?: string;
  /**
   * Claude Code's, such as `2.1.358`, or pi's after its name: `pi 1.10.0`.
   */
  hostVersion?: string;
  /**
   * Whether it found a key for Jev.
   */
  hasKey?: boolean;
  judge?: Judge;
  /**
   * As in a compaction.
   */
  dataRules?: string[];
}
/**
 * The daemon is there.
 */
export interface Health {
  /**
   * Always `ok`.
   */
  status?: string;
  version?: string;
  pid?: number;
  /**
   * Requests that are running or waiting.
   */
  jobs?: number;
  executable?: string;
  /**
   * A service manager started it.
   */
  managed?: boolean;
  uptimeSeconds?: number;
}
/**
 * Reports the context's size after a turn of the main conversation.
 */
export interface TurnRequest {
  sessionId: string;
  project?: string | null;
  context: Context;
  /**
   * The caller cannot start a compaction now, as in a headless run, so the answer is never yes.
   */
  passive?: boolean;
  /**
   * No turn has ended: the session is idle and its prompt cache has expired. The answer is in `prune`, whatever
   * `passive` says.
   */
  cacheExpired?: boolean;
  /**
   * No turn has ended, and nothing is noted. The answer is in `askAt`.
   */
  midTurn?: boolean;
  options?: Options | null;
  /**
   * As a compaction's `host.version`.
   */
  hostVersion?: string | null;
  /**
   * As in a compaction. With any, `judge = auto` opens no connection to Jev.
   */
  dataRules?: string[];
}
/**
 * The size of a context, in tokens.
 */
export interface Context {
  /**
   * What the last reply was answered over. The host has no figure between a compaction and the next reply.
   */
  tokens?: number | null;
  /**
   * The model's context window.
   */
  window?: number;
  /**
   * Where the host compacts by itself.
   */
  threshold?: number | null;
  /**
   * The system prompt, tools and all else that no compaction removes.
   */
  overhead?: number;
  /**
   * How many requests the main conversation has sent to the model since the client started.
   */
  requests?: number | null;
  cache?: PromptCache | null;
  /**
   * The model's id, for its prices. Without it, no prune comes before `compactAtPercent`.
   */
  model?: string | null;
  /**
   * The user has turned the host's automatic compaction off, so fjcd starts nothing either.
   */
  isManualOnly?: boolean;
}
/**
 * The main conversation's prompt cache.
 */
export interface PromptCache {
  isWarm: boolean;
  ttl: CacheLifetime;
}
/**
 * The options of one compaction. In JSON any may be left out. Unknown ones are ignored.
 */
export interface Options {
  /**
   * The key for Jev. It is never serialised.
   */
  apiKey?: string | null;
  /**
   * Lowest score at which a call or result stays.
   */
  keepThreshold?: number;
  /**
   * Newest rows that stay as they are, unless a summary would take them too.
   */
  preserveRecentMessages?: number;
  /**
   * Fill of the context window at which the plugin starts a compaction at the latest.
   */
  compactAtPercent?: number;
  /**
   * Smallest cut that replaces the history.
   */
  minReductionRatio?: number;
  /**
   * Characters kept of a result that Jev's scores shorten.
   */
  truncateHeadChars?: number;
  /**
   * Estimated size of the state sent to Jev.
   */
  maxStateTokens?: number;
  /**
   * Estimated size of one request to Jev.
   */
  maxRequestTokens?: number;
  /**
   * The name of Jev's model.
   */
  model?: string;
  /**
   * HTTPS, or HTTP on loopback.
   */
  baseUrl?: string;
  judge?: Judge;
  onJevFailure?: OnJevFailure;
  /**
   * Share of the cuttable characters that rescue fills up to. Left out, it is about a quarter, and with picks at most
   * 70,000 characters.
   */
  keepBudget?: number | null;
  /**
   * Whether cut text is stored and notes say how to get it back.
   */
  archive?: boolean;
  neverCut?: Patterns;
  /**
   * Whether a long input may be shortened. If not, each input stays whole or its call goes.
   */
  shortenInputs?: boolean;
  /**
   * Whether task notifications and the output of `!` and local commands are cut like results.
   */
  cutMachineOutput?: boolean;
  summarise?: Summarise;
  /**
   * Whether a turn that reports an expired prompt cache may be answered with a prune.
   */
  pruneWhenIdle?: boolean;
  /**
   * Whether a prune may come before `compactAtPercent`, once it pays.
   */
  pruneEarly?: boolean;
  /**
   * Whether the conversation's own model is to be asked which passages to keep.
   */
  askModel?: boolean;
}
/**
 * Whether to compact now.
 */
export interface TurnAnswer {
  compact: boolean;
  /**
   * To `cacheExpired`: prune now if that frees enough, but do not summarise.
   */
  prune?: boolean;
  /**
   * The prune that is due, or with `askBeforeIdle` the one that will follow, comes early because it pays. Make it
   * only with picks, and with `pruneOnly`.
   */
  isEarly?: boolean;
  /**
   * The size from which a prune is near, so that the model should be asked for its picks in the background.
   */
  askAt?: number | null;
  /**
   * An idle prune will follow if the prompt cache expires, so the model should be asked just before it does.
   */
  askBeforeIdle?: boolean;
  session: Session;
}
/**
 * How full a live session is.
 */
export interface Session {
  sessionId: string;
  project?: string | null;
  tokens: number;
  /**
   * `tokens` is the daemon's estimate: the host has no figure between a compaction and the next reply.
   */
  estimated: boolean;
  window: number;
  /**
   * The size at which it is compacted at the latest.
   */
  trigger: number;
  /**
   * The user has turned automatic compaction off, so nothing happens at `trigger`.
   */
  isManualOnly?: boolean;
  growthPerTurn?: number | null;
  turnsLeft?: number | null;
  idleSeconds: number;
}
/**
 * Asks for a compaction. Only `messages` is required.
 */
export interface CompactRequest {
  messages: RequestMessages;
  sessionId?: string | null;
  /**
   * The project's root folder.
   */
  project?: string | null;
  /**
   * Set when the conversation is a subagent's.
   */
  agentId?: string | null;
  trigger?: Trigger | null;
  /**
   * What the person typed after `/compact`.
   */
  instructions?: string | null;
  options?: Options | null;
  /**
   * The model's answer to `/v1/question`, as it came.
   */
  picks?: string | null;
  /**
   * That question's `upTo`, if the conversation may have gone on since.
   */
  picksUpTo?: string | null;
  /**
   * The model did not finish its answer, so what it picked for the last prune stays too.
   */
  picksAreCutOff?: boolean;
  /**
   * Why there are no picks, for the toast.
   */
  whyNoPicks?: string | null;
  host?: Host | null;
  /**
   * Lets the daemon make sure that a prune leaves room.
   */
  context?: Context | null;
  tools?: Tools;
  /**
   * The data rules that the conversation is under, such as `hipaa`. With any, `judge = auto` stays local.
   */
  dataRules?: string[];
  /**
   * The images and documents that rows cannot hold, oldest first. A Messages array has its own inside.
   */
  media?: Media[];
  /**
   * Take out hidden content that a later copy replaces, or that the host sends again. It rebuilds some prompts.
   */
  dropRepeatedHidden?: boolean;
  /**
   * With a `host`: also cut the files and output that it attached, stale reminders, and if need be recent results.
   */
  cutAttachments?: boolean;
  /**
   * Answer with the index of each untouched row instead of the row.
   */
  byIndex?: boolean;
  /**
   * Only say what a prune would do: the local judge decides, and nothing is stored, logged or marked as rejected.
   */
  preview?: boolean;
  /**
   * No summary follows a fallback, so one is neither archived nor logged.
   */
  pruneOnly?: boolean;
  /**
   * The caller has settled on a summary for this reason: only archive the conversation and log it.
   */
  fallback?: string | null;
  /**
   * The id of a prune of this session that the caller did not apply, to be marked as rejected and left out of the totals.
   */
  rejected?: number | null;
}
/**
 * One content block or one tool result. Unknown fields, such as `handle`, stay on a row that is not rebuilt.
 */
export interface Row {
  role: Role;
  text: string;
  toolUses?: ToolUse[];
  /**
   * Absent and empty are different rows to Claude Code.
   */
  toolResults?: ToolResult[] | null;
  /**
   * The JSON of a reply's block that is no text, call or thinking, such as a server tool's result. It always stays.
   */
  block?: string | null;
  /**
   * The text was attached by the host or an extension, and not typed by the person. It is never sent to Jev.
   */
  isMeta?: boolean | null;
  /**
   * The caller vouches that this is a task notification, and not a prompt that looks like one.
   */
  isNotification?: boolean | null;
  /**
   * What is known of a row of thinking. Without it, the row weighs nothing and counts as bound.
   */
  thinking?: Thinking | null;
  [k: string]: unknown;
}
/**
 * A call to a tool.
 */
export interface ToolUse {
  tool_use_id: string;
  tool: string;
  input: unknown;
  [k: string]: unknown;
}
/**
 * What a tool answered.
 */
export interface ToolResult {
  tool_use_id: string;
  text: string;
  isError?: boolean | null;
  /**
   * The tool's own record of the result. `{"type": "image"}` says that the result holds an image.
   */
  result?: {
    [k: string]: unknown;
  };
  [k: string]: unknown;
}
/**
 * A model's reasoning, whose text no row holds.
 */
export interface Thinking {
  chars: number;
  /**
   * It is signed over all that precedes it, as Claude's is, so any change there makes it invalid. Other models
   * want their reasoning back with its reply.
   */
  isBound: boolean;
}
/**
 * One message of the Anthropic Messages API.
 */
export interface AnthropicMessage {
  role: string;
  /**
   * A string, or an array of content blocks.
   */
  content: {
    [k: string]: unknown;
  };
  [k: string]: unknown;
}
/**
 * One message of OpenAI's Chat Completions API, or an Anthropic system message that has no content.
 */
export interface ChatMessage {
  role: string;
  /**
   * A string, an array of parts, or null.
   */
  content?: {
    [k: string]: unknown;
  };
  tool_calls?: unknown[] | null;
  tool_call_id?: string | null;
}
/**
 * The running program that a conversation lives in.
 */
export interface Host {
  /**
   * Claude Code's, such as `2.1.358`, or pi's after its name: `pi 1.10.0`.
   */
  version: string;
  /**
   * The conversation as the model is sent it, less the results' own text. A result that is missing here is left alone.
   */
  view?: Seen[];
}
/**
 * What a tool is for, and which keys of its input hold what. For a key that is left out, the usual ones are tried.
 */
export interface ToolDescription {
  kind: ToolKind;
  /**
   * The key of the file or folder.
   */
  path?: string | null;
  /**
   * For `shell`: the key of the command.
   */
  command?: string | null;
  /**
   * For `edit`: the key of the text to replace, in the input or in the objects of one of its lists.
   */
  oldText?: string | null;
  /**
   * For `edit`: the key of what replaces it.
   */
  newText?: string | null;
  /**
   * For `write`: the key of the file's text. For `todos`: that of each item's text.
   */
  content?: string | null;
}
/**
 * An image, or a document such as a PDF.
 */
export interface Media {
  /**
   * In a request: the call whose result holds it. Absent for one that came with a prompt.
   */
  toolUseId?: string | null;
  /**
   * Such as `image/png`.
   */
  mediaType: string;
  /**
   * The size of the file.
   */
  bytes: number;
  /**
   * The file in base64. A result with a file that lacks it is not pruned, since that could not be archived.
   */
  data?: string | null;
  /**
   * In a request, in place of `data`: its first characters, which tell an image's width and height.
   */
  start?: string | null;
}
/**
 * The answer to a compaction, for a fallback too.
 */
export interface CompactAnswer {
  outcome: Advice;
  /**
   * On a fallback: no summary was asked for, so the conversation stays as it is.
   */
  skipped?: boolean;
  /**
   * Results among the newest messages were shortened, since a summary would have taken them too.
   */
  cutRecent?: boolean;
  /**
   * One line for the person.
   */
  toast: string;
  judge: Judge;
  /**
   * Why it fell back, or why Jev did not decide.
   */
  reason?: string | null;
  /**
   * The new history, in the shape of the request. Absent on a fallback.
   */
  messages?: Messages | null;
  /**
   * On a fallback with `summarise: "oldest"`: what may follow a summary of the oldest rows alone.
   */
  kept?: Kept | null;
  /**
   * On a fallback that archived the conversation: a user row's text, to add after the summary.
   */
  notice?: string | null;
  /**
   * Why the conversation could not be archived, if it could not.
   */
  archiveError?: string | null;
  /**
   * One for each cuttable call, if it got that far.
   */
  decisions: Decision[];
  stats: Stats;
  /**
   * The percentage kept of each of a number of equal stretches of the conversation, oldest first.
   */
  map?: number[];
  /**
   * For `fjcd show`. Absent when nothing was logged.
   */
  id?: number | null;
  /**
   * The tools of which no call was understood, those with the most text first. A request's `tools` can describe them.
   */
  unrecognisedTools?: string[];
}
/**
 * The newest turns of a conversation whose oldest part has to be summarised.
 */
export interface Kept {
  /**
   * How many of the request's messages to summarise.
   */
  after: number;
  messages: Messages;
  /**
   * For rows: the pinned calls of the oldest part, each followed by its result. They go before `messages`.
   */
  pinned?: Row[];
}
/**
 * The sizes of a compaction. On a fallback, "after" is what the rejected prune would have left.
 */
export interface Stats {
  charsBefore?: number;
  charsAfter?: number;
  messagesBefore?: number;
  messagesAfter?: number;
  /**
   * An estimate.
   */
  tokensBefore?: number;
  /**
   * An estimate.
   */
  tokensAfter?: number;
  jevRequests?: number;
  /**
   * The input tokens that Jev reported.
   */
  jevTokens?: number;
  /**
   * Calls that Jev was not asked about, for the cap on requests.
   */
  judgedLocally?: number;
  /**
   * How many of the model's picks were found.
   */
  picks?: number;
}
/**
 * What a compaction is likely to answer, worked out without pruning.
 */
export interface Forecast {
  /**
   * The likely `kept.after`. Null if a prune or a whole summary is likelier.
   */
  keptAfter?: number | null;
}
/**
 * What to ask the model, in a user message after the conversation.
 */
export interface Question {
  /**
   * Null if no answer could change the prune, or if the picks that the request's `picksUpTo` stands for still serve.
   */
  text?: string | null;
  /**
   * To be sent back as `picksUpTo`.
   */
  upTo?: string | null;
}
/**
 * Says that the model was asked, whether or not a prune follows.
 */
export interface QuestionCost {
  sessionId?: string | null;
  usage: Usage;
}
/**
 * Tokens, as a model's API reports them.
 */
export interface Usage {
  /**
   * Neither read from the prompt cache nor written to it.
   */
  input?: number;
  cacheRead?: number;
  cacheWrite?: number;
  output?: number;
}
/**
 * Changes a conversation's pins, or with neither `pin` nor `unpin` only lists them.
 */
export interface PinsRequest {
  sessionId: string;
  project?: string | null;
  /**
   * The conversation as it stands.
   */
  messages: Row[];
  /**
   * A path, a tool or words, whose calls no later prune may cut.
   */
  pin?: string | null;
  /**
   * The pin to remove; empty for all.
   */
  unpin?: string | null;
}
/**
 * Text that is ready to be shown.
 */
export interface Text {
  text: string;
  /**
   * The images and documents that go with it, in order.
   */
  media?: Media[];
}
/**
 * Asks for a conversation with its last prune taken back.
 */
export interface UndoRequest {
  sessionId: string;
  project?: string | null;
  /**
   * The conversation as it stands.
   */
  messages: Row[];
  host?: Host | null;
  /**
   * Lets the daemon make sure that the result fits.
   */
  context?: Context | null;
  /**
   * Give the answer, but do not count the prune as undone. It is for a caller that checks the answer first.
   */
  preview?: boolean;
}
/**
 * The answer to an undo, for a refusal too.
 */
export interface UndoAnswer {
  /**
   * For the person: what came back and what did not, or why nothing can.
   */
  text: string;
  /**
   * The new history, in which a number stands for that row of the request. Absent on a refusal.
   */
  messages?: Slot[] | null;
}
/**
 * Claude's call of the plugin's tool. The answer is quoted and paged for a model, and explains any mistake.
 */
export interface ToolRequest {
  sessionId?: string | null;
  /**
   * The project's root folder. A search that names one never leaves it.
   */
  project?: string | null;
  /**
   * The conversation as it stands, in any shape that a compaction takes. With it, only that conversation's own past
   * counts: what its parent archived before a fork, and nothing that a rewind took back. Each text may be cut to its
   * first 200 characters, and where the calls have random ids, their inputs and results may be left out.
   */
  messages?: unknown[] | null;
  /**
   * Without `messages`, what a fork's relatives are found by: the id of its first tool call, the first 200
   * characters of its first reply that has as many, and the reference in the notice that followed a summary. What
   * they archived counts as another session's.
   */
  marks?: string[];
  /**
   * The reference to fetch.
   */
  ref?: string | null;
  /**
   * With `ref`: only these lines, such as `120-180`.
   */
  lines?: string | null;
  /**
   * With `ref`: only the lines that hold this text. Without: what to search this conversation's archive for.
   */
  query?: string | null;
  /**
   * With `ref`: the call's input instead of its result.
   */
  input?: boolean;
  /**
   * Counted from 1.
   */
  page?: number | null;
  /**
   * With `query` alone: `conversation`, the default, or `project` to search its other sessions too.
   */
  scope?: string | null;
}
/**
 * Asks for archived lines that a prompt names.
 */
export interface HintRequest {
  prompt: string;
  sessionId?: string | null;
  /**
   * The project's root folder. A search that names one never leaves it.
   */
  project?: string | null;
  /**
   * The conversation as it stands, in any shape that a compaction takes. With it, only that conversation's own past
   * counts: what its parent archived before a fork, and nothing that a rewind took back. Each text may be cut to its
   * first 200 characters, and where the calls have random ids, their inputs and results may be left out.
   */
  messages?: unknown[] | null;
  /**
   * Without `messages`, what a fork's relatives are found by: the id of its first tool call, the first 200
   * characters of its first reply that has as many, and the reference in the notice that followed a summary. What
   * they archived counts as another session's.
   */
  marks?: string[];
  /**
   * Terms of an earlier answer that the conversation still shows, and that are therefore not looked for.
   */
  visible?: string[];
  /**
   * The calls that the conversation still shows and that did not fail. An edit among them may outdate archived lines.
   */
  calls?: ToolUse[];
  /**
   * Only give `terms`, from all that may be this conversation's past. It spares sending `messages` for most prompts.
   */
  termsOnly?: boolean;
}
/**
 * Lines to attach to a prompt.
 */
export interface Hint {
  /**
   * At most 1,500 characters, quoted as old tool output. Absent on a weak match.
   */
  text?: string | null;
  /**
   * Every path, identifier or error text of the prompt that the archive has.
   */
  terms: string[];
}
/**
 * The conversation that a request comes from.
 */
export interface Scope {
  sessionId?: string | null;
  /**
   * The project's root folder. A search that names one never leaves it.
   */
  project?: string | null;
  /**
   * The conversation as it stands, in any shape that a compaction takes. With it, only that conversation's own past
   * counts: what its parent archived before a fork, and nothing that a rewind took back. Each text may be cut to its
   * first 200 characters, and where the calls have random ids, their inputs and results may be left out.
   */
  messages?: unknown[] | null;
  /**
   * Without `messages`, what a fork's relatives are found by: the id of its first tool call, the first 200
   * characters of its first reply that has as many, and the reference in the notice that followed a summary. What
   * they archived counts as another session's.
   */
  marks?: string[];
}
/**
 * How one session stands.
 */
export interface Brief {
  text: string;
  /**
   * The images and documents that go with it, in order.
   */
  media?: Media[];
  session?: Session | null;
  /**
   * Its last compaction that was not taken back.
   */
  last?: Report | null;
}
/**
 * One logged compaction with its decisions.
 */
export interface Report {
  id: number;
  /**
   * Seconds since 1970.
   */
  at: number;
  sessionId?: string | null;
  project?: string | null;
  agentId?: string | null;
  trigger: Trigger;
  outcome: Advice;
  effect?: Effect;
  judge: Judge;
  reason?: string | null;
  /**
   * From the request's arrival to its decision.
   */
  millis: number;
  stats: Stats;
  decisions: Decision[];
  /**
   * The percentage kept of each of a number of equal stretches of the conversation, oldest first.
   */
  map: number[];
  /**
   * Null unless it pruned a main conversation.
   */
  balance?: Balance | null;
}
/**
 * What a prune has cost and saved in the prompt cache, against not compacting. Null means unknown.
 */
export interface Balance {
  /**
   * The compaction's id.
   */
  id?: number;
  /**
   * Always true: the sizes are worked out from characters, and the prices are list prices.
   */
  estimated?: boolean;
  /**
   * How much smaller each later request is.
   */
  tokensFreed?: number;
  /**
   * Cached tokens that had to be written again. 0 if the cache was cold anyway.
   */
  tokensRewritten?: number | null;
  /**
   * Requests to the model since, up to the next compaction.
   */
  requests?: number | null;
  /**
   * The tokens that those requests did not have to read.
   */
  readsSaved?: number | null;
  /**
   * The number of requests whose saved reads pay for the rewrite and the question. Also null if nothing was freed.
   */
  breaksEvenAfter?: number | null;
  /**
   * What asking the model for its picks cost, in input tokens.
   */
  questionCost?: number;
  /**
   * What it has saved so far, less the rewrite and the question, in input tokens. Under zero it is a loss.
   */
  saving?: number | null;
  /**
   * A later compaction has ended the savings.
   */
  isFinal?: boolean;
}
