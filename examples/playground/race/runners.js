// Each runner takes steps of full-batch gradient descent, and resolves to the rows that it covered a second.

import { LogisticRegression } from "logit-wasm";
import { inSlices } from "./slices.js";

const LEARNING_RATE = 1;
const LIBRARY_STEPS = 60;
const PLAIN_STEPS = 3;

/** @param {import("./rows.js").Rows} rows @param {number} threads @param {AbortSignal} signal */
export async function runLibrary({ X, y }, threads, signal) {
  const times = [];
  await new LogisticRegression({
    solver: "sgd",
    batchSize: Infinity,
    learningRate: LEARNING_RATE,
    epochs: LIBRARY_STEPS,
    tol: 0,
    threads,
    onProgress: () => times.push(performance.now()),
  }).fitAsync(X, y, { signal });
  return (1000 * X.rows * (times.length - 1)) / (times.at(-1) - times[0]);
}

/** @param {import("./rows.js").Rows} rows @param {AbortSignal} signal */
export async function runPlain({ X, y }, signal) {
  const weights = new Float64Array(X.cols);
  const began = performance.now();
  for (let step = 0; step < PLAIN_STEPS; step++) {
    const gradient = new Float64Array(X.cols);
    await inSlices(X, signal, (start, end) => addGradient(gradient, weights, X, y, start, end));
    for (const [column, slope] of gradient.entries()) weights[column] -= (LEARNING_RATE * slope) / X.rows;
  }
  return (1000 * X.rows * PLAIN_STEPS) / (performance.now() - began);
}

/** @param {number} cols @param {AbortSignal} signal @param {(result: { name: string, rows: number, speed: number }) => void} onResult */
export function runRivals(cols, signal, onResult) {
  signal.throwIfAborted();
  const worker = new Worker(new URL("./rivals.js", import.meta.url), { type: "module" });
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    const fail = (cause) => reject(new Error(`The other libraries failed: ${cause}`));
    worker.onerror = ({ message = "they did not load" }) => fail(message);
    worker.onmessage = ({ data }) => (data.name ? onResult(data) : data.error ? fail(data.error) : resolve());
    worker.postMessage(cols);
  }).finally(() => worker.terminate());
}

function addGradient(gradient, weights, { data, cols }, y, start, end) {
  for (let row = start; row < end; row++) {
    let score = 0;
    for (let column = 0; column < cols; column++) score += data[row * cols + column] * weights[column];
    const residual = 1 / (1 + Math.exp(-score)) - y[row];
    for (let column = 0; column < cols; column++) gradient[column] += residual * data[row * cols + column];
  }
}
