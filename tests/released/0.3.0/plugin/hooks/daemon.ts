// Reaches the daemon: through fjc-hook, which starts and replaces it, or straight over the socket.

import type { BasicHost } from "./basic-host.ts";
import { withMediaThatFits } from "./images.ts";
import { type CompactRequest, MAX_REQUEST_BYTES, type Routes } from "./wire.ts";

/** Past the longest wait for Jev that the daemon's config allows. */
const SOCKET_TIMEOUT_MS = 150_000;
/** The most that `$.http.fetch` sends. */
const SOCKET_CHARS = 4 << 20;
/** Within the daemon's limit, with room for characters that take several bytes. */
const PROGRAM_CHARS = MAX_REQUEST_BYTES / 2;

/** Asked at every turn, so they spare the start of a process while a daemon answers. */
const FREQUENT_ROUTES: (keyof Routes)[] = ["turn", "hint"];
/** After this, fjc-hook finds out whether the daemon is hung. */
const FREQUENT_TIMEOUT_MS = 2_000;

let knownStateFolder: string | undefined;

type Exit = { code: number | null; stdout: string; stderr: string };

/** The answer of a route. It throws an error whose message a person can act on. */
export async function ask<R extends keyof Routes>(
  host: BasicHost,
  route: R,
  request: Routes[R]["request"],
): Promise<Routes[R]["answer"]> {
  const state = await stateFolder(host);
  const body = (maxChars: number): string =>
    JSON.stringify("media" in request ? withMediaThatFits(request as CompactRequest, maxChars) : request);
  if (FREQUENT_ROUTES.includes(route)) {
    const exit = await overSocket(host, state, route, body(SOCKET_CHARS), FREQUENT_TIMEOUT_MS).catch(() => undefined);
    if (exit?.code === 0) return JSON.parse(exit.stdout);
  }
  const program = await hookProgram(host, state);
  let exit: Exit;
  try {
    exit = await run(host, [program, route], body(PROGRAM_CHARS));
  } catch {
    exit = await overSocket(host, state, route, body(SOCKET_CHARS), SOCKET_TIMEOUT_MS).catch(() => {
      throw new Error(`cannot run ${program}; run \`fjcd install\``);
    });
  }
  if (exit.code !== 0) throw new Error(exit.stderr.trim() || "fjc-hook was killed");
  return JSON.parse(exit.stdout);
}

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function stateFolder(host: BasicHost): Promise<string> {
  knownStateFolder ??= (await host.env.fjcdHome()) || `${await host.env.home()}/.local/state/fjcd`;
  return knownStateFolder;
}

/** Where `fjcd install` recorded it, else on PATH. */
async function hookProgram(host: BasicHost, state: string): Promise<string> {
  try {
    const { hook } = JSON.parse(await host.fs.read(`${state}/install.json`));
    return (await host.fs.exists(hook)) ? hook : "fjc-hook";
  } catch {
    return "fjc-hook";
  }
}

/** `$.process.run` would cut the answer at 4 MiB. */
async function run(host: BasicHost, argv: string[], input: string): Promise<Exit> {
  const output = { stdout: "", stderr: "" };
  const child = host.process.spawn({ argv, input });
  for (;;) {
    const step = await child.next();
    if (step.done) return { ...output, code: step.value.code };
    output[step.value.stream] += step.value.text;
  }
}

async function overSocket(
  host: BasicHost,
  state: string,
  route: string,
  body: string,
  timeoutMs: number,
): Promise<Exit> {
  const init = { method: "POST", body, socketPath: `${state}/fjcd.sock`, timeoutMs };
  const { ok, text } = await host.http.fetch(`http://fjcd/v1/${route}`, init);
  return { code: ok ? 0 : 1, stdout: text, stderr: ok ? "" : JSON.parse(text).error };
}
