// Rows that must stay together, or in order, when they are split.

import { checkBoolean, checkList, outOfRange } from "../data/checks.ts";
import { type Argument, at } from "../data/errors.ts";
import { checkLabel, type LabelSource } from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import { range } from "../data/random.ts";

export interface GroupOptions {
  /** One name a row, such as its person. Rows that share one are never on both sides of a split. */
  groups?: LabelSource;
}

export interface OrderOptions {
  /** The rows run from past to future, and training takes only rows from before those that are held out. */
  ordered?: boolean;
}

/** Groups are numbered as they are first met. */
export interface Groups {
  ofRow: Uint32Array;
  count: number;
}

/** Without `groups`, each row is its own. */
export function readGroups(
  { groups, ordered = false }: GroupOptions & OrderOptions,
  rowCount: number,
): Groups {
  checkBoolean("ordered", ordered);
  if (groups === undefined) return { ofRow: range(rowCount), count: rowCount };
  const names = checkList("groups", readList("groups", groups), rowCount);
  const numbers = new Map<unknown, number>();
  const ofRow = new Uint32Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    let group = numbers.get(names[row]);
    if (group === undefined) {
      // A 64-bit identifier may be too large for a label.
      if (typeof names[row] !== "bigint") checkLabel(at("groups", { row }), names[row]);
      if (typeof names[row] !== typeof names[0])
        throw outOfRange(
          at("groups", { row }),
          `a ${typeof names[0]}, like the groups before it`,
          names[row],
        );
      group = numbers.size;
      numbers.set(names[row], group);
    }
    if (ordered && group < numbers.size - 1)
      throw outOfRange(
        at("groups", { row }),
        "each group's rows in one run, as they are ordered",
        names[row],
      );
    ofRow[row] = group;
  }
  return { ofRow, count: numbers.size };
}

/** Each row's fold as the user numbered them, where −1 is never held out. */
export function readFolds(argument: Argument, folds: unknown, rowCount?: number): Int32Array {
  return Int32Array.from(checkList(argument, readList(argument, folds), rowCount), (given, row) => {
    const fold = typeof given === "bigint" ? Number(given) : given;
    if (typeof fold === "number" && fold === (fold | 0) && fold >= -1) return fold;
    throw outOfRange(
      at(argument, { row }),
      "a fold's number from 0, or -1 for a row that always trains",
      given,
    );
  });
}

export function refuseGroupsWithFolds({ groups }: GroupOptions): void {
  if (groups !== undefined) throw outOfRange("groups", "none, as each row's fold is given", groups);
}

/** For each group with any weight, the weight of each class in it. */
export function tallyGroups(
  { ofRow, count }: Groups,
  codes: Uint16Array,
  weights: Float64Array | undefined,
): { group: number; size: number; byClass: Map<number, number> }[] {
  const tallies = Array.from({ length: count }, (_, group) => ({
    group,
    size: 0,
    byClass: new Map<number, number>(),
  }));
  // With trials, each row has two entries.
  for (let entry = 0; entry < codes.length; entry++) {
    const weight = weights ? weights[entry] : 1;
    if (weight === 0) continue;
    const tally = tallies[ofRow[entry % ofRow.length]];
    tally.size += weight;
    tally.byClass.set(codes[entry], (tally.byClass.get(codes[entry]) ?? 0) + weight);
  }
  return tallies.filter(({ size }) => size > 0);
}

export function classTotals(tallies: ReturnType<typeof tallyGroups>, classCount: number): Float64Array {
  const totals = new Float64Array(classCount);
  for (const { byClass } of tallies) for (const [code, weight] of byClass) totals[code] += weight;
  return totals;
}
