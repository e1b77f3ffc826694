// Every example that imports the library is a whole program, and must run.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";

const pages = [
  "README.md",
  "docs/api.md",
  "docs/export.md",
  "docs/features.md",
  "docs/files.md",
  "docs/metrics.md",
  "docs/predict.md",
  "docs/records.md",
  "docs/shards.md",
  "docs/solvers.md",
  "docs/statistics.md",
  "docs/streams.md",
];
const examples = pages.flatMap((page) =>
  Array.from(readFileSync(page, "utf8").matchAll(/```js\n(import .*?)```/gs), ([, input], index) => ({
    page,
    number: index + 1,
    input,
  })),
);

it("finds an example on each page", () => {
  expect([...new Set(examples.map(({ page }) => page))]).toEqual(pages);
});

it.each(examples)("runs example $number of $page", { timeout: 30_000 }, ({ input }) => {
  expect(execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" })).not.toMatch(
    /NaN|undefined/,
  );
});
