// Rows that must stay together, or in order, when they are split.

import { checkBoolean, checkList, outOfRange, wrongKind } from "../data/checks.ts";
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
  const numbered = numberNames("groups", names);
  const row = ordered ? findReturn(numbered) : -1;
  if (row < 0) return numbered;
  throw outOfRange(at("groups", { row }), "each group's rows in one run, as they are ordered", names[row]);
}

/** 7 and "7" would be two groups, so the names are of one kind. */
export function numberNames(argument: string, names: ArrayLike<unknown>): Groups {
  const ofRow = new Uint32Array(names.length);
  // Small whole numbers are looked up in a table, which is several times faster. Both hold the group + 1.
  const table = new Uint32Array(typeof names[0] === "number" ? names.length : 0);
  const others = new Map<unknown, number>();
  let count = 0;
  for (let row = 0; row < ofRow.length; row++) {
    const name = names[row];
    const isSmall = typeof name === "number" && name >>> 0 === name && name < table.length;
    let known = isSmall ? table[name] : others.get(name);
    if (!known) {
      // A 64-bit identifier may be too large for a label.
      if (!isSmall && typeof name !== "string" && typeof name !== "bigint")
        checkLabel(at(argument, { row }), name);
      if (typeof name !== typeof names[0])
        throw wrongKind(at(argument, { row }), `a ${typeof names[0]}, like those before it`, name);
      known = ++count;
      if (isSmall) table[name] = known;
      else others.set(name, known);
    }
    ofRow[row] = known - 1;
  }
  return { ofRow, count };
}

/** The first row that goes back to an earlier group, or −1. */
export function findReturn({ ofRow }: Groups): number {
  for (let row = 1; row < ofRow.length; row++) if (ofRow[row] < ofRow[row - 1]) return row;
  return -1;
}

/** The rows by their keys, and otherwise in the order of `rows`, with the place at which each key ends. */
export function sortByKey(
  keys: Uint32Array,
  keyCount: number,
  rows?: Uint32Array,
): { order: Uint32Array; ends: number[] } {
  const ends = new Array<number>(keyCount).fill(0);
  for (let row = 0; row < keys.length; row++) ends[keys[row]]++;
  for (let key = 0, start = 0; key < keyCount; key++) [ends[key], start] = [start, start + ends[key]];
  const order = new Uint32Array(keys.length);
  for (let at = 0; at < keys.length; at++) {
    const row = rows ? rows[at] : at;
    order[ends[keys[row]]++] = row;
  }
  return { order, ends };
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

/** A sparse table of weights by group and class. A group's cells run from `starts[group]` to the next one's. */
export interface GroupTallies {
  starts: Uint32Array;
  classOf: Uint16Array;
  weightOf: Float64Array;
  /** Of each group, and of each class. */
  sizes: Float64Array;
  totals: Float64Array;
  /** The groups that have any weight. */
  present: number[];
}

/** With trials, `codes` and `weights` have two entries for each row. */
export function tallyGroups(
  { ofRow, count }: Groups,
  codes: Uint16Array,
  weights: Float64Array | undefined,
  classCount: number,
): GroupTallies {
  const { order, ends } = sortByKey(ofRow, count);
  const mostCells = Math.min(codes.length, count * classCount);
  const [classOf, weightOf] = [new Uint16Array(mostCells), new Float64Array(mostCells)];
  const [starts, sizes, totals] = [
    new Uint32Array(count + 1),
    new Float64Array(count),
    new Float64Array(classCount),
  ];
  const lastCell = new Int32Array(classCount).fill(-1);
  const present: number[] = [];
  for (let group = 0, at = 0, cells = 0; group < count; starts[++group] = cells) {
    for (; at < ends[group]; at++) {
      for (let entry = order[at]; entry < codes.length; entry += order.length) {
        const code = codes[entry];
        const weight = weights ? weights[entry] : 1;
        if (weight === 0) continue;
        if (lastCell[code] < starts[group]) lastCell[code] = cells++;
        weightOf[lastCell[code]] += weight;
        classOf[lastCell[code]] = code;
      }
    }
    for (let cell = starts[group]; cell < cells; cell++) {
      sizes[group] += weightOf[cell];
      totals[classOf[cell]] += weightOf[cell];
    }
    if (sizes[group] > 0) present.push(group);
  }
  return { starts, classOf, weightOf, sizes, totals, present };
}
