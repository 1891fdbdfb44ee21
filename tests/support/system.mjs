// What only some machines have.

import { spawnSync } from "node:child_process";

const succeeds = (line) => spawnSync("sh", ["-c", line]).status === 0;
const SPECIAL = {
  linux: () => process.platform === "linux",
  root: () => process.getuid() === 0 && succeeds("setpriv --reuid 65534 true"),
  mounts: () => succeeds("unshare -rm mount -t tmpfs tmpfs /tmp"),
};

/** Options for a test that is skipped without these: programs, `linux`, `root`, or private `mounts`. */
export function needs(...wants) {
  const missing = wants.find((want) => !(SPECIAL[want]?.() ?? succeeds(`command -v ${want}`)));
  return { skip: missing ? `needs ${missing}` : false };
}
