// The order of the folders in docs/architecture.md is the order of their imports, and each keeps to what it may know.

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, it } from "vitest";
import { SHORT_NAMES } from "../scripts/shorten-names.js";

const layers = readFileSync("docs/architecture.md", "utf8")
  .split("\n")
  .filter((line) => line.startsWith("| `"))
  .flatMap((line) => Array.from(line.split("|")[1].matchAll(/`src\/(\w+)`/g), ([, folder]) => folder));

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => posix.join(folder, file.replaceAll("\\", "/")));

const code = new Map(
  [...filesIn("src"), ...filesIn("assembly")].map((file) => [
    file,
    readFileSync(file, "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, ""),
  ]),
);

/** The project's own files that one imports, types included. */
const importsOf = (file) =>
  Array.from(code.get(file).matchAll(/\b(?:from|import)\s*\(?"(\.[^"]*)"/g), ([, path]) =>
    posix.join(posix.dirname(file), path.replace(/(\.ts)?$/, ".ts")),
  ).filter((target) => code.has(target));

const findIn = (files, pattern) =>
  files.flatMap((file) => Array.from(code.get(file).matchAll(pattern), ([text]) => `${file}: ${text}`));

it("lists every folder", () => {
  expect(layers.toSorted()).toEqual(readdirSync("src").filter((name) => !name.includes(".")));
});

it.each(layers)("src/%s imports only from below", (folder) => {
  const above = layers.slice(0, layers.indexOf(folder));
  const imports = filesIn(`src/${folder}`).flatMap(importsOf);
  expect(imports.filter((target) => above.includes(target.split("/")[1]))).toEqual([]);
});

it("has no files that import each other in a circle", () => {
  const [cleared, circles] = [new Set(), []];
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" → "));
    else if (!cleared.has(file)) {
      for (const target of importsOf(file)) visit(target, [...trail, file]);
      cleared.add(file);
    }
  };
  for (const file of code.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

it("applies a saved term without the kernel, and without the code that learns terms", () => {
  const reached = new Set(["src/features/slots.ts", "src/features/saved.ts"]);
  for (const file of reached) for (const target of importsOf(file)) reached.add(target);
  expect(reached).toContain("src/features/tokens.ts");
  expect([...reached].filter((file) => /kernel\/|specs\/|survey|learn|infer|tally/.test(file))).toEqual([]);
});

it("lets only src/kernel see pointers", () => {
  // A view of an array's own buffer needs its offset, and is no address in the kernel.
  const pointers =
    /\b(\w+Ptrs?|ptr|usize|heap|WebAssembly\.\w+|tryAllocate|makeLasting)\b|\.(kernel|allocate)\b(?!\/)|\bkernel\.\w+\(|(?<!\.buffer,\s+\w+)\.byteOffset|assembly\/|kernel\/(layout|module|pass|stage|sweep)\.ts/g;
  const [inside, outside] = [true, false].map((isKernel) =>
    filesIn("src").filter((file) => file.startsWith("src/kernel/") === isKernel),
  );
  expect(findIn(inside, pointers)).not.toEqual([]);
  expect(findIn(outside, pointers)).toEqual([]);
});

it("keeps the width of numbers, and the rows themselves, from the solver", () => {
  const storage =
    /\b(numberBytes|isFloat32|Float32Array|BYTES_PER_ELEMENT|MemoryReducer|StreamReducer|Design)\b/g;
  expect(findIn(filesIn("src/kernel"), storage)).not.toEqual([]);
  expect(findIn(filesIn("src/solver"), storage)).toEqual([]);
});

it("leaves the build its short names", () => {
  const names = new RegExp(
    `(?<=[\\s.({]|[ (]\\[)(${SHORT_NAMES.join("|")})(?=[.,:;()[\\]?]| (?:[=}]|of ))`,
    "g",
  );
  expect("const tn = 1;".match(names)).toEqual(["tn"]);
  expect(findIn(filesIn("src"), names)).toEqual([]);
});
