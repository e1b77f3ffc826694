// Encoded columns, laid side by side as dense or sparse rows.

import type { Argument } from "../data/errors.ts";
import { DenseRows, type FloatArray } from "../data/matrix.ts";
import type { Rows } from "../data/rows.ts";
import { SparseRows } from "../data/sparse.ts";

/** One entry of every row: a number, or else an indicator at an offset from `feature`, of which −1 is none. */
export interface Slot {
  feature: number;
  numbers?: Float64Array;
  offsets?: Int32Array;
}

/** Small enough that a block of rows stays in cache while its columns are written. */
const BLOCK_ROWS = 64;

/** The form depends on the encoding alone, so all chunks of a stream share it. */
export function rowsOf(argument: Argument, slots: Slot[], rows: number, cols: number): Rows {
  if (cols <= 32 + 3 * slots.length) return new SlotRows(argument, slots, rows, cols);
  const values = new Float64Array(rows * slots.length);
  const indices = new Int32Array(values.length);
  writeSlots(slots, 0, rows, { values, indices, at: 0, width: slots.length });
  const indptr = new Uint32Array(rows + 1).map((_, row) => row * slots.length);
  return new SparseRows(argument, { values, indices, indptr, rows, cols });
}

/** Writes its rows only where the kernel wants them. */
class SlotRows extends DenseRows {
  declare readonly rowCount: number;
  declare readonly isFloat32: boolean;
  readonly #slots: Slot[];

  constructor(argument: Argument, slots: Slot[], rowCount: number, columnCount: number) {
    super(argument, [], columnCount);
    this.#slots = slots;
    this.rowCount = rowCount;
    this.isFloat32 = false;
  }

  override copyRows(firstRow: number, count: number, values: FloatArray, at: number): void {
    const width = this.columnCount;
    values.fill(0, at, at + count * width);
    writeSlots(this.#slots, firstRow, count, { values, indices: undefined, at, width });
  }

  /** Encoding has checked every cell. */
  override checkCells(): void {}
}

interface Target {
  values: FloatArray;
  /** For sparse rows, which have one entry for each slot. */
  indices: Int32Array | undefined;
  at: number;
  width: number;
}

function writeSlots(
  slots: Slot[],
  firstRow: number,
  count: number,
  { values, indices, at, width }: Target,
): void {
  for (let first = firstRow; first < firstRow + count; first += BLOCK_ROWS) {
    const end = Math.min(first + BLOCK_ROWS, firstRow + count);
    for (let place = 0; place < slots.length; place++) {
      const { feature, numbers, offsets } = slots[place];
      for (let row = first, start = at + (first - firstRow) * width; row < end; row++, start += width) {
        const offset = offsets ? offsets[row] : 0;
        const column = offset < 0 ? feature : feature + offset;
        const entry = start + (indices ? place : column);
        values[entry] = numbers ? numbers[row] : offset < 0 ? 0 : 1;
        if (indices) indices[entry] = column;
      }
    }
  }
}
