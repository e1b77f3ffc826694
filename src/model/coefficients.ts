// Coefficients as users see them, and as the one flat array that the solvers use:
// for each output, its weights and then its intercept.

import { badNumber, checkKeys, checkList, isList } from "../data/checks.ts";
import { type Argument, at, inputError } from "../data/errors.ts";
import { outputCount } from "../kernel/shape.ts";

export const MAX_COEFFICIENTS = 2 ** 25;

export interface Coefficients {
  /** One row for two classes, which may be given on its own; else one for each class. */
  coef: readonly ArrayLike<number>[] | ArrayLike<number>;
  /** One for each row of `coef`. Default zeros. */
  intercept?: ArrayLike<number> | number;
}

export interface CoefficientArrays {
  coef: number[][];
  intercept: number[];
}

/** Returns a copy in full form. */
export function checkCoefficients(argument: string, value: unknown): CoefficientArrays {
  checkKeys(argument, value, ["coef", "intercept"]);
  const given = value as Coefficients;
  const list = checkList(`${argument}.coef`, given.coef);
  const rows = isList(list[0]) ? list : [list];
  const coef = Array.from(rows, (row, index) =>
    checkNumbers(at(`${argument}.coef`, { row: index }), row, (rows[0] as number[]).length),
  );
  const { intercept = coef.map(() => 0) } = given;
  return {
    coef,
    intercept: checkNumbers(
      `${argument}.intercept`,
      typeof intercept === "number" ? [intercept] : intercept,
      coef.length,
    ),
  };
}

export function checkNumbers(argument: Argument, value: unknown, length: number): number[] {
  return Array.from(checkList(argument, value, length, ""), (entry, index) => {
    if (!Number.isFinite(entry))
      throw badNumber(at(argument, { part: `entry ${index}` }), "a finite number", entry);
    return entry as number;
  });
}

/** Checks the shape against the data's. */
export function flatten(
  argument: string,
  { coef, intercept }: CoefficientArrays,
  classCount: number,
  columnCount: number,
): Float64Array {
  const rows = outputCount(classCount);
  if (coef.length !== rows || coef[0].length !== columnCount) {
    throw inputError(
      RangeError,
      argument,
      `expected ${rows} × ${columnCount} coefficients for ${classCount} classes and ${columnCount} columns, got ${coef.length} × ${coef[0].length}`,
    );
  }
  const flat = new Float64Array(rows * (columnCount + 1));
  for (const [output, row] of coef.entries()) {
    flat.set(row, output * (columnCount + 1));
    flat[output * (columnCount + 1) + columnCount] = intercept[output];
  }
  return flat;
}

export function unflatten(flat: Float64Array, columnCount: number): CoefficientArrays {
  const arrays: CoefficientArrays = { coef: [], intercept: [] };
  for (let first = 0; first < flat.length; first += columnCount + 1) {
    const row: number[] = [];
    // Adding 0 turns −0, which JSON cannot hold, into 0.
    for (let column = 0; column < columnCount; column++) row.push(flat[first + column] + 0);
    arrays.coef.push(row);
    arrays.intercept.push(flat[first + columnCount] + 0);
  }
  return arrays;
}

/** The weights of these columns, and the intercepts. */
export function selectColumns(
  weights: Float64Array,
  columnCount: number,
  columns: ArrayLike<number>,
): Float64Array {
  const selected = new Float64Array((weights.length / (columnCount + 1)) * (columns.length + 1));
  return selected.map((_, index) => weights[entryOf(index, columnCount, columns)]);
}

/** The reverse, with 0 for the other columns. */
export function spreadColumns(
  selected: Float64Array,
  columnCount: number,
  columns: Uint32Array,
): Float64Array {
  const weights = new Float64Array((selected.length / (columns.length + 1)) * (columnCount + 1));
  for (let index = 0; index < selected.length; index++)
    weights[entryOf(index, columnCount, columns)] = selected[index];
  return weights;
}

function entryOf(index: number, columnCount: number, columns: ArrayLike<number>): number {
  const place = index % (columns.length + 1);
  return (
    ((index - place) / (columns.length + 1)) * (columnCount + 1) +
    (place < columns.length ? columns[place] : columnCount)
  );
}
