// How the first rows write their numbers: the decimal mark, and any percent or currency signs.

import { EITHER, isCode, isGap, numberIn, splitSign, unclearMark } from "../cells.ts";
import type { DecimalMark } from "../options.ts";
import type { Row } from "./rows.ts";

/** For each mark, the columns with a number in which it can only set off decimals. */
export type MarksShown = Record<DecimalMark, number[]>;

export function findMarksShown(rows: readonly Row[]): MarksShown {
  const [points, commas] = [new Set<number>(), new Set<number>()];
  for (const { cells } of rows) {
    for (let column = 0; column < cells.length; column++) {
      const cell = cells[column];
      if (!cell.includes(",") && (points.has(column) || !cell.includes("."))) continue;
      const { numeral } = splitSign(cell);
      if (EITHER.test(numeral)) continue;
      if (!Number.isNaN(numberIn(numeral, "."))) points.add(column);
      else if (!Number.isNaN(numberIn(numeral, ","))) commas.add(column);
    }
  }
  return { ".": [...points], ",": [...commas] };
}

/** The mark that the columns show, if they show one and not the other. */
export function soleMark(shown: MarksShown, counts = (_column: number) => true): DecimalMark | undefined {
  const marks = ([".", ","] as const).filter((mark) => shown[mark].some(counts));
  return marks.length === 1 ? marks[0] : undefined;
}

/** Semicolons are what spreadsheets write where a point marks thousands, so there 1.234 is as unclear as 1,234. */
export function refuseUnclearPoints(rows: readonly Row[], source: string): void {
  for (const { cells, line } of rows) {
    const unclear = cells.find((cell) => cell.includes(".") && EITHER.test(splitSign(cell).numeral));
    if (unclear) throw unclearMark({ source, line }, unclear);
  }
}

/** For each column, the sign that most of its cells have, if no cell has another. */
export function findSigns(rows: readonly Row[], columnCount: number): (string | undefined)[] {
  return Array.from({ length: columnCount }, (_, column) => {
    const signs: string[] = [];
    let filled = 0;
    for (const { cells } of rows) {
      if (isGap(cells[column] ?? "")) continue;
      const { sign } = splitSign(cells[column]);
      if (sign) signs.push(sign);
      filled++;
    }
    return 2 * signs.length > filled && new Set(signs).size === 1 ? signs[0] : undefined;
  });
}

/** The columns with a numeral such as 007. */
export function findCodes(rows: readonly Row[], columnCount: number): number[] {
  return [...Array(columnCount).keys()].filter((column) =>
    rows.some(({ cells }) => isCode(cells[column] ?? "")),
  );
}
