import { deserialize, serialize } from "node:v8";
import { describe, expect, it, vi } from "vitest";
import { OwnTable } from "../src/data/foreign.ts";
import { bins, category, hashed, interaction, rest, spline, text } from "../src/features/index.ts";
import { LogisticRegression } from "../src/index.ts";
import { fitShards, shardWorker } from "../src/shards/index.ts";
import { expectClose } from "./support/assertions.ts";
import { Draws, makeData, times, toFlat, toSparse } from "./support/generate.ts";

const asSent = (value) => deserialize(serialize(value));

/** Rows from each of `ends` up to the next. */
const cut = (whole, ends, form = (X) => X) =>
  ends.map((end, index) => {
    const part = (list) => list.slice(ends[index - 1] ?? 0, end);
    const { X, ...lines } = whole;
    return {
      X: form(part(X)),
      ...Object.fromEntries(Object.entries(lines).map(([key, list]) => [key, part(list)])),
    };
  });

function fitAll(chunks, options = {}, wrap = (work) => work) {
  const work = wrap(shardWorker((index: number) => chunks[index]));
  return fitShards(new LogisticRegression(options), [...chunks.keys()], async (task) =>
    asSent(await work(asSent(task))),
  );
}

async function expectAsInMemory(whole, chunks, options = {}) {
  const { X, y, ...rowOptions } = whole;
  const expected = new LogisticRegression({ tol: 1e-12, ...options }).fit(X, y, rowOptions);
  const model = await fitAll(chunks, { tol: 1e-12, ...options });
  expect(model.report.status).toBe("converged");
  expect(model.classes).toEqual(expected.classes);
  expect(model.features).toEqual(expected.features);
  expect(model.report.objective / expected.report.objective).toBeCloseTo(1, 9);
  expectClose(model.coef.flat(), expected.coef.flat(), 1e-4);
  return model;
}

const pick = ({ X, y }) => ({ X, y: Array.from(y) });
const two = pick(makeData({ rows: 900, cols: 6 }));
const three = pick(makeData({ rows: 900, cols: 6, classes: 3 }));
const ENDS = [200, 200, 650, 900];

function makeRecords(count) {
  const draws = new Draws(5);
  const one = (list) => list[Math.floor(draws.uniform() * list.length)];
  const X = times(count, (row) => ({
    age: row % 17 === 3 ? null : Math.round(20 + 50 * draws.uniform()),
    income: draws.uniform() * 9,
    city: row >= count - 5 ? "Oslo" : one(["Lima", "Pune", "Kobe"]),
    name: `person ${row}`,
    code: row < 700 ? 1 + (row % 2) : one(["ab", "cd", "ef"]).repeat(row % 5 ? 1 : 2),
    message: times(3, () => one(row < 300 ? ["red", "green"] : ["green", "blue", "grey"])).join(" "),
    ...(row >= 650 && { late: draws.uniform() }),
  }));
  return { X, y: X.map(({ income }) => (draws.uniform() * 9 < income ? "yes" : "no")) };
}

describe("the optimum is that of all rows", () => {
  it.each([
    ["two classes", two, {}],
    ["three classes", three, {}],
    ["no penalty", three, { C: Infinity }],
    ["a lasso", three, { l1Ratio: 1, C: 0.05 }],
    ["standardize and bounds", two, { standardize: true, bounds: [0, 0.3] }],
    ["class weights and a positive class", two, { classWeight: "balanced", positive: 0 }],
    ["no intercept", two, { fitIntercept: false }],
    ["Firth's method", two, { firth: true }],
    [
      "weights and offsets",
      { ...two, sampleWeight: times(900, (row) => row % 4), offset: times(900, (row) => row / 900) },
      {},
    ],
    [
      "trials",
      { X: two.X, y: two.y.map((label: number, row) => label + (row % 3)), trials: times(900, () => 4) },
      {},
    ],
  ])("with %s", (_, whole, options) => expectAsInMemory(whole, cut(whole, ENDS), options));

  it("for sparse rows", () => expectAsInMemory(three, cut(three, [300, 900], toSparse)));

  it("for shards that are sorted by label, or empty", () => {
    const chunks = [2, -1, 0, 1].map((label) => ({
      X: three.X.filter((_, row) => three.y[row] === label),
      y: three.y.filter((own) => own === label),
    }));
    return expectAsInMemory(three, [[], ...chunks]);
  });

  it.each([2, 3])("for %i classes in more float32 rows than the sample holds", async (classes) => {
    const { X, y } = pick(makeData({ rows: 110_000, cols: 4, classes }));
    const flat = (rows) => toFlat(rows, Float32Array as never);
    const expected = new LogisticRegression().fit(flat(X), y as number[]);
    const model = await fitAll(cut({ X, y }, [30_000, 110_000], flat));
    expect(model.report.objective / expected.report.objective).toBeCloseTo(1, 5);
    expect(model.report.passes).toBeLessThan(10);
  });
});

describe("features are learned from all shards", () => {
  const records = makeRecords(900);
  vi.spyOn(console, "warn").mockImplementation(() => {});

  it("with a level, a column and words that only the last has", async () => {
    const whole = { ...records, X: records.X.map(({ code: _, ...row }) => row) };
    const model = await expectAsInMemory(whole, cut(whole, ENDS));
    expect(model.featureNames).toEqual(expect.arrayContaining(["city=Oslo", "late"]));
    expect(model.report.leftOut).toEqual([{ column: "name", reason: "identifier" }]);
  });

  it("where numbers in one are categories beside the words of another", async () => {
    const whole = { X: records.X.slice(650).map(({ code }) => ({ code })), y: records.y.slice(650) };
    const model = await expectAsInMemory(whole, cut(whole, [50, 250]));
    expect(model.featureNames).toContain("code=1");
  });

  it("where a name is in two shards only as the copy of its row", async () => {
    const X = records.X.slice(0, 200).map(({ name, income }) => ({ name, income }));
    const whole = { X: [...X, ...X], y: [...records.y.slice(0, 200), ...records.y.slice(0, 200)] };
    expect((await expectAsInMemory(whole, cut(whole, [200, 400]))).featureNames).toEqual(["income"]);
  });

  it("for every kind of term", () => {
    const features = [
      spline("age"),
      bins("income", { count: 3 }),
      category("city", { minCount: 6, reference: "Pune" }),
      category("code", { levels: ["1", "2", "ab", "cd", "ef", "abab", "cdcd", "efef"] }),
      text("message", { ngrams: 2 }),
      hashed("name", { bits: 4 }),
      interaction("income", "city"),
      rest(),
    ];
    return expectAsInMemory(records, cut(records, ENDS), { features });
  });

  it("or taken from another model", () => {
    const { features } = new LogisticRegression({ features: ["age", "city"] }).fit(records.X, records.y);
    return expectAsInMemory(records, cut(records, ENDS), { features });
  });

  it("with a median in which each shard counts by its rows", async () => {
    const shard = (rows, value) => {
      const a = new Float64Array(rows).map((_, row) => (row ? value + row / rows : Number.NaN));
      const column = () => ({ at: (row) => (row ? a[row] : null), buffers: [a] });
      return {
        X: new OwnTable({ rowCount: rows, names: ["a"], column }),
        y: new Uint8Array(rows).fill(1, 9),
      };
    };
    const model = await fitAll([shard(1_050_000, 0), ...times(350, () => shard(1000, 5))]);
    expect(model.report.filled[0].count).toBe(351);
    expect(model.report.filled[0].value).toBeCloseTo(2 / 3, 1);
  });
});

describe("where and when a task runs changes no bit", () => {
  const chunks = cut(makeRecords(900), ENDS);
  const options = { features: ["age", "city", text("message")] };
  const load = (index: number) => chunks[index];
  const late = (index) => new Promise((resolve) => setTimeout(resolve, 3 * (4 - index)));

  it.each([
    ["a new worker for each", () => (task) => shardWorker(load)(task)],
    ["results in reverse", (work) => (task) => late(task.index).then(() => work(task))],
    ["each task twice", (work) => (task) => work(task).then(() => work(task))],
    [
      "shards that are read for each pass",
      () => shardWorker((index: number) => () => [chunks[index]], { threads: 1 }),
    ],
  ])("with %s", async (_, wrap) => {
    expect(JSON.stringify(await fitAll(chunks, options, wrap))).toBe(
      JSON.stringify(await fitAll(chunks, options)),
    );
  });

  it("with two fits on one worker, which loads each shard once for each", async () => {
    const counted = vi.fn(load);
    const work = shardWorker(counted);
    const both = [options, { features: ["income"], positive: "no" }];
    const models = await Promise.all(both.map((own) => fitAll(chunks, own, () => work)));
    expect(counted).toHaveBeenCalledTimes(8);
    for (const [index, own] of both.entries())
      expect(JSON.stringify(models[index])).toBe(JSON.stringify(await fitAll(chunks, own)));
  });
});

describe("a failure names its shard and leaves the model", () => {
  const [first, , second] = cut(two, ENDS);
  const changes = {
    "other values or labels": { ...second, X: second.X.with(3, [1, 2, 3, 4, 5, 6]) },
    "449 rows, not 450": { X: second.X.slice(1), y: second.y.slice(1) },
    "a new label": { ...second, y: second.y.with(0, 7) },
  };

  it.each(Object.entries(changes))("for a shard that comes back with %s", async (what, changed) => {
    const model = new LogisticRegression().fit(first.X, first.y);
    const saved = JSON.stringify(model);
    const run = (task) => {
      const own = task.work.kind === "reduce" ? changed : second;
      return shardWorker((name) => (name === "a" ? first : own))(task);
    };
    await expect(fitShards(model, ["a", "b"], run)).rejects.toThrow(
      `shard "b": it changed between passes: a later one had ${what}`,
    );
    expect(JSON.stringify(model)).toBe(saved);
  });

  it.each([
    [{ X: [[1, 2, 3, 4, 5, Number.NaN]], y: [0] }, /^shard 1: chunk 0, X, row 0, column 5: /],
    [{ X: [[1, 2]], y: [0] }, /^shard 1: X: expected 6 dense columns without offsets, as before, got 2/],
    [{ X: [{ a: 1 }], y: [0] }, /^shard 1: X: expected unnamed columns/],
    [{ X: [first.X[0]], y: ["no"] }, /^shard 1: y: expected a number/],
    [undefined, /^shard 1: chunk 0: expected { X, y }/],
  ])("for bad rows: %j", (bad, message) => expect(fitAll([first, bad])).rejects.toThrow(message));

  it("for the one with a blank label, though only a later one makes that a third class", () => {
    const shards = [["", "a"], ["b"]].map((y) => ({ X: y.map(() => [1]), y }));
    return expect(fitAll(shards)).rejects.toThrow(/^shard 0: y: expected a label, got ""/);
  });

  it("for one that cannot be loaded", async () => {
    const work = shardWorker(({ name }: { name: string }) => Promise.reject(new Error(`no ${name}`)));
    await expect(
      fitShards(new LogisticRegression(), [{ name: "a" }, { name: "b" }], work),
    ).rejects.toMatchObject({
      message: 'shard "a": no a',
      shard: 0,
    });
  });

  it("for a task of another version, before anything is loaded", async () => {
    const load = vi.fn(() => first);
    const run = (task) => shardWorker(load)({ ...task, version: "0.0.1" });
    await expect(fitShards(new LogisticRegression(), [0], run)).rejects.toThrow('from logit-wasm "0.0.1"');
    expect(load).not.toHaveBeenCalled();
  });

  it("for a run that gives no result", () =>
    expect(fitAll([first], {}, () => () => undefined)).rejects.toThrow(
      "expected run to give a worker's result",
    ));
});

it("ends at an abort, and tells the tasks under way", async () => {
  const [controller, signals] = [new AbortController(), []];
  const run = (_, { signal }) => new Promise<never>(() => signals.push(signal));
  const fit = fitShards(new LogisticRegression(), [0, 1], run, { signal: controller.signal });
  controller.abort(new Error("enough"));
  await expect(fit).rejects.toThrow(/^enough$/);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
});

it("refuses descent, no rows and unknown options", async () => {
  await expect(fitAll([two], { solver: "sgd" })).rejects.toThrow('solver: expected "auto" for shards');
  await expect(fitAll([])).rejects.toThrow("shards: expected at least one row");
  await expect(fitShards(new LogisticRegression(), [], () => ({}), { C: 1 } as never)).rejects.toThrow(
    "fitShards options",
  );
});
