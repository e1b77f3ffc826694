// A prediction may find its model's weights still in the kernel's memory, from the one before.

import { expect, it, vi } from "vitest";
import * as copy from "../src/data/copy.ts";
import { LogisticRegression } from "../src/index.ts";
import { Draws, makeData, times, toFlat, toSparse } from "./support/generate.ts";
import { difference } from "./support/kernel.ts";
import * as plain from "./support/plain.ts";

const { X, y } = makeData({ rows: 120, cols: 40, classes: 5 });

it.each([toFlat, toSparse])("copies the weights once for batch after batch, %o", (toInput) => {
  const model = new LogisticRegression().fit(X, y);
  const copyInto = vi.spyOn(copy, "copyInto");
  for (const rows of [120, 7, 60]) model.predictProba(toInput(X.slice(0, rows)));
  expect(copyInto.mock.calls.filter(([, source]) => source.length === 5 * 41)).toHaveLength(1);
  copyInto.mockRestore();
});

it("predicts by a model's own present weights, whatever came between", async () => {
  const draws = new Draws(3);
  const labels = () => y.map((label, row) => (row > 4 && draws.chance(0.5) ? y[row - 1] : label));
  const models = times(3, () => new LogisticRegression().fit(X, labels()));
  const check = (model) => {
    const rows = X.slice(0, draws.pick([1, 2, 30, 120]));
    const expected = rows.flatMap((row) => plain.logProbabilities(plain.modelOf(model), row).map(Math.exp));
    const { data } = model.predictProba(draws.pick([toFlat, toSparse])(rows));
    expect(difference(data, expected)).toBeLessThan(1e-12);
  };
  const changes = [
    () => {},
    () => check(draws.pick(models)),
    (model) => model.partialFit(X, labels()),
    (model) => model.fit(X, labels()),
    () => new LogisticRegression().fit(X, labels()),
    (model) => new LogisticRegression({ onProgress: () => check(model) }).fitAsync(X, labels()),
  ];
  for (let turn = 0; turn < 150; turn++) {
    const model = draws.pick(models);
    check(model);
    await draws.pick(changes)(model);
    check(model);
  }
});
