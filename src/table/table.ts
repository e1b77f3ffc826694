// Rows that have been read, as `fit` and `predict` take them.

import { checkKeys, checkNames, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { OwnTable } from "../data/foreign.ts";
import type { Label } from "../data/labels.ts";
import { ROW_OPTIONS } from "../data/outcomes.ts";
import type { SparseMatrix } from "../data/sparse.ts";
import { asSparse, type Batch, type Cells, cellAt, labelsOf, partsOfTable, type Texts } from "./batch.ts";
import { type Cell, numberIn } from "./cells.ts";
import { findColumn, readLabels } from "./columns.ts";
import { unclearTotals } from "./csv/totals.ts";
import { describeRowNames, describeUnlabelled } from "./notes.ts";
import type { Schema } from "./schema.ts";
import { takeRows } from "./take.ts";

/** The columns that are no features, by name. */
export interface SplitOptions {
  ignore?: readonly string[];
  sampleWeight?: string;
  trials?: string;
  offset?: string;
}

/** The arguments of `fit`, and a chunk for `fitStream`. */
export interface Split {
  X: Table;
  y: Label[];
  sampleWeight?: Float64Array;
  trials?: Float64Array;
  offset?: Float64Array;
}

interface Parts {
  readonly rowCount: number;
  /** LIBSVM has none. */
  readonly names: string[];
  /** What was skipped or changed in reading, as sentences. */
  readonly notes: readonly string[];
  /** One column: numbers, text, lists of numbers, and null for a gap. */
  cells(name: string): Cell[];
  records(): Record<string, Cell>[];
  /** Parts the features from the target, by default the last column. Rows with no label are left out. */
  split(target?: string, options?: SplitOptions): Split;
}

export type Table = Parts & (OwnTable | SparseMatrix);

export class ColumnTable extends OwnTable implements Parts {
  readonly notes: readonly string[];
  readonly #batch: Batch;
  readonly #schema: Schema;
  readonly #textColumns: ReadonlySet<string>;

  /** The batch has a feature for each name of the schema. `textColumns` hold text, if only in other chunks. */
  constructor(batch: Batch, schema: Schema, textColumns: ReadonlySet<string>, notes: readonly string[]) {
    super(partsOfTable(batch, schema.names, schema.source));
    this.notes = notes;
    this.#batch = batch;
    this.#schema = schema;
    this.#textColumns = textColumns;
  }

  cells(name: string): Cell[] {
    return this.#cellsAt(findColumn("name", name, this.names));
  }

  records(): Record<string, Cell>[] {
    const columns = this.#batch.features as Cells[];
    return Array.from(this.#batch.lines, (_, row) =>
      Object.fromEntries(this.names.map((name, column) => [name, cellAt(columns[column], row)])),
    );
  }

  split(target?: string, options: SplitOptions = {}): Split {
    checkKeys("split options", options, ["ignore", ...ROW_OPTIONS]);
    const { names, rowNames, source } = this.#schema;
    const roles = ROW_OPTIONS.flatMap((role) =>
      options[role] === undefined ? [] : [{ role, column: findColumn(role, options[role], names) }],
    );
    const others = new Set([
      ...checkNames("ignore", options.ignore ?? []).map((name) => findColumn("ignore", name, names)),
      ...roles.map(({ column }) => column),
    ]);
    const label =
      target === undefined
        ? names.findLastIndex((_, column) => !others.has(column) && column !== rowNames)
        : findColumn("target", target, names);
    if (label < 0 || others.has(label)) throw outOfRange("target", "a column that has no other use", target);
    const notes = [...this.notes];
    if (rowNames !== undefined && rowNames !== label && !others.has(rowNames))
      notes.push(describeRowNames(this.#schema));

    const cells = this.#cellsAt(label);
    if (this.#batch.mayEndInTotals && cells.at(-1) !== null)
      throw unclearTotals(source, this.#batch.lines[cells.length - 1]);
    const rows = cells.includes(null) ? [...cells.keys()].filter((row) => cells[row] !== null) : undefined;
    if (rows) notes.push(describeUnlabelled(cells.length - rows.length));
    const { lines, features } = rows ? takeRows(this.#batch, rows) : this.#batch;
    const columns = features as Cells[];
    const isFeature = (_: unknown, column: number): boolean =>
      column !== label && column !== rowNames && !others.has(column);
    const batch = { lines, kept: [], features: columns.filter(isFeature) };
    const schema = { ...this.#schema, names: names.filter(isFeature), rowNames: undefined };
    return {
      X: new ColumnTable(batch, schema, this.#textColumns, notes),
      y: this.#labelsOf(rows ? rows.map((row) => cells[row]) : cells, label),
      ...Object.fromEntries(
        roles.map(({ role, column }) => [role, numbersOf(columns[column], lines, source, names[column])]),
      ),
    };
  }

  #cellsAt(column: number): Cell[] {
    const own = (this.#batch.features as Cells[])[column];
    const cells = new Array<Cell>(this.rowCount);
    for (let row = 0; row < cells.length; row++) cells[row] = cellAt(own, row);
    return cells;
  }

  #labelsOf(cells: Cell[], column: number): Label[] {
    const { texts } = (this.#batch.features as Cells[])[column];
    if (!texts && !this.#textColumns.has(this.names[column])) return cells as number[];
    const areBooleans =
      this.#schema.format !== "csv" && cells.every((cell) => cell === "true" || cell === "false");
    return cells.map((cell) => (areBooleans ? cell === "true" : `${cell}`));
  }
}

function numbersOf(cells: Cells, lines: Float64Array, source: string, column: string): Float64Array {
  return cells.numbers.map((_, row) => {
    const cell = cellAt(cells, row);
    const number = typeof cell === "string" ? numberIn(cell, ".") : cells.numbers[row];
    if (Number.isNaN(number)) throw outOfRange({ source, line: lines[row], column }, "a number", cell);
    return number;
  });
}

export function sparseTable(batch: Batch, firstIndex: number, columnCount: number, source: string): Table {
  const noNames = (): never => {
    throw inputError(TypeError, { source }, "LIBSVM has no named columns");
  };
  const table: Table = {
    ...asSparse(batch, firstIndex, columnCount),
    rowCount: batch.lines.length,
    names: [],
    notes: [],
    cells: noNames,
    records: noNames,
    split(target, options = {}) {
      if (target !== undefined || Object.keys(options).length > 0) noNames();
      const { words, codes } = batch.labels as Texts;
      // Labels with commas between them are those of a multi-label file.
      const row = codes.findIndex((code: number) => code === 0 || words[code].includes(","));
      if (row >= 0)
        throw inputError(SyntaxError, { source, line: batch.lines[row] }, "expected one label first");
      const labels = readLabels(words.slice(1));
      const labelOf = new Map(words.slice(1).map((word, index) => [word, labels[index]]));
      return { X: table, y: labelsOf(batch, (word) => labelOf.get(word) as Label) };
    },
  };
  return table;
}
