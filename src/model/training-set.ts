// The user's X and outcomes: checked, encoded, and ready to become a design, targets and a penalty.

import { outOfRange, wrongKind } from "../data/checks.ts";
import { type Argument, at } from "../data/errors.ts";
import type { EncodedLabels, Label } from "../data/labels.ts";
import { type Outcomes, type RowOptions, readOutcomes } from "../data/outcomes.ts";
import type { Rows } from "../data/rows.ts";
import type { Encoding } from "../features/encoding.ts";
import { afterFit } from "../incremental/state.ts";
import { findCentre } from "../kernel/centre.ts";
import { type Arrangement, Design } from "../kernel/design.ts";
import { MemoryReducer } from "../kernel/reducer.ts";
import { outputCount } from "../kernel/shape.ts";
import { reorder, type Targets } from "../kernel/targets.ts";
import type { Workspace } from "../kernel/workspace.ts";
import { selectTerms } from "../solver/problem.ts";
import { MAX_COEFFICIENTS, selectColumns, spreadColumns } from "./coefficients.ts";
import { type ColumnTerms, readColumnTerms } from "./column-penalties.ts";
import { Fitted, type Trained } from "./fitted.ts";
import { type Columns, readRows } from "./inputs.ts";
import { meansAfterFit } from "./means.ts";
import type { Settings } from "./options.ts";
import { refuseContinuous, tally, Weighting } from "./weighting.ts";

/** What a model has already fixed. */
export interface Shape<L extends Label> extends Columns {
  classes?: L[];
}

export function checkSize(rowCount: number, columnCount: number, classCount: number): void {
  if (rowCount === 0) throw outOfRange("X", "at least one row", 0);
  if (columnCount === 0) throw outOfRange("X", "at least one column", 0);
  const coefficients = outputCount(classCount) * columnCount;
  if (coefficients > MAX_COEFFICIENTS)
    throw outOfRange("X", `at most ${MAX_COEFFICIENTS} columns × classes`, coefficients);
}

/** Beside two or more classes, blank text is a missing label. Beside one it is the other class, as from a checkbox. */
export function blankLabelError(
  argument: Argument,
  { classes, codes }: Pick<EncodedLabels, "classes"> & Partial<EncodedLabels>,
): TypeError | undefined {
  for (const [code, label] of classes.entries()) {
    const row = typeof label === "string" && label.trim() === "" ? codes?.indexOf(code) : -1;
    if (row !== -1)
      return wrongKind(at(argument, { row }), "a label", label, {
        advice: "Leave out the rows that have none",
      });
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
  /** As they were given, and as the kernel takes them: scaled, and with the class weights. */
  readonly outcomes: Outcomes<L>;
  readonly targets: Targets;
  readonly weighting: Weighting<L>;
  /** For all of the user's columns. */
  readonly allTerms: ColumnTerms;
  /** The columns that remain, where unused ones were dropped. */
  columns: Uint32Array | undefined;
  readonly #settings: Settings;

  /** With `weightScale`, the weights are divided by that and not by their mean. */
  constructor(
    X: unknown,
    y: unknown,
    options: RowOptions,
    settings: Settings,
    shape?: Shape<L>,
    weightScale?: number,
  ) {
    const rows = readRows("X", X, shape);
    checkSize(rows.rowCount, rows.columnCount, 2);
    const outcomes = readOutcomes(y, options, rows.rowCount, {}, shape?.classes);
    const blank = !shape?.classes && outcomes.classes.length > 2 && blankLabelError("y", outcomes);
    if (blank) throw blank;
    const counted = tally(outcomes);
    if (options.trials !== undefined && !options.sampleWeight && !counted.totals.some(Boolean))
      throw outOfRange("trials", "a total above 0", 0);
    if (!shape?.classes) refuseContinuous(counted);
    checkSize(rows.rowCount, rows.columnCount, outcomes.classes.length);
    this.rows = rows;
    this.columnCount = rows.columnCount;
    this.encoding = shape?.encoding;
    this.outcomes = outcomes;
    this.weighting = new Weighting(counted, settings, shape?.classes !== undefined, weightScale);
    this.targets = this.weighting.apply(outcomes);
    this.allTerms = readColumnTerms(settings, this);
    this.#settings = settings;
  }

  get classes(): L[] {
    return this.weighting.classes;
  }

  /** For the columns that remain. */
  get terms(): ColumnTerms {
    return selectTerms(this.allTerms, this.columns);
  }

  /** Only for a fit in which the weights of empty columns end at 0, unless their bounds keep them from it. */
  dropUnusedColumns(kept: readonly number[] = [0]): void {
    if (!this.rows.isSparse) return;
    const { lower = [], upper = [] } = this.allTerms.bounds ?? {};
    const awayFromZero = [...lower.keys()].filter((column) => lower[column] > 0 || upper[column] < 0);
    this.columns = this.rows.dropUnusedColumns([...kept, ...awayFromZero]);
  }

  /** Weights for the user's columns, as weights for those that remain. */
  narrow(weights: Float64Array): Float64Array {
    return this.columns ? selectColumns(weights, this.columnCount, this.columns) : weights;
  }

  /** The model for weights that were fitted to the columns that remain. */
  toFitted(trained: Trained): Fitted<L> {
    const { columns, weighting } = this;
    const weights = columns ? spreadColumns(trained.weights, this.columnCount, columns) : trained.weights;
    const remains = {
      weight: weighting.totalWeight,
      weightScale: weighting.scale,
      curvature: trained.curvature,
      columns,
    };
    return new Fitted({
      classes: this.classes,
      weights,
      report: trained.report,
      online: afterFit(remains, weights, this.#settings.fitIntercept),
      means: meansAfterFit(trained.means, remains, weights, this.columnCount),
      encoding: this.encoding,
      needsOffset: this.targets.offsets !== undefined,
    });
  }

  design(workspace: Workspace, arrangement: Arrangement = {}): Design {
    const { rows, targets } = this;
    const centre =
      arrangement.centre ??
      (isCentred(this.#settings) ? findCentre(workspace, rows, targets.weights) : undefined);
    return new Design(workspace, rows, targets.classCount, { ...arrangement, centre });
  }

  load(workspace: Workspace, arrangement: Arrangement = {}): MemoryReducer {
    return new MemoryReducer(this.design(workspace, arrangement), reorder(this.targets, arrangement.order));
  }
}
