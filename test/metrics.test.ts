import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Random } from "../src/data/random.ts";
import { checkSampleWeight } from "../src/data/weights.ts";
import {
  accuracy,
  calibrationCurve,
  confusionMatrix,
  errorRate,
  logLoss,
  rocAuc,
  rocCurve,
} from "../src/metrics/index.ts";
import { orderDescending } from "../src/metrics/sort.ts";

interface Row {
  label: number;
  score: number;
  weight: number;
}

const SEEDED = { seed: 1, numRuns: 200 };
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const weigh = (rows: Row[]): number => sum(rows.map((row) => row.weight));
const closeTo = (values: number[]): unknown[] => values.map((value) => expect.closeTo(value, 12));

const anyScore = fc.oneof(fc.constantFrom(-1, -0, 0, 1), fc.double({ noNaN: true, noDefaultInfinity: true }));
const anyProbability = fc.oneof(
  fc.nat(20).map((step) => step / 20),
  fc.double({ min: 0, max: 1, noNaN: true }),
);

/** Checks a property on weighted two-class rows in which both classes have weight. */
function forRows(
  score: fc.Arbitrary<number>,
  check: (rows: Row[], y: number[], scores: number[], sampleWeight: number[]) => void,
): void {
  const anyRows = fc
    .array(fc.record({ label: fc.nat(1), score, weight: fc.nat(3) }), { maxLength: 40, size: "max" })
    .filter((rows) => [0, 1].every((label) => rows.some((row) => row.label === label && row.weight > 0)));
  const property = fc.property(anyRows, (rows) => {
    const column = (key: keyof Row): number[] => rows.map((row) => row[key]);
    check(rows, column("label"), column("score"), column("weight"));
  });
  fc.assert(property, SEEDED);
}

function aucByPairs(rows: Row[], label = 1): number {
  const positives = rows.filter((row) => row.label === label);
  const negatives = rows.filter((row) => row.label !== label);
  const wins = positives.flatMap((high) =>
    negatives.map(
      (low) => high.weight * low.weight * (high.score === low.score ? 0.5 : +(high.score > low.score)),
    ),
  );
  return sum(wins) / (weigh(positives) * weigh(negatives));
}

const THREE = [
  [0.7, 0.2, 0.1],
  [0.3, 0.3, 0.4],
  [0.2, 0.5, 0.3],
  [0.4, 0.3, 0.3],
  [0.25, 0.15, 0.6],
];

describe("accuracy, errorRate and confusionMatrix", () => {
  it("agree with counting", () => {
    forRows(fc.integer({ min: -1, max: 2 }), (rows, y, predicted, sampleWeight) => {
      const share = weigh(rows.filter((row) => row.label === row.score)) / weigh(rows);
      expect(accuracy(y, predicted, { sampleWeight })).toBe(share);
      expect(errorRate(y, predicted, { sampleWeight })).toBeCloseTo(1 - share, 14);
      const classes = [...new Set([...y, ...predicted])].sort((left, right) => left - right);
      const counts = classes.map((label) =>
        classes.map((score) => weigh(rows.filter((row) => row.label === label && row.score === score))),
      );
      expect(confusionMatrix(y, predicted, { sampleWeight })).toEqual({ classes, counts });
    });
  });

  it("tell apart labels that share their low bits", () => {
    const labels = [0, 256, 0.5, -0, 2 ** 32, -256, 256, 0];
    const { classes, counts } = confusionMatrix(labels, Float64Array.from(labels));
    expect(classes).toEqual([-256, 0, 0.5, 256, 2 ** 32]);
    expect(counts.map((row, index) => row[index])).toEqual([1, 3, 1, 2, 1]);
  });

  it("take labels of every kind", () => {
    expect(accuracy(["a", "b"], ["a", "c"])).toBe(0.5);
    expect(accuracy([true, true], [true, false])).toBe(0.5);
    expect(accuracy(BigInt64Array.of(1n, 2n), Float32Array.of(1, 2))).toBe(1);
    expect(accuracy([1, 2], [1.5, 2])).toBe(0.5);
  });

  it("keep the given classes and their order", () => {
    const classes = ["c", "b", "a"];
    expect(confusionMatrix(["a", "c"], ["c", "c"], { classes }).counts.flat()).toEqual([
      1, 0, 0, 0, 0, 0, 1, 0, 0,
    ]);
  });
});

describe("logLoss", () => {
  it("is the weighted mean surprise", () => {
    forRows(anyProbability, (rows, y, scores, sampleWeight) => {
      const surprise = (row: Row): number =>
        -Math.log(Math.max(row.label ? row.score : 1 - row.score, 2 ** -52));
      const expected = sum(rows.map((row) => row.weight * surprise(row))) / weigh(rows);
      expect(logLoss(y, scores, { sampleWeight })).toBeCloseTo(expected, 11);
    });
  });

  it("is 0 when sure and right, and finite when sure and wrong", () => {
    expect(logLoss([0, 1], [0, 1])).toBe(0);
    expect(logLoss([0, 1], [1, 0])).toBeCloseTo(52 * Math.LN2, 12);
    expect(logLoss([0, 1], [1, 0], { sampleWeight: [5e307, 5e307] })).toBeCloseTo(52 * Math.LN2, 12);
  });

  it("finds each label's column through classes", () => {
    const expected = -Math.log(0.1 * 0.3) / 2;
    expect(logLoss(["c", "a"], THREE.slice(0, 2), { classes: ["a", "b", "c"] })).toBeCloseTo(expected, 14);
    expect(logLoss(["a", "c"], THREE.slice(0, 2), { classes: ["c", "b", "a"] })).toBeCloseTo(expected, 14);
  });

  it("takes rows of one class once told which is positive", () => {
    expect(logLoss([1], [0.8], { classes: [1, 2] })).toBeCloseTo(-Math.log(0.2), 14);
    expect(logLoss([1], [0.8], { positive: 2 })).toBeCloseTo(-Math.log(0.2), 14);
    expect(logLoss([1], [0.8], { positive: 1 })).toBeCloseTo(-Math.log(0.8), 14);
  });
});

describe("rocCurve and rocAuc", () => {
  it("give the rates at every distinct score", () => {
    forRows(anyScore, (rows, y, scores, sampleWeight) => {
      const distinct = new Set(rows.filter((row) => row.weight > 0).map((row) => row.score));
      const thresholds = [Infinity, ...[...distinct].sort((left, right) => right - left)];
      const rates = (label: number): number[] => {
        const own = rows.filter((row) => row.label === label);
        return thresholds.map((threshold) => weigh(own.filter((row) => row.score >= threshold)) / weigh(own));
      };
      const curve = rocCurve(y, scores, { sampleWeight });
      expect(Array.from(curve.thresholds, (threshold) => threshold + 0)).toEqual(thresholds);
      expect([...curve.falsePositiveRate]).toEqual(rates(0));
      expect([...curve.truePositiveRate]).toEqual(rates(1));
    });
  });

  it("count won pairs, and ties as half", () => {
    forRows(anyScore, (rows, y, scores, sampleWeight) => {
      expect(rocAuc(y, scores, { sampleWeight })).toBeCloseTo(aucByPairs(rows), 12);
      expect(rocAuc(y, scores, { sampleWeight, positive: 0 })).toBeCloseTo(aucByPairs(rows, 0), 12);
    });
  });

  it("order scores that differ only in their last bits", () => {
    const steps = new Random(1).shuffle(Array.from({ length: 200_000 }, (_, step) => step));
    const y = steps.map((step) => step >= 1000);
    const scores = steps.map((step) => 1 + step * Number.EPSILON);
    const { thresholds } = rocCurve(y, scores);
    expect(thresholds.length).toBe(steps.length + 1);
    expect(thresholds.every((value, point) => point === 0 || value < thresholds[point - 1])).toBe(true);
    expect(rocAuc(y, scores)).toBe(1);
  });

  it.each([[[0, 1, 2, 1, 0]], [[0, 2, 2, 0, 0]]])("average the classes present in %j", (y) => {
    const classes = [0, 1, 2];
    const areas = [...new Set(y)].map((positive) => {
      const area = aucByPairs(
        y.map((label, row) => ({ label, score: THREE[row][positive], weight: 1 })),
        positive,
      );
      expect(rocAuc(y, THREE, { classes, positive })).toBeCloseTo(area, 14);
      return area;
    });
    expect(rocAuc(y, THREE, { classes })).toBeCloseTo(sum(areas) / areas.length, 14);
  });
});

describe("calibrationCurve", () => {
  it.each([1, 10, 100])("averages within %i bins that include their upper edge", (bins) => {
    forRows(anyProbability, (rows, y, scores, sampleWeight) => {
      const groups = Array.from({ length: bins }, (_, bin) =>
        rows.filter(({ score }) => (bin === 0 || score > bin / bins) && score <= (bin + 1) / bins),
      ).filter((group) => weigh(group) > 0);
      const means = (key: keyof Row): number[] =>
        groups.map((group) => sum(group.map((row) => row.weight * row[key])) / weigh(group));
      expect(calibrationCurve(y, scores, { sampleWeight, bins })).toEqual({
        meanProbability: closeTo(means("score")),
        fractionPositive: closeTo(means("label")),
        counts: groups.map(weigh),
      });
    });
  });

  it("takes one class of many against the rest", () => {
    const curve = calibrationCurve([0, 1, 2, 1, 2], THREE, { positive: 2, bins: 2 });
    expect(curve).toEqual({
      meanProbability: closeTo([0.275, 0.6]),
      fractionPositive: [0.25, 1],
      counts: [4, 1],
    });
  });
});

describe.each([logLoss, rocAuc, rocCurve, calibrationCurve])("$name", (metric) => {
  it("gives one answer for every layout, and changes none", () => {
    const y = ["yes", "no", "yes", "no"];
    const vector = [0.75, 0.5, 0.25, 0.125];
    const rows = vector.map((probability) => [1 - probability, probability]);
    const layouts = [
      rows,
      rows.map((row) => Float32Array.from(row)),
      vector.map((probability) => [probability]),
      Float64Array.of(9, ...vector).subarray(1),
      { data: Float32Array.of(9, ...rows.flat()).subarray(1), rows: 4, cols: 2 },
    ];
    const before = JSON.stringify(layouts);
    for (const layout of layouts) expect(metric(y, layout)).toEqual(metric(y, vector));
    expect(JSON.stringify(layouts)).toBe(before);
  });
});

describe("bad input", () => {
  const y = [0, 1];
  const p = [0.2, 0.7];
  const twoRows = THREE.slice(0, 2);
  const cases: [string, ErrorConstructor, () => unknown][] = [
    ["yTrue: expected at least one row", RangeError, () => accuracy([], [])],
    ["yTrue, row 1: expected a finite label", RangeError, () => accuracy([0, NaN], y)],
    ["yPredicted: expected 2 entries", RangeError, () => accuracy(y, [0])],
    ["yPredicted, row 0: expected a number", TypeError, () => errorRate(y, ["0", "1"])],
    [
      "row 1: expected a label, not a probability",
      RangeError,
      () => accuracy([0, 1, 1, 0], [0, 0.9, 0.8, 0.1]),
    ],
    ["yPredicted, row 1: expected one of 0, 1", RangeError, () => confusionMatrix(y, [0, 2], { classes: y })],
    ["classes, row 2: expected a label not yet", RangeError, () => logLoss(y, p, { classes: [0, 1, 0] })],
    ["pass { classes: model.classes }", RangeError, () => logLoss(y, twoRows)],
    ["got a vector, which is for two classes; if", RangeError, () => logLoss([1, 1], p)],
    ["scores: expected one column for each class", RangeError, () => rocAuc([0, 1, 2], [1, 2, 3])],
    ["probabilities, row 1: expected a number from 0 to 1", RangeError, () => logLoss(y, [0, 1.5])],
    ["probabilities: expected 2 rows", RangeError, () => logLoss(y, THREE)],
    ["scores, row 1, column 0: expected a finite", RangeError, () => rocAuc(y, [p, [NaN, 1]])],
    ["scores, row 1: expected a finite number, got null", TypeError, () => rocAuc(y, [1, null as never])],
    ["scores, row 1: expected 2 columns", RangeError, () => rocAuc(y, [p, [1]])],
    ["yTrue: expected rows of two classes, got only 1", RangeError, () => rocAuc([1, 1], p)],
    ["with weight above 0, got only 0", RangeError, () => rocCurve(y, p, { sampleWeight: [1, 0] })],
    ["positive: expected a label", TypeError, () => rocCurve([0, 1, 2, 1, 0], THREE)],
    ["positive: expected one of 0, 1", RangeError, () => rocAuc(y, p, { positive: 2 })],
    ["positive: expected a number", TypeError, () => logLoss([1, 1], p, { positive: "1" })],
    ["expected a class with rows", RangeError, () => rocAuc(y, twoRows, { classes: [0, 1, 2], positive: 2 })],
    ["bins: expected a whole number", RangeError, () => calibrationCurve(y, p, { bins: 0 })],
    ['did you mean "sampleWeight"', TypeError, () => accuracy(y, y, { sample_weight: y } as never)],
    ["sampleWeight, row 1", RangeError, () => checkSampleWeight([1, -1], 2)],
    ["sampleWeight, row 0", RangeError, () => checkSampleWeight([NaN, 1], 2)],
    ["sampleWeight, row 1", TypeError, () => checkSampleWeight([1, "1"], 2)],
    ["total above 0, got 0", RangeError, () => checkSampleWeight([0, 0], 2)],
    ["total above 0, got Infinity", RangeError, () => checkSampleWeight([1e308, 1e308], 2)],
  ];
  it.each(cases)("%s", (message, kind, call) => {
    expect(call).toThrow(kind);
    expect(call).toThrow(message);
  });
});

it.each([3, 99, 100, 101, 5000])(
  "orders %i scores that differ in their first bits, their last or none",
  (count) => {
    const random = new Random(count);
    const centres = [-3, -1e-300, -0, 0, 1 - 2 ** -30, 1e300];
    const keys = new Float64Array(count).map((_, at) =>
      at % 4
        ? centres[(at % 7) % 6] * (1 + Math.floor(random.uniform() * 2 ** (at % 33)) * 2 ** -52)
        : random.uniform() - 0.5,
    );
    const order = orderDescending(keys);
    expect(Float64Array.from(order, (at) => keys[at])).toEqual(keys.toSorted().reverse());
    expect(new Set(order).size).toBe(count);
  },
);
