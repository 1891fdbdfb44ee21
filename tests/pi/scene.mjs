// pi with the extension, a scripted model, and files for it to read.

import { reply, scriptedModel, think, use } from "../support/model.mjs";
import { Pi, preparePi } from "../support/pi.mjs";
import { filler } from "../support/rows.mjs";
import { sandbox } from "../support/sandbox.mjs";

/** Past fjcd's trigger, and under pi's threshold of 83,616. */
export const DUE = 65_000;
export const PAST_THRESHOLD = 90_000;
export const RECALL = "mcp__fjcd__recall";

/** pi's own summary keeps stale thinking, which the scripted model refuses. A test that ends in one sets `thinks` off. */
export async function scene(t, { settings, thinks = true, box = sandbox(t), ...options } = {}) {
  const model = await scriptedModel(t);
  preparePi(box, model, settings);
  const read = (name) => {
    box.write(name, filler(name, 200));
    return use("read", { path: name });
  };
  return {
    box,
    model,
    read,
    pi: new Pi(box, options),
    /** Scripts a reply for each name, with a read, and returns the calls. */
    reads(...names) {
      const calls = names.map(read);
      model.script.push(
        ...calls.map((call) => (thinks ? reply(think(`About ${call.input.path}`), call) : reply(call))),
      );
      return calls;
    },
    /** pi asks for a summary with no tools. */
    summaries: () => model.all("side"),
  };
}

/** A scene in which twelve reads are old enough to be cut. */
export async function afterReads(t, options) {
  const made = await scene(t, options);
  const calls = made.reads(...names("f", 12));
  made.model.script.push(reply("I read them."));
  await made.pi.say("Read the sources.");
  return { ...made, calls };
}

export const names = (prefix, count) => Array.from({ length: count }, (_, at) => `${prefix}${at}.txt`);

/** A reply that reports this size of the context. */
export const at = (tokens, ...blocks) => ({ ...reply(...blocks), tokens });

/** A call that was shortened, with the reference in its note. */
export function shortened(sent, calls) {
  const noted = calls.map((call) => ({ call, ref: /mcp__fjcd__recall (\w{12})/.exec(sent.resultOf(call) ?? "")?.[1] }));
  return noted.find(({ ref }) => ref);
}
