import { longestRow, type Rows } from "../data/rows.ts";

const BLOCK_ROWS = 64;

/** Reads rows in order, dense or sparse alike: entry i of the current one is `values[start + i]`, in column `columns[i]`. */
export class RowReader {
  readonly values: ArrayLike<number>;
  readonly columns: Int32Array;
  start = 0;
  count = 0;
  readonly #rows: Rows;

  constructor(rows: Rows) {
    this.#rows = rows;
    this.columns = new Int32Array(longestRow(rows)).map((_, column) => column);
    if (rows.isSparse) this.values = rows.values;
    else {
      this.count = rows.columnCount;
      this.values = new Float64Array(BLOCK_ROWS * this.count);
    }
  }

  /** Needs every row in turn, from the first. */
  read(row: number): void {
    const rows = this.#rows;
    if (rows.isSparse) {
      this.start = rows.starts[row];
      this.count = rows.starts[row + 1] - this.start;
      for (let entry = 0; entry < this.count; entry++) this.columns[entry] = rows.indices[this.start + entry];
      return;
    }
    this.start = (row % BLOCK_ROWS) * this.count;
    if (this.start === 0)
      rows.copyRows(row, Math.min(BLOCK_ROWS, rows.rowCount - row), this.values as Float64Array, 0);
  }

  valueIn(column: number): number {
    if (!this.#rows.isSparse) return this.values[this.start + column];
    let sum = 0;
    for (let entry = 0; entry < this.count; entry++)
      if (this.columns[entry] === column) sum += this.values[this.start + entry];
    return sum;
  }

  /** The row times the vector that begins at `vector[at]`. */
  dot(vector: Float64Array, at: number): number {
    const { values, columns, start, count } = this;
    let sum = 0;
    for (let entry = 0; entry < count; entry++) sum += values[start + entry] * vector[at + columns[entry]];
    return sum;
  }

  addTo(vector: Float64Array, at: number, factor: number): void {
    const { values, columns, start, count } = this;
    for (let entry = 0; entry < count; entry++) vector[at + columns[entry]] += factor * values[start + entry];
  }
}
