// Tasks and results hold shortened names, so every build must shorten them alike.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { afterAll, expect, it } from "vitest";
import { shardWorker as unshortenedWorker } from "../../src/shards/index.ts";
import { root } from "./support/tools.js";

const scratch = mkdtempSync(join(tmpdir(), "logit-builds-"));
afterAll(() => rmSync(scratch, { recursive: true }));

async function load(folder) {
  const outfile = join(scratch, `${folder.length}.mjs`);
  const compiled = (wasm) =>
    wasm.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
      contents: `import { readFileSync } from "node:fs";
        export default new WebAssembly.Module(readFileSync(${JSON.stringify(path)}));`,
    }));
  await build({
    stdin: {
      contents: 'export * from "./index.js"; export * from "./shards.js";',
      resolveDir: join(root, folder),
    },
    bundle: true,
    format: "esm",
    platform: "node",
    plugins: [{ name: "compiled", setup: compiled }],
    outfile,
  });
  return import(pathToFileURL(outfile).href);
}

const [node, workerd] = [await load("dist"), await load("dist/workerd")];

function fitWith(shardWorker) {
  const work = shardWorker((seed) => node.makeMoons({ rows: 1000, noise: 0.2, seed }));
  const run = async (task) => structuredClone(await work(structuredClone(task)));
  return node.fitShards(new node.LogisticRegression(), [1, 2, 3], run);
}

it("gives the same model with workers of the workerd build", async () => {
  expect((await fitWith(workerd.shardWorker)).coef).toEqual((await fitWith(node.shardWorker)).coef);
});

it("refuses a worker whose names differ", async () => {
  await expect(fitWith(unshortenedWorker)).rejects.toThrow(
    /the task is from logit-wasm .*, and the worker has/,
  );
});
