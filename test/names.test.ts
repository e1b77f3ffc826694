// Labels and columns named as the properties that every object has give what ordinary names give.

import { expect, it } from "vitest";
import * as logit from "../src/index.ts";
import { train } from "./support/assertions.ts";
import { makeData } from "./support/generate.ts";

// Both lists are in sorted order.
const ODD = ["__proto__", "constructor", "toString"];
const USUAL = ["name_0", "name_1", "name_2"];
const data = makeData({ rows: 150, cols: 3, classes: 3 });

function makeTable(names) {
  const cellsOf = ([a, b], row) => [row % 9 ? a : null, names[row % 3], b];
  const X = data.X.map((cells, row) =>
    Object.fromEntries(cellsOf(cells, row).map((cell, index) => [names[index], cell])),
  );
  return { X, y: data.y.map((code) => names[code]), names };
}

it.each(
  Object.entries({
    "class weights, saved and opened": ({ X, y, names }) => {
      const model = train(X, y, { classWeight: { [names[0]]: 3 }, categorical: [names[1]] });
      return logit.LogisticRegression.fromJSON(JSON.stringify(model)).fit(X, y);
    },
    "a stream": ({ X, y }) => new logit.LogisticRegression().fitStream(() => [{ X, y }]),
    batches: ({ X, y }) => new logit.LogisticRegression().partialFit(X, y).partialFit(X, y),
    "cross-validation": ({ X, y }) => new logit.LogisticRegressionCV({ Cs: 2, scoring: "auc" }).fit(X, y),
    "a split": ({ X, y }) => logit.trainTestSplit(X, y),
    "a summary": ({ X, y }) => logit.summarize(train(X, y, { C: Infinity }), X, y).terms,
    "given coefficients": ({ X, names }) =>
      logit.LogisticRegression.fromCoefficients({
        coef: [[1], [-1]],
        classes: names,
        columnNames: [names[2]],
      }).predict(X),
    metrics: ({ X, y, names }) => {
      const model = train(X, y);
      const scores = [logit.logLoss, logit.rocAuc, logit.rocCurve, logit.calibrationCurve];
      return [
        logit.confusionMatrix(y, model.predict(X)),
        scores.map((metric) => metric(y, model.predictProba(X), { positive: names[0] })),
      ];
    },
  }),
)("work in %s", async (_, use) => {
  const usual = JSON.stringify(await use(makeTable(USUAL)));
  expect(JSON.stringify(await use(makeTable(ODD)))).toBe(usual.replace(/name_(\d)/g, (_, at) => ODD[at]));
});
