// A fit from a tensor or an Arrow table, against the fit from the same numbers in a flat array.

import { LogisticRegression } from "../../dist/index.js";
import { median, timeMs } from "../native/measure.js";
import { isSmokeTest, requireOriginal, rounded, synthetic, toColumns } from "./common.js";

const tf = requireOriginal("@tensorflow/tfjs");
const arrow = requireOriginal("apache-arrow");
tf.enableProdMode();
await tf.setBackend("cpu");

function compare(rows, cols, Numbers) {
  const { X, y } = synthetic(rows, cols, Numbers);
  const inputs = { flat: [X, y], Arrow: [arrow.makeTable(toColumns(X)), arrow.makeVector(y)] };
  if (Numbers === Float32Array) inputs.tensor = [tf.tensor2d(X.data, [rows, cols]), tf.tensor1d(y)];
  const times = Object.fromEntries(Object.keys(inputs).map((name) => [name, []]));
  // In turns, so that a drifting machine slows them all alike.
  for (let round = 0; round < (isSmokeTest ? 5 : 15); round++) {
    for (const [name, input] of Object.entries(inputs))
      times[name].push(timeMs(() => new LogisticRegression().fit(...input)));
  }
  tf.dispose(inputs.tensor);
  const { flat, ...others } = times;
  return Object.entries(others).map(([input, own]) => ({
    data: `${rows} × ${cols}, ${Numbers.name}`,
    input,
    "flat ms": rounded(median(flat)),
    ms: rounded(median(own)),
    ratio: rounded(median(own) / median(flat)),
    "target, at most": 1.5,
  }));
}

const scale = isSmokeTest ? 0.2 : 1;
console.table([
  ...compare(500_000 * scale, 100, Float32Array),
  ...compare(1_000_000 * scale, 28, Float64Array),
  ...compare(20_000, 100, Float64Array),
]);
