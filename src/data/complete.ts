// Finds the columns that can be fitted as they are stored, at the speed of memory.

import { type TypedArray, typeName } from "./checks.ts";
import type { Column, Table } from "./foreign.ts";
import { type FloatArray, MAX_MAGNITUDE } from "./matrix.ts";

/** Whether the column's buffers hold a usable number for every row. The column remembers the answer. */
export function isComplete(column: Column): boolean {
  column.isComplete ??= column.buffers?.every(isAllUsable) ?? false;
  return column.isComplete;
}

/** Marks the columns complete without a look, which would take a quarter of the fit, if all are stored as numbers. */
export function trustNumbers(table: Table): Column[] {
  const columns = Array.from({ length: table.columnCount }, (_, index) => table.column(index));
  if (!columns.every(({ buffers }) => buffers)) return [];
  for (const column of columns) column.isComplete = true;
  return columns;
}

function isAllUsable(buffer: TypedArray): boolean {
  return !typeName(buffer).startsWith("Float") || sumOfSquares(buffer as FloatArray) <= MAX_MAGNITUDE ** 2;
}

// One NaN or huge number shows in the total.
function sumOfSquares(numbers: FloatArray): number {
  const quarter = numbers.length >> 2;
  let sum = 0;
  for (let at = 0; at < quarter; at++) {
    const a = numbers[at];
    const b = numbers[at + quarter];
    const c = numbers[at + 2 * quarter];
    const d = numbers[at + 3 * quarter];
    sum += a * a + b * b + (c * c + d * d);
  }
  return sum + sumOfRest(numbers, 4 * quarter);
}

// Apart, since a loop that has not yet run would throw the compiled one above away.
function sumOfRest(numbers: FloatArray, first: number): number {
  let sum = 0;
  for (let at = first; at < numbers.length; at++) sum += numbers[at] * numbers[at];
  return sum;
}
