import threads from "node:worker_threads";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { PUBLISHED, RING } from "../assembly/protocol.ts";
import { makeData, toFlat } from "./support/generate.ts";
import { runProgram } from "./support/program.ts";

const { X, y } = makeData({ rows: 60_000, cols: 40, classes: 3, correlation: 0.8 });
const input = toFlat(X, Float32Array);
const RealWorker = threads.Worker;
let LogisticRegression;
let workers;

// Each test gets a library with no runtime yet, and sees the workers that it starts.
beforeEach(async () => {
  vi.resetModules();
  ({ LogisticRegression } = await import("../src/index.ts"));
  workers = [];
  replaceWorkerSource((source) => source);
});

afterEach(async () => {
  threads.Worker = RealWorker;
  vi.restoreAllMocks();
  await Promise.all(workers.map((worker) => worker.terminate()));
});

function replaceWorkerSource(replace) {
  threads.Worker = class extends RealWorker {
    constructor(source, options) {
      super(replace(source), options);
      workers.push(this);
    }
  };
}

const saved = (options, data = input, labels = y) =>
  JSON.stringify(new LogisticRegression(options).fit(data, labels));

/** Starts workers, and waits until they can take part. */
async function startWorkers(count) {
  saved({ threads: count });
  expect(workers.length).toBeGreaterThan(0);
  await new Promise((resolve) => setTimeout(resolve, 500));
}

describe("any number of threads gives the same bits", () => {
  const wide = makeData({ rows: 3000, cols: 300, correlation: 0.95 });
  const spectra = makeData({ rows: 600, cols: 2000, correlation: 0.999 });

  it.each([
    ["three classes", {}, input, y],
    ["a large Hessian", { C: Infinity }, wide.X, wide.y],
    ["few rows of columns that go together", {}, spectra.X, spectra.y],
    ["a lasso on them", { l1Ratio: 1 }, spectra.X, spectra.y],
    ["full-batch descent", { solver: "sgd", batchSize: Infinity, epochs: 5, tol: 0 }, input, y],
    ["mini-batch descent", { solver: "sgd", epochs: 2, tol: 0 }, input, y],
  ])("%s", { timeout: 30_000 }, async (_, options, data, labels) => {
    const alone = saved({ ...options, threads: 1 }, data, labels);
    expect(workers).toEqual([]);
    await startWorkers(7);
    for (const count of [2, 3, 7, undefined])
      expect(saved({ ...options, threads: count }, data, labels)).toBe(alone);
  });

  it("predictions", async () => {
    const predict = (count) =>
      new LogisticRegression({ threads: count }).fit(input, y).predictProba(input).data;
    await startWorkers(3);
    expect(Buffer.from(predict(3).buffer).equals(Buffer.from(predict(1).buffer))).toBe(true);
  });
});

it("starts no worker for small fits, however many", () => {
  const small = makeData({ rows: 1000, cols: 20 });
  for (let count = 0; count < 300; count++) saved({ threads: 4 }, small.X, small.y);
  expect(workers).toEqual([]);
});

it("fits on one thread where workers cannot be made", () => {
  threads.Worker = class {
    constructor() {
      throw new Error("not allowed");
    }
  };
  expect(saved({ threads: 4 })).toBe(saved({ threads: 1 }));
});

it("fits when its workers crash as they start", async () => {
  replaceWorkerSource(() => 'throw new Error("crash")');
  await startWorkers(3);
  expect(saved({ threads: 3 })).toBe(saved({ threads: 1 }));
});

it("survives a worker that dies with a task, and reports each iteration once", { timeout: 30_000 }, () => {
  const claimAndDie = `
    const words = new Int32Array(require("node:worker_threads").workerData.memory.buffer);
    const newest = () => ${RING / 4} + (Math.max(0, Atomics.load(words, ${PUBLISHED / 4}) - 1) % 4096);
    while (!Atomics.exchange(words, newest(), 0));`;
  replaceWorkerSource(() => claimAndDie);
  const terminate = vi.spyOn(RealWorker.prototype, "terminate");
  const iterations = [];
  const options = { solver: "sgd", batchSize: Infinity, learningRate: 0.1, epochs: 300, tol: 0 };
  const result = saved({ ...options, threads: 2, onProgress: ({ iteration }) => iterations.push(iteration) });
  expect(terminate).toHaveBeenCalled();
  expect(result).toBe(saved({ ...options, threads: 1 }));
  expect(iterations).toEqual(Array.from({ length: 300 }, (_, index) => index + 1));
});

it("stays sound after bad input is found while workers are busy", async () => {
  await startWorkers(3);
  const expected = saved({ threads: 1 }, X);
  expect(() => saved({ threads: 3 }, X.with(45_000, X[0].with(7, "7")))).toThrow("X, row 45000, column 7");
  expect(saved({ threads: 3 }, X)).toBe(expected);
});

describe("where the runtime grants little memory", () => {
  const large = makeData({ rows: 150_000, cols: 30 });
  const flat = toFlat(large.X);

  async function withPlenty() {
    vi.restoreAllMocks();
    vi.resetModules();
    ({ LogisticRegression } = await import("../src/index.ts"));
    return saved({}, flat, large.y);
  }

  it("fits within a small maximum", async () => {
    const { Memory } = WebAssembly;
    vi.spyOn(WebAssembly, "Memory").mockImplementation(
      class {
        constructor(limits) {
          if (limits.maximum > 256) throw new RangeError("could not allocate memory");
          // biome-ignore lint/correctness/noConstructorReturn: only a real memory can be imported
          return new Memory(limits);
        }
      },
    );
    expect(saved({}, flat, large.y)).toBe(await withPlenty());
  });

  it.each([200, 290, 300, 310, 580, 590])("fits when growth past %i pages is refused", async (mostPages) => {
    const { grow } = WebAssembly.Memory.prototype;
    vi.spyOn(WebAssembly.Memory.prototype, "grow").mockImplementation(function (pages) {
      if (this.buffer.byteLength / 65536 + pages > mostPages)
        throw new RangeError("could not allocate memory");
      return grow.call(this, pages);
    });
    expect(saved({}, flat, large.y)).toBe(await withPlenty());
  });

  it("does without the scores of each row and class where there is no room for them", async () => {
    const { X, y } = makeData({ rows: 12_000, cols: 64, classes: 150, signal: 8 });
    const objectiveOf = () => new LogisticRegression({ C: 0.01 }).fit(toFlat(X), y).report.objective;
    const { grow } = WebAssembly.Memory.prototype;
    const refusing = vi.spyOn(WebAssembly.Memory.prototype, "grow").mockImplementation(function (pages) {
      if (this.buffer.byteLength / 65536 + pages > 500) throw new RangeError("could not allocate memory");
      return grow.call(this, pages);
    });
    const cramped = objectiveOf();
    refusing.mockRestore();
    expect(cramped / objectiveOf()).toBeCloseTo(1, 6);
  });
});

describe("in a program of its own", { timeout: 30_000 }, () => {
  const fitLarge = `
    const data = Float32Array.from({ length: 4e6 }, (_, index) => Math.sin(index * index));
    const y = Uint8Array.from({ length: 1e5 }, (_, row) => data[row * 40] + data[row] > 0);
    const train = (threads) => JSON.stringify(new LogisticRegression({ threads }).fit({ data, rows: 1e5, cols: 40 }, y));
    let started = 0;
    process.on("worker", () => started++);
    const isSame = train(3) === train(1);
    await new Promise((resolve) => setTimeout(resolve, 300));
    console.log(isSame && train(3) === train(1), started > 0);`;

  it("ends by itself, with workers still there", () => {
    expect(runProgram(fitLarge)).toBe("true true");
  });

  it("uses workers from inside a worker", () => {
    expect(runProgram(fitLarge, { inWorker: true })).toBe("true true");
  });
});

it("keeps its memory through a loop of large calls, however small their blocks, and then gives it back", async () => {
  const { Workspace } = await import("../src/kernel/workspace.ts");
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const call = (blocks, idleMilliseconds) => {
    const workspace = new Workspace({ keepsRows: true });
    for (let block = 0; block < blocks; block++) workspace.allocate(2 ** 24);
    workspace.close();
    vi.advanceTimersByTime(idleMilliseconds);
    return workspace.runtime;
  };
  const first = call(6, 1000);
  expect([call(6, 1000), call(6, 1000), call(1, 1000), call(1, 0)].map((own) => own === first)).toEqual([
    true,
    true,
    true,
    false,
  ]);
});
