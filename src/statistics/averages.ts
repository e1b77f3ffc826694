// Averages over rows of each class's probability p, or of its slope, with their gradients by the unknowns θ: for each
// class but the first, the weights and then the intercept of its score against that one. ∂pₖ/∂scoreₐ = pₖ·(1[k = a] − pₐ).

import type { Rows } from "../data/rows.ts";
import type { Fitted } from "../model/fitted.ts";
import { RowReader } from "./row-reader.ts";

/** For each class that is reported, the value and then its gradient. */
export type Average = Float64Array[];

export interface Population {
  /** They sum to 1. */
  shares: Float64Array;
  offsets: Float64Array | undefined;
}

export class Averager {
  readonly contrasts: Float64Array;
  readonly width: number;
  /** Of two classes, only the second is reported. */
  readonly codes: number[];
  readonly #classCount: number;
  readonly #probabilities: Float64Array;

  constructor({ weights, classes, columnCount }: Fitted) {
    const width = columnCount + 1;
    this.width = width;
    this.contrasts =
      classes.length === 2 ? weights : weights.slice(width).map((weight, at) => weight - weights[at % width]);
    this.codes = classes.length === 2 ? [1] : [...classes.keys()];
    this.#classCount = classes.length;
    this.#probabilities = new Float64Array(classes.length);
  }

  zeros(): Average {
    return this.codes.map(() => new Float64Array(1 + this.contrasts.length));
  }

  /** With `set`, as if every row had that value in that column. */
  probabilities(
    rows: Rows,
    { shares, offsets }: Population,
    set?: { column: number; value: number },
  ): Average {
    const { width, codes } = this;
    const [reader, sums, column] = [new RowReader(rows), this.zeros(), set?.column ?? 0];
    for (let row = 0; row < rows.rowCount; row++) {
      reader.read(row);
      const shift = set ? set.value - reader.valueIn(column) : 0;
      const p = this.#predict(reader, offsets ? offsets[row] : 0, column, shift);
      for (let index = 0; index < codes.length; index++) {
        const code = codes[index];
        const sum = sums[index];
        sum[0] += shares[row] * p[code];
        for (let other = 1, at = 1; other < p.length; other++, at += width) {
          const factor = shares[row] * p[code] * (Number(code === other) - p[other]);
          reader.addTo(sum, at, factor);
          sum[at + column] += factor * shift;
          sum[at + width - 1] += factor;
        }
      }
    }
    return sums;
  }

  /** The slope where the scores rise as `along` says: one class's own, or as the rows do along a direction. */
  slopes(rows: Rows, { shares, offsets }: Population, along: number | Direction): Average {
    const { width, codes, contrasts } = this;
    const [reader, sums] = [new RowReader(rows), this.zeros()];
    const rises = this.#probabilities.map((_, code) => Number(code === along));
    const direction = typeof along === "number" ? undefined : new DirectionReader(along);
    for (let row = 0; row < rows.rowCount; row++) {
      reader.read(row);
      direction?.read(row);
      const p = this.#predict(reader, offsets ? offsets[row] : 0, 0, 0);
      let meanRise = 0;
      for (let other = 1; other < p.length; other++) {
        if (direction) rises[other] = direction.dot(contrasts, (other - 1) * width);
        meanRise += p[other] * rises[other];
      }
      for (let index = 0; index < codes.length; index++) {
        const code = codes[index];
        const sum = sums[index];
        const part = shares[row] * p[code];
        sum[0] += part * (rises[code] - meanRise);
        for (let other = 1, at = 1; other < p.length; other++, at += width) {
          const first = part * (Number(code === other) - p[other]);
          const second = first * (rises[code] - meanRise) - part * p[other] * (rises[other] - meanRise);
          direction?.addTo(sum, at, first);
          reader.addTo(sum, at, second);
          sum[at + width - 1] += second;
        }
      }
    }
    return sums;
  }

  /** The slope along a column that is a feature as it stands, from those along each class's score. */
  slopesOfColumn(alongScores: Average[], column: number): Average {
    const sums = this.zeros();
    for (const [block, slopes] of alongScores.entries()) {
      const unknown = block * this.width + column;
      for (const [index, sum] of sums.entries()) {
        for (let at = 0; at < sum.length; at++) sum[at] += this.contrasts[unknown] * slopes[index][at];
        sum[1 + unknown] += slopes[index][0];
      }
    }
    return sums;
  }

  #predict(reader: RowReader, offset: number, column: number, shift: number): Float64Array {
    const { width, contrasts } = this;
    const p = this.#probabilities;
    let highest = 0;
    let total = 0;
    p[0] = 0;
    for (let code = 1, at = 0; code < this.#classCount; code++, at += width) {
      p[code] =
        reader.dot(contrasts, at) + contrasts[at + width - 1] + shift * contrasts[at + column] + offset;
      highest = Math.max(highest, p[code]);
    }
    for (let code = 0; code < p.length; code++) {
      p[code] = p[code] === highest ? 1 : Math.exp(p[code] - highest);
      total += p[code];
    }
    for (let code = 0; code < p.length; code++) p[code] /= total;
    return p;
  }
}

/** The rows as they are encoded a `step` below and above a column's values. Both have their entries in the same places. */
export interface Direction {
  below: Rows;
  above: Rows;
  step: number;
}

/** The derivative of each encoded row, by central differences. */
class DirectionReader {
  readonly #below: RowReader;
  readonly #above: RowReader;
  readonly #rates: Float64Array;
  readonly #span: number;

  constructor({ below, above, step }: Direction) {
    this.#below = new RowReader(below);
    this.#above = new RowReader(above);
    this.#rates = new Float64Array(this.#above.columns.length);
    this.#span = 2 * step;
  }

  read(row: number): void {
    const [below, above] = [this.#below, this.#above];
    below.read(row);
    above.read(row);
    for (let entry = 0; entry < above.count; entry++)
      this.#rates[entry] =
        (above.values[above.start + entry] - below.values[below.start + entry]) / this.#span;
  }

  dot(vector: Float64Array, at: number): number {
    const { columns, count } = this.#above;
    let sum = 0;
    for (let entry = 0; entry < count; entry++) sum += this.#rates[entry] * vector[at + columns[entry]];
    return sum;
  }

  addTo(vector: Float64Array, at: number, factor: number): void {
    const { columns, count } = this.#above;
    for (let entry = 0; entry < count; entry++) vector[at + columns[entry]] += factor * this.#rates[entry];
  }
}
