// Generates plugin/hooks/wire.ts from docs/openapi.json. With --check it only fails if that file is out of date.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "json-schema-to-typescript";
import { REPOSITORY } from "../tests/support/sandbox.mjs";

const TARGET = "plugin/hooks/wire.ts";
const UNUSED_ROUTES = ["/v1/recall", "/v1/search", "/v1/purge"];
const BANNER = "// Generated from docs/openapi.json by scripts/plugin-wire.mjs. Change the Rust source, not this file.";

// A reference with a description or a default beside it would become a second copy of its type.
const bareReference = (_, value) => (value?.$ref ? { $ref: value.$ref } : value);
const api = JSON.parse(readFileSync(join(REPOSITORY, "docs/openapi.json"), "utf8"), bareReference);

// Without a title, the library may write a type out in place instead of naming it.
for (const [name, schema] of Object.entries(api.components.schemas)) schema.title = name;

const objectOf = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const schemaOf = (body) => body.content["application/json"].schema;

const routes = {};
for (const [path, { post }] of Object.entries(api.paths)) {
  if (!post?.requestBody || UNUSED_ROUTES.includes(path)) continue;
  routes[path.replace("/v1/", "")] = objectOf({
    request: schemaOf(post.requestBody),
    answer: schemaOf(post.responses[200]),
  });
}
const types = await compile({ ...objectOf(routes), components: api.components }, "Routes", {
  additionalProperties: false,
  bannerComment: "",
  format: false,
});
const constants = Object.entries(api["x-plugin-constants"]).map(
  ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
);

const source = execFileSync(join(REPOSITORY, "node_modules/.bin/biome"), ["format", "--stdin-file-path", TARGET], {
  cwd: REPOSITORY,
  encoding: "utf8",
  input: [BANNER, constants.join("\n"), types].join("\n\n"),
});

if (!process.argv.includes("--check")) {
  writeFileSync(join(REPOSITORY, TARGET), source);
} else if (source !== readFileSync(join(REPOSITORY, TARGET), "utf8")) {
  console.error(`${TARGET} is out of date; run \`node scripts/plugin-wire.mjs\``);
  process.exitCode = 1;
}
