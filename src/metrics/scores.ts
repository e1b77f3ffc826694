// Reads scores or probabilities, and works out which class each column belongs to.

import { badNumber, checkList, isList, type NumberArray, outOfRange, wrongKind } from "../data/checks.ts";
import { at, inputError } from "../data/errors.ts";
import type { Foreign } from "../data/foreign.ts";
import { type Label, listLabels } from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import type { FlatMatrix, RowMatrix } from "../data/matrix.ts";
import { findOutside, toNumbers } from "../data/numbers.ts";
import { readMatrix } from "../data/rows.ts";
import { asTensor } from "../data/tensors.ts";
import { type ClassOptions, checkSameKind, type Truth } from "./inputs.ts";

/** One column for each class, or one number a row for the positive class. */
export type Scores = RowMatrix | FlatMatrix | readonly number[] | NumberArray | Foreign;

export interface ScoreOptions extends ClassOptions {
  /** The class to measure against all the others. By default, the second of two. */
  positive?: Label;
}

/** Row-major. A vector is one column. */
export interface ScoreTable {
  values: Float64Array;
  columnCount: number;
}

/** Checks the shape against the classes, and that scores are finite and probabilities within [0, 1]. */
export function readScores(argument: "scores" | "probabilities", given: Scores, truth: Truth): ScoreTable {
  const scores: unknown = asTensor(given)?.shape.length === 1 ? readList(argument, given) : given;
  const rowCount = truth.codes.length;
  const isVector = isList(scores) && !isList(scores[0]) && !asTensor(scores[0]);
  const table = isVector
    ? { values: asNumbers(checkList(argument, scores, rowCount)), columnCount: 1 }
    : readColumns(argument, scores, rowCount);
  const { columnCount } = table;
  if (columnCount !== 1 && columnCount !== truth.classes.length) {
    throw classMismatch(argument, columnCount, truth);
  }
  const [least, most, expected] =
    argument === "scores"
      ? [-Number.MAX_VALUE, Number.MAX_VALUE, "a finite number"]
      : [0, 1, "a number from 0 to 1"];
  let { values } = table;
  let index = findOutside(values, least, most);
  const { weights } = truth;
  // A row of weight 0 is no row, and cross-validation gives it NaN.
  if (index >= 0 && weights) {
    values = values.map((value, at) => (weights[Math.floor(at / columnCount)] === 0 ? 0 : value));
    index = findOutside(values, least, most);
  }
  if (index < 0) return { values, columnCount };
  const row = Math.floor(index / columnCount);
  const place = at(argument, isVector ? { row } : { row, column: index % columnCount });
  const value = (isVector ? (scores as ArrayLike<unknown>) : values)[index];
  if (!Number.isNaN(value)) throw badNumber(place, expected, value);
  throw outOfRange(place, expected, value, {
    advice: "To leave out rows that no fold held out, give them a sampleWeight of 0",
  });
}

/** The positive class's code. It is −1 where a vector scores a class that the rows happen to lack. */
export function positiveCode(truth: Truth, { columnCount }: ScoreTable, options: ScoreOptions): number {
  const { classes } = truth;
  if (options.positive === undefined) {
    if (classes.length === 2) return 1;
    throw inputError(
      TypeError,
      "positive",
      `expected a label, needed unless there are two classes (found ${listLabels(classes)}), got undefined`,
    );
  }
  const code = classes.indexOf(checkSameKind("positive", options.positive, classes));
  if (code >= 0 || (classes.length === 1 && columnCount === 1 && !options.classes)) return code;
  throw outOfRange("positive", `one of ${listLabels(classes)}`, options.positive);
}

export function classMismatch(argument: string, columnCount: number, { classes }: Truth): RangeError {
  const got = columnCount === 1 ? "a vector, which is for two classes" : `${columnCount} columns`;
  const hint =
    Math.max(columnCount, 2) > classes.length
      ? "; if yTrue lacks a class, pass { classes: model.classes }"
      : "";
  return inputError(
    RangeError,
    argument,
    `expected one column for each class (${listLabels(classes)}), got ${got}${hint}`,
  );
}

function asNumbers(list: ArrayLike<unknown>): Float64Array {
  return list instanceof Float64Array ? list : toNumbers(list);
}

function readColumns(argument: string, matrix: unknown, rowCount: number): ScoreTable {
  const rows = readMatrix(argument, matrix);
  if (rows.isSparse) throw wrongKind(argument, "a dense matrix or a vector", matrix);
  const { flat, columnCount } = rows;
  if (rows.rowCount !== rowCount) throw outOfRange(argument, `${rowCount} rows, as in yTrue`, rows.rowCount);
  if (flat) return { values: asNumbers(flat), columnCount };
  const values = new Float64Array(rowCount * columnCount);
  rows.copyRows(0, rowCount, values, 0);
  return { values, columnCount };
}
