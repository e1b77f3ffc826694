// A name on one row of weight 2 has occurred twice, yet it only names its row. A group on one row of a table of
// counts is a level. The other columns show which is which: beside a name, they tell the rows apart by themselves.

import type { NamedTable } from "../data/foreign.ts";

const MOST_ROWS = 256;

/** The first rows that have a weight, as text. */
export class FirstRows {
  readonly #columns = new Map<string, string[]>();
  #count = 0;

  offer(table: NamedTable, weights: Float64Array): void {
    const rows: number[] = [];
    for (let row = 0; row < table.rowCount && this.#count + rows.length < MOST_ROWS; row++)
      if (weights[row] > 0) rows.push(row);
    if (rows.length === 0) return;
    for (const [place, name] of table.names.entries()) {
      const { at } = table.column(place);
      const cells = this.#columns.get(name) ?? [];
      this.#columns.set(name, cells);
      for (const [index, row] of rows.entries()) {
        const cell = at(row);
        cells[this.#count + index] = typeof cell === "object" ? "" : String(cell ?? "");
      }
    }
    this.#count += rows.length;
  }

  areDistinctWithout(name: string): boolean {
    const others = [...this.#columns].filter(([own]) => own !== name);
    const restOf = (_: unknown, row: number): string => others.map(([, cells]) => cells[row]).join("\0");
    return new Set(Array.from({ length: this.#count }, restOf)).size > this.#count / 2;
  }
}
