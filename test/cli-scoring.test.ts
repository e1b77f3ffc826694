// Scoring reads a file as training did, and held-out figures do not depend on where the rows are kept.

import { describe, expect, it } from "vitest";
import { Random } from "../src/data/random.ts";
import { LogisticRegression } from "../src/index.ts";
import { inScratchFolder } from "./support/command.ts";

const { read, write, succeed, json, train, fail } = inScratchFolder();
const predict = (input, ...flags) =>
  succeed(["predict", "model.json", ...flags], { input })
    .stdout.trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.split(",").slice(1).map(Number));

describe("the decimal mark", () => {
  const german = "Umsatz\tStatus\n4.759\ta\n4.137\ta\n6.445\tb\n1.810\ta\n4.874\tb\n5.177\ta\n";
  const expected = (...values) =>
    LogisticRegression.fromJSON(read("model.json")).predictProba(values.map((Umsatz) => ({ Umsatz })));

  it("is that of training where the file shows none", () => {
    train(german, "--decimal", ",");
    expect(predict(german)).toEqual(expected(4759, 4137, 6445, 1810, 4874, 5177));
    expect(predict("Umsatz;Status\n4.759;a\n")).toEqual(expected(4759));
  });

  it("is the one that the file shows, or that a flag gives", () => {
    train(german, "--decimal", ",");
    expect(predict("Umsatz\n4.759\n0.5\n")).toEqual(expected(4.759, 0.5));
    expect(predict("Umsatz\n4.759\n", "--decimal", ".")).toEqual(expected(4.759));
  });
});

it("predicts a first row that training was told is data", () => {
  const input = `p,q,a\n${"u,v,a\nw,x,b\n".repeat(5)}`;
  const model = LogisticRegression.fromJSON(train(input, "--no-header"));
  expect(predict(input)[0]).toEqual(model.predictProba([{ column1: "p", column2: "q" }])[0]);
});

describe("a point alone", () => {
  it("is a gap among labels", () => {
    const input = "age,used\n21,0\n34,1\n28,.\n45,1\n23,0\n39,0\n31,1\n52,1\n26,0\n41,.\n36,0\n29,1\n";
    const { rows, classes, strongest } = json(["train", "-C", "Infinity", "--tol", "1e-12"], { input });
    expect({ rows, classes }).toEqual({ rows: 10, classes: [0, 1] });
    expect(strongest[0].coef).toBeCloseTo(0.13667, 5);
  });

  it("is a gap among numbers", () => {
    const input = "wage,works\n3.5,0\n.,1\n4.25,1\n6,1\n2.75,0\n.,0\n5.5,0\n";
    expect(train(input)).toEqual(train(input.replaceAll(/^\./gm, "")));
  });

  it("is a level, like NA, for a model that knows it as one", () => {
    const X = [".", "NA", "EU", null, "."].map((code) => ({ code, x: 1 }));
    const model = new LogisticRegression().fit(X, [1, 0, 0, 1, 1]);
    write("model.json", JSON.stringify(model));
    expect(predict("code,x\n.,1\nNA,1\nEU,1\n,1\n.,1\n")).toEqual(model.predictProba(X));
  });
});

describe("the first LIBSVM index", () => {
  const model = LogisticRegression.fromCoefficients({
    coef: [[1, 2, -3, 4]],
    intercept: [0],
    classes: [0, 1],
  });
  const save = () => write("model.json", JSON.stringify(model));

  it("is asked for where neither model nor file shows it", () => {
    save();
    const input = "1 1:1\n0 2:1\n1 3:1\n";
    expect(fail(["evaluate", "model.json"], { input })).toContain("Pass --first-index 0 or --first-index 1");
    expect(json(["evaluate", "model.json", "--first-index", "0"], { input }).accuracy).toBe(1);
    expect(predict("1 1:1\n", "--first-index", "1")).toEqual(model.predictProba([[1, 0, 0, 0]]));
  });

  it.each(["1 0:5 2:1", "1 1:5 3:1 4:0"])("is shown by %j", (input) => {
    save();
    expect(predict(input)).toEqual(model.predictProba([[5, 0, 1, 0]]));
  });

  it("can be given to train, which saves it", () => {
    const saved = train("1 1:1\n0 2:1\n", "--first-index", "0");
    expect(saved.coef[0]).toHaveLength(3);
    expect(predict("1 1:1")).toEqual(LogisticRegression.fromJSON(saved).predictProba([[0, 1, 0]]));
    expect(fail(["train", "--first-index", "1"], { input: "1 0:1\n0 2:1\n" })).toContain("an index from 1");
    expect(fail(["train", "--first-index", "0"], { input: "x,y\n1,a\n2,b\n" })).toContain("is for LIBSVM");
  });
});

describe("held-out figures are the same in memory and from disk", () => {
  function heldOutOf(input) {
    write("rows.txt", input);
    const [held, spilled] = ["1000", "0"].map((memory) =>
      json(["train", "rows.txt", "--memory", memory, "--tol", "1e-10"]),
    );
    expect([held.streamed, spilled.streamed]).toEqual([false, true]);
    const { logLoss, auc, ...counts } = held.heldOut;
    expect(spilled.heldOut).toMatchObject(counts);
    expect(spilled.heldOut.logLoss).toBeCloseTo(logLoss, 4);
    return spilled.heldOut;
  }

  it("with many small classes, spread over many blocks", () => {
    const padding = " ".repeat(10_000);
    const rows = Array.from({ length: 600 }, (_, row) => (row % 2 ? "1,easy" : `0,c${(row / 2) % 30}`));
    const { accuracy } = heldOutOf(`x,y\n${rows.join(`${padding}\n`)}\n`);
    // All of the easy half, and the one small class in 30 that is always predicted.
    expect(accuracy).toBeCloseTo(0.5 + 0.5 / 30, 10);
  });

  it.each([
    ["CSV", "x,g,y\n", (x, y) => `${x},${x > 0.7 ? "high" : "low"},${y}`],
    ["LIBSVM", "", (x, y) => `${y} 1:${x}${x > 0.7 ? " 2:1" : ""}`],
  ])("with a sample of a long %s file that is sorted by label", (_, header, lineOf) => {
    const random = new Random(2027);
    const rows = Array.from({ length: 130_000 }, (_, row) => {
      const y = Number(row >= 65_000);
      return lineOf(random.uniform() + y / 2, y);
    });
    const { rows: held, trainingRows, accuracy } = heldOutOf(`${header}${rows.join("\n")}\n`);
    expect(held + trainingRows).toBeLessThan(65_000);
    // The classes overlap in half of their rows. The standard error is 0.004.
    expect(Math.abs(accuracy - 0.75)).toBeLessThan(0.02);
  });
});
