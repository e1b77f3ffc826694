// A worker that times other libraries, whose steps would freeze the page. They get fewer rows, to end in good time.

import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import simdUrl from "@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url";
import "@tensorflow/tfjs-backend-webgl";
import * as tf from "@tensorflow/tfjs-core";
import MlLogisticRegression from "ml-logistic-regression";
import { Matrix } from "ml-matrix";
import { makeRows } from "./rows.js";

const LEARNING_RATE = 1;
const TENSORFLOW = { rows: 250_000, steps: 10 };
const ML = { rows: 20_000, steps: 3 };

/** Its fastest form: the gradient is written out, and only the last step's result is read back. */
async function timeTensorFlow({ X, y }) {
  const features = tf.tensor2d(X.data, [X.rows, X.cols]);
  const labels = tf.tensor2d(Float32Array.from(y), [X.rows, 1]);
  const weights = tf.variable(tf.zeros([X.cols, 1]));
  const descend = () => {
    const residuals = tf.sub(tf.sigmoid(tf.matMul(features, weights)), labels);
    const gradient = tf.reshape(tf.matMul(tf.reshape(residuals, [1, X.rows]), features), [X.cols, 1]);
    weights.assign(tf.sub(weights, tf.mul(gradient, LEARNING_RATE / X.rows)));
  };
  const speed = await timeAfterWarmUp(X.rows, TENSORFLOW.steps, (steps) => {
    for (let step = 0; step < steps; step++) tf.tidy(descend);
    return weights.data();
  });
  tf.dispose([features, labels, weights]);
  return speed;
}

/** It trains one classifier for each of the two classes, and both count. */
function timeMl({ X, y }) {
  const [features, labels] = [Matrix.from1DArray(X.rows, X.cols, X.data), Matrix.columnVector(y)];
  return timeAfterWarmUp(2 * X.rows, ML.steps, (numSteps) =>
    new MlLogisticRegression({ numSteps, learningRate: LEARNING_RATE / X.rows }).train(features, labels),
  );
}

async function timeAfterWarmUp(rows, steps, run) {
  await run(1);
  const began = performance.now();
  await run(steps);
  return (1000 * rows * steps) / (performance.now() - began);
}

async function race(cols) {
  const { signal } = new AbortController();
  const data = await makeRows(TENSORFLOW.rows, cols, signal);
  // It wants a path for each of its builds. Wherever our kernel runs, it loads the one with SIMD.
  const builds = ["", "-simd", "-threaded-simd"].map((build) => [`tfjs-backend-wasm${build}.wasm`, simdUrl]);
  setWasmPaths(Object.fromEntries(builds));
  tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  for (const [backend, where] of [
    ["wasm", "one thread"],
    ["webgl", "WebGL"],
  ]) {
    if (!(await tf.setBackend(backend))) continue;
    postMessage({
      name: `TensorFlow.js, ${where}`,
      rows: TENSORFLOW.rows,
      speed: await timeTensorFlow(data),
    });
  }
  const speed = await timeMl(await makeRows(ML.rows, cols, signal));
  postMessage({ name: "ml-logistic-regression", rows: ML.rows, speed });
}

addEventListener("message", ({ data: cols }) =>
  race(cols).then(
    () => postMessage({}),
    (error) => postMessage({ error: error.message }),
  ),
);
