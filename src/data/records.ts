// An array of records as a table. Each record is visited once, and its cells are sorted into columns.

import { isRecord, typeName, wrongKind } from "./checks.ts";
import { type Argument, at, inputError } from "./errors.ts";
import type { NamedTable } from "./foreign.ts";
import { MAX_COLUMNS } from "./matrix.ts";
import { asTensor } from "./tensors.ts";

interface Store {
  /** NaN where the cell is missing or is not a number. */
  numbers: Float64Array | undefined;
  /** The cells that are neither. */
  others: unknown[] | undefined;
  listedCount: number;
  leadingCount: number;
}

export function isRecords(value: unknown): value is readonly unknown[] {
  return Array.isArray(value) && isRecord(value[0]) && !asTensor(value[0]);
}

/** The columns are the `expected` ones, even if no record has them, and then any others in the order first met. */
export function recordsTable(
  argument: Argument,
  records: readonly unknown[],
  expected: readonly string[],
  takesOthers: boolean,
): NamedTable {
  const rowCount = records.length;
  const recordAt = (row: number): Record<string, unknown> => {
    const record = records[row];
    if (!isRecord(record)) throw wrongKind(at(argument, { row }), "a record, like row 0", record);
    return record;
  };
  // An array that was sized but never filled is refused before columns of its size are made.
  recordAt(rowCount - 1);
  const stores = new Map<string, Store>();
  const addStore = (name: string): Store => {
    const store = { numbers: undefined, others: undefined, listedCount: 0, leadingCount: 0 };
    stores.set(name, store);
    return store;
  };
  expected.forEach(addStore);
  // Records mostly list their keys in one order, which saves looking each one up.
  const lastKeys: string[] = [];
  const lastStores: (Store | undefined)[] = [];
  for (let row = 0; row < rowCount; row++) {
    const record = recordAt(row);
    let position = 0;
    for (const key in record) {
      if (lastKeys[position] !== key) {
        lastKeys[position] = key;
        lastStores[position] = stores.get(key) ?? (takesOthers ? addStore(key) : undefined);
        if (takesOthers) checkWidth(argument, rowCount, stores.size, lastKeys.length);
      }
      const store = lastStores[position++];
      if (!store) continue;
      const cell = record[key];
      if (typeof cell === "number") {
        store.numbers ??= new Float64Array(rowCount).fill(Number.NaN);
        store.numbers[row] = cell;
      } else if (cell !== null && cell !== undefined) {
        store.others ??= new Array<unknown>(rowCount);
        store.others[row] = cell;
      }
      if (store.listedCount++ === row) store.leadingCount++;
    }
    // A Map or a promise must not pass for a record whose cells are all missing.
    if (position === 0 && typeName(record) !== "Object")
      throw wrongKind(at(argument, { row }), "a plain object", record);
  }
  const columns = [...stores.values()];
  return {
    rowCount,
    columnCount: columns.length,
    names: [...stores.keys()],
    listedCounts: columns.map(({ listedCount }) => listedCount),
    leadingCounts: columns.map(({ leadingCount }) => leadingCount),
    column(index) {
      const { numbers, others } = columns[index];
      return {
        at: (row) => others?.[row] ?? (numbers && !Number.isNaN(numbers[row]) ? numbers[row] : null),
        buffers: numbers && !others ? [numbers] : undefined,
      };
    },
  };
}

/** Records with keys of their own, such as word counts, would fill a table far larger than they are. */
function checkWidth(argument: Argument, rowCount: number, columnCount: number, mostKeys: number): void {
  if (columnCount > MAX_COLUMNS)
    throw inputError(RangeError, argument, `expected at most ${MAX_COLUMNS} columns, got more`);
  if (columnCount > 16 * mostKeys && columnCount * rowCount > 2 ** 24) {
    throw inputError(
      RangeError,
      argument,
      `expected records that share their keys, got over ${columnCount - 1} keys with at most ${mostKeys} in a record`,
      { advice: "A key that is left out is a missing value, not 0: pass counts as sparse rows" },
    );
  }
}
