// logit-wasm/ml against ml-logistic-regression, on the same Matrix objects and options.

import Ours from "../../dist/ml.js";
import { timeMs } from "../native/measure.js";
import { isSmokeTest, medianMilliseconds, readTable, requireOriginal, rounded, synthetic } from "./common.js";

const Original = requireOriginal("ml-logistic-regression");
const { Matrix } = requireOriginal("ml-matrix");

function compare(name, X, labels, options, target) {
  const Y = Matrix.columnVector(labels);
  const ours = medianMilliseconds(() => new Ours(options).train(X, Y), 5);
  const original = timeMs(() => new Original(options).train(X, Y));
  const { numSteps } = new Ours(options);
  return {
    name,
    numSteps,
    "original ms": rounded(original),
    "our ms": rounded(ours),
    speedup: rounded(original / ours),
    target,
  };
}

const results = [];
const defaults = isSmokeTest ? { numSteps: 5000 } : {};
const wdbc = readTable("wdbc.data", ",");
if (wdbc) {
  const X = new Matrix(wdbc.map((row) => row.slice(2).map(Number)));
  results.push(
    compare(
      "wdbc.data",
      X,
      wdbc.map((row) => Number(row[1] === "M")),
      defaults,
      50,
    ),
  );
}
const wine = readTable("wine.csv", ",");
if (wine) {
  const X = new Matrix(wine.map((row) => row.slice(0, -1).map(Number)));
  results.push(
    compare(
      "wine.csv",
      X,
      wine.map((row) => row.at(-1) - 1),
      defaults,
      50,
    ),
  );
}
// The original would need hours for its default 50,000 steps. Fewer steps favour it: our copy of the data counts for more.
const { X, y } = synthetic(20_000, 100, Float64Array);
const options = { numSteps: isSmokeTest ? 20 : 200, learningRate: 5e-5 };
results.push(
  compare("20,000 × 100", Matrix.from1DArray(X.rows, X.cols, X.data), Array.from(y), options, 100),
);
console.table(results);
