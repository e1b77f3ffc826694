// A build plugin that turns src/statistics/special.ts into one function, with the library and its licences inside.
// Importing the package then runs none of it, and a bundler that drops `summarize` drops all of it.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Rolldown } from "tsdown";

const SOURCE = /statistics[\\/]special\.ts$/;
const STDLIB = /^.*node_modules[\\/]@stdlib[\\/][^\\/]+/;

// The library probes for generators with eval, which content security policies report, and compiles polynomials
// in a factory that these functions never call.
const STUBS = {
  "@stdlib/assert-has-generator-support": "module.exports = () => true;",
  "@stdlib/function-ctor": "",
};

const stubs = {
  name: "stubs",
  resolveId(id) {
    if (id in STUBS) return `\0${id}`;
    // npm nests several versions of sin, pow and the like. One of each makes the result a quarter smaller.
    return id.startsWith("@stdlib/") ? this.resolve(id, fileURLToPath(import.meta.url)) : null;
  },
  load: (id) => STUBS[id.slice(1)] ?? null,
};

/** Each package's licence file is Apache-2.0, and then the notices of any code that it was ported from. */
function notices(moduleIds) {
  const folders = new Set(moduleIds.flatMap((id) => id.match(STDLIB) ?? []));
  const sections = [...folders].flatMap((folder) =>
    readFileSync(`${folder}/LICENSE`, "utf8")
      .replaceAll("\r", "")
      .split(/^\* (?=.*<http)/m)
      .slice(1),
  );
  return [
    "Includes stdlib, © The Stdlib Authors, Apache-2.0: https://www.apache.org/licenses/LICENSE-2.0",
    "It holds code from:",
    ...new Set(sections.map((section) => section.trim())),
  ].join("\n\n");
}

async function inline(input) {
  const { output } = await Rolldown.build({
    input,
    plugins: [stubs],
    write: false,
    checks: { pluginTimings: false },
    output: { format: "iife", name: "library", minify: true, comments: false },
  });
  const [{ code, moduleIds }] = output;
  // The notice stands on the one statement that no minifier can merge away.
  const body = `return (() => { ${code}; return library.loadSpecial(); })();`;
  return `export function loadSpecial() {\n/*! ${notices(moduleIds)}\n*/\n${body}\n}`;
}

let inlined;

export const inlineSpecial = {
  name: "inline-special",
  load(id) {
    if (!SOURCE.test(id)) return null;
    inlined ??= inline(id);
    return inlined;
  },
};
