import { afterEach, describe, expect, it, vi } from "vitest";
import { LogisticRegression, LogisticRegressionCV } from "../src/index.ts";
import { makeData, times, toFlat, toSparse } from "./support/generate.ts";

const two = makeData({ rows: 20_000, cols: 30, correlation: 0.8 });
const three = makeData({ rows: 6000, cols: 20, classes: 3, seed: 2 });
const flat = toFlat(two.X, Float32Array);
const sparse = toSparse(two.X.map((row) => row.map((value) => (Math.abs(value) > 1.2 ? value : 0))));
const sampleWeight = times(two.y.length, (row) => 1 + (row % 3));
const ENDLESS = { solver: "sgd", learningRate: 0.01, epochs: 1e9, tol: 0 };

const CASES = [
  ["ridge on rows", {}, two.X, two.y, {}],
  ["weighted float32", {}, flat, two.y, { sampleWeight }],
  ["three classes", {}, three.X, three.y, {}],
  ["lasso", { l1Ratio: 1, C: 0.01 }, flat, two.y, {}],
  ["sparse rows", {}, sparse, two.y, {}],
  ["mini-batch descent", { solver: "sgd", epochs: 3, tol: 0 }, flat, two.y, {}],
  ["full-batch descent", { solver: "sgd", batchSize: Infinity, epochs: 5, tol: 0 }, flat, two.y, {}],
];

const saved = JSON.stringify;

/** A clock so fast that a fit gives way wherever it can, however fast the machine is. */
function hurryClock() {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => (now += 1000));
}

/** Calls `action` on every turn of the event loop until `promise` settles. */
async function onEachTurn(promise, action) {
  let isSettled = false;
  const settled = promise.finally(() => {
    isSettled = true;
  });
  settled.catch(() => {});
  for (let turn = 0; !isSettled; turn++) {
    action(turn);
    await new Promise(setImmediate);
  }
  return settled;
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

describe("gives the bits of fit", () => {
  it.each(CASES)("%s", async (_, options, X, y, fitOptions) => {
    const expected = saved(new LogisticRegression(options).fit(X, y, fitOptions));
    expect(saved(await new LogisticRegression(options).fitAsync(X, y, fitOptions))).toBe(expected);
  });

  it("cross-validation", async () => {
    hurryClock();
    const make = () => new LogisticRegressionCV({ Cs: [0.01, 1], folds: 3 });
    expect(saved(await make().fitAsync(three.X, three.y))).toBe(saved(make().fit(three.X, three.y)));
  });

  it.each([1, 3])("all cases at once, on %i threads", async (threads) => {
    hurryClock();
    const run = (method) =>
      CASES.map(([, options, ...data]) => new LogisticRegression({ ...options, threads })[method](...data));
    expect(saved(await Promise.all(run("fitAsync")))).toBe(saved(run("fit")));
  });

  it.each([[["setImmediate"]], [["setImmediate", "MessageChannel"]]])("without %j", async (names) => {
    hurryClock();
    for (const name of names) vi.stubGlobal(name, undefined);
    const expected = saved(new LogisticRegression().fit(three.X, three.y));
    expect(saved(await new LogisticRegression().fitAsync(three.X, three.y))).toBe(expected);
  });
});

it("resolves to the model itself", async () => {
  const model = new LogisticRegression();
  expect(await model.fitAsync(three.X, three.y)).toBe(model);
});

it("rejects bad input instead of throwing", async () => {
  const start = (...args) => new LogisticRegression().fitAsync(...args);
  await expect(start(two.X, [0, 1])).rejects.toThrow(RangeError);
  await expect(start(two.X.with(15_000, two.X[0].with(3, NaN)), two.y)).rejects.toThrow(
    "row 15000, column 3",
  );
  await expect(start(two.X, two.y, { signal: true })).rejects.toThrow("an AbortSignal");
});

describe("progress", () => {
  it("arrives as the fit goes, with turns of the event loop before and between", async () => {
    hurryClock();
    const turns = [];
    let latest = 0;
    const model = new LogisticRegression({ onProgress: () => turns.push(latest) });
    await onEachTurn(model.fitAsync(flat, two.y), (turn) => {
      latest = turn;
    });
    expect(turns).toHaveLength(model.report.iterations);
    expect(turns[0]).toBeGreaterThan(0);
    expect(new Set(turns).size).toBe(turns.length);
  });

  it("stops the fit by returning false", async () => {
    const model = new LogisticRegression({ ...ENDLESS, onProgress: ({ iteration }) => iteration < 2 });
    expect((await model.fitAsync(flat, two.y)).report).toMatchObject({ status: "stopped", iterations: 2 });
  });
});

describe("an abort", () => {
  it("that came first rejects before any progress", async () => {
    const onProgress = vi.fn();
    const signal = AbortSignal.abort("too late");
    await expect(new LogisticRegression({ onProgress }).fitAsync(flat, two.y, { signal })).rejects.toBe(
      "too late",
    );
    expect(onProgress).not.toHaveBeenCalled();
  });

  it("from a timer ends an endless fit", async () => {
    const fit = new LogisticRegression(ENDLESS).fitAsync(flat, two.y, { signal: AbortSignal.timeout(30) });
    await expect(fit).rejects.toMatchObject({ name: "TimeoutError" });
  });

  it("from onProgress allows no further iteration", async () => {
    const controller = new AbortController();
    const onProgress = vi.fn(() => controller.abort());
    const model = new LogisticRegression({ ...ENDLESS, onProgress });
    await expect(model.fitAsync(flat, two.y, { signal: controller.signal })).rejects.toThrow("aborted");
    expect(onProgress).toHaveBeenCalledOnce();
  });

  it.each([
    ["LogisticRegression", () => new LogisticRegression({ threads: 3 })],
    ["LogisticRegressionCV", () => new LogisticRegressionCV({ threads: 3, Cs: [0.01, 1], folds: 2 })],
  ])("at any turn leaves a %s as it was, and later fits sound", async (_, make) => {
    hurryClock();
    const expected = saved(make().fit(flat, two.y));
    const model = make().fit(three.X, three.y);
    const before = saved(model);
    for (const abortTurn of [0, 1, 2, 3, 5, 8, 13, 21]) {
      const controller = new AbortController();
      const fit = model.fitAsync(flat, two.y, { signal: controller.signal });
      await expect(onEachTurn(fit, (turn) => turn === abortTurn && controller.abort())).rejects.toThrow(
        "aborted",
      );
      expect(saved(model)).toBe(before);
    }
    expect(saved(await model.fitAsync(flat, two.y))).toBe(expected);
  });

  it("leaves another fit to finish", async () => {
    hurryClock();
    const controller = new AbortController();
    const doomed = new LogisticRegression(ENDLESS).fitAsync(flat, two.y, { signal: controller.signal });
    const other = new LogisticRegression({ onProgress: () => controller.abort() }).fitAsync(flat, two.y);
    await expect(doomed).rejects.toThrow("aborted");
    expect((await other).coef).toEqual(new LogisticRegression().fit(flat, two.y).coef);
  });
});

it("predicts from the previous fit until the new one ends, and disturbs neither", async () => {
  hurryClock();
  const model = new LogisticRegression({ threads: 3 }).fit(three.X, three.y);
  const predict = () => saved(model.predictProba(three.X.slice(0, 50)));
  const before = predict();
  const meanwhile = [];
  await onEachTurn(model.fitAsync(flat, two.y), () => meanwhile.push(predict()));
  expect(meanwhile.length).toBeGreaterThan(3);
  expect(new Set(meanwhile)).toEqual(new Set([before]));
  expect(saved(model)).toBe(saved(new LogisticRegression({ threads: 3 }).fit(flat, two.y)));
});
