// The special functions are inlined by the build, so these run what is in dist/.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Rolldown } from "tsdown";
import { expect, it } from "vitest";
import { fitAndSummarize } from "./support/statistics.ts";

const [X, y] = [
  [[0], [1], [2], [3], [4], [5]],
  [0, 0, 1, 0, 1, 1],
];
const NOTICE = "The Stdlib Authors";

it.each(["index.js", "index.cjs", "logit-wasm.min.js"])(
  "summarizes from %s, where eval is forbidden",
  (file) => {
    const input = `
    const { LogisticRegression, summarize } = await import("./dist/${file}");
    const rows = ${JSON.stringify([X, y])};
    console.log(JSON.stringify(summarize(new LogisticRegression({ C: Infinity }).fit(...rows), ...rows)));`;
    const flags = ["--input-type=module", "--disallow-code-generation-from-strings"];
    expect(execFileSync(process.execPath, flags, { input, encoding: "utf8" }).trim()).toBe(
      JSON.stringify(fitAndSummarize(X, y)),
    );
  },
);

it.each(["index.js", "index.cjs", "logit-wasm.min.js", "workerd/index.js"])(
  "credits the library in %s",
  (file) => {
    const chunks = Array.from(readFileSync(`dist/${file}`, "utf8").matchAll(/"(\.\/[^"]+js)"/g), ([, path]) =>
      join(dirname(file), path),
    );
    const holders = [file, ...chunks]
      .map((name) => readFileSync(`dist/${name}`, "utf8"))
      .filter((text) => text.includes("gammainc"));
    expect(holders).toHaveLength(1);
    for (const notice of [NOTICE, "Boost Software License", "Sun Microsystems"])
      expect(holders[0].includes(notice)).toBe(true);
  },
);

it.each([
  ["LogisticRegression", false],
  ["summarize", true],
])("a bundle of %s holds the library: %s", async (name, isHeld) => {
  const entry = {
    name: "entry",
    resolveId: (id) => (id === "entry" ? id : null),
    load: (id) =>
      id === "entry" ? `export { ${name} } from ${JSON.stringify(resolve("dist/index.js"))};` : null,
  };
  const { output } = await Rolldown.build({ input: "entry", plugins: [entry], write: false });
  expect([output[0].code.includes("gammainc"), output[0].code.includes(NOTICE)]).toEqual([isHeld, isHeld]);
});
