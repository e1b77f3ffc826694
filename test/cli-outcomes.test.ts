// Weights, trials, offsets, bounds and the positive class, from the command line.

import { describe, expect, it } from "vitest";
import { LogisticRegression } from "../src/index.ts";
import { inScratchFolder } from "./support/command.ts";

const { succeed, json, fail, train, write, read } = inScratchFolder();
const logit = (p) => Math.log(p / (1 - p));
const csv = (header, rows) => `${header}\n${rows.map((row) => `${row.join(",")}\n`).join("")}`;
const probabilities = (args, input) =>
  succeed(["predict", "model.json", ...args], { input })
    .stdout.trim()
    .split("\n")
    .slice(1)
    .map((line) => Number(line.split(",")[2]));
const EXACT = ["-C", "Infinity", "--tol", "1e-14"];

// With one column of two values and no penalty, the fitted probabilities are the shares: 10% and 60%.
const counts = "x,dead,n\n0,20,200\n1,180,300\n";
const cells = [
  [0, 0, 180],
  [0, 1, 20],
  [1, 0, 120],
  [1, 1, 180],
];
const weighted = csv("x,dead,w", cells);
const repeated = csv(
  "x,dead",
  cells.flatMap(([x, y, w]) => Array(w).fill([x, y])),
);
const entropy = (p) => -p * Math.log(p) - (1 - p) * Math.log(1 - p);

describe.each([
  ["--trials", "n", counts],
  ["--weight", "w", weighted],
])("%s", (flag, column, input) => {
  it.each(["64", "0"])("fits and evaluates the rows that it stands for, with --memory %s", (memory) => {
    const { coef, intercept } = train(input, flag, column, "--memory", memory, ...EXACT);
    expect(coef).toEqual([[expect.closeTo(logit(0.6) - logit(0.1), 5)]]);
    expect(intercept[0]).toBeCloseTo(logit(0.1), 5);
    expect(json(["evaluate", "model.json"], { input })).toMatchObject({
      rows: 500,
      accuracy: expect.closeTo(0.72, 12),
      logLoss: expect.closeTo(0.4 * entropy(0.1) + 0.6 * entropy(0.6), 9),
      auc: expect.closeTo((180 * 180 + (180 * 120 + 20 * 180) / 2) / (200 * 300), 12),
      confusion: [
        [180, 120],
        [20, 180],
      ],
    });
    expect(probabilities([], "x\n1\n")).toEqual([expect.closeTo(0.6, 6)]);
  });

  it("holds out copies, the same ones in memory and spilled", () => {
    const [held, spilled] = ["64", "0"].map(
      (memory) => json(["train", flag, column, "--memory", memory, ...EXACT], { input }).heldOut,
    );
    expect(held).toMatchObject({ rows: 100, trainingRows: 400 });
    expect(spilled).toEqual({ ...held, logLoss: expect.closeTo(held.logLoss, 6) });
  });

  it("gives the textbook standard error of a log odds ratio", () => {
    const { terms } = json(["summary", flag, column], { input });
    expect(terms.at(-1).stdError).toBeCloseTo(Math.sqrt(1 / 180 + 1 / 20 + 1 / 120 + 1 / 180), 5);
  });
});

it("holds out the copies that the repeated rows would", () => {
  const expected = json(["train", ...EXACT], { input: repeated }).heldOut;
  const near = Object.entries(expected).map(([name, value]) => [name, expect.closeTo(value, 6)]);
  expect(json(["train", "--weight", "w", ...EXACT], { input: weighted }).heldOut).toEqual(
    Object.fromEntries(near),
  );
});

it("points shares to --trials 1, and then keeps each row whole", () => {
  const input = csv(
    "x,p",
    Array.from({ length: 50 }, (_, row) => [row % 2, row % 2 ? 0.6 : 0.1]),
  );
  expect(fail(["train"], { input })).toContain("pass --trials 1");
  const { heldOut } = json(["train", "--trials", "1", ...EXACT], { input });
  expect(heldOut).toMatchObject({ rows: 10, trainingRows: 40 });
  expect(heldOut.logLoss).toBeCloseTo((entropy(0.1) + entropy(0.6)) / 2, 6);
});

it("adds offsets in training and in scoring, and asks for them", () => {
  const input = "x,known,dead,n\n0,1,20,200\n1,-2,180,300\n";
  const { coef } = train(input, "--trials", "n", "--offset", "known", "--memory", "0", ...EXACT);
  expect(coef).toEqual([[expect.closeTo(logit(0.6) - logit(0.1) + 3, 5)]]);
  const shares = [expect.closeTo(0.1, 6), expect.closeTo(0.6, 6)];
  expect(probabilities([], input)).toEqual(shares);
  expect(probabilities([], "0,1\n1,-2\n")).toEqual(shares);
  expect(probabilities(["--offset", "o"], "o,x\n1,0\n-2,1\n")).toEqual(shares);
  expect(fail(["predict", "model.json"], { input: "x\n0\n" })).toContain("--offset 0");
  expect(logit(probabilities(["--offset", "0"], "x\n0\n")[0])).toBeCloseTo(logit(0.1) - 1, 5);
  expect(json(["evaluate", "model.json"], { input }).accuracy).toBeCloseTo(0.72, 12);

  write("model.json", JSON.stringify(LogisticRegression.fromJSON(read("model.json"))));
  expect(fail(["predict", "model.json"], { input })).toContain("Name their column in --offset");
});

it("takes --positive, --bounds and --standardize", () => {
  const flags = ["--weight", "w", "--tol", "1e-14"];
  const flipped = train(weighted, ...flags, "--positive", "0", "-C", "Infinity");
  expect(flipped.classes).toEqual([1, 0]);
  expect(flipped.coef[0][0]).toBeCloseTo(logit(0.1) - logit(0.6), 5);
  expect(train(weighted, ...flags, "--bounds", "x=:1.5").coef).toEqual([[1.5]]);
  expect(train(weighted, ...flags, "--bounds", "-1:0").coef).toEqual([[0]]);
  // The column's variance is 0.24, and multiplies the penalty.
  expect(train(weighted, ...flags, "--standardize").coef[0][0]).toBeCloseTo(
    train(weighted, ...flags, "-C", `${1 / 0.24}`).coef[0][0],
    6,
  );
});

it.each([
  [
    ["--trials", "n"],
    "x,y,n\n0,1,5\n1,7,5\n",
    "line 3: expected successes from 0 to the row's trials, 5, got 7",
  ],
  [
    ["--weight", "w"],
    "x,y,w\n0,1,5\n1,0,\n",
    'line 3, column "w": expected a finite number of at least 0, got a gap',
  ],
  [["--offset", "o"], "x,y,o\n0,1,5\n1,0,high\n", 'line 3, column "o": expected finite log odds, got "high"'],
  [["--weight", "w", "--target", "w"], weighted, '--weight: "w" is the target'],
  [["--weight", "w", "--bounds", "z=0:"], weighted, "--bounds: expected names"],
  [["--weight", "w", "--bounds", "x=2:1"], weighted, "an upper bound of at least the lower one"],
  [["--weight", "w", "--bounds", "x=1"], weighted, "Expected lower:upper"],
  [["--weight", "w", "--positive", "yes"], weighted, '--positive: expected one of 0, 1, got "yes"'],
])("refuses %j by name", (flags, input, message) => {
  expect(fail(["train", ...flags], { input })).toContain(message);
});
