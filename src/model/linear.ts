// All that predicting needs of a model, and how it is read from the saved form. Both `fromJSON` and `loadModel`
// build on it, so it must stay free of the kernel, and small. docs/model-format.md describes the form.

import {
  checkBetween,
  checkBoolean,
  checkInteger,
  checkList,
  checkNames,
  checkNumber,
  checkRecord,
  isRecord,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { at, inputError } from "../data/errors.ts";
import { checkTwoClasses, type Label, MAX_CLASSES } from "../data/labels.ts";
import type { OffsetOptions } from "../data/outcomes.ts";
import type { Applied } from "../features/encode.ts";
import { checkSome, readApplied } from "../features/saved.ts";
import { type Term, widthOf } from "../features/terms.ts";
import { outputCount } from "../kernel/shape.ts";
import { checkNumbers, MAX_COEFFICIENTS } from "./coefficients.ts";
import { readVector, type SavedVector } from "./saved-vector.ts";

export const FORMAT = "logit-wasm";
export const VERSION = 2;

export interface Linear<L extends Label = Label> {
  readonly classes: L[];
  readonly columnCount: number;
  /** For each output, its weights and then its intercept. */
  readonly weights: Float64Array;
  /** The mean training row, where a fit measured it. */
  readonly means?: () => Float64Array;
  readonly encoding?: Applied;
  /** Whether it was trained with offsets, so that its scores mean nothing without them. */
  readonly needsOffset: boolean;
}

type Fields = Record<string, unknown>;

/** `readRest` makes the result. What it throws is reported as damage too. */
export function readSaved<Model>(
  json: unknown,
  readRest: (linear: Linear, options: Fields, saved: Fields) => Model,
): Model {
  const saved = typeof json === "string" ? parse(json) : json;
  if (!isRecord(saved)) throw wrongKind("saved model", "JSON text or an object", saved);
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
    const options = checkRecord("options", saved.options);
    return readRest(readLinear(saved, options), options, saved);
  } catch (cause) {
    const Kind = cause instanceof RangeError ? RangeError : TypeError;
    throw inputError(Kind, {}, `saved model is damaged: ${(cause as Error).message}`, { cause });
  }
}

function parse(text: string): unknown {
  try {
    // trim also takes off a byte-order mark.
    return JSON.parse(text.trim());
  } catch (cause) {
    throw wrongKind("saved model", "JSON", text, { advice: (cause as Error).message });
  }
}

function readLinear(saved: Fields, options: Fields): Linear {
  const classes = readClasses(saved.classes, options.positive as Label | undefined);
  const outputs = outputCount(classes.length);
  const rows = checkList("coef", saved.coef, outputs, ` for ${classes.length} classes`);
  // Checked before anything is allocated, as a row with few entries only claims its length.
  const columnCount = checkInteger(
    "coef, its columns",
    (rows[0] as SavedVector | null)?.length,
    1,
    Math.floor(MAX_COEFFICIENTS / outputs),
  );
  const weights = new Float64Array(outputs * (columnCount + 1));
  checkNumbers("intercept", saved.intercept, outputs).forEach((intercept, row) => {
    weights.set(readVector(at("coef", { row }), rows[row], columnCount), row * (columnCount + 1));
    weights[row * (columnCount + 1) + columnCount] = intercept;
  });
  const encoding =
    saved.encoding === undefined
      ? checkColumnNames("columnNames", saved.columnNames, columnCount)
      : {
          ...readApplied("encoding", saved.encoding),
          strict: checkBoolean("strict", options.strict ?? false),
        };
  const featureCount = encoding?.terms.reduce((count, term) => count + widthOf(term), 0) ?? columnCount;
  if (featureCount !== columnCount)
    throw outOfRange("encoding", `${columnCount} features, one per coefficient`, featureCount);
  const needsOffset = checkBoolean("needsOffset", saved.needsOffset ?? false);
  if (needsOffset) checkTwoClasses("needsOffset", classes.length);
  const means = saved.means === undefined ? undefined : readVector("means", saved.means, columnCount);
  return { classes, columnCount, weights, means: means && (() => means), encoding, needsOffset };
}

function readClasses(value: unknown, positive: Label | undefined): Label[] {
  const classes = checkSome("classes", value, 2, MAX_CLASSES, (path, label): Label => {
    if (typeof label === "string" || typeof label === "boolean") return label;
    return checkNumber(path, label, "a number, string or boolean label", Number.isFinite) + 0;
  });
  // A positive label comes last, wherever it sorts.
  const isSound = (label: Label, code: number): boolean =>
    typeof label === typeof classes[0] &&
    (positive === undefined
      ? code === 0 || classes[code - 1] < label
      : code < 2 && (label === positive) === (code === 1));
  if (!classes.every(isSound))
    throw inputError(
      RangeError,
      "classes",
      "expected distinct, sorted labels of one kind, any positive one last",
    );
  return classes;
}

/** The encoding of columns that have these names and hold plain numbers. */
export function checkColumnNames(argument: string, value: unknown, columnCount: number): Applied | undefined {
  if (value === undefined) return undefined;
  const names = checkNames(argument, checkList(argument, value, columnCount, ", one per column"));
  return { terms: names.map((column): Term => ({ kind: "number", column })), refusesUnseen: false };
}

export function checkShare(name: string, value: unknown): number {
  return checkBetween(name, value, 0, 1);
}

export function checkOffsetGiven(needsOffset: boolean | undefined, { offset }: OffsetOptions): void {
  if (needsOffset && offset === undefined)
    throw inputError(TypeError, "offset", "expected each row's known log odds, as in training", {
      code: "needs-offset",
      advice: "For rows that have none, pass offset: 0",
    });
}
