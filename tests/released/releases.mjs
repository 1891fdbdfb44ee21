// The releases that scripts/record-release.mjs has recorded here.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../support/sandbox.mjs";

const FOLDER = join(REPOSITORY, "tests/released");

export const RELEASES = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    version: name,
    folder: join(FOLDER, name),
    read: (file) => readFileSync(join(FOLDER, name, file), "utf8"),
  }));
