import { describe, expect, it, vi } from "vitest";
import { Random } from "../src/data/random.ts";
import { LogisticRegression, rocAuc } from "../src/index.ts";
import { times } from "./support/generate.ts";

vi.spyOn(console, "warn").mockImplementation(() => {});
const restore = (model) => LogisticRegression.fromJSON(JSON.stringify(model));

function feed(model, X, y, size, after = (same) => same) {
  for (let first = 0; first < y.length; first += size)
    model = after(
      model.partialFit(X.slice(first, first + size), y.slice(first, first + size), { classes: [0, 1] }),
    );
  return model;
}

describe("ids that recur", () => {
  const random = new Random(1);
  const tastes = times(3000, () => 6 * random.uniform() - 3);
  const users = times(16_000, () => Math.floor(3000 * random.uniform()));
  const y = users.map((user) => Number(random.uniform() < 1 / (1 + Math.exp(-tastes[user]))));

  it.each([
    [
      "beside another column",
      (user) => ({ user: `u${user}`, item: `i${Math.floor(20 * random.uniform())}` }),
    ],
    ["alone", (user) => ({ user: `u${user}` })],
  ])("are learned %s, though the first batch saw most once", (_, toRecord) => {
    const X = users.map(toRecord);
    const [seen, labels] = [X.slice(0, 14_000), y.slice(0, 14_000)];
    const aucOf = (model) => rocAuc(y.slice(14_000), model.predictProba(X.slice(14_000)));
    const model = feed(new LogisticRegression(), seen, labels, 1000);
    expect(model.report.leftOut).toEqual([]);
    expect(aucOf(model)).toBeGreaterThan(aucOf(new LogisticRegression().fit(seen, labels)) - 0.02);
    expect(feed(new LogisticRegression(), seen, labels, 1000, restore).toJSON()).toEqual(model.toJSON());
  });
});

describe("names", () => {
  const X = times(120, (row) => ({ name: `Person ${row}`, age: (row * 7) % 50, port: "CQS"[row % 3] }));
  const y = X.map(({ age }) => Number(age > 25));

  it.each([1, 3, 40])("end as no levels, in batches of %i and over two epochs", (size) => {
    const model = feed(new LogisticRegression(), [...X, ...X], [...y, ...y], size, restore);
    expect(model.featureNames).toEqual(["age", "port=C", "port=Q", "port=S"]);
    expect(model.report.leftOut).toEqual([{ column: "name", reason: "identifier" }]);
    expect(JSON.stringify(model)).not.toContain("Person");
  });

  it("stay levels where they were declared", () => {
    expect(feed(new LogisticRegression({ categorical: ["name"] }), X, y, 1).featureNames).toHaveLength(124);
  });

  it("are not confused with a category whose first rows all differ", () => {
    const states = X.map(({ age }, row) => ({ age, state: `s${row % 30}` }));
    expect(feed(new LogisticRegression(), states, y, 1).featureNames).toHaveLength(31);
  });
});

describe("a loop over records goes on", () => {
  it("from one row of one category, without a penalty", () => {
    const X = times(400, (row) => ({ arm: "ab"[row % 2] }));
    const y = X.map((_, row) => Number(row % 8 === 0 || (row % 2 === 1 && row % 8 !== 1)));
    const model = feed(new LogisticRegression({ C: Infinity }), X, y, 1);
    const [[, a], [, b]] = model.predictProba(X.slice(0, 2));
    expect(Math.max(Math.abs(a - 0.25), Math.abs(b - 0.75))).toBeLessThan(0.03);
  });

  it("past an empty batch, and one of no weight", () => {
    const model = new LogisticRegression().partialFit([{ arm: "a" }, { arm: "b" }], [0, 1]);
    const saved = model.toJSON();
    model.partialFit([], []).partialFit([{ arm: "c" }], [1], { sampleWeight: [0] });
    expect(model.toJSON()).toEqual(saved);
  });
});
