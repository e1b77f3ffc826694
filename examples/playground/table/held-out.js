// Figures and curves from rows that a second fit has not seen.

import { accuracy, calibrationCurve, logLoss, rocAuc, rocCurve, trainTestSplit } from "logit-wasm";

const SHARE = 0.2;
/** Under a pixel of the plot. */
const LEAST_STEP = 0.002;

/** @param {(sampleWeight: Float64Array) => Promise<import("logit-wasm").LogisticRegression>} fit */
export async function scoreHeldOut(X, y, fit) {
  const { XTest, yTest, testIndices } = trainTestSplit(X, y, { testSize: Math.round(SHARE * y.length) });
  // Rows that weigh nothing teach nothing, but both fits still agree on what each column holds.
  const weights = new Float64Array(y.length).fill(1);
  for (const row of testIndices) weights[row] = 0;
  const model = await fit(weights);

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
    rows: yTest.length,
    accuracy: accuracy(yTest, model.predict(XTest)),
    logLoss: logLoss(yTest, probabilities, { classes }),
    auc: canRank ? rocAuc(yTest, probabilities, { classes }) : undefined,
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
