// Past each limit of docs/limits.md, the refusal is clear, and comes under a cap on memory and time.

import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";

const PEAK = "process.on('exit', () => console.log(process.resourceUsage().maxRSS))";

/** The heap's cap ends a runaway. Typed arrays lie outside it, so the peak is checked too. */
function runCapped(args, input, megabytes = 200) {
  const flags = [`--max-old-space-size=${megabytes}`, `--import=data:text/javascript,${PEAK}`];
  const { stdout, stderr, status } = spawnSync(process.execPath, [...flags, ...args], {
    input,
    encoding: "utf8",
    timeout: 30_000,
  });
  expect(status, stderr).toBe(1);
  expect(stdout.trim().split("\n").at(-1) / 1024).toBeLessThan(megabytes);
  return stderr.trim();
}

const SETUP = `
  import { LogisticRegression, LogisticRegressionCV, summarize } from "./dist/index.js";
  const times = (length, make) => Array.from({ length }, (_, index) => make(index));
  const fit = (X, y = [0, 1], options) => new LogisticRegression(options).fit(X, y);
  const flat = (rows, cols, size = rows * cols) => ({ data: new Uint8Array(size), rows, cols });
  const empty = (rows, cols) => ({ values: [], indices: [], indptr: new Int32Array(rows + 1), rows, cols });
  const labels = (rows, classes) => times(rows, (row) => "class " + (row % classes));
  const unfilled = (first) => Object.assign(new Array(1e9), [first]);
  const small = () => fit([[0], [1]]);
  process.on("uncaughtException", (error) => { console.error(String(error)); process.exit(1); });
`;

it.each([
  ["fit(flat(2 ** 31, 1))", "X: expected at most 2147483647 rows"],
  ["fit(flat(2 ** 31, 1, 2))", "X.data: expected rows × cols = 2147483648 entries, got 2"],
  ["fit({ ...empty(2, 1), rows: 2 ** 31 })", "X.indptr: expected rows + 1"],
  ["fit(flat(2, 2 ** 20 + 1))", "X: expected at most 1048576 columns"],
  ["fit(empty(2, 2 ** 24 + 1))", "X: expected at most 16777216 columns"],
  ["fit(flat(4097, 1), labels(4097, 4097))", "y: expected at most 4096 classes"],
  ["fit(flat(4096, 8193), labels(4096, 4096))", "X: expected at most 33554432 columns × classes"],
  ["fit(empty(4096, 2 ** 24), labels(4096, 4096))", "X: expected at most 33554432 columns × classes"],
  ["fit([[0], [1e200]])", "X, row 1, column 0: expected a number within ±1e+140"],
  [
    "fit(times(2 ** 20 + 1, (a) => ({ a })), [], { categorical: ['a'] })",
    'X, row 1048576, column "a": expected at most 1048576 categories',
    400,
  ],
  ["fit(times(1e5, (row) => ({ [row + 'th']: 1 })))", "X: expected records that share their keys", 400],
  ["new LogisticRegressionCV({ Cs: 1e9 })", "Cs: expected from 1 to 1000 values"],
  ["new LogisticRegressionCV({ folds: 1e9 }).fit(flat(8, 1), labels(8, 2))", "folds: expected at most 8"],
  [
    "const data = [flat(600, 20), labels(600, 300)]; summarize(fit(...data, { C: Infinity }), ...data)",
    "X: expected few enough columns and classes for a covariance matrix",
  ],
  [
    "LogisticRegression.fromJSON({ ...small().toJSON(), classes: times(4097, Number) })",
    "saved model is damaged: classes, their count: expected a whole number from 2 to 4096",
  ],
  ["fit(new Array(1e9), new Array(1e9))", "X, row 0: expected an array of numbers"],
  ["fit(unfilled(Float32Array.of(1)), unfilled(0))", "y, row 1: expected a number"],
  ["fit(unfilled({ a: 1 }), unfilled(0))", "X, row 999999999: expected a record"],
  [
    "fit({ values: unfilled(1), indices: unfilled(0), indptr: [0, 1, 1e9], rows: 2, cols: 1 })",
    "X.indices, row 1: expected a column",
  ],
  ["small().predict(unfilled([1]))", "X, row 1: expected an array of numbers"],
  ["new LogisticRegression({ categorical: unfilled('a') })", "categorical, entry 1: expected a string"],
  ["new LogisticRegression({ solver: 'sgd', init: unfilled([1]) })", "init.coef, row 1: expected an array"],
  [
    "fit({ data: new Float32Array(4e6).fill(1, 1e6), rows: 2e5, cols: 20 }, labels(2e5, 2), { threads: 1e9 }).predict([[]])",
    "X: expected 20 columns",
  ],
])("refuses %s", (program, message, megabytes = 200) => {
  const error = runCapped(["--input-type=module"], SETUP + program, megabytes);
  expect(error).toMatch(/^(Type|Range)Error: /);
  expect(error).toContain(message);
});

it.each([
  ["a LIBSVM index of two billion", () => "1 1:1\n0 2000000000:1\n", /line 2: expected an index .* 16777216/],
  ["a line without end", () => "a".repeat(70 * 2 ** 20), /expected lines of at most 64 MB/],
  [
    "more labels than classes",
    () => Array.from({ length: 4097 }, (_, row) => `${row} 1:1\n`).join(""),
    /4096/,
  ],
])("refuses %s on the command line", (_, makeInput, message) => {
  expect(runCapped(["dist/cli.js", "train", "-"], makeInput())).toMatch(message);
});
