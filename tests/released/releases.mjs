// The newest release, as scripts/record-release.mjs has recorded it. Of earlier ones only their notes are kept.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../support/sandbox.mjs";

const FOLDER = join(REPOSITORY, "tests/released");

export const RELEASES = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => existsSync(join(FOLDER, entry.name, "openapi.json")))
  .map(({ name }) => ({
    version: name,
    folder: join(FOLDER, name),
    read: (file) => readFileSync(join(FOLDER, name, file), "utf8"),
  }));
