import { expect, it } from "vitest";
import { evaluate, explain, LogisticRegression } from "../src/index.ts";
import { inScratchFolder } from "./support/command.ts";
import { makeData, times } from "./support/generate.ts";

const { succeed, json, train, fail } = inScratchFolder();
const csvOf = (rows) => `${rows.map((row) => row.join(",")).join("\n")}\n`;

it("predicts by a threshold, with the likeliest class and a reason, and evaluates as the library does", () => {
  const { X, y } = makeData({ rows: 30, cols: 2 });
  const input = csvOf([["a", "=b", "y"], ...X.map((row, i) => [...row, y[i]])]);
  const model = LogisticRegression.fromJSON(train(input));
  const flags = ["--threshold", "0.8", "--top", "1", "--explain", "1"];
  const expected = X.map((row) => {
    const [[top]] = model.predictTop([row], 1);
    const [{ name, value }] = explain(model, row).contributions;
    const label = Number(model.predictProba([row])[0][1] >= 0.8);
    return [label, top.label, top.probability, name === "a" ? name : `"'=b"`, value];
  });
  const lines = succeed(["predict", "model.json", ...flags], { input })
    .stdout.trim()
    .split("\n");
  expect(lines[0]).toBe("prediction,top_1,top_1_probability,reason_1,reason_1_log_odds");
  expect(
    lines.slice(1).map((line) => line.split(",").map((cell) => (cell.match(/\d/) ? +cell : cell))),
  ).toEqual(
    expected.map((row) => row.map((cell) => (typeof cell === "number" ? expect.closeTo(cell, 12) : cell))),
  );
  expect(succeed(["evaluate", "model.json"], { input }).stdout).toBe(
    `On 30 rows:\n${evaluate(model, X, y)}\n`,
  );
  expect(fail(["predict", "model.json", "--top", "0"], { input })).toMatch(/--top: expected/);
});

it("refuses a threshold among three classes, by its flag", () => {
  const { X, y } = makeData({ rows: 30, cols: 2, classes: 3 });
  const input = csvOf([["a", "b", "y"], ...X.map((row, i) => [...row, y[i]])]);
  train(input);
  for (const command of [["train"], ["predict", "model.json"]])
    expect(fail([...command, "--threshold", "0.2"], { input })).toMatch(/--threshold: expected two classes/);
});

it("holds out whole people with --group", () => {
  // Labels are noise, so only a person's other rows can predict them.
  const people = makeData({ rows: 40, cols: 60 }).X;
  const rows = times(200, (row) => [row % 40, ...people[row % 40], +(row % 4 === 0)]);
  const input = csvOf([["person", ...times(60, (column) => `x${column}`), "y"], ...rows]);
  const [leaky, grouped] = ["--ignore", "--group"].map((flag) =>
    json(["train", flag, "person", "--cv", "--Cs", "0.001,100"], { input }),
  );
  expect([leaky.C, grouped.C, grouped.features, grouped.heldOut.rows]).toEqual([100, 0.001, 60, 40]);
  expect(leaky.heldOut.logLoss).toBeLessThan(0.05);
  expect(grouped.heldOut.logLoss).toBeGreaterThan(0.5);
});
