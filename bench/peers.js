// Other JavaScript libraries. They get fewer rows, to end in good time, and converting the data is not timed.

import * as tf from "@tensorflow/tfjs";
import { setThreadsCount } from "@tensorflow/tfjs-backend-wasm";
import MlLogisticRegression from "ml-logistic-regression";
import { Matrix } from "ml-matrix";
import { firstRows } from "./data.js";

const FULL_BATCH_ROWS = 20_000;
const MINI_BATCH_ROWS = 5_000;

export function mlLogisticRegression(data) {
  const { X, y } = firstRows(data, FULL_BATCH_ROWS);
  const features = Matrix.from1DArray(X.rows, X.cols, X.data);
  const labels = Matrix.columnVector(Array.from(y));
  const run = () => new MlLogisticRegression({ numSteps: 1 }).train(features, labels);
  // It trains one model for each of the two classes, and is credited with both passes.
  return { name: "ml-logistic-regression: full-batch step", rows: 2 * X.rows, run };
}

export async function tensorFlow(data) {
  setThreadsCount(1);
  if (!(await tf.setBackend("wasm"))) throw new Error("the wasm backend of TensorFlow.js did not start");
  return [
    tensorFlowEpoch("full-batch step", firstRows(data, FULL_BATCH_ROWS), FULL_BATCH_ROWS),
    tensorFlowEpoch("batch-32 epoch", firstRows(data, MINI_BATCH_ROWS), 32),
  ];
}

function tensorFlowEpoch(name, { X, y }, batchSize) {
  const model = tf.sequential({
    layers: [tf.layers.dense({ units: 1, inputShape: [X.cols], activation: "sigmoid" })],
  });
  model.compile({ optimizer: tf.train.sgd(0.01), loss: "binaryCrossentropy" });
  const features = tf.tensor2d(X.data, [X.rows, X.cols]);
  const labels = tf.tensor2d(Float32Array.from(y), [X.rows, 1]);
  const run = () =>
    model.fit(features, labels, { batchSize, shuffle: false, verbose: 0, yieldEvery: "never" });
  return { name: `TensorFlow.js, wasm: ${name}`, rows: X.rows, run, isAsync: true };
}
