// TensorFlow.js through its layers API, on its wasm backend, in Node and on the page.
import { sliceRows } from "./generate.js";

/** It gets fewer rows, to end in good time. */
const ROWS_BY_BATCH_SIZE = [
  [Infinity, 20_000],
  [32, 5000],
];

/** One epoch at each batch size, ready to `run`: converting the data is not timed. */
export async function tensorFlowEpochs(tf, data) {
  if (!(await tf.setBackend("wasm"))) throw new Error("the wasm backend of TensorFlow.js did not start");
  return ROWS_BY_BATCH_SIZE.map(([batchSize, rows]) => {
    const { X, y } = sliceRows(data, 0, rows);
    const model = tf.sequential({
      layers: [tf.layers.dense({ units: 1, inputShape: [X.cols], activation: "sigmoid" })],
    });
    model.compile({ optimizer: tf.train.sgd(0.01), loss: "binaryCrossentropy" });
    const features = tf.tensor2d(X.data.slice(), [rows, X.cols]);
    const labels = tf.tensor2d(Float32Array.from(y), [rows, 1]);
    const options = { batchSize: Math.min(batchSize, rows), shuffle: false, verbose: 0, yieldEvery: "never" };
    return { batchSize, rows, run: () => model.fit(features, labels, options) };
  });
}

export const batchName = (batchSize) => (batchSize === Infinity ? "full batch" : `batch ${batchSize}`);
