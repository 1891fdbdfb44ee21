// Compares two OpenAPI documents, for a program that was written against the older one.

const schemaOf = (body) => body?.content["application/json"].schema;

/** A line for each thing in `released` that `current` takes away. */
export function breakingChanges(released, current) {
  /** `side` is "request" or "answer". */
  function compare(old, now, side, place) {
    const candidates = alternatives(current, now);
    return alternatives(released, old).flatMap((wanted) => {
      const attempts = candidates.map((candidate) => compareAlternative(wanted, candidate, side, place));
      return attempts.sort((a, b) => a.length - b.length)[0];
    });
  }

  function compareAlternative(old, now, side, place) {
    const name = (schema) => JSON.stringify(schema.const) ?? schema.type ?? "any value";
    if (old.type !== now.type || old.const !== now.const) return [`${place} is no longer ${name(old)}`];
    const changes = old.items ? compare(old.items, now.items, side, `${place}[]`) : [];
    for (const [key, schema] of Object.entries(old.properties ?? {})) {
      if (now.properties?.[key]) changes.push(...compare(schema, now.properties[key], side, `${place}.${key}`));
      else changes.push(`${place}.${key} is gone`);
    }
    const onlyIn = (one, other) => (one.required ?? []).filter((key) => !other.required?.includes(key));
    if (side === "request") changes.push(...onlyIn(now, old).map((key) => `${place}.${key} became required`));
    else changes.push(...onlyIn(old, now).map((key) => `${place}.${key} became optional`));
    return changes;
  }

  const changes = [];
  for (const [path, operations] of Object.entries(released.paths)) {
    for (const [method, old] of Object.entries(operations)) {
      const now = current.paths[path]?.[method];
      if (!now) {
        changes.push(`${method} ${path} is gone`);
        continue;
      }
      if (old.requestBody) {
        changes.push(...compare(schemaOf(old.requestBody), schemaOf(now.requestBody), "request", `${path} request`));
      } else if (now.requestBody?.required) {
        changes.push(`${path} now needs a body`);
      }
      for (const [status, answer] of Object.entries(old.responses)) {
        changes.push(...compare(schemaOf(answer), schemaOf(now.responses[status]), "answer", `${path} ${status}`));
      }
    }
  }
  return changes;
}

/** A schema as a list of schemas that each have one type, or one value. */
function alternatives(api, schema = {}) {
  if (schema.$ref) return alternatives(api, api.components.schemas[schema.$ref.split("/").at(-1)]);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.flatMap((choice) => alternatives(api, choice));
  if (schema.enum) return schema.enum.map((value) => ({ type: schema.type, const: value }));
  return [schema.type].flat().map((type) => (type === "null" ? { type } : { ...schema, type }));
}
