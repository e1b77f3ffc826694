// The values of C to try, and a walk along them with warm starts.

import { checkInteger, checkKeys, checkList, outOfRange } from "../data/checks.ts";
import { at } from "../data/errors.ts";
import type { Steps } from "../kernel/steps.ts";
import type { Trained } from "../model/fitted.ts";
import { checkC, checkOptions, OPTION_NAMES, type Options, type Settings } from "../model/options.ts";
import { type Monitor, type Posed, solve } from "../model/train.ts";
import { defaultCs, roundC } from "../solver/grid.ts";
import { Objective } from "../solver/objective.ts";

export interface GridOptions extends Omit<Options, "C" | "warmStart"> {
  /** The values of C, or how many to spread over the data's own scale. By default, as many as that scale needs. */
  Cs?: number | ArrayLike<number>;
}

/** The values of C, their count, or undefined to leave both to the data. */
export type Grid = number[] | number | undefined;

const MAX_VALUES = 1000;
/** Descent diverges where this and the loss's own step add up to 2, and the loss may need most of that. */
const MOST_SHRINK = 0.1;

/** Splits off and checks the grid. The keys in `others` are left to the caller. */
export function checkGridOptions(
  given: GridOptions,
  others: readonly string[],
): { grid: Grid; options: Options } {
  const own = OPTION_NAMES.filter((name) => name !== "C" && name !== "warmStart");
  checkKeys("options", given, ["Cs", ...others, ...own]);
  const options = checkOptions(
    Object.fromEntries(Object.entries(given).filter(([name]) => own.includes(name))),
  );
  if (options.firth) throw outOfRange("firth", "false, as Firth's method has no C to vary", true);
  const { Cs } = given;
  if (Cs === undefined) return { grid: undefined, options };
  const count = typeof Cs === "number" ? checkInteger("Cs", Cs, 1) : checkList("Cs", Cs).length;
  if (count < 1 || count > MAX_VALUES) throw outOfRange("Cs", `from 1 to ${MAX_VALUES} values`, count);
  return {
    grid:
      typeof Cs === "number"
        ? Cs
        : Array.from(Cs, (C, index) => checkC(at("Cs", { part: `entry ${index}` }), C)),
    options,
  };
}

/** The least C to try unasked. At a given rate, each step shrinks a weight by rate × its ridge / rows. */
export function leastC({ learningRate = 0 }: Settings, { problem }: Posed, rowCount: number): number {
  const { ridge, factors } = problem(1).penalty;
  const strongest = factors?.l2.reduce((most, factor) => Math.max(most, factor)) ?? 1;
  return roundC((learningRate * ridge * strongest) / (MOST_SHRINK * rowCount));
}

export function* settleGrid(grid: Grid, { rows, problem }: Posed, floor: number): Steps<number[]> {
  if (Array.isArray(grid)) return grid;
  return yield* rows.workspace.temporarily(() => defaultCs(new Objective(rows, problem(1)), grid, floor));
}

export interface Walk {
  settings: Settings;
  monitorFor(index: number): Monitor;
}

/** Fits each C from the smallest up, each from the one before. The results are in the order of `Cs`. */
export function* walkPath(
  Cs: number[],
  { rows, problem }: Posed,
  { settings, monitorFor }: Walk,
): Steps<Trained[]> {
  const path: Trained[] = [];
  let previous: Float64Array | undefined;
  for (const index of [...Cs.keys()].sort((left, right) => Cs[left] - Cs[right] || 0)) {
    path[index] = yield* rows.workspace.temporarily(() =>
      solve(new Objective(rows, problem(Cs[index])), settings, previous, monitorFor(index)),
    );
    previous = path[index].weights;
  }
  return path;
}
