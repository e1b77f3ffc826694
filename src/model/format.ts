// The saved form of a model. docs/model-format.md describes it. Every version must stay readable.

import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkList,
  checkNames,
  checkNumber,
  checkRecord,
  describe,
  isList,
  isRecord,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { at, inputError } from "../data/errors.ts";
import { checkLabel, compareLabels, type Label, MAX_CLASSES, putPositiveLast } from "../data/labels.ts";
import { Encoding, type EncodingParts } from "../features/encoding.ts";
import { loadEncoding, saveEncoding } from "../features/saved.ts";
import { outputCount } from "../kernel/shape.ts";
import { checkNumbers, MAX_COEFFICIENTS } from "./coefficients.ts";
import { Fitted, type Report, SCORINGS, type Selection } from "./fitted.ts";
import { checkC, checkOptions, type Options, type Progress } from "./options.ts";
import { checkAmount, readExperience, readOnline, saveOnline } from "./saved-online.ts";
import { readVector, type SavedVector, savedLength, saveVector } from "./saved-vector.ts";
import { checkTwoClasses } from "./weighting.ts";

const FORMAT = "logit-wasm";
const VERSION = 2;
const MAY_BE_INFINITE = ["C", "batchSize", "bounds"];
const STATUSES = ["converged", "iteration-limit", "separable", "stopped"] as const;

export interface SavedModel<L extends Label = Label> {
  format: typeof FORMAT;
  version: number;
  options: Record<string, unknown>;
  classes: L[];
  columnNames?: string[];
  encoding?: EncodingParts;
  coef: SavedVector[];
  intercept: number[];
  means?: SavedVector;
  needsOffset?: true;
  report: Report;
  online?: Record<string, unknown>;
  selection?: Omit<Selection, "Cs"> & { Cs: (number | "Infinity")[] };
}

export function save<L extends Label>(options: Options, fitted: Fitted<L>): SavedModel<L> {
  // These two belong to the program and the machine, not to the model.
  const { onProgress, threads, ...kept } = options;
  const { classes, report, selection, encoding } = fitted;
  const columns = encoding?.isPlain
    ? { columnNames: encoding.columnNames }
    : { encoding: encoding && saveEncoding(encoding) };
  const rest = toPlain({
    // The code that learns terms cannot be saved, so a restored model keeps the ones that it has.
    options: { ...kept, features: kept.features && true },
    ...columns,
    needsOffset: fitted.needsOffset || undefined,
    report,
    means: fitted.means && saveVector(fitted.means()),
    online: saveOnline(fitted.online(), fitted.weights),
    selection,
  }) as SavedModel<L>;
  const head = { format: FORMAT, version: VERSION, options: rest.options, classes: [...classes] } as const;
  return Object.assign(head, saveWeights(fitted), rest);
}

function saveWeights({ weights, columnCount }: Fitted): Pick<SavedModel, "coef" | "intercept"> {
  const saved: ReturnType<typeof saveWeights> = { coef: [], intercept: [] };
  for (let first = 0; first < weights.length; first += columnCount + 1) {
    saved.coef.push(saveVector(weights.subarray(first, first + columnCount)));
    saved.intercept.push(weights[first + columnCount] + 0);
  }
  return saved;
}

function readWeights(
  saved: { coef?: unknown; intercept?: unknown },
  classCount: number,
): Pick<Fitted, "weights" | "columnCount"> {
  const rows = checkList("coef", saved.coef);
  const outputs = outputCount(classCount);
  if (rows.length !== outputs)
    throw outOfRange("coef, its rows", `${outputs} for ${classCount} classes`, rows.length);
  const columnCount = checkInteger("coef, its columns", savedLength(at("coef", { row: 0 }), rows[0]), 1);
  if (outputs * columnCount > MAX_COEFFICIENTS)
    throw outOfRange("coef", `at most ${MAX_COEFFICIENTS} columns × classes`, outputs * columnCount);
  const weights = new Float64Array(outputs * (columnCount + 1));
  for (const [row, intercept] of checkNumbers("intercept", saved.intercept, outputs).entries()) {
    weights.set(readVector(at("coef", { row }), rows[row], columnCount), row * (columnCount + 1));
    weights[row * (columnCount + 1) + columnCount] = intercept;
  }
  return { weights, columnCount };
}

/** A deep copy that JSON can hold. It has no infinity, so that becomes text. */
function toPlain(value: unknown): unknown {
  if (isList(value)) return Array.from(value, toPlain);
  if (!isRecord(value))
    return value === Infinity || value === -Infinity ? String(value) : value === 0 ? 0 : value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, part]) => (part === undefined ? [] : [[key, toPlain(part)]])),
  );
}

function fromPlain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromPlain);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, fromPlain(part)]));
  return value === "Infinity" || value === "-Infinity" ? Number(value) : value;
}

export function load(json: unknown): { options: Options; fitted: Fitted } {
  const saved = typeof json === "string" ? parse(json) : json;
  if (!isRecord(saved)) throw wrongKind("saved model", "JSON text or a parsed object", saved);
  if (saved.format !== FORMAT) throw wrongKind("saved model, format", `"${FORMAT}"`, saved.format);
  const version = checkInteger("saved model, version", saved.version, 1);
  if (version > VERSION) {
    throw inputError(
      RangeError,
      "saved model",
      `format version ${version} is newer than this release reads (${VERSION}); upgrade logit-wasm`,
    );
  }
  try {
    const given = Object.entries(checkRecord("options", saved.options)).filter(
      ([name]) => name !== "features",
    );
    const options = checkOptions(
      Object.fromEntries(
        given.map(([name, value]) => [name, MAY_BE_INFINITE.includes(name) ? fromPlain(value) : value]),
      ),
    );
    const classes = readClasses(saved.classes, options.positive);
    const { weights, columnCount } = readWeights(saved, classes.length);
    const size = { classCount: classes.length, width: columnCount + 1 };
    const online =
      saved.online !== undefined
        ? readOnline(saved.online, size)
        : saved.experience !== undefined
          ? readExperience(saved.experience, size)
          : undefined;
    const encoding =
      saved.encoding === undefined
        ? checkColumnNames("columnNames", saved.columnNames, columnCount)
        : loadEncoding(saved.encoding, columnCount, options.strict);
    if (checkBoolean("options.features", checkRecord("options", saved.options).features ?? false))
      options.features = encoding && saveEncoding(encoding);
    const needsOffset = checkBoolean("needsOffset", saved.needsOffset ?? false);
    if (needsOffset) checkTwoClasses("needsOffset", classes.length);
    const means = saved.means === undefined ? undefined : readVector("means", saved.means, columnCount);
    const fitted = new Fitted({
      classes,
      weights,
      report: readReport(saved.report),
      online,
      means: means && (() => means),
      encoding,
      needsOffset,
    });
    if (saved.selection !== undefined) fitted.selection = readSelection(saved.selection);
    return { options, fitted };
  } catch (cause) {
    const Kind = cause instanceof RangeError ? RangeError : TypeError;
    const problem = `saved model is damaged: ${(cause as Error).message}`;
    throw Object.assign(inputError(Kind, {}, problem), { cause });
  }
}

/** The encoding of columns that have these names and hold plain numbers. */
export function checkColumnNames(
  argument: string,
  value: unknown,
  columnCount: number,
): Encoding | undefined {
  if (value === undefined) return undefined;
  const names = checkNames(argument, value);
  if (names.length !== columnCount)
    throw outOfRange(argument, `${columnCount} distinct strings, one per column`, value);
  return Encoding.plain(names);
}

function parse(text: string): unknown {
  try {
    // trim also takes off a byte-order mark.
    return JSON.parse(text.trim());
  } catch (cause) {
    throw inputError(
      TypeError,
      "saved model",
      `expected JSON, got ${describe(text)} (${(cause as Error).message})`,
    );
  }
}

/** Firth's penalty can take an objective below 0. */
function finite(name: string, value: unknown): number {
  return checkNumber(name, value, "a finite number", Number.isFinite);
}

function readClasses(value: unknown, positive: Label | undefined): Label[] {
  const classes = Array.from(checkList("classes", value), (label, index) =>
    checkLabel(`classes, entry ${index}`, label),
  );
  if (classes.length < 2 || classes.length > MAX_CLASSES)
    throw outOfRange("classes", `from 2 to ${MAX_CLASSES}`, classes.length);
  const expected = putPositiveLast([...new Set(classes)].sort(compareLabels), positive);
  if (!classes.every((label, code) => typeof label === typeof classes[0] && label === expected[code]))
    throw inputError(RangeError, "classes", "expected distinct, sorted labels of one kind");
  return classes;
}

function readReport(value: unknown): Report {
  const report = checkRecord("report", value);
  const readProgress = (entry: unknown, index: number): Progress => {
    const name = `report.history, entry ${index}`;
    const { iteration, loss, errorRate } = checkRecord(name, entry);
    return {
      iteration: checkAmount(name, iteration),
      loss: finite(name, loss),
      errorRate: checkAmount(name, errorRate),
    };
  };
  return {
    status: checkChoice("report.status", report.status, STATUSES),
    iterations: checkInteger("report.iterations", report.iterations, 0),
    passes: checkInteger("report.passes", report.passes, 0),
    objective: finite("report.objective", report.objective),
    history: Array.from(checkList("report.history", report.history), readProgress),
  };
}

function readSelection(value: unknown): Selection {
  const selection = checkRecord("selection", value);
  const Cs = Array.from(checkList("selection.Cs", selection.Cs), (C) => checkC("selection.Cs", fromPlain(C)));
  const scores = Array.from(checkList("selection.scores", selection.scores), (row) =>
    checkNumbers("selection.scores", row, Cs.length),
  );
  checkInteger("selection.Cs, their count", Cs.length, 1);
  checkInteger("selection.scores, their rows", scores.length, 2);
  return { scoring: checkChoice("selection.scoring", selection.scoring, SCORINGS), Cs, scores };
}
