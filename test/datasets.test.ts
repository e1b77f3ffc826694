import fc from "fast-check";
import { describe, expect, expectTypeOf, it } from "vitest";
import { makeMoons, trainTestSplit } from "../src/datasets/index.ts";

const ascending = (left: number, right: number): number => left - right;
const count = (labels: number[], label: number): number => labels.filter((other) => other === label).length;

describe("makeMoons", () => {
  it("spaces points evenly on two half circles", () => {
    const { X, y } = makeMoons({ rows: 21 });
    for (const [label, size] of [10, 11].entries()) {
      const points = X.filter((_, row) => y[row] === label)
        .map(([across, up]) => (label ? [1 - across, 0.5 - up] : [across, up]))
        .sort((left, right) => right[0] - left[0]);
      const angles = Array.from({ length: size }, (_, step) => (Math.PI * step) / (size - 1));
      expect(points).toEqual(
        angles.map((t) => [expect.closeTo(Math.cos(t), 14), expect.closeTo(Math.sin(t), 14)]),
      );
    }
  });

  it("adds normal noise of the given deviation", () => {
    const clean = makeMoons({ rows: 20_000 }).X.flat();
    const noise = makeMoons({ rows: 20_000, noise: 0.5 })
      .X.flat()
      .map((value, index) => (value - clean[index]) / 0.5);
    const moment = (power: number): number =>
      noise.reduce((sum, value) => sum + value ** power, 0) / noise.length;
    expect(moment(1)).toBeCloseTo(0, 1);
    expect(moment(2)).toBeCloseTo(1, 1);
    expect(Math.abs(moment(4) - 3)).toBeLessThan(0.2);
  });

  it("depends on the seed alone", () => {
    expect(makeMoons({ noise: 0.1, seed: 3 })).toEqual(makeMoons({ noise: 0.1, seed: 3 }));
    expect(makeMoons({ noise: 0.1, seed: 3 })).not.toEqual(makeMoons({ noise: 0.1, seed: 4 }));
  });

  it("makes moons of one point", () => {
    expect(makeMoons({ rows: 2 }).X.flat().every(Number.isFinite)).toBe(true);
  });

  it.each([{ rows: 1 }, { rows: 2.5 }, { noise: -1 }, { noise: NaN }, { seed: 0.5 }])(
    "refuses %o",
    (options) => {
      expect(() => makeMoons(options)).toThrow(`${Object.keys(options)[0]}: expected`);
    },
  );
});

describe("trainTestSplit", () => {
  const { X, y } = makeMoons();

  it("partitions the rows, and trains on every class", () => {
    const property = fc.property(fc.array(fc.nat(6), { minLength: 8 }), fc.nat(), (labels, seed) => {
      const rows = [...labels.keys()];
      const testSize = 1 + (seed % (labels.length - new Set(labels).size));
      const split = trainTestSplit(rows, labels, { testSize, seed });
      expect([...split.trainIndices, ...split.testIndices].sort(ascending)).toEqual(rows);
      expect([split.XTrain, split.XTest]).toEqual([split.trainIndices, split.testIndices]);
      expect(split.yTrain).toEqual(split.trainIndices.map((row) => labels[row]));
      expect(split.yTest).toEqual(split.testIndices.map((row) => labels[row]));
      expect(split.yTest.length).toBe(testSize);
      expect(new Set(split.yTrain)).toEqual(new Set(labels));
    });
    fc.assert(property, { seed: 1 });
  });

  it("keeps each class's share to within a row", () => {
    const anySizes = fc.array(fc.integer({ min: 4, max: 60 }), { minLength: 1 });
    const property = fc.property(anySizes, fc.nat(), (sizes, seed) => {
      const labels = sizes.flatMap((size, label) => new Array<number>(size).fill(label));
      const { yTest } = trainTestSplit(labels, labels, { testSize: 0.3, seed });
      for (const [label, size] of sizes.entries()) {
        expect(Math.abs(count(yTest, label) - (size * yTest.length) / labels.length)).toBeLessThan(1);
      }
    });
    fc.assert(property, { seed: 1 });
  });

  it("gives a class of one row to training", () => {
    expect(trainTestSplit([1, 2, 3, 4], ["a", "b", "b", "b"], { testSize: 0.5 }).yTest).toEqual(["b", "b"]);
  });

  it.each([
    [undefined, 25],
    [0.07, 7],
    [0.071, 8],
    [1e-9, 1],
    [30, 30],
  ])("reads testSize %s as %i rows", (testSize, rows) => {
    expect(trainTestSplit(X, y, { testSize }).yTest.length).toBe(rows);
  });

  it("depends on the seed alone", () => {
    expect(trainTestSplit(X, y, { seed: 1 })).toEqual(trainTestSplit(X, y, { seed: 1 }));
    expect(trainTestSplit(X, y, { seed: 1 })).not.toEqual(trainTestSplit(X, y, { seed: 2 }));
  });

  it("keeps the kinds of X and y", () => {
    const byRows = trainTestSplit(X, y);
    const data = Float32Array.of(9, ...X.flat()).subarray(1);
    const flat = trainTestSplit({ data, rows: 100, cols: 2 }, Int8Array.from(y));
    expect(flat.XTest).toEqual({ data: Float32Array.from(byRows.XTest.flat()), rows: 25, cols: 2 });
    expect(flat.yTrain).toEqual(Int8Array.from(byRows.yTrain));
    expectTypeOf(byRows.XTest).toEqualTypeOf<number[][]>();
    expectTypeOf(flat.XTest.data).toExtend<Float32Array>();
    expectTypeOf(flat.yTrain).toExtend<Int8Array>();
  });

  const cases: [string, () => unknown][] = [
    ["y: expected 100 entries", () => trainTestSplit(X, y.slice(1))],
    ["X: expected at least 2 rows", () => trainTestSplit([], [])],
    ["X: expected an array of rows", () => trainTestSplit(null as never, y)],
    ["testSize: expected a share", () => trainTestSplit(X, y, { testSize: 0 })],
    ["testSize: expected a share", () => trainTestSplit(X, y, { testSize: 1.5 })],
    ["testSize: expected at most 98", () => trainTestSplit(X, y, { testSize: 0.99 })],
    ['did you mean "testSize"', () => trainTestSplit(X, y, { test_size: 0.2 } as never)],
  ];
  it.each(cases)("throws %s", (message, call) => {
    expect(call).toThrow(message);
  });
});
