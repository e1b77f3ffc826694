// Natural cubic splines in the cardinal basis: a coefficient is the curve's height at a knot, less that at the
// first. Past the outer knots the curve is a line. It takes only + − × ÷, so every runtime gives the same bits.

import type { Entries } from "./entries.ts";
import { cachedByTerm, type SplineTerm } from "./terms.ts";

/** Gives the function that adds the basis at a number to entries that are empty. */
export const splineOf = /* @__PURE__ */ cachedByTerm(({ knots }: SplineTerm) => {
  const width = knots.length - 1;
  const range = knots[width] - knots[0];
  const curvatures = curvaturesOf(knots);
  return (number: number, entries: Entries): void => {
    const left = Math.min(Math.max(countUpTo(knots, number) - 1, 0), width - 1);
    const gap = knots[left + 1] - knots[left];
    const t = (number - knots[left]) / gap;
    const scale = ((gap / range) * (gap / range)) / 6;
    const before = bend(1 - t) * scale;
    const after = bend(t) * scale;
    for (let basis = 0; basis < width; basis++)
      entries.add(basis, before * curvatures[basis][left] + after * curvatures[basis][left + 1]);
    if (left > 0) entries.values[left - 1] += 1 - t;
    entries.values[left] += t;
  };
});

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
export function curvaturesOf(knots: number[]): Float64Array[] {
  const last = knots.length - 1;
  const gaps = knots.slice(1).map((knot, index) => (knot - knots[index]) / (knots[last] - knots[0]));
  return gaps.map((_, basis) => {
    const slope = (gap: number): number => (+(gap === basis) - +(gap === basis + 1)) / gaps[gap];
    const upper = new Float64Array(knots.length);
    const solved = new Float64Array(knots.length);
    for (let knot = 1; knot < last; knot++) {
      const pivot = 2 * (gaps[knot - 1] + gaps[knot]) - gaps[knot - 1] * upper[knot - 1];
      upper[knot] = gaps[knot] / pivot;
      solved[knot] = (6 * (slope(knot) - slope(knot - 1)) - gaps[knot - 1] * solved[knot - 1]) / pivot;
    }
    for (let knot = last - 1; knot > 0; knot--) solved[knot] -= upper[knot] * solved[knot + 1];
    return solved;
  });
}
