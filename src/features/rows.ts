// A table's encoded entries, laid out as dense or sparse rows for the kernel.

import { isComplete } from "../data/complete.ts";
import { type Argument, at } from "../data/errors.ts";
import { findColumns, type NamedTable } from "../data/foreign.ts";
import { DenseRows, type FloatArray, MAX_COLUMNS } from "../data/matrix.ts";
import type { Rows } from "../data/rows.ts";
import { SparseRows } from "../data/sparse.ts";
import { TableRows } from "../data/table-rows.ts";
import { Cells } from "./cells.ts";
import { missingKey } from "./encode.ts";
import type { Encoding } from "./encoding.ts";
import { checkEntries, fillSlot, type Slot, startOf } from "./slots.ts";
import type { Term } from "./terms.ts";

/** Small enough that a block of rows stays in cache while its columns are written. */
const BLOCK_ROWS = 64;

/** Whether they are dense depends on the encoding alone, so all chunks of a stream agree. */
export function encodeTable(argument: Argument, table: NamedTable, encoding: Encoding): Rows {
  const cells = cellsOf(argument, table, encoding);
  const isAsStored = (term: Term): boolean =>
    term.kind === "number" && !term.filled && isComplete(cells(term.column).column);
  if (encoding.terms.every(isAsStored)) return new TableRows(argument, table, encoding.columnNames);
  const [rows, cols] = [table.rowCount, encoding.featureCount];
  const slots = encoding.terms.map((term) => fillSlot(term, encoding, cells, rows));
  const width = slots.reduce((sum, slot) => sum + slot.width, 0);
  if (cols <= Math.min(32 + 3 * width, MAX_COLUMNS) && !slots.some(({ starts }) => starts))
    return new SlotRows(argument, slots, rows, encoding);
  const size = checkEntries(slots.reduce((sum, slot) => sum + startOf(slot, rows), 0));
  const indptr = new Uint32Array(rows + 1);
  for (const slot of slots) for (let row = 1; row <= rows; row++) indptr[row] += startOf(slot, row);
  const [values, indices, ends] = [new Float64Array(size), new Int32Array(size), indptr.slice()];
  for (let first = 0; first < rows; first += BLOCK_ROWS)
    for (const [index, slot] of slots.entries())
      appendSparse(
        slot,
        encoding.starts[index],
        first,
        Math.min(first + BLOCK_ROWS, rows),
        values,
        indices,
        ends,
      );
  return new SparseRows(argument, { values, indices, indptr, rows, cols });
}

/** The table's cells for each column of the encoding. */
function cellsOf(argument: Argument, table: NamedTable, encoding: Encoding): (column: string) => Cells {
  const { columnNames, columnTerms } = encoding;
  const found = findColumns(argument, table.names, columnNames);
  const places = new Map(columnNames.map((name, index) => [name, found[index]]));
  for (const { column, optional } of table.leadingCounts ? columnTerms : []) {
    const row = table.leadingCounts?.[places.get(column) as number] as number;
    if (row < table.rowCount && !optional)
      throw missingKey(at(argument, { row, ...table.place?.(row) }), column);
  }
  return (name) => new Cells(argument, table, name, places.get(name) as number);
}

/** Where there is no entry it writes a 0, so that a column keeps its one entry a row, and can be centred. */
function appendSparse(
  slot: Slot,
  feature: number,
  firstRow: number,
  endRow: number,
  values: Float64Array,
  indices: Int32Array,
  ends: Uint32Array,
): void {
  const { numbers, offsets } = slot;
  for (let row = firstRow, entry = startOf(slot, row); row < endRow; row++) {
    let out = ends[row];
    for (let place = 0, end = startOf(slot, row + 1); entry < end; entry++, place++, out++) {
      const offset = offsets ? offsets[entry] : place;
      indices[out] = offset < 0 ? feature : feature + offset;
      values[out] = offset < 0 ? 0 : numbers ? numbers[entry] : 1;
    }
    ends[row] = out;
  }
}

/** Writes its rows only where the kernel wants them. */
class SlotRows extends DenseRows {
  declare readonly rowCount: number;
  declare readonly isFloat32: boolean;
  readonly #slots: Slot[];
  readonly #starts: number[];

  constructor(argument: Argument, slots: Slot[], rowCount: number, { featureCount, starts }: Encoding) {
    super(argument, [], featureCount);
    this.#starts = starts;
    this.#slots = slots;
    this.rowCount = rowCount;
    this.isFloat32 = false;
  }

  override copyRows(firstRow: number, count: number, values: FloatArray, at: number): void {
    const stride = this.columnCount;
    values.fill(0, at, at + count * stride);
    for (let first = firstRow; first < firstRow + count; first += BLOCK_ROWS) {
      const end = Math.min(first + BLOCK_ROWS, firstRow + count);
      for (let index = 0; index < this.#slots.length; index++) {
        const { width, numbers, offsets } = this.#slots[index];
        let start = at + (first - firstRow) * stride + this.#starts[index];
        for (let entry = first * width; entry < end * width; start += stride) {
          for (let place = 0; place < width; place++, entry++) {
            const offset = offsets ? offsets[entry] : place;
            if (offset >= 0) values[start + offset] = numbers ? numbers[entry] : 1;
          }
        }
      }
    }
  }

  /** Encoding has checked every cell. */
  override checkCells(): void {}
}
