// Other JavaScript libraries. They get fewer rows, to end in good time, and converting the data is not timed.

import * as tf from "@tensorflow/tfjs";
import { setThreadsCount } from "@tensorflow/tfjs-backend-wasm";
import MlLogisticRegression from "ml-logistic-regression";
import { Matrix } from "ml-matrix";
import { sliceRows } from "../generate.js";
import { batchName, tensorFlowEpochs } from "../tensorflow.js";

const ML_ROWS = 20_000;

function mlLogisticRegression(data) {
  const { X, y } = sliceRows(data, 0, ML_ROWS);
  const features = Matrix.from1DArray(X.rows, X.cols, X.data);
  const labels = Matrix.columnVector(Array.from(y));
  const run = () => new MlLogisticRegression({ numSteps: 1 }).train(features, labels);
  // It trains one model for each of the two classes, and is credited with both passes.
  return { name: "ml-logistic-regression: full batch", rows: 2 * X.rows, run };
}

export async function peerCases(data) {
  setThreadsCount(1);
  const epochs = await tensorFlowEpochs(tf, data);
  const named = (epoch) => ({ ...epoch, name: `TensorFlow.js, wasm: ${batchName(epoch.batchSize)}` });
  return [mlLogisticRegression(data), ...epochs.map(named)];
}
