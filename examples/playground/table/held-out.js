// Figures and curves from rows that a second fit has not seen.

import { calibrationCurve, evaluate, precisionRecallCurve, rocAuc, rocCurve } from "logit-wasm";
import { drawHeldOut, observationsOf } from "../../../src/report/held-out.ts";

/** Under a pixel of the plot. */
const LEAST_STEP = 0.002;

/** @param {(sampleWeight: Float64Array) => Promise<import("logit-wasm").LogisticRegression>} fit */
export async function scoreHeldOut(X, y, fit) {
  const held = drawHeldOut(observationsOf(y));
  const rows = [...held.keys()].filter((row) => held[row]);
  if (rows.length === 0) throw new Error("There are too few rows to hold any out");
  const yTest = rows.map((row) => y[row]);
  const model = await fit(held.map((weight) => 1 - weight));

  const { classes } = model;
  const { data, cols } = model.predictProba(X);
  const probabilities = rows.map((row) => Array.from(data.subarray(row * cols, (row + 1) * cols)));
  const present = new Set(yTest);
  const canRank = present.size > 1;
  function curvesOf(positive, code) {
    if (!canRank || !present.has(positive)) return undefined;
    const own = [yTest, probabilities.map((row) => row[code]), { classes, positive }];
    return {
      auc: rocAuc(...own),
      roc: thin(rocCurve(...own)),
      calibration: calibrationCurve(...own),
      byPercent: byPercent(precisionRecallCurve(...own)),
    };
  }
  return {
    rows: rows.length,
    ...evaluate(model, X, y, { sampleWeight: held }),
    curves: classes.map(curvesOf),
  };
}

/** At each whole percent. Above the highest probability no row counts, so there is no precision. */
function byPercent({ thresholds, precision, recall }) {
  let point = 0;
  return Array.from({ length: 100 }, (_, percent) => {
    while (thresholds[point] < percent / 100) point++;
    return { precision: point < thresholds.length ? precision[point] : undefined, recall: recall[point] };
  });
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
