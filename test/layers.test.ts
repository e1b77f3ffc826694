// The order of the folders in docs/architecture.md is the order of their imports.

import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";

const layers = readFileSync("docs/architecture.md", "utf8")
  .split("\n")
  .filter((line) => line.startsWith("| `"))
  .flatMap((line) => Array.from(line.split("|")[1].matchAll(/`src\/(\w+)`/g), ([, folder]) => folder));

it("lists every folder", () => {
  expect(layers.toSorted()).toEqual(readdirSync("src").filter((name) => !name.includes(".")));
});

it.each(layers)("src/%s imports only from below", (folder) => {
  const above = layers.slice(0, layers.indexOf(folder));
  const upward = readdirSync(`src/${folder}`, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => [
      ...readFileSync(`src/${folder}/${file}`, "utf8").matchAll(/"(?:\.\.\/)+(\w+)\/[^"]*"/g),
    ])
    .filter(([, target]) => above.includes(target));
  expect(upward.map(([path]) => path)).toEqual([]);
});
