// From the user's labels, sample weights and class weights to the codes and weights that the kernel takes.

import { describe, outOfRange } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import {
  checkTwoClasses,
  type Label,
  listLabels,
  putPositiveLast,
  refuseSoftLabels,
} from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import { joinOutcomes, type Outcomes, splitOutcomes } from "../data/outcomes.ts";
import { copiesOf } from "../data/weights.ts";
import type { Targets } from "../kernel/targets.ts";
import type { Problem } from "../solver/problem.ts";
import { type ClassWeight, checkThreshold, type Settings } from "./options.ts";

/** For each class, its total weight and its number of rows with any. */
export interface Tally<L extends Label = Label> {
  classes: L[];
  totals: number[];
  counts: number[];
  rowCount: number;
  /** Where there are offsets: Σ weight·|offset|, and a typical one. */
  offsets?: { size: number; centre: number };
}

/** Numeric labels with more classes than this, many of them seen once, are measurements. */
const FEW_CLASSES = 20;

/** The offsets' centre is the median of about this many. */
const OFFSET_SAMPLE = 31;

export function tally<L extends Label>({
  classes,
  codes,
  weights,
  minority,
  offsets,
}: Outcomes<L>): Tally<L> {
  const counts = new Uint32Array(classes.length);
  const totals = weights || minority ? new Float64Array(classes.length) : counts;
  if (totals === counts) for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
  for (let row = 0; totals !== counts && row < codes.length; row++) {
    const weight = weights ? weights[row] : 1;
    const other = minority ? weight * minority[row] : 0;
    totals[codes[row]] += weight - other;
    if (minority) totals[1 - codes[row]] += other;
    if (weight > 0) counts[codes[row]]++;
  }
  const counted = { classes, totals: Array.from(totals), counts: Array.from(counts), rowCount: codes.length };
  return offsets ? { ...counted, offsets: measureOffsets(offsets, weights) } : counted;
}

function measureOffsets(offsets: Float64Array, weights: Float64Array | undefined): Tally["offsets"] {
  const sample: number[] = [];
  let size = 0;
  for (let row = 0; row < offsets.length; row++) {
    const weight = weights ? weights[row] : 1;
    size += weight * Math.abs(offsets[row]);
    if (weight > 0 && row * OFFSET_SAMPLE >= sample.length * offsets.length) sample.push(offsets[row]);
  }
  return { size, centre: sample.sort((left, right) => left - right)[sample.length >> 1] ?? 0 };
}

export function refuseContinuous({ classes: all, totals, counts }: Tally): void {
  const classes = all.filter((_, code) => counts[code] > 0);
  if (typeof classes[0] !== "number") return;
  const isWhole = classes.every(Number.isInteger);
  refuseSoftLabels(classes);
  if (classes.length <= 2) return;
  if (isWhole && classes.length <= FEW_CLASSES) return;
  const sizes = counts.map((count, code) => Math.max(count, copiesOf(totals[code])));
  const rowCount = sum(sizes);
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
  readonly totalWeight: number;
  /** Weights are divided by this, to a mean of 1, so that any scale suits float32. */
  readonly scale: number;
  readonly #settings: Settings;
  readonly #factors: number[];
  readonly #classTotals: number[];
  readonly #offsets: Problem["offsets"];

  /**
   * Weight 0 is no copies, so a class with no weight is not a class, unless the classes are fixed already.
   * With `scale`, the weights are divided by that.
   */
  constructor(counted: Tally<L>, settings: Settings, areClassesFixed = false, scale?: number) {
    const factors = classFactors(settings.classWeight, counted);
    const totals = counted.totals.map((total, code) => total * factors[code]);
    const kept = counted.classes.filter((_, code) => areClassesFixed || totals[code] > 0);
    this.totalWeight = sum(totals);
    if (counted.totals.every((total) => total === 0))
      throw outOfRange("sampleWeight", "a finite total above 0", 0);
    if (kept.length < 2) {
      const weighted = counted.classes.length > 1 ? " with any weight" : "";
      const got = kept.length ? `only ${describe(kept[0])}` : "none";
      throw inputError(RangeError, "y", `expected at least two classes${weighted}, got ${got}`);
    }
    if (counted.offsets) checkTwoClasses("offset", kept.length);
    checkThreshold(settings, kept.length);
    if (!(this.totalWeight < Infinity && this.totalWeight / counted.rowCount > 1e-100))
      throw outOfRange("sampleWeight", "a finite total that is not vanishing", this.totalWeight);
    this.classes = putPositiveLast(kept, settings.positive);
    this.scale = scale ?? this.totalWeight / counted.rowCount;
    const codeOf = new Map(this.classes.map((label, code) => [label, code]));
    this.newCodes = counted.classes.map((label) => codeOf.get(label) ?? 0);
    this.#settings = settings;
    this.#factors = factors;
    this.#classTotals = this.classes.map(() => 0);
    for (const [code, total] of totals.entries())
      this.#classTotals[this.newCodes[code]] += total / this.scale;
    if (!counted.offsets) return;
    // The intercept takes over what the offsets have in common, which keeps their digits.
    const centre = settings.fitIntercept ? counted.offsets.centre : 0;
    const size = Math.max(...factors) * counted.offsets.size + Math.abs(centre) * this.totalWeight;
    this.#offsets = { centre, size: size / this.scale };
  }

  /** The codes index the tally's classes. */
  apply(outcomes: Omit<Outcomes, "classes">): Targets {
    const centre = this.#offsets?.centre;
    let { codes, weights, minority, offsets } = outcomes;
    if (centre) offsets = subtract(offsets as Float64Array, centre);
    // A stream's chunk may have no weights where others have some.
    if (weights || this.#factors.some((factor) => factor !== this.scale)) {
      const factors = this.#factors.map((factor) => factor / this.scale);
      // Class weights change the shares of a row's two outcomes.
      const parts = minority && factors[0] !== factors[1] ? splitOutcomes(outcomes) : { codes, weights };
      weights = weighByCode(parts.codes, parts.weights, factors);
      if (weights.length > codes.length) ({ codes, weights, minority } = joinOutcomes(codes, weights));
    }
    const { newCodes } = this;
    if (newCodes.some((newCode, code) => newCode !== code)) codes = codes.map((code) => newCodes[code]);
    return { classCount: this.classes.length, codes, weights, minority, offsets };
  }

  /** With the same penalty on every column. */
  problem(C: number = this.#settings.C): Problem {
    const { l1Ratio, fitIntercept, threshold } = this.#settings;
    const strength = 1 / C / this.scale;
    return {
      classTotals: this.#classTotals,
      weightScale: this.scale,
      penalty: { ridge: (1 - l1Ratio) * strength, lasso: l1Ratio * strength },
      fitIntercept,
      threshold,
      offsets: this.#offsets,
    };
  }
}

export function weighByCode(
  codes: Uint16Array,
  weights: Float64Array | undefined,
  factors: number[],
): Float64Array {
  const out = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) out[row] = (weights ? weights[row] : 1) * factors[codes[row]];
  return out;
}

function subtract(numbers: Float64Array, centre: number): Float64Array {
  const out = new Float64Array(numbers.length);
  for (let row = 0; row < numbers.length; row++) out[row] = numbers[row] - centre;
  return out;
}

export function classFactors(
  classWeight: ClassWeight | undefined,
  { classes, totals }: Pick<Tally, "classes" | "totals">,
): number[] {
  if (classWeight === "balanced") {
    const present = totals.filter((total) => total > 0);
    const share = sum(present) / present.length;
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
