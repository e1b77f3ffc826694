// Natural cubic splines in the cardinal basis: a coefficient is the curve's height at a knot, less that at the
// first. Past the outer knots the curve is a line. It takes only + − × ÷, so every runtime gives the same bits.

import { cachedByTerm, type SplineTerm } from "./terms.ts";

/** The basis at each of `numbers`, row by row. */
export function splineRows(term: SplineTerm, numbers: Float64Array): Float64Array {
  const { knots } = term;
  const width = knots.length - 1;
  const range = knots[width] - knots[0];
  const curvatures = curvaturesOf(term);
  const rows = new Float64Array(numbers.length * width);
  for (let row = 0; row < numbers.length; row++) {
    const left = Math.min(Math.max(countUpTo(knots, numbers[row]) - 1, 0), width - 1);
    const gap = knots[left + 1] - knots[left];
    const t = (numbers[row] - knots[left]) / gap;
    const scale = ((gap / range) * (gap / range)) / 6;
    const [before, after] = [bend(1 - t) * scale, bend(t) * scale];
    const at = row * width;
    for (let basis = 0; basis < width; basis++)
      rows[at + basis] = before * curvatures[basis][left] + after * curvatures[basis][left + 1];
    if (left > 0) rows[at + left - 1] += 1 - t;
    rows[at + left] += t;
  }
  return rows;
}

/** t³ − t, and its tangent below 0. Above 1 it meets only an outer knot's curvature, which is 0. */
function bend(t: number): number {
  return t < 0 ? -t : t > 1 ? 0 : t * t * t - t;
}

/** How many of the rising `edges` are at most `number`. */
export function countUpTo(edges: readonly number[], number: number): number {
  let low = 0;
  for (let high = edges.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (edges[middle] <= number) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Each basis function's second derivative at each knot, with the range as the unit. The system is tridiagonal. */
const curvaturesOf = /* @__PURE__ */ cachedByTerm(({ knots }: SplineTerm): Float64Array[] => {
  const last = knots.length - 1;
  const gaps = knots.slice(1).map((knot, index) => (knot - knots[index]) / (knots[last] - knots[0]));
  return gaps.map((_, basis) => {
    const slope = (gap: number): number => (Number(gap === basis) - Number(gap === basis + 1)) / gaps[gap];
    const [upper, solved] = [new Float64Array(knots.length), new Float64Array(knots.length)];
    for (let knot = 1; knot < last; knot++) {
      const pivot = 2 * (gaps[knot - 1] + gaps[knot]) - gaps[knot - 1] * upper[knot - 1];
      upper[knot] = gaps[knot] / pivot;
      solved[knot] = (6 * (slope(knot) - slope(knot - 1)) - gaps[knot - 1] * solved[knot - 1]) / pivot;
    }
    for (let knot = last - 1; knot > 0; knot--) solved[knot] -= upper[knot] * solved[knot + 1];
    return solved;
  });
});
