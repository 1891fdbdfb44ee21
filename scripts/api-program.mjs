// Turns rustdoc's JSON (format 57, Rust 1.95) into a Rust program that uses every public item. See record-release.mjs.

/** Traits that stable Rust cannot name. */
const UNSTABLE_TRAITS = ["Freeze", "StructuralPartialEq", "UnsafeUnpin"];
/** Other crates' items that are not at the root of the crate which defines them. */
const FOREIGN_PATHS = { "rustix::Pid": "rustix::process::Pid", "serde_json::RawValue": "serde_json::value::RawValue" };

/** The program's text, for the parsed JSON of each crate. */
export function apiProgram(crates) {
  const exported = crates.flatMap((crate) => {
    const root = crate.index[crate.root];
    return exportsOf(crate, root, root.name);
  });
  const publicPaths = new Map(exported.map(({ crate, item, path }) => [crate.paths[item.id].path.join("::"), path]));
  const sections = exported.map(({ crate, item, path }) => {
    const uses = new Writer(crate, publicPaths).usesOf(item, path);
    return [`// ${path}`, ...uses.map((use) => `const _: () = { ${use} };`)].join("\n");
  });
  return `// Recorded by scripts/record-release.mjs. Never edit it.\n\n${sections.join("\n\n")}\n`;
}

/** Each item that a module offers, with the path by which a user names it. */
function exportsOf(crate, module, prefix) {
  return module.inner.module.items.flatMap((id) => {
    const { use } = crate.index[id].inner;
    const item = crate.index[use?.id ?? id];
    if (!item) throw new Error(`cannot record ${use.source}, which belongs to another crate`);
    if (use?.is_glob) return exportsOf(crate, item, prefix);
    const path = `${prefix}::${use?.name ?? item.name}`;
    return item.inner.module ? exportsOf(crate, item, path) : [{ crate, item, path }];
  });
}

const angled = (parts) => (parts.length > 0 ? `<${parts.join(", ")}>` : "");
const isExhaustive = (item) => !item.attrs.includes("non_exhaustive");

class Writer {
  /** What `Self` stands for in the block that is being written. */
  #self;

  constructor(crate, publicPaths) {
    Object.assign(this, { crate, publicPaths });
  }

  /** Items that compile only while `item` is at `path` and has the same shape. */
  usesOf(item, path) {
    const [[kind, inner]] = Object.entries(item.inner);
    if (kind === "constant") return [`const _: ${this.type(inner.type)} = ${path};`];
    if (kind === "function") return [this.call(inner, path, [])];
    if (kind === "type_alias") return [`fn alias(value: ${path}) -> ${this.type(inner.type)} { value }`];
    if (kind !== "struct" && kind !== "enum") throw new Error(`cannot record ${path}, which is a ${kind}`);
    const generics = angled(inner.generics.params.map(({ name }) => name));
    const shape = kind === "struct" ? this.fields(item, path, generics) : this.variants(item, path, generics);
    const blocks = inner.impls.map((id) => this.crate.index[id].inner.impl);
    return [shape, ...blocks.flatMap((block) => this.methods(block, path)), ...this.traits(blocks)];
  }

  /** A literal with every field where a user can write one, else a read of each public field. */
  fields(item, path, generics) {
    const { plain, tuple } = item.inner.struct.kind;
    const ids = plain?.fields ?? tuple ?? [];
    const fields = this.fieldsOf(ids);
    if (plain?.has_stripped_fields || ids.includes(null) || !isExhaustive(item)) {
      const reads = fields.map(({ name, type }) => `let _: &${type} = &value.${name};`);
      return `fn read${generics}(value: &${path}${generics}) { ${reads.join(" ")} }`;
    }
    const parameters = fields.map(({ variable, type }) => `${variable}: ${type}`);
    const values = fields.map(({ name, variable }) => `${name}: ${variable}`);
    return `fn build${generics}(${parameters.join(", ")}) -> ${path}${generics} { ${path} { ${values.join(", ")} } }`;
  }

  variants(item, path, generics) {
    const arms = item.inner.enum.variants.map((id) => {
      const variant = this.crate.index[id];
      const { struct, tuple } = variant.inner.variant.kind;
      const fields = this.fieldsOf(struct?.fields ?? tuple ?? []);
      const bindings = fields.map(({ name, variable }) => (tuple ? variable : `${name}: ${variable}`));
      if (!isExhaustive(variant)) bindings.push("..");
      let pattern = `${path}::${variant.name}`;
      if (tuple) pattern += `(${bindings.join(", ")})`;
      if (struct) pattern += ` { ${bindings.join(", ")} }`;
      return `${pattern} => { ${fields.map(({ variable, type }) => `let _: ${type} = ${variable};`).join(" ")} }`;
    });
    if (!isExhaustive(item)) arms.push("_ => {}");
    return `fn matches${generics}(value: ${path}${generics}) { match value { ${arms.join(" ")} } }`;
  }

  fieldsOf(ids) {
    const items = ids.filter((id) => id !== null).map((id) => this.crate.index[id]);
    return items.map(({ name, inner }, at) => ({ name, variable: `f${at}`, type: this.type(inner.struct_field) }));
  }

  methods(block, path) {
    if (block.trait) return [];
    // A function pointer would make a lifetime that the block leaves unnamed more general than it is.
    this.#self = this.type(block.for).replaceAll("'_", "'block");
    const parameters = [...block.generics.params];
    if (this.#self.includes("'block")) parameters.unshift({ name: "'block", kind: {} });
    return block.items.map((id) => {
      const { name, inner } = this.crate.index[id];
      if (inner.assoc_const) return `const _: ${this.type(inner.assoc_const.type)} = ${path}::${name};`;
      return this.call(inner.function, `${path}::${name}`, parameters);
    });
  }

  /** A function with the same signature that calls the real one, through a pointer if its type can be written. */
  call({ sig, generics, header }, path, outerParameters) {
    const declared = [...outerParameters, ...generics.params].filter(({ kind }) => !kind.type?.is_synthetic);
    const parameters = declared.map(({ name, kind }) =>
      kind.type ? `${name}: ${this.bounds(kind.type.bounds)}` : name,
    );
    const inputs = sig.inputs.map(([, type]) => this.type(type));
    let output = sig.output ? this.type(sig.output) : "()";
    // Outside a method, the result does not borrow from `self` unless it says so.
    if (sig.inputs[0]?.[0] === "self" && /^&(?!')/.test(inputs[0])) {
      parameters.unshift("'this");
      inputs[0] = inputs[0].replace("&", "&'this ");
      output = output.replaceAll(/&(?!')/g, "&'this ").replaceAll("'_", "'this");
    }
    const pointer = `fn(${inputs.join(", ")}) -> ${output}`;
    const callee =
      header.is_async || header.is_const || pointer.includes("impl ") ? path : `({ let f: ${pointer} = ${path}; f })`;
    const body = `${callee}(${inputs.map((_, at) => `a${at}`).join(", ")})${header.is_async ? ".await" : ""}`;
    const keywords = `${header.is_const ? "const " : ""}${header.is_async ? "async " : ""}fn`;
    const named = inputs.map((type, at) => `a${at}: ${type}`);
    return `${keywords} call${angled(parameters)}(${named.join(", ")}) -> ${output} { ${body} }`;
  }

  traits(blocks) {
    const boundsByType = new Map();
    for (const block of blocks) {
      if (!block.trait || block.blanket_impl || block.is_negative) continue;
      if (UNSTABLE_TRAITS.includes(block.trait.path)) continue;
      // The only type parameter in the API stands for a reader.
      const type = this.type(block.for).replace("<R>", "<std::fs::File>");
      this.#self = type;
      let bound = this.path(block.trait);
      if (block.trait.path === "Deserialize" && !type.includes("'")) bound = "serde::de::DeserializeOwned";
      boundsByType.set(type, [...(boundsByType.get(type) ?? []), bound]);
    }
    const checks = [...boundsByType].map(
      ([type, bounds]) => `fn implements<T: ${bounds.join(" + ")}>() {} let _ = implements::<${type}>;`,
    );
    return checks.map((check) => check.replaceAll(/'\w+/g, "'static"));
  }

  type(type) {
    const [[kind, inner]] = Object.entries(type);
    switch (kind) {
      case "primitive":
        return inner;
      case "generic":
        return inner === "Self" ? this.#self : inner;
      case "resolved_path":
        return this.path(inner);
      case "borrowed_ref":
        return `&${inner.lifetime ? `${inner.lifetime} ` : ""}${inner.is_mutable ? "mut " : ""}${this.type(inner.type)}`;
      case "slice":
        return `[${this.type(inner)}]`;
      case "array":
        return `[${this.type(inner.type)}; ${inner.len}]`;
      case "tuple":
        return `(${inner.map((part) => `${this.type(part)},`).join(" ")})`;
      case "impl_trait":
        return `impl ${this.bounds(inner)}`;
      default:
        throw new Error(`cannot write the type ${JSON.stringify(type)}`);
    }
  }

  bounds(bounds) {
    const traits = bounds.filter((bound) => bound.trait_bound);
    return traits.map((bound) => this.path(bound.trait_bound.trait)).join(" + ");
  }

  path({ id, args }) {
    const { args: given = [], constraints = [] } = args?.angle_bracketed ?? {};
    const parts = [
      ...given.map((argument) => argument.lifetime ?? this.type(argument.type)),
      ...constraints.map(({ name, binding }) => `${name} = ${this.type(binding.equality.type)}`),
    ];
    return this.publicPath(this.crate.paths[id].path) + angled(parts);
  }

  /** rustdoc gives the path of the definition, which mostly runs through private modules. */
  publicPath(definition) {
    const [crate, module] = definition;
    const name = definition.at(-1);
    if (["std", "core", "alloc"].includes(crate)) return `std::${module}::${name}`;
    if (name === "DeserializeOwned") return "serde::de::DeserializeOwned";
    if (!crate.startsWith("fjcd")) {
      const path = `${crate.replace(/_core$/, "")}::${name}`;
      return FOREIGN_PATHS[path] ?? path;
    }
    const path = this.publicPaths.get(definition.join("::"));
    if (!path) throw new Error(`${definition.join("::")} is part of the API, but has no public path`);
    return path;
  }
}
