import type { Survey } from "../survey.ts";

/** The survey of a term that needs to know only whether training had gaps. */
export function surveyGaps<Result>(
  settle: (hasGaps: true | undefined) => Result,
  isGap = (text: string): boolean => text === "",
): Survey<Result> {
  const counts = { present: 0 };
  return {
    counts,
    add(cells, { all }) {
      for (let row = 0; row < all; row++) {
        const cell = cells.at(row);
        if ((typeof cell === "number" && !Number.isNaN(cell)) || !isGap(cells.text(row, cell)))
          counts.present++;
      }
    },
    settle: (rows) => settle(counts.present < rows.all || undefined),
  };
}
