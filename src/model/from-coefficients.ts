// A model that was trained elsewhere, brought into this library's form without changing its probabilities.

import { checkKeys, checkNumber, checkRecord, outOfRange } from "../data/checks.ts";
import { encodeLabels, type Label, type Labels, putPositiveLast } from "../data/labels.ts";
import { Encoding } from "../features/encoding.ts";
import { ASSUMED_ROWS } from "../incremental/state.ts";
import { type Coefficients, checkCoefficients } from "./coefficients.ts";
import { Fitted } from "./fitted.ts";
import { checkColumnNames } from "./linear.ts";
import { checkThreshold, type Settings } from "./options.ts";

export interface TrainedCoefficients<L extends Label = Label> extends Coefficients {
  /** In the order of the rows of `coef`. Where there is one row fewer, the first class is the baseline. */
  classes: Labels<L>;
  /** With them, the columns of tables are matched by name. */
  columnNames?: readonly string[];
  /** How many rows they were fitted to, which `partialFit` weighs new rows against. Default 1,000. */
  rows?: number;
}

export function fittedFrom(given: TrainedCoefficients, settings: Settings): Fitted {
  // The copy lets a model of this library stand for its own coefficients.
  checkKeys("model", { ...checkRecord("model", given) }, [
    "coef",
    "intercept",
    "classes",
    "columnNames",
    "rows",
  ]);
  const { coef, intercept } = checkCoefficients("model", { coef: given.coef, intercept: given.intercept });
  const { classes: sortedClasses, codes } = encodeLabels("model.classes", given.classes);
  const [classCount, columnCount] = [codes.length, coef[0].length];
  if (sortedClasses.length < Math.max(2, classCount))
    throw outOfRange("model.classes", "two or more labels, all distinct", given.classes);
  checkThreshold(settings, classCount);
  if (columnCount === 0) throw outOfRange("model.coef", "at least one column", 0);
  if (coef.length !== classCount && coef.length !== classCount - 1)
    throw outOfRange(
      "model.coef",
      `${classCount - 1} or ${classCount} rows for ${classCount} classes`,
      coef.length,
    );

  // Each class's weights and then its intercept, in the order of `classes`.
  const classes = putPositiveLast(sortedClasses, settings.positive);
  const rows = coef.map((row, index) => [...row, intercept[index]]);
  if (coef.length < classCount) rows.unshift(rows[0].map(() => 0));
  const sorted = classes.map((label) => rows[codes.indexOf(sortedClasses.indexOf(label))]);
  const outputs = classCount === 2 ? [sorted[1].map((weight, column) => weight - sorted[0][column])] : sorted;
  const report = { status: "stopped" as const, iterations: 0, passes: 0, objective: 0, history: [] };
  const named = checkColumnNames("model.columnNames", given.columnNames, columnCount);
  const encoding = named && new Encoding({ ...named, leftOut: [] });
  const priorWeight = checkNumber(
    "model.rows",
    given.rows ?? ASSUMED_ROWS,
    "a finite number above 0",
    (count) => count > 0 && count < Infinity,
  );
  const online = { priorWeight, onlineWeight: 0 };
  return new Fitted({ classes, weights: Float64Array.from(outputs.flat()), report, online, encoding });
}
