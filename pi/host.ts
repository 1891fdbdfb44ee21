// Gives the files that are shared with the Claude Code plugin what they need, from pi and from Node.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { homedir } from "node:os";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { BasicHost, Child, SocketRequest } from "../plugin/hooks/basic-host.ts";
import { type Conversation, readConversation } from "./conversation.ts";

/** Once `signal` aborts, as when the person presses Escape, nothing waits for the daemon. */
export function hostOf(ctx: ExtensionContext, signal = ctx.signal): BasicHost {
  return {
    env: { fjcdHome: async () => process.env.FJCD_HOME, home: async () => homedir() },
    // A timer of fjcd's never keeps pi from exiting.
    clock: { sleep: (ms) => sleep(ms, undefined, { ref: false }) },
    fs: { exists: async (path) => existsSync(path), read: (path) => readFile(path, "utf8") },
    http: { fetch: (url, init) => post(url, init, signal) },
    process: { spawn: ({ argv, input }) => run(argv, input, signal) },
    session: {
      id: async () => ctx.sessionManager.getSessionId(),
      root: async () => ctx.cwd,
      rows: async () => conversationOf(ctx).rows,
      view: async () => conversationOf(ctx).apiForm,
    },
  };
}

export const conversationOf = (ctx: ExtensionContext): Conversation =>
  readConversation(ctx.sessionManager.buildSessionProjection().entries);

/** `pi.exec` takes no input. */
async function* run([program = "", ...args]: string[], input: string, signal?: AbortSignal): Child {
  const child = spawn(program, args, { signal });
  // A program that refuses its input closes the pipe, and says why on standard error.
  child.stdin.on("error", () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  yield { stream: "stdout", text: stdout };
  yield { stream: "stderr", text: stderr };
  return { code: child.exitCode };
}

async function post(
  url: string,
  { method, body, socketPath, timeoutMs }: SocketRequest,
  signal?: AbortSignal,
): Promise<{ ok: boolean; text: string }> {
  const deadline = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]);
  // Node ends a request with an empty write, which fails if the daemon has already answered and closed.
  const headers = { connection: "keep-alive" };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // Bun, which runs pi's standalone builds, leaves an aborted request waiting.
    deadline.throwIfAborted();
    deadline.addEventListener("abort", () => reject(deadline.reason));
    // Not the global agent, which may send the request to a proxy.
    const sent = request(url, { method, headers, socketPath, agent: false, signal: deadline }, resolve);
    // That write can outlast the request, and an error that nothing listens for would end pi.
    sent.on("socket", (socket) => socket.on("error", reject));
    sent.on("error", reject).end(body);
  });
  return { ok: response.statusCode === 200, text: await text(response) };
}
