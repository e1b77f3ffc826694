// Errors carry their parts as fields, and the command and the page word them from those.

import { expect, it } from "vitest";
import { inPageTerms } from "../examples/playground/table/wording.js";
import { COMMAND_TERMS } from "../src/cli/wording.ts";
import { LogisticRegression, LogisticRegressionCV, logLoss } from "../src/index.ts";
import { describeError } from "../src/report/errors.ts";
import { readTable } from "../src/table/index.ts";

const train = (X, y = [0, 1, 0]) => new LogisticRegression().fit(X, y);
const errorOf = async (action) => {
  try {
    await action();
  } catch (error) {
    return error;
  }
  throw new Error("nothing was thrown");
};

it.each([
  [
    () =>
      train([
        [1, 2],
        [3, 4],
        [5, Number.NaN],
      ]),
    RangeError,
    "X, row 2, column 1: expected a finite number, got NaN",
    { argument: "X", row: 2, column: 1, problem: "expected a finite number, got NaN" },
  ],
  [
    () => train([{ age: 1 }, { age: "old" }, { age: 3 }]),
    TypeError,
    'X, row 1, column "age": expected a number, like the others, got "old". Correct the cell, or write null if it marks a gap. If the column holds categories, name it in categorical; to do without it, remove it',
    {
      argument: "X",
      row: 1,
      column: "age",
      code: "not-a-number",
      problem: 'expected a number, like the others, got "old"',
      advice:
        "Correct the cell, or write null if it marks a gap. If the column holds categories, name it in categorical; to do without it, remove it",
    },
  ],
  [
    () =>
      new LogisticRegression().fitStream(() => [
        { X: [[1], [2]], y: [0, 1] },
        { X: [[1], [2]], y: [0, "a"] },
      ]),
    TypeError,
    'chunk 1, y, row 1: expected a number, like the labels before it, got "a"',
    { argument: "y", chunk: 1, row: 1, problem: 'expected a number, like the labels before it, got "a"' },
  ],
  [
    () => train({ data: new Float64Array(2), rows: 3, cols: 1 }),
    RangeError,
    "X.data: expected rows × cols = 3 entries, got 2",
    { argument: "X.data", problem: "expected rows × cols = 3 entries, got 2" },
  ],
  [
    () => logLoss([0, 1], [0.5, 2]),
    RangeError,
    "probabilities, row 1: expected a number from 0 to 1, got 2",
    { argument: "probabilities", row: 1, problem: "expected a number from 0 to 1, got 2" },
  ],
])("gives the fields of error %#", async (action, Kind, message, fields) => {
  const error = await errorOf(action);
  expect([error.constructor, error.message, { ...error }]).toEqual([Kind, message, fields]);
});

it.each([
  [() => new LogisticRegressionCV({ Cs: [1, -1] }), /^--Cs, entry 1: expected/],
  [() => new LogisticRegression({ classWeight: { yes: -1 } }), /^--class-weight, label yes: expected/],
  [() => train([[1], [2], [3]], [1, 1, 1]), /^the target: expected at least two classes/],
])("names a flag or the target in the command's error %#", async (action, expected) => {
  expect(describeError(await errorOf(action), COMMAND_TERMS)).toMatch(expected);
});

it("leaves alone the user's words that look like the library's", async () => {
  const error = await errorOf(() =>
    train([{ "Raise tol": 1 }, { "Raise tol": "name it in categorical" }, { "Raise tol": 3 }]),
  );
  const start =
    'row 1, column "Raise tol": expected a number, like the others, got "name it in categorical". Correct the cell';
  expect(describeError(error, COMMAND_TERMS)).toContain(`the data, ${start}, or name it in --missing`);
  expect(inPageTerms(error)).toContain(
    `The table, ${start}. If the column holds categories, set it to Categories;`,
  );
  const empty = await errorOf(() => readTable(new File([], "seed")));
  expect(describeError(empty, COMMAND_TERMS)).toBe("seed: the file is empty");
});

it("points the page's visitor to a control, not a flag", async () => {
  const error = await errorOf(() => readTable(new File(["x;y\n1,234;a\n2;b\n"], "d.csv")));
  expect(inPageTerms(error)).toBe(
    "d.csv, line 2: the comma in 1,234 may mark decimals or thousands. Say which under Decimal mark.",
  );
});
