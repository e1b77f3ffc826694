// What the page says about a table and its fit.

import { describeError } from "../../../src/report/errors.ts";
import { count, describeEncoding } from "../../../src/report/wording.ts";

const KEEPING_IDENTIFIERS = "To keep such a column, set it to Text if it is prose, or else to Categories";

/** One sentence for each thing that was done to the table. `notes` are those of reading it. */
export function describeFit({ rowCount, origin }, model, notes) {
  const { classes, featureNames, report } = model;
  const target = origin.format === "libsvm" ? "" : ` of "${origin.target}"`;
  return [
    `${count(rowCount, "row")}, ${count(featureNames.length, "feature")} and ${classes.length} classes${target}.`,
    report.status !== "converged" && "The fit stopped short of convergence.",
    ...notes,
    ...describeEncoding(model, KEEPING_IDENTIFIERS),
  ].filter(Boolean);
}

/** @type {import("../../../src/report/errors.ts").Terms} */
export const PAGE_TERMS = {
  nameOf: (argument) => (argument === "X" ? "The table" : argument === "y" ? "The target" : argument),
  byCode: {
    "unclear-header": { advice: "Say which under First row" },
    "unclear-decimal": { advice: "Say which under Decimal mark" },
    "not-a-number": {
      advice:
        "Correct the cell. If the column holds categories, set it to Categories; to do without it, set it to Ignore",
    },
    "only-identifiers": { advice: KEEPING_IDENTIFIERS },
    "continuous-target": { advice: "Choose another target" },
    "soft-labels": { advice: "Choose another target" },
    "many-classes": { advice: "Choose another target" },
    "too-few-classes": { advice: "Choose another target" },
    "row-counter": { advice: "If it is an identifier, set it to Ignore" },
    "nested-cell": { advice: "To do without the column, set it to Ignore" },
    "one-column": { advice: "Check the separator" },
    "other-format": { advice: "Set it to Detect" },
    "unknown-encoding": { advice: "Choose one under Encoding" },
    "broken-quote": { advice: "A quotation mark inside one is written twice" },
  },
};

export function inPageTerms(error) {
  const text = describeError(error, PAGE_TERMS);
  return text.endsWith(".") ? text : `${text}.`;
}
