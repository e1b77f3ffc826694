// The part of ml-matrix's Matrix that programs use on a classifier's weights. ml-matrix takes it for one of its own.
// No member is a #private one, which a proxy, such as Vue's reactive state, could not reach.

import { checkChoice, checkNumber, outOfRange } from "../data/checks.ts";
import type { MlMatrix } from "../data/foreign.ts";

type Operand = number | MlMatrix | number[][];

export class WeightMatrix {
  readonly data: Float64Array[];
  readonly rows: number;
  readonly columns: number;

  constructor(data: readonly ArrayLike<number>[]) {
    this.data = data.map((row) => Float64Array.from(row));
    this.rows = data.length;
    this.columns = data[0].length;
  }

  /** What `Matrix.isMatrix` looks for. */
  get klass(): string {
    return "Matrix";
  }

  get size(): number {
    return this.rows * this.columns;
  }

  get(row: number, column: number): number {
    return this.data[row][column];
  }

  set(row: number, column: number, value: number): this {
    this.data[row][column] = value;
    return this;
  }

  *entries(): Generator<[row: number, column: number, value: number]> {
    for (const [row, values] of this.data.entries())
      for (const [column, value] of values.entries()) yield [row, column, value];
  }

  [Symbol.iterator](): Generator<[row: number, column: number, value: number]> {
    return this.entries();
  }

  values(): IterableIterator<number> {
    return this.to1DArray().values();
  }

  getRow(row: number): number[] {
    return Array.from(this.data[checkIndex("row", row, this.rows)]);
  }

  getColumn(column: number): number[] {
    checkIndex("column", column, this.columns);
    return this.data.map((row) => row[column]);
  }

  getRowVector(row: number): WeightMatrix {
    return new WeightMatrix([this.getRow(row)]);
  }

  getColumnVector(column: number): WeightMatrix {
    return new WeightMatrix([this.getColumn(column)]).transpose();
  }

  to1DArray(): number[] {
    return this.to2DArray().flat();
  }

  to2DArray(): number[][] {
    return this.data.map((row) => Array.from(row));
  }

  toJSON(): number[][] {
    return this.to2DArray();
  }

  toString(): string {
    return `Matrix ${JSON.stringify(this)}`;
  }

  clone(): WeightMatrix {
    return new WeightMatrix(this.data);
  }

  transpose(): WeightMatrix {
    return new WeightMatrix(Array.from(this.data[0], (_, column) => this.getColumn(column)));
  }

  mmul(other: MlMatrix | number[][]): WeightMatrix {
    const right = toMatrix(other);
    if (right.rows !== this.columns) throw outOfRange("mmul", `a matrix of ${this.columns} rows`, right.rows);
    return new WeightMatrix(
      this.data.map((row) =>
        Array.from({ length: right.columns }, (_, column) =>
          row.reduce((sum, entry, index) => sum + entry * right.get(index, column), 0),
        ),
      ),
    );
  }

  dot(other: MlMatrix | number[]): number {
    const right = Array.isArray(other) ? other : entriesOf(other);
    if (right.length !== this.size) throw outOfRange("dot", `${this.size} entries`, right.length);
    return total(this.to1DArray().map((entry, index) => entry * right[index]));
  }

  // As in ml-matrix, arithmetic changes the matrix in place.
  add(other: Operand): this {
    return this.combine("add", other, (left, right) => left + right);
  }

  sub(other: Operand): this {
    return this.combine("sub", other, (left, right) => left - right);
  }

  mul(other: Operand): this {
    return this.combine("mul", other, (left, right) => left * right);
  }

  div(other: Operand): this {
    return this.combine("div", other, (left, right) => left / right);
  }

  neg(): this {
    return this.mul(-1);
  }

  abs(): this {
    return this.combine("abs", 0, Math.abs);
  }

  exp(): this {
    return this.combine("exp", 0, Math.exp);
  }

  sum(by?: undefined): number;
  sum(by: "row" | "column"): number[];
  sum(by?: "row" | "column"): number | number[] {
    return this.summarise(by, total);
  }

  mean(by?: undefined): number;
  mean(by: "row" | "column"): number[];
  mean(by?: "row" | "column"): number | number[] {
    return this.summarise(by, (entries) => total(entries) / entries.length);
  }

  min(by?: undefined): number;
  min(by: "row" | "column"): number[];
  min(by?: "row" | "column"): number | number[] {
    return this.summarise(by, (entries) => entries.reduce((least, entry) => Math.min(least, entry)));
  }

  max(by?: undefined): number;
  max(by: "row" | "column"): number[];
  max(by?: "row" | "column"): number | number[] {
    return this.summarise(by, (entries) => entries.reduce((most, entry) => Math.max(most, entry)));
  }

  minIndex(): [number, number] {
    return this.find(this.min());
  }

  maxIndex(): [number, number] {
    return this.find(this.max());
  }

  norm(type: "frobenius" | "max" = "frobenius"): number {
    return checkChoice("norm", type, ["frobenius", "max"]) === "max" ? this.max() : Math.sqrt(this.dot(this));
  }

  private find(value: number): [number, number] {
    const index = this.to1DArray().indexOf(value);
    return [Math.floor(index / this.columns), index % this.columns];
  }

  private summarise(
    by: "row" | "column" | undefined,
    summary: (entries: number[]) => number,
  ): number | number[] {
    if (by === undefined) return summary(this.to1DArray());
    const lines = checkChoice("by", by, ["row", "column"]) === "row" ? this : this.transpose();
    return lines.to2DArray().map(summary);
  }

  private combine(name: string, other: Operand, operation: (left: number, right: number) => number): this {
    const { rows, columns } = this;
    const right = typeof other === "number" ? { rows, columns, get: () => other } : toMatrix(other);
    if (right.rows !== rows || right.columns !== columns)
      throw new RangeError(
        `${name}: expected a ${rows} × ${columns} matrix, got ${right.rows} × ${right.columns}`,
      );
    for (const [row, entries] of this.data.entries())
      entries.set(entries.map((entry, column) => operation(entry, right.get(row, column))));
    return this;
  }
}

function toMatrix(value: MlMatrix | number[][]): MlMatrix {
  return Array.isArray(value) ? new WeightMatrix(value) : value;
}

function entriesOf(matrix: MlMatrix): number[] {
  const { rows, columns } = matrix;
  return Array.from({ length: rows * columns }, (_, at) =>
    matrix.get(Math.floor(at / columns), at % columns),
  );
}

function total(entries: number[]): number {
  return entries.reduce((sum, entry) => sum + entry, 0);
}

function checkIndex(argument: string, index: number, count: number): number {
  return checkNumber(argument, index, `an index from 0 to ${count - 1}`, (at) => at >= 0 && at < count);
}
