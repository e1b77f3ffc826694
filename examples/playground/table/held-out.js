// Figures and curves from rows that a second fit has not seen.

import { calibrationCurve, rocAuc, rocCurve } from "logit-wasm";
import { drawHeldOut, figuresOf, observationsOf } from "../../../src/report/held-out.ts";

/** Under a pixel of the plot. */
const LEAST_STEP = 0.002;

/** @param {(sampleWeight: Float64Array) => Promise<import("logit-wasm").LogisticRegression>} fit */
export async function scoreHeldOut(X, y, fit) {
  const held = drawHeldOut(observationsOf(y));
  const rows = [...held.keys()].filter((row) => held[row]);
  const [XTest, yTest] = [X, y].map((all) => Array.from(rows, (row) => all[row]));
  const model = await fit(held.map((weight) => 1 - weight));

  const { classes } = model;
  const probabilities = model.predictProba(XTest);
  const present = new Set(yTest);
  const canRank = present.size > 1;
  function curvesOf(positive, code) {
    if (!canRank || !present.has(positive)) return undefined;
    const own = [yTest, probabilities.map((row) => row[code]), { classes, positive }];
    return { auc: rocAuc(...own), roc: thin(rocCurve(...own)), calibration: calibrationCurve(...own) };
  }
  return {
    rows: rows.length,
    ...figuresOf(yTest, model.predict(XTest), probabilities, classes),
    curves: classes.map(curvesOf),
  };
}

function thin({ falsePositiveRate, truePositiveRate }) {
  const points = [[0, 0]];
  for (const [index, x] of falsePositiveRate.entries()) {
    const [lastX, lastY] = points.at(-1);
    const y = truePositiveRate[index];
    if (x - lastX + (y - lastY) >= LEAST_STEP) points.push([x, y]);
  }
  return [...points, [1, 1]];
}
