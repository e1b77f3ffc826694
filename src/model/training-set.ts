// The user's X, y and sample weights: checked, encoded, and ready to go into the kernel.

import { describe, outOfRange } from "../data/checks.ts";
import { type EncodedLabels, encodeAgainst, encodeLabels, type Label, type Labels } from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import { namesOf, type Rows } from "../data/rows.ts";
import { checkSampleWeight } from "../data/weights.ts";
import { Encoding } from "../encoding/encoding.ts";
import { findCentre } from "../kernel/centre.ts";
import { type ChunkFormat, type ChunkSource, Chunks } from "../kernel/chunks.ts";
import { outputCount } from "../kernel/data.ts";
import type { Workspace } from "../kernel/workspace.ts";
import { selectColumns, spreadColumns } from "./coefficients.ts";
import { Fitted, type Report } from "./fitted.ts";
import { type Columns, readRows } from "./inputs.ts";
import type { Settings } from "./options.ts";
import { refuseContinuous, type Targets, tally, Weighting } from "./weighting.ts";

/** What a model has already fixed. */
export interface Shape<L extends Label> extends Columns {
  classes?: L[];
}

const MAX_COEFFICIENTS = 2 ** 25;

export function checkSize(rowCount: number, columnCount: number, classCount: number): void {
  if (rowCount === 0) throw outOfRange("X", "at least one row", 0);
  if (columnCount === 0) throw outOfRange("X", "at least one column", 0);
  const coefficients = outputCount(classCount) * columnCount;
  if (coefficients > MAX_COEFFICIENTS)
    throw outOfRange("X", `at most ${MAX_COEFFICIENTS} columns × classes`, coefficients);
}

/** Beside two or more classes, blank text is a missing label. Beside one it is the other class, as from a checkbox. */
export function blankLabelError(argument: string, { classes, codes }: EncodedLabels): TypeError | undefined {
  for (const [code, label] of classes.entries()) {
    const row = typeof label === "string" && label.trim() === "" ? codes.indexOf(code) : -1;
    if (row >= 0)
      return new TypeError(
        `${argument}, row ${row}: expected a label, got ${describe(label)}. Leave out the rows that have none`,
      );
  }
  return undefined;
}

/** A given learning rate applies to the columns as they are. */
export function isCentred({ fitIntercept, learningRate }: Settings): boolean {
  return fitIntercept && learningRate === undefined;
}

export class TrainingSet<L extends Label = Label> {
  readonly rows: Rows;
  /** The user's, even if some are dropped. */
  readonly columnCount: number;
  readonly encoding: Encoding | undefined;
  readonly weighting: Weighting<L>;
  readonly targets: Targets;
  /** The columns that remain, where unused ones were dropped. */
  columns: Uint32Array | undefined;
  readonly #settings: Settings;
  readonly #sampleWeight: unknown;

  constructor(X: unknown, y: unknown, sampleWeight: unknown, settings: Settings, shape?: Shape<L>) {
    const rows = readRows("X", X, shape);
    checkSize(rows.rowCount, rows.columnCount, 2);
    const list = readList("y", y) as Labels<L>;
    const labels = shape?.classes
      ? { classes: shape.classes, codes: encodeAgainst("y", list, shape.classes, rows.rowCount) }
      : encodeLabels("y", list, rows.rowCount);
    const blank = !shape?.classes && labels.classes.length > 2 && blankLabelError("y", labels);
    if (blank) throw blank;
    const weights = checkSampleWeight(sampleWeight, rows.rowCount);
    const counted = tally(labels, weights);
    if (!shape?.classes) refuseContinuous(counted);
    checkSize(rows.rowCount, rows.columnCount, labels.classes.length);
    this.rows = rows;
    this.columnCount = rows.columnCount;
    this.encoding = shape?.encoding ?? Encoding.plain(namesOf(rows));
    this.weighting = new Weighting(counted, settings, shape?.classes !== undefined);
    this.targets = this.weighting.apply(labels.codes, weights);
    this.#settings = settings;
    this.#sampleWeight = sampleWeight;
  }

  get classes(): L[] {
    return this.weighting.classes;
  }

  /** A copy of the user's own weights. Those of `targets` are scaled, and include the class weights. */
  readSampleWeight(): Float64Array | undefined {
    return checkSampleWeight(this.#sampleWeight, this.rows.rowCount);
  }

  /** Only for a fit in which the weights of empty columns end at 0. */
  dropUnusedColumns(kept?: readonly number[]): void {
    if (this.rows.isSparse) this.columns = this.rows.dropUnusedColumns(kept);
  }

  /** Weights for the user's columns, as weights for those that remain. */
  narrow(weights: Float64Array): Float64Array {
    return this.columns ? selectColumns(weights, this.columnCount, this.columns) : weights;
  }

  /** The model for weights that were fitted to the columns that remain. */
  toFitted(weights: Float64Array, report: Report): Fitted<L> {
    const spread = this.columns ? spreadColumns(weights, this.columnCount, this.columns) : weights;
    return new Fitted(this.classes, spread, report, { weight: this.weighting.totalWeight }, this.encoding);
  }

  load(
    workspace: Workspace,
    arrangement: Pick<ChunkSource, "order" | "groupEnds" | "weights"> = {},
    format: ChunkFormat = {},
  ): Chunks {
    const source = { rows: this.rows, classCount: this.classes.length, ...this.targets, ...arrangement };
    const centre = isCentred(this.#settings) ? findCentre(workspace, source) : undefined;
    return new Chunks(workspace, source, { ...format, centre });
  }
}
