// How finely a reducer's sums are rounded. Solvers can ask for more or less, and need not know what that means.

/** Objectives and sums of squares outside this range have lost digits to float32's. */
const LEAST_IN_FLOAT32 = 1e-12;
const MOST_IN_FLOAT32 = 1e30;

const FLOAT32 = { noise: 1e-6, leastDecrement: 1e-13, leastPivot: 1e-8, leastSum: LEAST_IN_FLOAT32 };
const FLOAT64 = { noise: 1e-13, leastDecrement: 1e-24, leastPivot: 0, leastSum: 0 };

export class Precision {
  /** For the kernel alone. */
  numberBytes: 4 | 8;
  /** Whether the sums are coarser than the rows, so that they may steer a fit but not end it. */
  isReduced = false;
  readonly #canReduce: boolean;

  constructor(isFloat32: boolean, canReduce = false) {
    this.numberBytes = isFloat32 ? 4 : 8;
    this.#canReduce = canReduce;
  }

  get isFull(): boolean {
    return this.numberBytes === 8;
  }

  /**
   * As shares of the objective, the `noise` in its value and the `leastDecrement` that its gradient can show.
   * Columns with less than `leastPivot` of their own, and sums below `leastSum`, need more precision.
   */
  get limits(): typeof FLOAT64 {
    return this.isFull ? FLOAT64 : FLOAT32;
  }

  /** Returns false if it was full already. */
  raise(): boolean {
    const wasFull = this.isFull;
    this.numberBytes = 8;
    this.isReduced = false;
    return !wasFull;
  }

  /** Trades digits for speed, if columns with these sums of squares allow it. */
  lower(sumsOfSquares: Float64Array): void {
    const fits = (sum: number): boolean => sum === 0 || (sum > LEAST_IN_FLOAT32 && sum < MOST_IN_FLOAT32);
    if (!this.#canReduce || !this.isFull || !sumsOfSquares.every(fits)) return;
    this.numberBytes = 4;
    this.isReduced = true;
  }
}
