import { describe, expect, it } from "vitest";
import { Heap } from "../src/kernel/heap.ts";
import { GramKind, gramCount, SumLevel, Total, triangleLength } from "../src/kernel/requests.ts";
import { runToEnd } from "../src/kernel/steps.ts";
import { SymmetricMatrix } from "../src/kernel/symmetric.ts";
import { assemble } from "../src/solver/assemble.ts";

import { Draws, times } from "./support/generate.ts";
import { difference, precisions, withChunks, withWorkspace } from "./support/kernel.ts";
import * as plain from "./support/plain.ts";

// Below, at and above the edges of a vector, a strip, a panel, a batch of gathered rows and a chunk.
const shapes = [
  ...[1, 2, 3, 4, 5, 15, 16, 17, 31, 32, 33, 64, 159, 160, 161, 2047, 2048, 2049].map((rows) => [rows, 5]),
  ...[1, 2, 3, 4, 6, 7, 8, 9, 15, 16, 17].map((cols) => [37, cols]),
];

const pairsOf = (classes) => times(classes, (k) => times(classes - k - 1, (gap) => [k, k + gap + 1])).flat();

function pairWeights({ X, weights }, model, pairs) {
  return X.map((row, i) => {
    const logs = plain.logProbabilities(model, row);
    return pairs.reduce((sum, [k, l]) => sum + weights[i] * Math.exp(logs[k] + logs[l]), 0);
  });
}

function upperGram(X, rowWeights) {
  const rows = X.map((row) => [...row, 1]);
  const entry = (a, b) => rows.reduce((sum, x, i) => sum + rowWeights[i] * x[a] * x[b], 0);
  return rows[0].flatMap((_, a) => times(rows[0].length - a, (gap) => entry(a, a + gap)));
}

function unpackTriangle(triangle, width) {
  const padded = Math.ceil(width / 8) * 8;
  let at = 0;
  return times(width, (row) => {
    const start = row & ~7;
    const entries = [...triangle.subarray(at + row - start, at + width - start)];
    at += padded - start;
    return entries;
  }).flat();
}

function grams({ workspace, data, probe }, request) {
  const scales = workspace.vector(data.shape.columnCount + 1).fill(1);
  const defaults = {
    kind: "gram",
    gram: GramKind.Pairs,
    isRough: false,
    columns: times(gramCount(request?.gram ?? GramKind.Pairs, data.shape.classCount), () =>
      Uint32Array.from(scales.keys()),
    ),
    scales,
    thinning: 0,
    reweigh: false,
    cyclesPerRow: 1,
  };
  const packed = runToEnd(data.reduce({ ...probe, ...defaults, ...request }));
  const length = triangleLength(data.shape.columnCount);
  return times(packed.length / length, (index) =>
    unpackTriangle(packed.subarray(index * length), scales.length),
  );
}

function sum({ data, probe }) {
  return runToEnd(data.reduce({ kind: "gradient", ...probe, level: SumLevel.Diagonal, cut: 0 }));
}

describe.each(precisions)("$name", ({ Kind, tolerance, isSparse }) => {
  const ulp = Kind === Float32Array ? 2 ** -23 : 2 ** -52;
  const worstError = (name, inputs, exact) =>
    withWorkspace((workspace) => {
      const ptr = workspace.allocate(inputs.length * 8);
      const values = new Kind(workspace.heap.buffer, ptr, inputs.length);
      values.set(inputs);
      const expected = Array.from(values, exact);
      workspace.kernel[name](ptr, inputs.length, Kind.BYTES_PER_ELEMENT);
      return Math.max(...expected.map((value, index) => Math.abs(values[index] / value - 1)));
    });

  it("exponentiates to two units in the last place", () => {
    const lowest = Kind === Float32Array ? -86 : -707;
    expect(
      worstError(
        "exp",
        times(20_000, (i) => lowest * (i / 20_000) ** 3),
        Math.exp,
      ),
    ).toBeLessThan(2 * ulp);
  });

  it("takes log(1 + x) to three units in the last place, however small x is", () => {
    const draws = new Draws(1);
    const inputs = times(20_000, (i) => (i % 2 ? draws.between(1e-30, 5000) : 3 * draws.uniform()));
    expect(worstError("log1p", inputs, Math.log1p)).toBeLessThan(3 * ulp);
  });

  it.each(shapes)("sums the gradient of many classes' biases alone over %i × %i", (rows, cols) =>
    withChunks({ rows, cols, classes: 17, Kind, isSparse }, (context) => {
      const model = context.model.map((row) => row.fill(0, 0, cols));
      context.probe.model.set(model.flat());
      expect(difference(sum(context).gradient, plain.gradient(context.problem, model).flat())).toBeLessThan(
        tolerance,
      );
    }),
  );

  describe.each([2, 3])("%i classes", (classes) => {
    it.each(shapes)("sums loss, gradient and moments over %i × %i", (rows, cols) =>
      withChunks({ rows, cols, classes, Kind, isSparse }, (context) => {
        const { problem, model } = context;
        const sums = sum(context);
        const curvatures = pairWeights(problem, model, pairsOf(classes));
        const moments = (power) =>
          times(cols + 1, (j) =>
            plain.dot(
              problem.X.map((row) => (row[j] ?? 1) ** power),
              curvatures,
            ),
          );
        const isMissed = (row, i) => {
          const logs = plain.logProbabilities(model, row);
          return problem.weights[i] > 0 && logs.indexOf(Math.max(...logs)) !== problem.codes[i];
        };
        expect(difference([sums.totals[Total.Loss]], [plain.objective(problem, model)])).toBeLessThan(
          tolerance,
        );
        expect(difference(sums.gradient, plain.gradient(problem, model).flat())).toBeLessThan(tolerance);
        // Rows far on the wrong side are given a little curvature on purpose.
        expect(difference(sums.firstMoments, moments(1))).toBeLessThan(1e-5);
        expect(difference(sums.secondMoments, moments(2))).toBeLessThan(1e-5);
        expect(sums.totals[Total.Errors]).toBe(plain.dot(problem.X.map(isMissed), problem.weights));
      }),
    );

    it.each([0, 0.3, 0.8, 1])("forms the Hessian of a share of %d of the weights", (share) =>
      withChunks(
        { rows: 70, cols: 19, classes, Kind, isSparse },
        ({ workspace, data, probe, problem, model }) => {
          const draws = new Draws(classes);
          const entries = Uint32Array.from(probe.model.keys()).filter(
            (at) => at % 20 === 19 || draws.chance(share),
          );
          const [outputCount, size] = [model.length, entries.length];
          const objective = { workspace, outputCount, width: 20, length: 20 * outputCount, at: () => probe };
          const plan = { kind: GramKind.Pairs, rows: data, entries, size, thinning: 0, cyclesPerRow: 1 };
          const columnScales = workspace.vector(20).fill(1);
          const { matrix } = runToEnd(assemble(objective, probe, { plan, columnScales }));
          const lower = plain.hessian(problem, model);
          const expected = [...entries].flatMap((a) =>
            [...entries].map((b) => lower[Math.max(a, b)][Math.min(a, b)]),
          );
          expect(difference(matrix.toArray(size), expected)).toBeLessThan(tolerance);
        },
      ),
    );

    it.each(shapes)("forms the Gram matrices of %i × %i", (rows, cols) =>
      withChunks({ rows, cols, classes, Kind, isSparse }, (context) => {
        const { problem, model } = context;
        const expected = (pairs) => upperGram(problem.X, pairWeights(problem, model, pairs));
        const byPair = pairsOf(classes).flatMap((pair) => expected([pair]));
        expect(difference(grams(context, {}).flat(), byPair)).toBeLessThan(tolerance);
        // The fast form rounds each column to one part in 4095.
        expect(difference(grams(context, { isRough: true }).flat(), byPair)).toBeLessThan(1 / 4095);
        expect(
          difference(grams(context, { gram: GramKind.Pooled })[0], expected(pairsOf(classes))),
        ).toBeLessThan(tolerance);
      }),
    );

    it.each(shapes)("measures the columns of %i × %i", (rows, cols) =>
      withChunks({ rows, cols, classes, Kind, isSparse }, ({ data, problem: { X, weights } }) => {
        const peaks = new Float64Array(cols);
        const { total, means, sumsOfSquares } = runToEnd(data.reduce({ kind: "moments", peaks }));
        const columns = times(cols, (j) => X.map((row) => row[j]));
        const expected = columns.map((column) => plain.dot(column, weights) / total);
        const squares = columns.map((column, j) =>
          plain.dot(
            column.map((x) => (x - expected[j]) ** 2),
            weights,
          ),
        );
        expect(total).toBe(weights.reduce((sum, weight) => sum + weight));
        expect(difference(means, expected)).toBeLessThan(1e-13);
        expect(difference(sumsOfSquares, squares)).toBeLessThan(1e-13);
        if (isSparse) return;
        for (const [j, column] of columns.entries()) {
          const range = Math.max(...column) - Math.min(...column);
          expect(peaks[j]).toBeLessThanOrEqual(Math.max(...weights) * range * range * (1 + 1e-12));
          expect(peaks[j]).toBeGreaterThanOrEqual(squares[j] / rows);
        }
      }),
    );

    it("stays exact at scores in the thousands", () =>
      withChunks({ rows: 50, cols: 3, classes, Kind, isSparse, signal: 2000 }, (context) => {
        const sums = sum(context);
        expect(
          difference([sums.totals[Total.Loss]], [plain.objective(context.problem, context.model)]),
        ).toBeLessThan(tolerance);
        expect(difference(sums.gradient, plain.gradient(context.problem, context.model).flat())).toBeLessThan(
          tolerance,
        );
      }));

    it("gives the same bits whether chunks stay in memory or are copied each time", () => {
      const twice = (residentBytes) =>
        withChunks({ rows: 9000, cols: 6, classes, Kind, isSparse, residentBytes }, (context) => [
          [...sum(context).all],
          [...sum(context).all],
        ]);
      const [first, second] = twice(2 ** 24);
      expect([second, ...twice(0), ...twice(150_000)]).toEqual(times(5, () => first));
    });

    it("thins a Gram matrix without bias, or to a lower bound", () =>
      withChunks({ rows: 30_000, cols: 2, classes, Kind, isSparse }, (context) => {
        const exact = grams(context, {}).flat();
        expect(difference(grams(context, { thinning: 1, reweigh: true }).flat(), exact)).toBeLessThan(0.06);
        const bound = grams(context, { thinning: 1 }).flat();
        expect(bound[0] / exact[0]).toBeGreaterThan(0.05);
        expect(bound[0] / exact[0]).toBeLessThan(0.6);
      }));

    it("tells a step that would halve a probability from one that would not", () =>
      withChunks(
        { rows: 40, cols: 3, classes, Kind, isSparse },
        ({ workspace, data, probe, problem, model }) => {
          const step = workspace.vector(probe.model.length);
          const lastClassShare = Math.max(
            ...problem.X.map(
              (row, i) => problem.weights[i] && Math.exp(plain.logProbabilities(model, row).at(-1)),
            ),
          );
          const isFar = (bias) =>
            runToEnd(data.reduce({ kind: "step", ...probe, step: step.fill(bias, step.length - 1) }))
              .isDualInfeasible;
          expect([isFar(0.49 / lastClassShare), isFar(0.51 / lastClassShare)]).toEqual([false, true]);
          const { curvature } = runToEnd(
            data.reduce({ kind: "step", ...probe, step: step.fill(1, step.length - 1) }),
          );
          expect(difference([curvature], [plain.hessian(problem, model).at(-1).at(-1)])).toBeLessThan(
            tolerance,
          );
        },
      ));
  });
});

it.each([1, 3, 4, 5, 31, 32, 33, 63, 64, 65, 130])(
  "solves a symmetric system of %i unknowns, and again with some dropped",
  (size) =>
    withWorkspace((workspace) => {
      const draws = new Draws(size);
      const columns = times(size, () => times(2 * size + 3, () => draws.normal()));
      const matrix = new SymmetricMatrix(workspace, size);
      const lower = columns.map((a, i) => times(i + 1, (j) => plain.dot(a, columns[j])));
      for (const [i, row] of lower.entries()) for (const [j, value] of row.entries()) matrix.add(j, i, value);
      const rightSide = times(size, () => draws.normal());
      const solution = workspace.vector(matrix.paddedSize);
      const expectSolution = () => {
        solution.set(rightSide);
        runToEnd(matrix.solve(solution));
        const expected = plain.solve(structuredClone(lower), rightSide);
        expect(difference(solution.subarray(0, size), expected)).toBeLessThan(1e-12);
      };
      runToEnd(matrix.factor(1e-14));
      expectSolution();
      for (const dropped of [size >> 1, size - 1, 0]) {
        for (const [i, row] of lower.entries())
          for (const j of row.keys()) if (i === dropped || j === dropped) row[j] = Number(i === j);
        matrix.drop(dropped);
        expectSolution();
      }
    }),
);

it.each([1, 2, 3, 4, 5, 7, 8, 9, 17])("does vector arithmetic on exactly %i numbers", (length) =>
  withWorkspace((workspace) => {
    const make = (value) =>
      workspace
        .vector(length + 4)
        .fill(Number.NaN)
        .fill(value, 0, length);
    const [out, a, b] = [make(0), make(2).subarray(0, length), make(3)];
    const tail = times(4, () => Number.NaN);
    expect(workspace.dot(a, b)).toBe(6 * length);
    workspace.addScaled(out, b, 5, a);
    expect([...out]).toEqual([...times(length, () => 13), ...tail]);
    workspace.multiply(out, 5, a, b);
    expect([...out]).toEqual([...times(length, () => 30), ...tail]);
  }),
);

it("never hands out overlapping blocks, and merges them again when they are freed", () => {
  const heap = new Heap();
  const draws = new Draws(5);
  const whole = heap.largestGapBytes;
  const blocks = [];
  for (let turn = 0; turn < 2000; turn++) {
    const bytes = Math.floor(draws.between(1, 1e6));
    const ptr = heap.allocate(bytes);
    expect(blocks.some((block) => block.ptr < ptr + bytes && ptr < block.ptr + block.bytes)).toBe(false);
    blocks.push({ ptr, bytes });
    if (blocks.length > 30) heap.free(blocks.splice(Math.floor(draws.uniform() * 30), 1)[0].ptr);
  }
  for (const { ptr } of blocks) heap.free(ptr);
  expect(heap.largestGapBytes).toBe(whole);
});
