import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { defineConfig, type UserConfig } from "tsdown";
import { compileEarly } from "./scripts/compile-early.js";
import { inlineSpecial } from "./scripts/inline-special.js";
import { NAMES_HASH, shortenNames } from "./scripts/shorten-names.js";

// Entries of one build share chunks, so a program that imports several has one kernel.
const entry = {
  index: "src/index.ts",
  features: "src/features/index.ts",
  ml: "src/ml/index.ts",
  natural: "src/natural/index.ts",
  onnx: "src/onnx/index.ts",
  shards: "src/shards/index.ts",
  sql: "src/sql/index.ts",
  table: "src/table/index.ts",
};

const licenceOf = (name: string): string =>
  `/*! Includes ${name}.\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`;

// pbf is only an ES module, which Node before 20.19 cannot require.
const BUNDLED = ["pbf"];

const common: UserConfig = {
  format: "esm",
  platform: "neutral",
  target: "es2022",
  dts: false,
  define: { SHORT_NAMES_HASH: JSON.stringify(NAMES_HASH) },
  deps: { alwaysBundle: BUNDLED },
  outputOptions: {
    banner: ({ moduleIds }) =>
      BUNDLED.filter((name) => moduleIds.some((id) => id.includes(`/node_modules/${name}/`)))
        .map(licenceOf)
        .join("\n"),
    comments: { jsdoc: false },
    // Each further file would slow every import, so all that the main entry reaches is one chunk.
    codeSplitting: { groups: [{ name: "core", test: /src[\\/]index\.ts$/ }] },
  },
  // Less to parse on import. Functions keep their names and statements their lines, for stack traces.
  minify: {
    compress: true,
    mangle: { keepNames: true, toplevel: false },
    codegen: { removeWhitespace: false },
  },
  plugins: [inlineSpecial, shortenNames()],
  logLevel: "warn",
  checks: { pluginTimings: false },
};

const everywhere: UserConfig = {
  ...common,
  entry,
  // The command is an entry of its own, so nothing that only it imports reaches the library's chunks.
  format: {
    esm: { entry: { ...entry, cli: "src/cli/main.ts", "cli-thread": "src/cli/parts/thread.ts" } },
    cjs: {},
  },
  deps: { ...common.deps, neverBundle: [/^node:/] },
};

// Apart from the code, so that all entries share one run of the compiler.
const types: UserConfig = {
  ...common,
  entry: { ...entry, predict: "src/predict/index.ts" },
  format: ["esm", "cjs"],
  dts: { emitDtsOnly: true },
  minify: false,
  outputOptions: {},
  plugins: [
    {
      // For CommonJS, tsdown writes the code whatever `emitDtsOnly` says.
      name: "only-types",
      generateBundle(_, bundle) {
        for (const file in bundle) if (file.endsWith(".cjs")) delete bundle[file];
      },
    },
    inlineSpecial,
  ],
  // Merges with the real declaration, and stands in for it where a project has neither DOM nor Node types.
  footer: { dts: "declare global { interface AbortSignal {} }" },
};

const workerd: UserConfig = {
  ...common,
  entry,
  outDir: "dist/workerd",
  copy: ["build/kernel.wasm"],
  plugins: [
    inlineSpecial,
    shortenNames(),
    {
      name: "precompiled-kernel",
      resolveId(id: string) {
        if (id === "./compile.ts") return resolve("src/kernel/precompiled.ts");
        return id === "./kernel.wasm" ? { id, external: "absolute" } : null;
      },
    },
  ],
};

// On its own, so that importing it reads one small file.
const predict: UserConfig = {
  ...common,
  entry: { predict: "src/predict/index.ts" },
  format: ["esm", "cjs"],
  minify: true,
  plugins: [compileEarly, shortenNames(["codes", "columnCount", "count", "place", "weights", "width"])],
  outputOptions: { codeSplitting: false },
};

// One file with no imports, for a page without a bundler.
const standalone: UserConfig = {
  ...common,
  entry: { "logit-wasm.min": "src/index.ts" },
  minify: true,
  outputOptions: { codeSplitting: false },
  banner: "/*! logit-wasm, MIT. */",
};

export default defineConfig([everywhere, types, workerd, predict, standalone]);
