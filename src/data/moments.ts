// The weighted means of columns, and their spread about them.

export interface Moments {
  /** The total weight. */
  total: number;
  means: Float64Array;
  /** Σ weight·(x − mean)² */
  sumsOfSquares: Float64Array;
}

export function emptyMoments(columnCount: number): Moments {
  return { total: 0, means: new Float64Array(columnCount), sumsOfSquares: new Float64Array(columnCount) };
}

/** Adds the rows of `part` to `whole` (Chan, Golub and LeVeque, 1979). */
export function mergeMoments(whole: Moments, part: Moments): void {
  if (!(part.total > 0)) return;
  const { means, sumsOfSquares } = whole;
  const share = part.total / (whole.total + part.total);
  for (let column = 0; column < means.length; column++) {
    const shift = part.means[column] - means[column];
    sumsOfSquares[column] += part.sumsOfSquares[column] + shift * shift * whole.total * share;
    means[column] += shift * share;
  }
  whole.total += part.total;
}

/** Of the population. */
export function standardDeviations({ total, sumsOfSquares }: Moments): Float64Array {
  return sumsOfSquares.map((sum) => Math.sqrt(sum / total));
}
