import { describe } from "../data/checks.ts";
import { listLabels } from "../data/labels.ts";
import { partsOf } from "../model/classifier.ts";
import { describeError } from "../report/errors.ts";
import { type Model, modelFileText } from "../report/origin.ts";
import type { Room } from "../report/store.ts";
import { findStrongest, measureDeviations, SAMPLED_ROWS, type Strength } from "../report/strongest.ts";
import type { TrainingData } from "../report/training-data.ts";
import { count, describeEncoding } from "../report/wording.ts";
import type { Input } from "../table/input.ts";
import { checkDestination, writeWhole } from "./destination.ts";
import { formatFigures } from "./figures.ts";
import { createModel, type FitFlags, fitModel, withRowsToFit } from "./fit.ts";
import { scoreHeldOut } from "./held-out.ts";
import { readModel } from "./model-file.ts";
import { note, printResult, table } from "./output.ts";
import type { PartFlags } from "./parts/flags.ts";
import type { ReadingFlags } from "./reading.ts";
import { FileSpill } from "./spill.ts";
import { COMMAND_TERMS, KEEPING_IDENTIFIERS } from "./wording.ts";

export interface TrainFlags extends FitFlags, ReadingFlags, Omit<PartFlags, "threads" | "solver"> {
  out?: string;
  warmStart?: string;
  holdout: number;
  group?: string;
  json?: boolean;
}

const STRONGEST_SHOWN = 10;
export const USUAL_MEGABYTES = 64;
const MOST_MEGABYTES = 1000;
/** A stream finds the words of each text anew on every pass. */
const TEXT_MEGABYTES = 500;
/** A stream holds a chunk and a sample of rows, so with fewer than these it would save little, and take far longer. */
const FEWEST_STREAMED_ROWS = 4000;

export async function train(paths: string[], flags: TrainFlags): Promise<void> {
  const { out } = flags;
  const start = flags.warmStart === undefined ? undefined : readModel(flags.warmStart).model;
  // Mistakes in the flags show before a large file is read.
  createModel(flags);
  // Cross-validation has no stream path.
  const room = flags.cv ? undefined : roomFor(flags.memory ?? (flags.text && TEXT_MEGABYTES));
  const check = out === undefined ? undefined : (input: Input) => checkDestination(out, paths, input);
  await withRowsToFit(paths, flags, { room, check }, (data) => trainOn(data, flags, start));
}

async function trainOn(data: TrainingData, flags: TrainFlags, start: Model | undefined): Promise<void> {
  const { out, holdout } = flags;
  const model = await fitModel("Training", data, flags, { start });
  if (out !== undefined) writeWhole(out, modelFileText(model, data.origin));
  const heldOut =
    holdout > 0 ? await scoreHeldOut(data, flags, holdout, model).catch(noteNoFigures) : undefined;
  const measured = (await data.elsewhere?.glimpse(SAMPLED_ROWS)) ?? data;
  const strongest = findStrongest(model, data.origin, measureDeviations(model, measured), STRONGEST_SHOWN);

  const { classes, report } = model;
  const { status, iterations, objective, filled = [], leftOut = [] } = report;
  const { C } = partsOf(model, "train").settings;
  const target = data.origin.format === "libsvm" ? null : data.origin.target;
  const [rows, features] = [data.rowCount, model.coef[0].length];
  const result = {
    rows,
    features,
    target,
    classes,
    C,
    status,
    iterations,
    objective,
    streamed: !data.isInMemory,
    filled,
    leftOut,
  };
  const towards = classes.length === 2 ? `, towards ${describe(classes[1])}` : "";
  await printResult(flags.json, { ...result, heldOut: heldOut ?? null, strongest, out: out ?? null }, () =>
    [
      [
        `${count(rows, "row")}, ${count(features, "feature")}. Classes${target === null ? "" : ` of ${describe(target)}`}: ${listLabels(classes)}.`,
        ...describeEncoding(model, KEEPING_IDENTIFIERS),
        ...(flags.cv ? [`Cross-validation chose C = ${Number(C.toPrecision(3))}.`] : []),
        describeStatus(model),
      ].join("\n"),
      heldOut &&
        `On ${count(heldOut.rows, "held-out row")}, from a second fit to ${count(heldOut.trainingRows, "other")}:\n${formatFigures(heldOut)}`,
      strongest.length > 0 &&
        `Strongest coefficients${towards}:\n${formatStrongest(strongest, classes.length > 2)}`,
      out === undefined ? "Pass --out to save the model." : `Saved the model, fitted on all rows, to ${out}.`,
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
}

function roomFor(megabytes: number | undefined): Room {
  const byWidth = (columnCount: number): number =>
    Math.min(Math.max((8 * FEWEST_STREAMED_ROWS * columnCount) / 1e6, USUAL_MEGABYTES), MOST_MEGABYTES);
  return {
    mostBytes: (columnCount) => 1e6 * (megabytes ?? byWidth(columnCount)),
    openSpill: () => new FileSpill(),
  };
}

// The model stands even where a part of the rows is too small to fit, as it may be for --cv.
function noteNoFigures(error: Error): undefined {
  const cause = describeError(error, COMMAND_TERMS);
  note(`There are no held-out figures, because the fit without those rows failed: ${cause}`);
}

function formatStrongest(strongest: Strength[], showsClass: boolean): string {
  const rows = [
    ["", "coefficient", "× std. deviation", "class"],
    ...strongest.map(({ name, coef, standardized, class: label }) => [
      name,
      coef.toPrecision(4),
      standardized.toFixed(3),
      `${label}`,
    ]),
  ];
  return table(showsClass ? rows : rows.map((row) => row.slice(0, -1)));
}

function describeStatus({ report: { status, iterations } }: Model): string {
  const steps = count(iterations, "iteration");
  if (status === "separable")
    return "The classes are separable, so the size of the coefficients means nothing. A finite --C gives an optimum.";
  if (status !== "converged") return `Stopped after ${steps}, short of convergence.`;
  // The start is not counted, and a fit to a sample or an earlier model may be the optimum already.
  return iterations === 0 ? "Converged." : `Converged in ${steps}.`;
}
