// From the user's labels, sample weights and class weights to the codes and weights that the kernel takes.

import { describe, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import { type EncodedLabels, type Label, listLabels } from "../data/labels.ts";
import { copiesOf } from "../data/weights.ts";
import type { Problem } from "../solver/objective.ts";
import type { ClassWeight, Settings } from "./options.ts";

/** For each class, its total sample weight and its number of rows with any. */
export interface Tally<L extends Label = Label> {
  classes: L[];
  totals: number[];
  counts: number[];
  rowCount: number;
}

export interface Targets {
  codes: Uint16Array;
  weights: Float64Array | undefined;
}

/** Numeric labels with more classes than this, many of them seen once, are measurements. */
const FEW_CLASSES = 20;

export function tally<L extends Label>(
  { classes, codes }: EncodedLabels<L>,
  sampleWeight: Float64Array | undefined,
): Tally<L> {
  const counts = new Float64Array(classes.length);
  const totals = sampleWeight ? new Float64Array(classes.length) : counts;
  for (let row = 0; row < codes.length; row++) {
    if (sampleWeight) totals[codes[row]] += sampleWeight[row];
    if (!sampleWeight || sampleWeight[row] > 0) counts[codes[row]]++;
  }
  return { classes, totals: Array.from(totals), counts: Array.from(counts), rowCount: codes.length };
}

export function refuseContinuous({ classes: all, totals, counts }: Tally): void {
  const classes = all.filter((_, code) => counts[code] > 0);
  if (typeof classes[0] !== "number" || classes.length <= 2) return;
  const isWhole = classes.every(Number.isInteger);
  if (isWhole && classes.length <= FEW_CLASSES) return;
  const sizes = counts.map((count, code) => Math.max(count, copiesOf(totals[code])));
  const rowCount = sizes.reduce((sum, size) => sum + size);
  const singles = sizes.filter((size) => size === 1).length;
  if (singles > classes.length / 3 || (!isWhole && classes.length > FEW_CLASSES)) {
    throw inputError(
      RangeError,
      "y",
      `expected class labels, got ${classes.length} distinct numbers in ${rowCount} rows: it looks continuous`,
      { code: "continuous-target", advice: "If they are classes, pass them as strings" },
    );
  }
}

export class Weighting<L extends Label = Label> {
  readonly classes: L[];
  /** For each class of the tally, its index in `classes`. */
  readonly newCodes: number[];
  /** The rows that have any weight. */
  readonly countedRows: number;
  readonly totalWeight: number;
  readonly #settings: Settings;
  /** Weights are scaled to a mean of 1, so that any scale suits float32. */
  readonly #scale: number;
  readonly #factors: number[];
  readonly #classTotals: number[];

  /** Weight 0 is no copies, so a class with no weight is not a class, unless the classes are fixed already. */
  constructor(counted: Tally<L>, settings: Settings, areClassesFixed = false) {
    const factors = classFactors(settings.classWeight, counted);
    const totals = counted.totals.map((total, code) => total * factors[code]);
    const isKept = (_: unknown, code: number): boolean => areClassesFixed || totals[code] > 0;
    this.classes = counted.classes.filter(isKept);
    if (this.classes.length < 2) {
      const weighted = counted.classes.length > 1 ? " with any weight" : "";
      const got = this.classes.length ? `only ${describe(this.classes[0])}` : "none";
      throw inputError(RangeError, "y", `expected at least two classes${weighted}, got ${got}`);
    }
    this.totalWeight = totals.reduce((sum, part) => sum + part);
    this.#scale = this.totalWeight / counted.rowCount;
    if (!(this.totalWeight < Infinity && this.#scale > 1e-100)) {
      throw outOfRange("sampleWeight", "a total that is neither vanishing nor infinite", this.totalWeight);
    }
    let nextCode = 0;
    this.newCodes = counted.classes.map((label, code) => (isKept(label, code) ? nextCode++ : 0));
    this.countedRows = counted.counts.reduce((sum, count, code) => sum + (factors[code] > 0 ? count : 0), 0);
    this.#settings = settings;
    this.#factors = factors;
    this.#classTotals = totals.filter(isKept).map((total) => total / this.#scale);
  }

  /** Takes over both arrays. `codes` index the tally's classes. */
  apply(codes: Uint16Array, sampleWeight: Float64Array | undefined): Targets {
    const factors = this.#factors.map((factor) => factor / this.#scale);
    if (!sampleWeight && this.#factors.every((factor) => factor === 1)) return { codes, weights: undefined };
    const weights = sampleWeight ?? new Float64Array(codes.length).fill(1);
    for (let row = 0; row < codes.length; row++) {
      weights[row] *= factors[codes[row]];
      codes[row] = this.newCodes[codes[row]];
    }
    return { codes, weights };
  }

  problem(C: number = this.#settings.C): Problem {
    const { l1Ratio, fitIntercept, threshold } = this.#settings;
    const penalty = 1 / C / this.#scale;
    return {
      classTotals: this.#classTotals,
      weightScale: this.#scale,
      ridge: (1 - l1Ratio) * penalty,
      lasso: l1Ratio * penalty,
      fitIntercept,
      threshold,
    };
  }
}

function classFactors(classWeight: ClassWeight | undefined, { classes, totals }: Tally): number[] {
  if (classWeight === "balanced") {
    const present = totals.filter((total) => total > 0);
    const share = present.reduce((sum, total) => sum + total, 0) / present.length;
    return totals.map((total) => (total > 0 ? share / total : 0));
  }
  const byName = new Map<string, number>(Object.entries(classWeight ?? {}));
  const names = new Set(classes.map(String));
  // A weight for a class that this data lacks is harmless, unless a class also lacks its weight: then it is a typo.
  const stray = [...byName.keys()].find((name) => !names.has(name));
  if (stray !== undefined && [...names].some((name) => !byName.has(name))) {
    throw outOfRange("classWeight", `labels among ${listLabels(classes)}`, stray);
  }
  return classes.map((label) => byName.get(String(label)) ?? 1);
}
