// How finely a reducer's sums are rounded. Solvers can ask for more, and need not know what that means.

const FLOAT32 = { noise: 1e-6, leastDecrement: 1e-13, leastPivot: 1e-8, leastSum: 1e-12 };
const FLOAT64 = { noise: 1e-13, leastDecrement: 1e-24, leastPivot: 0, leastSum: 0 };

export class Precision {
  /** For the kernel alone. */
  numberBytes: 4 | 8;
  /**
   * How much the columns' closeness magnifies errors: 1 over the median pivot of the last Hessian with kinks.
   * Each stage of a fit, and each point of a path, needs it before it has a Hessian of its own. Until the first, assume the worst.
   */
  inflation = Infinity;

  constructor(isFloat32: boolean) {
    this.numberBytes = isFloat32 ? 4 : 8;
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
    return !wasFull;
  }
}
