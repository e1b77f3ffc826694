// TensorFlow.js through its layers API, on its wasm backend. It gets fewer rows, to end in good time, and
// converting the data is not timed.

import { descentName, medianTime } from "./workload.js";

const ROWS_BY_BATCH_SIZE = [
  [Infinity, 50_000],
  [32, 5000],
];

/** Resolves to milliseconds by name. */
export async function measureTensorFlow(tf, { X, y }, { repeats }) {
  tf.wasm.setWasmPaths("/bench/node_modules/@tensorflow/tfjs-backend-wasm/dist/");
  tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  if (!(await tf.setBackend("wasm"))) throw new Error("the wasm backend of TensorFlow.js did not start");
  const times = {};
  for (const [batchSize, rows] of ROWS_BY_BATCH_SIZE) {
    const model = tf.sequential({
      layers: [tf.layers.dense({ units: 1, inputShape: [X.cols], activation: "sigmoid" })],
    });
    model.compile({ optimizer: tf.train.sgd(0.01), loss: "binaryCrossentropy" });
    const features = tf.tensor2d(X.data.slice(0, rows * X.cols), [rows, X.cols]);
    const labels = tf.tensor2d(Float32Array.from(y.subarray(0, rows)), [rows, 1]);
    const options = { batchSize: Math.min(batchSize, rows), shuffle: false, verbose: 0, yieldEvery: "never" };
    const time = await medianTime(repeats, () => model.fit(features, labels, options));
    times[descentName(batchSize)] = (time * 1e6) / rows;
  }
  return times;
}
