// One choice of data and options, and the model after any number of steps.

import { LogisticRegression } from "logit-wasm";
import { EXTENT, makeDataset } from "./datasets.js";

export const GRID_SIZE = 72;
export const LAST_STEP = 1000;

const cellCentre = (index) => EXTENT * ((2 * index + 1) / GRID_SIZE - 1);
const GRID = Array.from({ length: GRID_SIZE ** 2 }, (_, cell) => [
  cellCentre(cell % GRID_SIZE),
  cellCentre(Math.floor(cell / GRID_SIZE)),
]);

/** Every product of powers of the two coordinates. @param {number[][]} points @param {number} degree */
function expand(points, degree) {
  return points.map(([across, up]) => {
    const terms = [];
    for (let total = 1; total <= degree; total++) {
      for (let power = 0; power <= total; power++) terms.push(across ** (total - power) * up ** power);
    }
    return terms;
  });
}

export class Lesson {
  #rows;
  /** The progress of the latest fit, even if it threw. @type {import("logit-wasm").Progress[]} */
  history = [];

  /** @param {import("./controls.js").Choices} choices */
  constructor({ dataset, solver, learningRate, batchSize, C, degree, threshold }) {
    this.data = makeDataset(dataset);
    this.isDescent = solver !== "auto";
    const descent = { solver: "sgd", optimizer: solver, learningRate, batchSize, epochs: LAST_STEP, tol: 0 };
    this.options = { C, threshold, ...(this.isDescent && descent) };
    this.#rows = {
      training: expand(this.data.training.X, degree),
      heldOut: expand(this.data.heldOut.X, degree),
      grid: expand(GRID, degree),
    };
  }

  /**
   * Fits afresh and stops at `step`. Equal options give equal bits, so each call follows the same path further.
   * @param {number} step
   */
  after(step) {
    const { training, heldOut, grid } = this.#rows;
    this.history = [];
    const onProgress = (progress) => {
      this.history.push(progress);
      return progress.iteration < step;
    };
    const model = new LogisticRegression({ ...this.options, onProgress }).fit(training, this.data.training.y);
    return {
      report: model.report,
      scores: model.decisionFunction(grid).flat(),
      trainingAccuracy: model.score(training, this.data.training.y),
      heldOutAccuracy: model.score(heldOut, this.data.heldOut.y),
    };
  }

  /** Per row, at each step so far. */
  get losses() {
    return this.history.map(({ loss }) => loss / this.data.training.y.length);
  }

  get code() {
    const options = Object.entries(this.options).map(
      ([name, value]) => `${name}: ${typeof value === "string" ? `"${value}"` : value}`,
    );
    const shape = `${this.#rows.training.length} rows × ${this.#rows.training[0].length} terms`;
    return `// X is ${shape}\nnew LogisticRegression({ ${options.join(", ")} }).fit(X, y);`;
  }
}
