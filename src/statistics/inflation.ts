// Variance inflation factors: 1 / (1 − R²) of each column on the others, where a row weighs its curvature at the fit.

import type { Steps } from "../kernel/steps.ts";
import type { Information } from "../solver/information.ts";

/** `information` has one block, for the columns and the bias. */
export function* inflationFactors(information: Information): Steps<number[]> {
  const { entries, scales } = information;
  const width = scales.length;
  const inverse = yield* information.inverse();
  const total = entries[width * width - 1];
  return Array.from({ length: width - 1 }, (_, column) => {
    const [diagonal, sum] = [column * (width + 1), entries[column * width + width - 1]];
    // Without an intercept, the bias has no entries and the squares are about 0.
    return inverse[diagonal] * (entries[diagonal] - (total > 0 ? sum * (sum / total) : 0));
  });
}
