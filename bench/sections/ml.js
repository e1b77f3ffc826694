// logit-wasm/ml against ml-logistic-regression, on the same Matrix objects and options.
import { uniformCase } from "../cases.js";
import { forms, generate } from "../generate.js";
import { importLibrary } from "../library.js";
import { readTable, requireOriginal } from "../originals.js";
import { figure, startTable, times } from "../table.js";
import { medianMs, timeOnce } from "../timer.js";

export async function run() {
  const { default: Ours } = await importLibrary("ml");
  const [Original, { Matrix }] = ["ml-logistic-regression", "ml-matrix"].map(requireOriginal);
  const printRow = startTable("logit-wasm/ml", {
    Data: ({ name }) => name,
    Steps: ({ steps }) => figure(steps),
    "Original ms": ({ original }) => figure(original),
    "Our ms": ({ ours }) => figure(ours),
    Ratio: ({ original, ours }) => times(original / ours),
  });
  async function compare(name, rows, labels, options) {
    const [X, Y] = [new Matrix(rows), Matrix.columnVector(labels)];
    const ours = await medianMs(() => new Ours(options).train(X, Y));
    const { ms: original } = await timeOnce(() => new Original(options).train(X, Y));
    return printRow({ name, steps: new Ours(options).numSteps, original, ours });
  }

  const [wdbc, wine] = ["wdbc.data", "wine.csv"].map((file) => readTable(file, ","));
  const features = (table, ...range) => table.map((row) => row.slice(...range).map(Number));
  const { X, y } = generate(uniformCase(20_000, 100, "float64"));
  return [
    await compare(
      "wdbc.data",
      features(wdbc, 2),
      wdbc.map((row) => Number(row[1] === "M")),
    ),
    await compare(
      "wine.csv",
      features(wine, 0, -1),
      wine.map((row) => row.at(-1) - 1),
    ),
    // The original would need hours for its default 50,000 steps. Fewer favour it: our copy counts for more.
    await compare("20,000 × 100", forms["number[][]"](X), Array.from(y), {
      numSteps: 200,
      learningRate: 5e-5,
    }),
  ];
}
