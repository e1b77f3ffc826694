// A model's columns stay in kernel memory between batches. Nothing that happens to that memory may change a bit.

import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { Runtime } from "../src/kernel/runtime.ts";
import { makeData, times, toSparse } from "./support/generate.ts";
import { makeThinData } from "./support/sparse.ts";

function currentRuntime() {
  const runtime = Runtime.acquire();
  runtime.release(0);
  return runtime;
}

describe.each([
  [2, {}],
  [3, { l1Ratio: 0.5, halfLife: 300 }],
])("a run of %i classes with %o", (classCount, options) => {
  const thin = makeThinData({ rows: 400, cols: 900, classes: classCount, density: 0.01 });
  // The first column is centred, so rows that lack it touch it too.
  const X = thin.X.map((row, index) => row.with(0, index % 9 && 5 + (index % 3)));
  const classes = times(classCount, (code) => code);
  const batches = times(80, (at) => [
    toSparse(X.slice(5 * at, 5 * at + 5)),
    thin.y.slice(5 * at, 5 * at + 5),
    { classes },
  ]);
  const run = (between = (model) => model, more = {}) =>
    batches
      .reduce(
        (model, batch) => between(model.partialFit(...batch)),
        new LogisticRegression({ ...options, ...more }),
      )
      .toJSON();
  const dense = makeData({ rows: 50, cols: 7 });
  const learnElsewhere = () => new LogisticRegression().partialFit(dense.X, dense.y);

  it.each([
    ["another model learns", learnElsewhere],
    ["another model is fitted", () => new LogisticRegression().fit(dense.X, dense.y)],
    ["the runtime is dropped", () => currentRuntime().abandon()],
    [
      "a batch is refused at its last row",
      (model) =>
        expect(() =>
          model.partialFit(toSparse([...X.slice(0, 99), X[0].with(9, 1e200)]), thin.y.slice(0, 100)),
        ).toThrow(/row 99, column 9/),
    ],
    [
      "the memory holds other numbers",
      () => {
        const { tenant, heap } = currentRuntime();
        tenant.leave();
        const first = heap.allocate(2 ** 18);
        heap.words.fill(1, first / 4, first / 4 + 2 ** 16);
        heap.free(first);
      },
    ],
  ])("is the same if between batches %s", (_, disturb) => {
    const between = (model) => {
      disturb(model);
      return model;
    };
    expect(run(between)).toEqual(run());
  });

  it("is the same if it is saved and restored between batches", () => {
    expect(run((model) => LogisticRegression.fromJSON(JSON.stringify(model)))).toEqual(run());
  });

  it("is the same where its columns outgrow their room", () => {
    const expected = run();
    currentRuntime().abandon();
    Object.assign(currentRuntime().heap, { maxBytes: 2 ** 18 });
    try {
      expect(run()).toEqual(expected);
      expect(currentRuntime().tenant.bytes).toBeLessThan(900 * 32);
    } finally {
      currentRuntime().abandon();
    }
  });

  it("shows onProgress the model without its batch, and lets another model learn there", () => {
    const [seen, expected] = [[], []];
    const unwatched = run((model) => {
      expected.push(model.toJSON());
      return model;
    });
    let watched: LogisticRegression | undefined;
    const onProgress = () => {
      learnElsewhere();
      if (watched) seen.push(watched.toJSON());
    };
    const watch = (model) => {
      watched = model;
      return model;
    };
    expect(run(watch, { onProgress })).toEqual(unwatched);
    expect(seen).toEqual(expected.slice(0, -1));
  });
});

it("learns the same bits from a batch too large to copy at once", () => {
  const { X, y } = makeThinData({ rows: 1100, cols: 1000, density: 0.01 });
  const learn = (rows) => new LogisticRegression().partialFit(rows, y).toJSON();
  expect(learn(X)).toEqual(learn(toSparse(X)));
});

it("holds no more of the kernel's memory after many events, or many models", () => {
  const { X, y } = makeThinData({ rows: 500, cols: 200, density: 0.05 });
  const events = X.map((row) => toSparse([row]));
  const model = new LogisticRegression().partialFit(X, y);
  const freeBytes = () => {
    const { tenant, heap } = currentRuntime();
    tenant.leave();
    return heap.largestGapBytes;
  };
  const before = freeBytes();
  for (let event = 0; event < 20_000; event++) {
    const learner = event % 100 ? model : new LogisticRegression();
    learner.partialFit(events[event % 500], [y[event % 500]], { classes: [0, 1] });
  }
  expect(freeBytes()).toBe(before);
});
