import * as arrow from "apache-arrow";
import { Matrix } from "ml-matrix";
import { expect, it } from "vitest";
import {
  accuracy,
  averagePrecision,
  crossValidate,
  LogisticRegression,
  logLoss,
  trainTestSplit,
} from "../../src/index.ts";
import { makeData } from "../support/generate.ts";

const { X, y } = makeData({ rows: 60, cols: 2 });
const weights = y.map((_, row) => 0.5 + (row % 3));
const cities = y.map((_, row) => ["Oslo", "Rome"][row % 2]);
const vector = (list) => arrow.vectorFromArray(list);
const fit = (...inputs) => new LogisticRegression().fit(...inputs);

it("takes other libraries' labels, scores, weights and groups", () => {
  const chances = fit(X, y).predictProba(X);
  const second = chances.map(([, chance]) => chance);
  const [foreign, plain] = [{ sampleWeight: vector(weights) }, { sampleWeight: weights }];
  expect(logLoss(vector(y), new Matrix(chances), foreign)).toBe(logLoss(y, chances, plain));
  expect(averagePrecision(vector(y), vector(second))).toBe(averagePrecision(y, second));
  expect(accuracy(y, vector(y.toReversed()))).toBe(accuracy(y, y.toReversed()));
  expect(fit(X, y, foreign).coef).toEqual(fit(X, y, plain).coef);
  const meanWith = (groups) => crossValidate(new LogisticRegression(), X, y, { groups, folds: 2 }).mean;
  expect(meanWith(vector(cities))).toEqual(meanWith(cities));
});

it("splits a table or a matrix as it splits their rows", () => {
  const records = X.map(([a], row) => ({ a, city: cities[row] }));
  for (const [foreign, plain] of [
    [arrow.tableFromJSON(records), records],
    [new Matrix(X), X],
  ]) {
    const [found, expected] = [trainTestSplit(foreign, vector(y)), trainTestSplit(plain, y)].map(
      ({ XTrain, yTrain, XTest }) => fit(XTrain, yTrain).predictTop(XTest, 1),
    );
    expect(found).toEqual(expected);
  }
});
