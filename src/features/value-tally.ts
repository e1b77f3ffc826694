// Counts the rows of each text in a column, and finds the texts that only name a row.
//
// A name in a table whose rows were all copied has occurred twice, yet it only names its row. A group on one row
// of a table of counts is a level. The other columns show which is which: beside a name, they tell the rows apart
// by themselves.

import { copiesOf } from "../data/weights.ts";
import type { Cells } from "./cells.ts";
import type { RowHashes } from "./row-hashes.ts";

/** Enough values to judge a column by. */
export const MOST_VALUES = 4096;
const MOST_COMPARED = 256;
/** A value that recurs more often is a level, even if its rows are all alike, as a city's are beside its population. */
const MOST_COPIES = 10;

/** Lists by each text's place: an object for each would slow a column of identifiers. */
export class ValueTally {
  readonly places = new Map<string, number>();
  /** The rows of each text, counted as a `RowCount` does. */
  readonly all: number[] = [];
  readonly weighed: number[] = [];
  readonly copies: number[] = [];
  /** For the first texts, the hash of the one row that each has stood in, or null once it has stood in another. */
  readonly rowHashes: (number | null)[] = [];
  /** The same row's hash without the text. */
  readonly restHashes: number[] = [];

  /** Returns the new text's place. */
  enter(text: string): number {
    this.places.set(text, this.all.length);
    this.weighed.push(0);
    this.copies.push(0);
    return this.all.push(0) - 1;
  }

  count(place: number, weight: number, cells: Cells, row: number, hashes?: RowHashes): void {
    this.all[place]++;
    if (weight === 0) return;
    this.weighed[place]++;
    this.copies[place] += copiesOf(weight);
    if (!hashes || place >= MOST_VALUES) return;
    const known = this.rowHashes[place];
    if (known === undefined) {
      this.rowHashes[place] = hashes.of(row);
      this.restHashes[place] = hashes.without(row, cells.name, cells.at(row));
    } else if (known !== null && known !== hashes.of(row)) this.rowHashes[place] = null;
  }

  /** The rows that hold any of these texts. */
  total(texts: readonly string[], counts = this.copies): number {
    return texts.reduce((total, text) => total + counts[this.places.get(text) as number], 0);
  }

  /** The texts that name a row, the share of the cells that they fill, and the copies of each. */
  rowNames(): { count: number; share: number; copiesEach: number } | undefined {
    const { weighed, copies } = this;
    const places = [...this.rowHashes.keys()];
    const lone = places.filter(
      (place) =>
        typeof this.rowHashes[place] === "number" && (weighed[place] === 1 || copies[place] <= MOST_COPIES),
    );
    const compared = lone.slice(0, MOST_COMPARED).map((place) => this.restHashes[place]);
    if (new Set(compared).size <= compared.length / 2) return undefined;
    const [own, all] = [lone, places].map((list) => list.reduce((total, place) => total + copies[place], 0));
    return { count: lone.length, share: own / all, copiesEach: own / lone.length };
  }
}
