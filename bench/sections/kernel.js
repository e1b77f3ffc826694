// One thread on float32 rows: our passes and epochs, between a read-only loop and other JavaScript.
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import { build } from "tsdown";
import { uniformCase } from "../cases.js";
import { generate } from "../generate.js";
import { readLoop } from "../kernel/ceiling.js";
import { plainPass } from "../kernel/plain.js";
import { importLibrary } from "../library.js";
import { figure, startTable } from "../table.js";
import { timeInTurns } from "../timer.js";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

async function importInternals() {
  const { error } = await asc.main(["--config", pathOf("../kernel/asconfig.json")], {
    stderr: process.stderr,
  });
  if (error) throw error;
  const outDir = pathOf("../../build/bench");
  const settings = {
    config: false,
    platform: "neutral",
    target: "es2022",
    dts: false,
    clean: false,
    logLevel: "error",
  };
  await build({ entry: [pathOf("../kernel/internals.js")], outDir, ...settings });
  return importLibrary("internals", outDir);
}

export async function run({ oursOnly }) {
  const { passesOver } = await importInternals();
  const { LogisticRegression } = await importLibrary();
  const { X, y, truth } = generate(uniformCase(500_000, 100));
  const data = { X, y, weights: truth[0].weights };
  const ours = {
    ...passesOver(X, y, data.weights, { batchSize: 32, learningRate: 0.01 }),
    "whole default fit, with the copy in": () => new LogisticRegression({ threads: 1 }).fit(X, y),
  };
  const fast = [
    readLoop(data),
    ...Object.entries(ours).map(([name, work]) => ({ name: `logit-wasm: ${name}`, rows: X.rows, run: work })),
  ];
  const slow = [
    plainPass(data),
    ...(oursOnly ? [] : await (await import("../kernel/peers.js")).peerCases(data)),
  ];

  const printRow = startTable(
    `${figure(X.rows)} × ${X.cols} float32, one thread; our epochs have batches of 32`,
    {
      Work: ({ name }) => name,
      Rows: ({ rows }) => figure(rows),
      ms: ({ ms }) => figure(ms),
      "GB/s": ({ rows, ms }) => figure((rows * X.cols * X.data.BYTES_PER_ELEMENT) / ms / 1e6),
      "Million rows/s": ({ rows, ms }) => figure(rows / ms / 1e3),
    },
  );
  const results = [];
  for (const group of [fast, slow]) {
    const medians = await timeInTurns(
      group.map((one) => one.run),
      { budgetMs: 4000 },
    );
    results.push(...group.map(({ name, rows }, index) => printRow({ name, rows, ms: medians[index] })));
  }
  return results;
}
