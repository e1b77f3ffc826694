// Terms against R and scikit-learn. bench/python/feature_references.py made the stored values.

import { describe, expect, it } from "vitest";
import { bins, category, hashed, interaction, spline, text } from "../src/features/index.ts";
import { LogisticRegression } from "../src/index.ts";
import { expectClose, train } from "./support/assertions.ts";
import { entriesOf } from "./support/features.ts";
import { readFixture } from "./support/fixtures.ts";

const references = JSON.parse(readFixture("feature-references.json"));
const recordsOf = (table) =>
  table.x.map((_, row) => Object.fromEntries(Object.keys(table).map((name) => [name, table[name][row]])));
const [X, later, { y }] = [recordsOf(references.table), recordsOf(references.later), references];

const arm = category("arm", { reference: "control" });
const curve = spline("income", { df: 3 });
const ranges = bins("income", { edges: [20, 40] });
const pairs = [interaction("arm", "device"), interaction("arm", "x"), interaction("device", "x")];

describe.each(
  Object.entries({
    "relevel(arm, 'control') + x": [arm, "x"],
    "arm * device": ["arm", "device", interaction("arm", "device")],
    "relevel(arm, 'control') * x": [arm, "x", interaction("arm", "x")],
    "arm + arm:x": ["arm", interaction("arm", "x")],
    "arm + arm:device": ["arm", interaction("arm", "device")],
    "arm:x + device - 1": ["device", interaction("arm", "x")],
    "arm * device * x": ["arm", "device", "x", ...pairs, interaction("arm", "device", "x")],
    "x * income": ["x", "income", interaction("x", "income")],
    "ns(income, df = 1)": [spline("income", { df: 1 })],
    "ns(income, df = 4)": [spline("income")],
    "ns(income, df = 7) + x": [spline("income", { df: 7 }), "x"],
    "device * ns(income, df = 3)": ["device", curve, interaction("device", curve)],
    "cut(income, c(-Inf, 20, 40, Inf), right = FALSE) * x": [ranges, "x", interaction(ranges, "x")],
  }),
)("glm(y ~ %s)", (formula, features) => {
  it("has R's terms, deviance and scores, also beyond the training range and once saved", () => {
    const expected = references.glm[formula];
    const fitIntercept = !formula.endsWith("- 1");
    const model = train(X, y, { features, fitIntercept, C: Infinity, tol: 1e-14 });
    const coef = [...(fitIntercept ? model.intercept : []), ...model.coef[0]];
    expect(coef).toHaveLength(expected.coef.length);
    // A spline has R's span in another basis.
    if (!formula.includes("ns(")) expectClose(coef, expected.coef, 1e-5);
    expect(2 * model.report.objective).toBeCloseTo(expected.deviance, 8);
    const restored = LogisticRegression.fromJSON(JSON.stringify(model));
    expectClose(restored.decisionFunction(later).flat(), expected.later, 1e-4);
  });
});

it.each(references.tfidf)("text gives the rows of $call", ({ options, tokenCount, rows }) => {
  const records = [...references.texts, ...references.laterTexts].map((m) => ({ m }));
  const training = records.slice(0, references.texts.length);
  const model = train(training, y.slice(0, training.length).fill(0, 0, 1).fill(1, 1, 2), {
    features: [text("m", options)],
  });
  expect(model.featureNames).toHaveLength(tokenCount);
  for (const [row, entries] of entriesOf(model, records).entries()) {
    const ours = Object.entries(entries).map(([name, value]) => [name.replace(/^\w+\(m\)=/, ""), value]);
    expect(ours.map(([token]) => token).sort()).toEqual(Object.keys(rows[row]).sort());
    for (const [token, value] of ours) expect(value).toBeCloseTo(rows[row][token], 13);
  }
});

it("bins has the edges and rows of KBinsDiscretizer", () => {
  const model = train(X, y, { features: [bins("income", { count: 6 })] });
  expectClose(model.features.terms[0].edges, references.bins.edges, 1e-12);
  expect(model.transform(X).map((row) => row.indexOf(1))).toEqual(references.bins.codes);
});

it("hashed has the columns of FeatureHasher", () => {
  const { ids, columns } = references.hashed;
  const records = ids.map((id) => ({ id: { 17: 17, "-2.5": -2.5, true: true }[id] ?? id }));
  const model = train(records, y.slice(0, ids.length), { features: [hashed("id", { bits: 20 })] });
  expect([...model.transform(records).indices]).toEqual(columns);
});
