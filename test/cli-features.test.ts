// The flags that choose terms give the library's model, and scoring needs none of them.

import { expect, it } from "vitest";
import { category, hashed, interaction, spline, text } from "../src/features/index.ts";
import { LogisticRegression } from "../src/index.ts";
import { inScratchFolder } from "./support/command.ts";

const { succeed, json, fail, train } = inScratchFolder();
const X = Array.from({ length: 90 }, (_, row) => ({
  arm: ["control", "a=b", "new"][row % 3],
  age: 20 + ((row * 17) % 45),
  user: row % 11 ? `00${row % 7}` : null,
  note: [`too dear ${row}0`, `love it ${row}0`, "1,234", `not for me ${row}0`][row % 4],
}));
const y = X.map((_, row) => Number((row * row) % 7 < 2));
const input = `arm,age,user,note,y\n${X.map(({ arm, age, user, note }, row) => `${arm},${age},${user ?? "NA"},"${note}",${y[row]}\n`).join("")}`;

it.each(["64", "0"])("gives the library's model and predictions, with --memory %s", (memory) => {
  const [arm, age] = [category("arm", { reference: "a=b" }), spline("age", { df: 2 })];
  const features = [
    arm,
    age,
    hashed("user", { bits: 4 }),
    text("note", { ngrams: 2 }),
    interaction(arm, age),
  ];
  const expected = new LogisticRegression({ features, tol: 1e-12 }).fit(X, y);
  const flags =
    "--reference arm=a=b --spline Age=2 --hash 3=4 --text note=2 --interaction arm,age --tol 1e-12";
  const saved = train(input, ...flags.split(" "), "--memory", memory);
  expect(LogisticRegression.fromJSON(saved).featureNames).toEqual(expected.featureNames);
  const lines = succeed(["predict", "model.json"], { input }).stdout.trim().split("\n").slice(1);
  expect(lines.map((line) => Number(line.split(",")[2]))).toEqual(
    expected.predictProba(X).map(([, p]) => expect.closeTo(p, 4)),
  );
});

it("holds rows out, and summarizes, with terms", () => {
  expect(json(["train", "--text", "note", "--hash", "user=6"], { input }).heldOut.rows).toBe(18);
  const { terms } = json(
    ["summary", "--ignore", "user,note", "--reference", "arm=new", "--interaction", "arm,age"],
    { input },
  );
  expect(terms.slice(1).map(({ name }) => name)).toEqual([
    "arm=a=b",
    "arm=control",
    "age",
    "arm=a=b:age",
    "arm=control:age",
  ]);
});

it.each([
  ["--ignore arm,age,user --decimal .", "name it in --text if it is prose"],
  ["--text y", '--text: "y" is ignored, or has another use'],
  ["--text note --hash note", '--hash: "note" has a term already'],
  ["--text note --reference arm", "--reference: expected column=level"],
  ["--text note --reference arm=old", 'got "old"\n'],
  ["--text note --interaction arm", "--interaction: expected two or more columns"],
  ["--text note --spline arm", 'line 2, column "arm": expected a number'],
])("refuses %s", (flags, message) => {
  expect(fail(["train", ...flags.split(" ")], { input: input.replaceAll("1,234", "") })).toContain(message);
});
