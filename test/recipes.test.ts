// Runs the programs of docs/recipes.md, and holds what they print to the truth behind their made-up data.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { useDatabase } from "./adapters/databases.ts";
import { isInstalled } from "./adapters/support.ts";

vi.setConfig({ testTimeout: 60_000, hookTimeout: 60_000 });

const sections = readFileSync("docs/recipes.md", "utf8").split(/^## /m).slice(1);
const programs = Object.fromEntries(
  sections.map((section) => [
    section.split("\n")[0],
    Array.from(section.matchAll(/```js\n(.*?)```/gs), ([, code]) => code),
  ]),
);

// The folder of a user's project.
let folder;
beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "logit-recipes-"));
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(resolve("."), join(folder, "node_modules/logit-wasm"), "junction");
  const onnx = "node_modules/onnxruntime-web";
  if (isInstalled) symlinkSync(resolve("test/adapters", onnx), join(folder, onnx), "junction");
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** Gives the arguments of each `console.log`, and the program's variables that `expose` lists. */
function run(code, expose = "") {
  const input = `
    let state = 1;
    Math.random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
    const printed = [];
    console.log = (...values) => printed.push(values);
    console.warn = (warning) => { throw new Error(warning); };
    ${code}
    const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value);
    process.stdout.write(JSON.stringify({ printed, ${expose} }, plain));`;
  const options = { input, cwd: folder, maxBuffer: 2 ** 26 };
  return JSON.parse(String(execFileSync(process.execPath, ["--input-type=module"], options)));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const sigmoid = (score) => 1 / (1 + Math.exp(-score));
const logit = (probability) => Math.log(probability / (1 - probability));
const expectWithin = (value, truth, margin) => expect(Math.abs(value - truth)).toBeLessThan(margin);

it("has a test below for every program", () => {
  expect(Object.values(programs).map(({ length }) => length)).toEqual([1, 1, 1, 1, 1, 1, 3]);
});

it("classifies embeddings about as well as the topics' true directions do", () => {
  const { printed, topics, XTest, yTest } = run(programs["Classify embeddings"][0], "topics, XTest, yTest");
  const [[{ accuracy }], [[top]]] = printed;
  const along = (row) => topics.map((_, topic) => sum(row.filter((_, at) => at % 3 === topic)));
  const best = XTest.map(along).map((sums) => topics[sums.indexOf(Math.max(...sums))]);
  expectWithin(accuracy, mean(best.map((topic, row) => Number(topic === yTest[row]))), 0.03);
  expectWithin(accuracy, 0.9, 0.04);
  expect(top).toHaveLength(2);
  expect(top.map(({ label }) => label)).toContain(best[0]);
});

it("finds the two tags that an item was made with", () => {
  expect(run(programs["Give an item several tags"][0]).printed).toEqual([[["billing", "returns"]]]);
});

it("finds spam by the words that were planted in it", () => {
  const [[{ accuracy }], [labels], [strongest]] = run(programs["Filter spam"][0]).printed;
  // Only a message with no typical word, (10/16)¹² = 0.4% of them, is in doubt.
  expect(accuracy).toBeGreaterThan(0.99);
  expect(labels).toEqual(["spam", "ham"]);
  expect(strongest.map(({ name }) => name).sort()).toEqual(
    ["free", "prize", "winner"].map((word) => `text(message)=${word}`),
  );
});

it("recovers the credit risks within their bounds, and the threshold that the costs imply", () => {
  const { printed, X, applicant } = run(programs["Score credit, with reasons"][0], "X, applicant");
  const [[names, coef, threshold], [decision], [reasons]] = printed;
  expect(names).toEqual(["utilisation", "latePayments", "income", "inquiries"]);
  // Margins are about four standard errors.
  expectWithin(coef[0], 2, 0.3);
  expectWithin(coef[1], 0.7, 0.08);
  expectWithin(coef[2], -1 / 50000, 4e-6);
  expect(coef[3]).toBe(0);
  expectWithin(threshold, 1 / (1 + 4), 0.05);

  expect(decision.label).toBe("default");
  // The model cannot use inquiries, so it takes the average of 2.
  expectWithin(decision.probability, sigmoid(-2 + 2 * 0.9 + 0.7 * 2 - 80000 / 50000 - 0.1 * 2), 0.05);
  expect(reasons.map(({ name }) => name)).toEqual(["latePayments", "utilisation"]);
  for (const { name, value } of reasons) {
    const excess = applicant[name] - mean(X.map((row) => row[name]));
    // A model keeps six digits of each mean.
    expectWithin(value, coef[names.indexOf(name)] * excess, 1e-5);
  }
});

it("gives the experiment's effect and clustered error, as their closed forms do", () => {
  const { printed, days } = run(programs["Analyse an experiment"][0], "days");
  const [[{ terms }], [[margin]]] = printed;
  const [before, after] = ["old", "new"].map((arm) => {
    const rows = days.filter(({ checkout }) => checkout === arm);
    const visits = sum(rows.map((day) => day.visits));
    const rate = sum(rows.map((day) => day.sales)) / visits;
    const residuals = Array(60).fill(0);
    for (const day of rows) residuals[day.shop] += day.sales - rate * day.visits;
    const information = visits * rate * (1 - rate);
    const clustered = ((60 / 59) * sum(residuals.map((residual) => residual ** 2))) / information ** 2;
    return { rate, clustered, plain: 1 / information };
  });
  expect(terms[1].name).toBe("checkout=new");
  expectWithin(terms[1].coef, logit(after.rate) - logit(before.rate), 1e-8);
  expectWithin(terms[1].stdError, Math.sqrt(before.clustered + after.clustered), 1e-8);
  expectWithin(Math.sqrt(before.plain + after.plain) / terms[1].stdError, 1 / 4, 0.07);
  expectWithin(margin.effect, after.rate - before.rate, 1e-8);
  expectWithin(margin.effect, 0.03, 4 * margin.stdError);
});

it("nears the loss of the true click rates, across restarts", () => {
  const regrets = run(programs["Predict clicks online"][0]).printed.map(
    ([{ loss, bestPossible }]) => loss - bestPossible,
  );
  expect(regrets).toHaveLength(3);
  expect(regrets[2]).toBeGreaterThan(0);
  // Maximum likelihood on d weights loses d / 2n on row n, which is this on the third day. Allow half again.
  expect(regrets[2]).toBeLessThan((1.5 * (300 / 2) * Math.log(3 / 2)) / 20000);
});

describe("a deployed model", () => {
  const [train, score, onnx] = programs["Deploy a model"];
  const query = useDatabase("duckdb");
  let trained;
  let decision;
  beforeAll(() => {
    trained = run(train, 'own: model.predictOne({ months: 6, plan: "monthly" })');
    [[decision]] = run(score).printed;
  });

  it("gives the true probability in JavaScript", () => {
    expect(trained.printed).toEqual([[["months", "plan=monthly", "plan=yearly"]]]);
    expect(decision.label).toBe("left");
    expectWithin(decision.probability, sigmoid(1 - 0.05 * 6), 0.06);
    expectWithin(decision.probability, trained.own.probability, 1e-12);
  });

  it.skipIf(!isInstalled)("gives the same in SQL", async () => {
    const sql = readFileSync(join(folder, "score.sql"), "utf8");
    const [row] = await query(sql, [{ months: 6, plan: "monthly" }], { table: "customers" });
    expect(row).toMatchObject({ id: 0, prediction: "left" });
    expectWithin(row.probability_left, decision.probability, 1e-12);
  });

  it.skipIf(!isInstalled)("gives the same in ONNX", () => {
    const [[label, probability]] = run(onnx).printed;
    expect(label).toBe("left");
    expectWithin(probability, decision.probability, 1e-6);
  });
});
