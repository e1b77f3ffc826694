import { expect, it } from "vitest";
import { bins, category, interaction, spline } from "../src/features/index.ts";
import { marginalEffects } from "../src/index.ts";
import { toSparse } from "./support/generate.ts";
import {
  answerTo,
  expectRatiosNear,
  fitWithSummary,
  study,
  studyRecords,
  studyRows,
} from "./support/statistics.ts";

const { y, three, offset } = study;
const records = studyRecords("age", "dose", "smoker", "arm");
const numbersOf = (effects) => effects.flatMap(({ effect, stdError }) => [effect, stdError]);
const effectsOf = (X, labels, options = {}, lines = {}, more = {}) => {
  const { model, summary } = fitWithSummary(X, labels, options, lines, more);
  return marginalEffects(summary, model, X, lines);
};
const curved = [
  spline("age", { df: 3 }),
  "dose",
  "smoker",
  "arm",
  interaction("dose", "arm"),
  interaction("dose", "smoker"),
];

it.each([
  ["margins", {}, {}, {}],
  ["margins, copies and offset", {}, { sampleWeight: study.copies, offset }, {}],
  ["margins, clustered", {}, {}, { cluster: study.clinic }],
  ["margins, spline and interactions", { features: curved }, {}, {}],
])("gives R's %s", (name, options, lines, more) => {
  const effects = effectsOf(records, y, options, lines, more);
  expect(effects.map((effect) => `${effect.name} ${effect.kind}`)).toEqual([
    "age slope",
    "dose slope",
    "smoker change",
    "arm=b change",
    "arm=c change",
  ]);
  expectRatiosNear(numbersOf(effects), answerTo(name).flat(), 1e-6);
});

it.each([
  ["dense", (rows) => rows],
  ["sparse", toSparse],
])("gives statsmodels' for a %s matrix, of two classes and three", (_, pack) => {
  const interleave = ([effects, errors]) =>
    effects.flat().flatMap((effect, at) => [effect, errors.flat()[at]]);
  expectRatiosNear(
    numbersOf(effectsOf(pack(studyRows("age", "dose", "smoker")), y)),
    interleave(answerTo("margins of a matrix")),
    1e-6,
  );
  const effects = effectsOf(pack(studyRows("age", "dose")), three);
  expect(effects.map((effect) => effect.class)).toEqual([0, 1, 2, 0, 1, 2]);
  expectRatiosNear(numbersOf(effects), interleave(answerTo("three classes, margins")), 1e-6);
});

it("gives three classes the same slopes through a straight spline, also of a timestamp", () => {
  const shifted = records.map(({ age, dose }) => ({ age: 1e9 + Math.round(10 * age), dose }));
  const effects = numbersOf(
    effectsOf(shifted, three, { features: [spline("age", { df: 1 }), spline("dose", { df: 1 })] }),
  );
  const plain = numbersOf(effectsOf(studyRows("age", "dose"), three));
  expectRatiosNear(
    effects,
    plain.map((value, at) => (at < 6 ? value / 10 : value)),
    1e-6,
  );
});

it("gives bins the differences between their shares", () => {
  const effects = effectsOf(records, three, { features: [bins("age", { edges: [50] })] });
  const groups = [false, true].map((isOld) => three.filter((_, row) => study.age[row] >= 50 === isOld));
  const expected = [0, 1, 2].flatMap((code) => {
    const [young, old] = groups.map(
      (labels) => labels.filter((label) => label === code).length / labels.length,
    );
    return [
      old - young,
      Math.sqrt((young * (1 - young)) / groups[0].length + (old * (1 - old)) / groups[1].length),
    ];
  });
  expect(effects[0].name).toBe("age>=50");
  expectRatiosNear(numbersOf(effects), expected, 1e-6);
});

it("averages a slope over the rows that have the number", () => {
  const gappy = study.age.map((age, row) => ({ age: row % 4 ? age : null }));
  const kept = (list) => list.filter((_, row) => row % 4);
  expectRatiosNear(numbersOf(effectsOf(gappy, y)), numbersOf(effectsOf(kept(gappy), kept(y))), 1e-6);
});

it("gives a reason in place of what would not be valid", () => {
  const [penalised] = effectsOf(records, y, { C: 1 });
  expect(penalised).toMatchObject({
    effect: expect.any(Number),
    stdError: null,
    p: null,
    reason: expect.stringMatching(/penalised/),
  });
  const [separated] = effectsOf(studyRows("rare", "age"), y);
  expect(separated).toMatchObject({
    effect: null,
    stdError: null,
    reason: expect.stringMatching(/separation/),
  });
});

it("checks its rows", () => {
  const { model, summary } = fitWithSummary(records, y, {}, { offset });
  expect(() => marginalEffects(summary, model, records)).toThrow(/^offset: /);
  expect(() => marginalEffects(summary, model, [], { offset: 0 })).toThrow(/^X: expected at least one row/);
  expect(() => marginalEffects(summary, model, [[1, 2, 0, 1, 0]], { offset: 0 })).toThrow(
    /^X: expected records or a table/,
  );
  const plain = fitWithSummary(studyRows("age"), y);
  expect(() => marginalEffects(plain.summary, plain.model, [[1], [Number.NaN]])).toThrow(/row 1/);
});

it("gives rare levels one effect, which in a saturated model is a difference of shares", () => {
  const towns = [..."aaaaaaaabbbbbbbbccdde"].map((town) => ({ town }));
  const labels = [..."110000001111000011110"].map(Number);
  const features = [category("town", { minCount: 3 })];
  const { model, summary } = fitWithSummary(towns, labels, { C: Infinity, features });
  const effects = marginalEffects(summary, model, towns);
  expect(effects.map(({ name }) => name)).toEqual(["town=b", "town (other)"]);
  expect(effects[1].effect).toBeCloseTo(4 / 5 - 2 / 8, 8);
  expect(effects[1].stdError).toBeCloseTo(Math.sqrt((0.8 * 0.2) / 5 + (0.25 * 0.75) / 8), 8);
});
