// A name in a table whose rows were all copied has occurred twice, yet it only names its row. A group on one row
// of a table of counts is a level. The other columns show which is which: beside a name, they tell the rows apart
// by themselves.

import type { RowHashes } from "./row-hashes.ts";

/** Enough values to judge a column by. */
const MOST_VALUES = 4096;
const MOST_COMPARED = 256;
/** A value that recurs more often is a level, even if its rows are all alike, as a city's are beside its population. */
const MOST_COPIES = 10;

/** For a column's first values, whether each has stood only in copies of one row. Values go by their number. */
export class Repeats {
  readonly #name: string;
  readonly #rowHashes: number[] = [];
  readonly #restHashes: number[] = [];
  readonly #isVaried = [] as boolean[];

  constructor(name: string) {
    this.#name = name;
  }

  /** Whether another row with this value could show anything. */
  isOpen(value: number): boolean {
    return value < MOST_VALUES && this.#isVaried[value] !== true;
  }

  add(value: number, hashes: RowHashes, row: number, cell: unknown): void {
    const hash = hashes.of(row);
    if (this.#rowHashes[value] === undefined) {
      this.#rowHashes[value] = hash;
      this.#restHashes[value] = hashes.without(row, this.#name, cell);
    }
    this.#isVaried[value] = hash !== this.#rowHashes[value];
  }

  /** The values that name a row, and the share of the cells that they fill, from each value's rows and their copies. */
  rowNames({
    weighed,
    copies,
  }: Record<"weighed" | "copies", readonly number[]>):
    | { count: number; share: number; copiesEach: number }
    | undefined {
    const values = [...this.#isVaried.keys()];
    const lone = values.filter(
      (value) => this.#isVaried[value] === false && (weighed[value] === 1 || copies[value] <= MOST_COPIES),
    );
    const compared = lone.slice(0, MOST_COMPARED).map((value) => this.#restHashes[value]);
    if (new Set(compared).size <= compared.length / 2) return undefined;
    const [own, all] = [lone, values].map((list) => list.reduce((sum, value) => sum + copies[value], 0));
    return { count: lone.length, share: own / all, copiesEach: own / lone.length };
  }
}
