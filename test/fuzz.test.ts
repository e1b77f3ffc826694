// Random and damaged input to all that we parse ourselves: a right result or a clear error.
// LOGIT_STRESS sets how many cases each test draws.

import { afterEach, expect, it, vi } from "vitest";
import { LogisticRegression, LogisticRegressionCV } from "../src/index.ts";
import { readLibsvmBatches } from "../src/table/libsvm.ts";
import { expectClose, train } from "./support/assertions.ts";
import { featuresOf } from "./support/features.ts";
import { coefOf, predictions, readFixture, savedModels } from "./support/fixtures.ts";
import { Draws, times } from "./support/generate.ts";
import * as plain from "./support/plain.ts";
import { fromEntries, toDense } from "./support/sparse.ts";

const count = Math.max(200, Number(process.env.LOGIT_STRESS ?? 500));
vi.setConfig({ testTimeout: 60_000 + 20 * count });
vi.spyOn(console, "warn").mockImplementation(() => {});

const prototypes = () =>
  [Object, Array, Function].map((kind) => Object.entries(Object.getOwnPropertyDescriptors(kind.prototype)));
const untouched = prototypes();
afterEach(() => expect(prototypes()).toEqual(untouched));

const NAMES = ["__proto__", "constructor", "toString", "length"];
const below = (draws, end) => Math.floor(draws.uniform() * end);
const oneOf = (draws, list) => list[below(draws, list.length)];
const alternate = (length) => times(length, (row) => row % 2);

/** `check` says whether its input was accepted. Both outcomes must be common, or the draws test little. */
async function fuzz(check) {
  let accepted = 0;
  for (let seed = 0; seed < count; seed++) {
    try {
      accepted += Number(await check(new Draws(seed)));
    } catch (cause) {
      throw new Error(`seed ${seed}: ${cause.message}`, { cause });
    }
  }
  expect(Math.min(accepted, count - accepted)).toBeGreaterThan(count / 20);
}

/** The result, or nothing after a refusal whose message matches. */
function unlessRefused(message, action) {
  try {
    return action();
  } catch (error) {
    if (![TypeError, RangeError].includes(error.constructor) || !message.test(error.message)) throw error;
  }
}

const JUNK = [null, true, 0, -1, 0.5, 2, 2 ** 31, 1e308, -1e308, 5e-324, "", "1", "Infinity", ...NAMES];
const junk = (draws) => structuredClone(oneOf(draws, [...JUNK, [], [[]], [1], ["a"], {}, { length: 1e9 }]));

/** Changes one place in a parsed file. Each field is as likely as the next, whatever its size. */
function damage(draws, node) {
  const key = oneOf(draws, Object.keys(node)) ?? "0";
  if (node[key] && typeof node[key] === "object" && draws.chance(0.8)) return damage(draws, node[key]);
  const put = (name, value) =>
    Object.defineProperty(node, name, { value, enumerable: true, writable: true, configurable: true });
  if (draws.chance(0.6)) put(key, junk(draws));
  else if (draws.chance(0.5)) Array.isArray(node) ? node.splice(key, 1) : delete node[key];
  else if (Array.isArray(node)) node.push(structuredClone(node[key]));
  else put(oneOf(draws, NAMES), { polluted: true, prototype: { polluted: true } });
}

function expectPredictions(actual, saved, X) {
  const logs = X.map((row) =>
    plain.logProbabilities(plain.modelOf({ ...saved, coef: coefOf(saved) }), featuresOf(row, saved)),
  );
  // The huge coefficients of a separable fit cancel, and leave their rounding.
  const rounding = 1e-14 * Math.max(...coefOf(saved).flat().map(Math.abs));
  expectClose(
    actual,
    logs.map((row) => row.map(Math.exp)),
    1e-9 + rounding,
  );
}

it("opens a damaged model as it is written, or refuses it", () =>
  fuzz((draws) => {
    const file = oneOf(draws, savedModels);
    const parsed = JSON.parse(readFixture(file));
    do damage(draws, parsed);
    while (draws.chance(0.3));
    const whole = JSON.stringify(parsed);
    const text = draws.chance(0.05) ? whole.slice(0, below(draws, whole.length)) : whole;
    const refusal = /^saved model.*(expected|unknown option|needs solver|newer|not cross-validated)/s;
    unlessRefused(refusal, () => LogisticRegressionCV.fromJSON(text));
    const model = unlessRefused(refusal, () => LogisticRegression.fromJSON(text));
    if (!model) return false;
    expect(LogisticRegression.fromJSON(JSON.stringify(model)).toJSON()).toEqual(model.toJSON());
    const { X } = predictions[file];
    const offset = parsed.needsOffset ? 0 : undefined;
    const probabilities = unlessRefused(/^X\b.*(expected|overflow)/, () => model.predictProba(X, { offset }));
    if (probabilities) expectPredictions(probabilities, JSON.parse(text), X);
    // What it learns next must be a model that opens.
    const learn = () => model.partialFit(X, model.classes.slice(0, 2), { offset });
    if (
      unlessRefused(
        /^(X|bounds|penaltyFactor|standardize|classWeight|init|learningRate|sampleWeight)\b/,
        learn,
      )
    )
      LogisticRegression.fromJSON(JSON.stringify(model));
    return true;
  }));

it("reads sparse rows as their dense form, or refuses their structure", () =>
  fuzz((draws) => {
    const cols = 1 + below(draws, 40);
    const entries = () => times(below(draws, 6), () => [below(draws, cols), draws.normal()]);
    const X = fromEntries(times(2 + below(draws, 40), entries), cols);
    const y = alternate(X.rows);
    for (const part of ["values", "indices", "indptr"]) X[part] = [...X[part]];
    while (draws.chance(0.5)) {
      const part = oneOf(draws, Object.keys(X));
      const bad = oneOf(draws, [-1, 0, 1, 1.5, cols, 2 ** 31, 2 ** 32, Number.NaN, Infinity, null, "1"]);
      if (!Array.isArray(X[part])) X[part] = bad;
      else
        X[part].splice(below(draws, X[part].length), +draws.chance(0.9), ...(draws.chance(0.9) ? [bad] : []));
    }
    for (const part of ["indices", "indptr"]) {
      const Kind = oneOf(draws, [Array, Int32Array, Uint32Array, Int16Array, Float64Array]);
      // A view into a larger buffer, whose first word is no column.
      if (Kind !== Array) X[part] = Kind.from([-1, ...X[part]]).subarray(1);
    }
    const { values, indices, indptr } = X;
    const isSound =
      X.rows === y.length &&
      Number.isInteger(X.cols) &&
      X.cols > 0 &&
      X.cols <= 2 ** 24 &&
      values.every(Number.isFinite) &&
      indices.length === values.length &&
      indices.every((index) => Number.isInteger(index) && index >= 0 && index < X.cols) &&
      indptr.length === X.rows + 1 &&
      indptr.every((start, row) =>
        row ? Number.isInteger(start) && start >= indptr[row - 1] : start === 0,
      ) &&
      indptr.at(-1) === values.length;
    const options = oneOf(draws, [{}, { l1Ratio: 1 }, { solver: "sgd", epochs: 3 }]);
    const model = unlessRefused(/^[Xy]\b.*expected/, () => train(X, y, options));
    expect(Boolean(model)).toBe(isSound);
    if (!model) return false;
    const dense = toDense(X);
    expectClose([...model.predictProba(X).data], model.predictProba(dense).flat(), 1e-6);
    if (!options.solver)
      expect(plain.gap(plain.problemOf(dense, y, options), plain.modelOf(model))).toBeLessThan(1e-6);
    return true;
  }));

it("fits records as their saved encoding says, or names the cell", () =>
  fuzz((draws) => {
    const makers = [
      () => draws.normal(),
      () => below(draws, 4),
      () => ` ${below(draws, 50) / 4}`,
      () => draws.chance(0.5),
      () => oneOf(draws, [...NAMES, "a ", "é"]),
      () => `level ${below(draws, 90)}`,
    ];
    const stray = () => oneOf(draws, ["word", "1,200", true, 7n, Infinity, 1e200, {}, [1], Symbol.iterator]);
    const columns = [...NAMES, "", "0"]
      .filter(() => draws.chance(0.6))
      .map((name) => ({ name, make: oneOf(draws, makers), gaps: oneOf(draws, [0, 0, 0.2, 0.9]) }));
    const cellOf = ({ make, gaps }) =>
      draws.chance(0.003) ? stray() : draws.chance(gaps) ? oneOf(draws, [null, undefined, ""]) : make();
    const X = times(2 + below(draws, 150), () =>
      Object.fromEntries(columns.filter(() => draws.chance(0.99)).map((one) => [one.name, cellOf(one)])),
    );
    const y = alternate(X.length);
    const options = { C: oneOf(draws, [1, 1, Infinity]), fitIntercept: draws.chance(0.8) };
    const categorical = columns.filter(() => draws.chance(0.1)).map(({ name }) => name);
    const model = unlessRefused(
      /^(X, row \d+, column ".*": expected|X: expected (a|at least one) column|categorical: expected)/,
      () => train(X, y, { ...options, categorical }),
    );
    if (!model) return false;
    const saved = JSON.parse(JSON.stringify(model));
    const accounted = [...model.columnNames, ...model.report.leftOut.map(({ column }) => column)];
    expect(new Set(accounted)).toEqual(new Set(X.flatMap(Object.keys)));
    const plainX = X.map((record) =>
      Object.fromEntries(Object.entries(record).map(([name, cell]) => [name, cell === 7n ? 7 : cell])),
    );
    expectPredictions(LogisticRegression.fromJSON(saved).predictProba(X), saved, plainX);
    if (options.C === Infinity) return true;
    const features = plainX.map((record) => featuresOf(record, saved));
    expect(plain.gap(plain.problemOf(features, y, options), plain.modelOf(model))).toBeLessThan(1e-6);
    return true;
  }));

/** The rows of LIBSVM text, or the number of its first bad line. */
function parseLibsvm(text) {
  const rows = [];
  for (const [index, line] of text.split("\n").entries()) {
    const [label, ...words] = line
      .split("#")[0]
      .trim()
      .split(/[ \t]+/);
    if (label === "") continue;
    const entries = words
      .filter((word) => !word.startsWith("qid:"))
      .map((word) => /^(\d+):([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)$/i.exec(word)?.slice(1).map(Number));
    const isEntry = (entry) => entry && entry[0] <= 2 ** 24 && Number.isFinite(entry[1]);
    if (/[:,]/.test(label) || !entries.every(isEntry)) return index + 1;
    rows.push({ label, entries });
  }
  return rows;
}

it("reads LIBSVM text as a plain parser does, or names the line", () =>
  fuzz(async (draws) => {
    const value = () =>
      oneOf(draws, [below(draws, 10), draws.normal(), draws.normal().toFixed(3), draws.normal() * 1e-30]);
    const entry = () => ` ${below(draws, 10 ** below(draws, 7))}:${value()}`;
    const line = () => oneOf(draws, ["1", "-1", "+1", ...NAMES]) + times(below(draws, 6), entry).join("");
    let text = times(1 + below(draws, 6), line).join("\n");
    const marks = [..." \t\n:#.,-+e0é\0", "", "qid:", "e999", "0x", "NaN", "2000000000", "9".repeat(400)];
    while (draws.chance(0.6)) {
      const at = below(draws, text.length);
      text = text.slice(0, at) + oneOf(draws, marks) + text.slice(at + below(draws, 3));
    }
    const read = async () => {
      const input = { source: { name: "file" }, blocks: [new TextEncoder().encode(`${text}\n`)] };
      const rows = [];
      for await (const { labels, features } of readLibsvmBatches(input, {
        needsLabels: true,
        firstIndex: 0,
      })) {
        const { values, indices, indptr } = features;
        for (const [row, code] of labels.codes.entries()) {
          const entryAt = (offset) => [indices[indptr[row] + offset], values[indptr[row] + offset]];
          rows.push({ label: labels.words[code], entries: times(indptr[row + 1] - indptr[row], entryAt) });
        }
      }
      return rows;
    };
    const expected = parseLibsvm(text);
    if (Array.isArray(expected)) expect(await read()).toEqual(expected);
    else await expect(read()).rejects.toThrow(`file, line ${expected}: expected`);
    return Array.isArray(expected);
  }));
