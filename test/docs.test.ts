// Every example that imports the library is a whole program, and must run.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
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

it("links only to headings that exist", () => {
  const anchorsOf = (page) =>
    Array.from(readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const manual = readdirSync("docs").filter((name) => name.endsWith(".md"));
  const links = ["README.md", "CHANGELOG.md", ...manual.map((name) => join("docs", name))].flatMap((page) =>
    Array.from(readFileSync(page, "utf8").matchAll(/\]\(([\w./-]*)#([^)]+)\)/g), ([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links).not.toEqual([]);
  expect(links.filter(({ target, anchor }) => !anchorsOf(target).includes(anchor))).toEqual([]);
});
