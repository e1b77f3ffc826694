// The numbers of a sound fit, against published tables, closed forms and a plain twin.

import { inspect } from "node:util";
import { describe, expect, it } from "vitest";
import { LogisticRegression, summarize } from "../src/index.ts";
import { chiSquareTail, criticalValue } from "../src/statistics/distributions.ts";
import { expectRefusal, train } from "./support/assertions.ts";
import { makeData, rounded, times, toFlat, toSparse } from "./support/generate.ts";
import { interceptFirst, publishedFits, readPublished, roundingOf } from "./support/published.ts";
import { dataFolder } from "./support/reference.ts";
import { expectRatiosNear, fitAndSummarize, plainErrors, pluck } from "./support/statistics.ts";

describe("published summaries", () => {
  /** Relative errors of the sources. R takes its standard errors from the weights of its last iteration but one. */
  const SOURCE_ERRORS = { spector: 1e-6, anes96: 1e-6, "saheart-esl-4.2-r": 5e-5 };
  const MEASURES = ["logLikelihood", "nullLogLikelihood", "deviance", "nullDeviance", "aic", "bic"];

  if (!dataFolder) it.skip("need LOGIT_DATA to name the folder that holds published.json");
  for (const fit of publishedFits()) {
    it(`are reproduced for ${fit.id}`, () => {
      const { X, y } = readPublished(fit);
      const summary = fitAndSummarize(X, y);
      const expectPrinted = (found, printed, digits) =>
        expect(Math.abs(found - printed)).toBeLessThanOrEqual(
          roundingOf(printed, digits) + Math.abs(printed) * (SOURCE_ERRORS[fit.id] ?? 0),
        );
      const { standardErrors, deviance, logLikelihood, meanNegativeLogLikelihood } = fit.digitsPrinted;
      expect(summary.notes).toEqual([]);
      for (const [at, printed] of fit.standardErrors ? interceptFirst(fit, fit.standardErrors).entries() : [])
        expectPrinted(summary.terms[at].stdError, printed, standardErrors);
      for (const name of MEASURES.filter((measure) => measure in fit))
        expectPrinted(summary[name], fit[name], deviance ?? logLikelihood);
      if (meanNegativeLogLikelihood)
        expectPrinted(
          -summary.logLikelihood / fit.rows,
          fit.meanNegativeLogLikelihood,
          meanNegativeLogLikelihood,
        );
    });
  }
});

describe("a two-by-two table", () => {
  const [X, y, sampleWeight] = [
    [[0], [0], [1], [1]],
    ["no", "yes", "no", "yes"],
    [30, 7, 11, 19],
  ];
  const summary = fitAndSummarize(X, y, {}, { sampleWeight, level: 0.9 });
  const entropy = (...counts) => {
    const total = counts.reduce((sum, count) => sum + count);
    return counts.reduce((sum, count) => sum - count * Math.log(count / total), 0);
  };

  it("has Woolf's standard error and interval", () => {
    const [oddsRatio, error] = [(19 * 30) / (11 * 7), Math.sqrt(1 / 30 + 1 / 7 + 1 / 11 + 1 / 19)];
    const [coef, reach, term] = [Math.log(oddsRatio), 1.6448536269514722 * error, summary.terms[1]];
    expectRatiosNear(
      [term.coef, term.oddsRatio, term.stdError, term.z, term.ciLow, term.ciHigh, term.p],
      [
        coef,
        oddsRatio,
        error,
        coef / error,
        coef - reach,
        coef + reach,
        chiSquareTail((coef / error) ** 2, 1),
      ],
      1e-10,
    );
  });

  it("has the measures of its counts", () => {
    const [loss, nullLoss] = [entropy(30, 7) + entropy(11, 19), entropy(41, 26)];
    const { logLikelihood, nullLogLikelihood, aic, bic, mcFaddenR2, likelihoodRatio } = summary;
    expectRatiosNear(
      [logLikelihood, nullLogLikelihood, aic, bic, mcFaddenR2, likelihoodRatio.statistic, likelihoodRatio.df],
      [
        -loss,
        -nullLoss,
        2 * loss + 4,
        2 * loss + 2 * Math.log(67),
        1 - loss / nullLoss,
        2 * (nullLoss - loss),
        1,
      ],
      1e-12,
    );
  });

  it("prints as an aligned table", () => {
    expect(String(summary).split("\n").slice(0, 5)).toEqual([
      'Log odds of "yes" against "no", from 67 observations',
      "",
      "term            coef  std. error      z        p       5%       95%  odds ratio",
      "(Intercept)  -1.4553     0.41975  -3.47  5.26e-4  -2.1457  -0.76486     0.23333",
      "x0            2.0018     0.56545   3.54  4.00e-4   1.0718    2.9319      7.4026",
    ]);
    expect(inspect(summary)).toBe(String(summary));
  });

  it("survives JSON", () => {
    expect(JSON.parse(JSON.stringify(summary))).toStrictEqual({ ...summary });
  });
});

describe.each([2, 4])("with %i classes", (classes) => {
  const { X, y } = makeData({ rows: 400, cols: 5, classes, correlation: 0.6 });
  const errorsOf = (...given) => pluck(fitAndSummarize(...given), "stdError");
  const slopes = (errors) => errors.filter((_, at) => at % 6 > 0);

  it.each([
    [{}, {}],
    [{}, { robust: true }],
    [{ fitIntercept: false }, {}],
    [{ fitIntercept: false }, { robust: true }],
  ])("standard errors match the plain twin for %o, %o", (options, { robust }) => {
    const model = train(X, y, { C: Infinity, ...options });
    expectRatiosNear(
      pluck(summarize(model, X, y, { robust }), "stdError"),
      plainErrors(model, X, y, { ...options, robust }),
      1e-10,
    );
  });

  it("terms are contrasts against the first class", () => {
    const model = train(X, y, { C: Infinity });
    const { terms } = summarize(model, X, y);
    const row = [0.3, -1, 2, 0.5, 1];
    const [logs] = model.predictLogProba([row]);
    const logOdds = terms.slice(-6).reduce((sum, { coef }, at) => sum + coef * [1, ...row][at], 0);
    expect(logOdds).toBeCloseTo(logs.at(-1) - logs[0], 12);
    expect(terms.at(-6).name).toBe("(Intercept)");
    expect(terms.at(-6).class).toBe(classes === 2 ? undefined : 3);
  });

  it.each([false, true])("weight k is k copies, with robust %s", (robust) => {
    const sampleWeight = y.map((_, row) => row % 4);
    const copies = (list) => list.flatMap((entry, row) => times(row % 4, () => entry));
    const [weighted, copied] = [
      fitAndSummarize(X, y, {}, { sampleWeight, robust }),
      fitAndSummarize(copies(X), copies(y), {}, { robust }),
    ].map((summary) => [
      ...pluck(summary, "stdError"),
      summary.bic,
      summary.nullDeviance,
      summary.observations,
    ]);
    expectRatiosNear(weighted, copied, 1e-9);
  });

  it("class weights bring robust errors, and no likelihood tests", () => {
    const classWeight = { 1: 5 };
    const model = train(X, y, { C: Infinity, classWeight });
    const summary = summarize(model, X, y);
    expectRatiosNear(
      pluck(summary, "stdError"),
      plainErrors(model, X, y, { classWeight, robust: true }),
      1e-10,
    );
    expect(summary).toMatchObject({
      robust: true,
      observations: 400,
      aic: null,
      likelihoodRatio: { p: null },
    });
    expect(new Set(pluck(summarize(model, X, y, { robust: false }), "p"))).toEqual(new Set([null]));
  });

  it.each([false, true])("sparse rows equal dense, with robust %s", (robust) => {
    const thin = X.map(([first, ...rest]) => [first + 1e6, ...rest.map((x) => (x > 0.3 ? x : 0))]);
    expectRatiosNear(errorsOf(toSparse(thin), y, {}, { robust }), errorsOf(thin, y, {}, { robust }), 1e-9);
  });

  it("float32 rows are summed in float64", () => {
    const model = train(toFlat(X, Float32Array), y, { C: Infinity });
    expectRatiosNear(
      pluck(summarize(model, toFlat(X, Float32Array), y), "stdError"),
      plainErrors(model, rounded(X), y),
      1e-10,
    );
  });

  it("errors follow a column's scale, and ignore its offset", () => {
    const [scales, offsets] = [
      [1e-60, 1e60, 1, 1e3, 1],
      [0, 0, 1e8, 1.7e12, -1e5],
    ];
    const moved = X.map((row) => row.map((x, column) => x * scales[column] + offsets[column]));
    const expected = slopes(errorsOf(X, y)).map((error, at) => error / scales[at % 5]);
    expectRatiosNear(slopes(errorsOf(moved, y)), expected, 1e-7);
  });

  it("the null model has equal probabilities where there is no intercept", () => {
    const summary = fitAndSummarize(X, y, { fitIntercept: false });
    expect(summary.nullLogLikelihood).toBeCloseTo(-400 * Math.log(classes), 9);
    expect([summary.terms.length, summary.likelihoodRatio.df]).toEqual([
      5 * (classes - 1),
      5 * (classes - 1),
    ]);
  });

  it("a restored model has the same summary", () => {
    const model = train(X, y, { C: Infinity });
    expect(summarize(LogisticRegression.fromJSON(JSON.stringify(model)), X, y)).toEqual(
      summarize(model, X, y),
    );
  });
});

it("names the terms of records, and keeps control characters out of the table", () => {
  const { X, y } = makeData({ rows: 200, cols: 2 });
  const records = X.map(([age, other]) => ({ age, port: other > 0 ? "S\n\u001b[2J" : "C" }));
  const summary = fitAndSummarize(records, y);
  expect(pluck(summary, "name")).toEqual(["(Intercept)", "age", "port=S\n\u001b[2J"]);
  expect(String(summary)).toContain("port=S\\x0a\\x1b[2J");
});

it("prints a p that underflows as a bound, and no odds ratio that overflows", () => {
  const summary = fitAndSummarize(
    [[0], [0], [1e-3], [1e-3]],
    [0, 1, 0, 1],
    {},
    { sampleWeight: [9e3, 1e3, 1e3, 9e3] },
  );
  expect(summary.terms[1]).toMatchObject({ p: 0, oddsRatio: null });
  expect(String(summary)).toMatch(/x0 .*<1e-300/);
});

describe("distributions", () => {
  // With two degrees of freedom the tail is exp(−x/2). The others are from mpmath, at 40 digits.
  it.each([
    [1300, 2, Math.exp(-650)],
    [4, 1, 0.04550026389635842],
    [100, 1, 1.523970604832105e-23],
    [1369, 1, 1.1451142445049154e-299],
    [900, 31, 3.3761394157292386e-169],
    [2002, 1900, 0.050845511998922184],
    [1500, 400, 8.997002253667055e-127],
  ])("keep the tail beyond %d on %i df", (statistic, df, tail) => {
    expectRatiosNear([chiSquareTail(statistic, df)], [tail], 1e-12);
  });

  it.each([0.5, 0.95, 1 - 2 ** -40])("invert the level %d", (level) => {
    expectRatiosNear([chiSquareTail(criticalValue(level) ** 2, 1)], [1 - level], 1e-12);
  });
});

describe("summarize refuses", () => {
  const { X, y } = makeData({ rows: 40, cols: 2 });
  const model = train(X, y, { C: Infinity });

  it.each([
    ["what is no model", () => summarize({}, X, y), TypeError, /expected/],
    [
      "an unfitted model",
      () => summarize(new LogisticRegression(), X, y),
      TypeError,
      /^summarize: .*not fitted/,
    ],
    ["a percentage", () => summarize(model, X, y, { level: 95 }), RangeError, /^level: expected .* got 95/],
    ["a kind of robust", () => summarize(model, X, y, { robust: "HC1" }), TypeError, /^robust: expected/],
    ["an unknown option", () => summarize(model, X, y, { alpha: 0.05 }), TypeError, /unknown option "alpha"/],
    ["other columns", () => summarize(model, [[1]], [0]), RangeError, /^X: expected 2 columns/],
    [
      "a missing cell",
      () => summarize(model, X.with(3, [Number.NaN, 1]), y),
      RangeError,
      /^X, row 3, column 0/,
    ],
  ])("%s", (_, action, Kind, message) => expectRefusal(action, Kind, message));

  it("too many columns, unless the model needs no Hessian", () => {
    const wide = [times(5000, () => 0), times(5000, () => 1)];
    const given = { coef: [wide[0]], intercept: [0], classes: [0, 1] };
    const summaryAt = (C) => summarize(LogisticRegression.fromCoefficients(given, { C }), wide, [0, 1]);
    expectRefusal(() => summaryAt(Infinity), RangeError, /^X: expected .* got 5001, for 5000 columns/);
    expect(summaryAt(1).terms).toHaveLength(5001);
  });
});
