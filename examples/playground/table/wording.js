// What the page says about a table and its fit.

import { describeError } from "../../../src/report/errors.ts";
import {
  count,
  describeEncoding,
  describeLoneLastRow,
  describeNoHeader,
  describeTitles,
  describeTotals,
  describeUnlabelled,
  ROW_NAMES_LEFT_OUT,
} from "../../../src/report/wording.ts";

/** One sentence for each thing that was done to the table. */
export function describeFit(csv, { target, y, lines }, { classes, featureNames, report }) {
  const { records, titleLines, hasHeader, hasRowNames, totals } = csv;
  const rowCount = y.length;
  const unlabelled = records.length - rowCount;
  return [
    `${count(rowCount, "row")}, ${count(featureNames.length, "feature")} and ${classes.length} classes of "${target}".`,
    report.status !== "converged" && "The fit stopped short of convergence.",
    !hasHeader && describeNoHeader(csv),
    titleLines.length > 0 && describeTitles(csv),
    totals?.isCertain && describeTotals(totals.line),
    unlabelled > 0 && describeUnlabelled(unlabelled),
    y.indexOf(y.at(-1)) === rowCount - 1 && describeLoneLastRow(y.at(-1), lines.at(-1)),
    hasRowNames && ROW_NAMES_LEFT_OUT,
    ...describeEncoding(report),
  ].filter(Boolean);
}

/** @type {import("../../../src/report/errors.ts").Terms} */
const PAGE_TERMS = {
  nameOf: (argument) => (argument === "X" ? "The table" : argument === "y" ? "The target" : argument),
  byCode: {
    "unclear-header": { advice: "Say which under First row" },
    "unclear-decimal": { advice: "Say which under Decimal mark" },
    "not-a-number": {
      advice: "If the column holds categories, set it to Categories; to do without it, set it to Ignore",
    },
    "only-identifiers": { advice: "To keep an identifier, set it to Categories" },
    "continuous-target": { advice: "Choose another target" },
  },
};

export function inPageTerms(error) {
  const text = describeError(error, PAGE_TERMS);
  return text.endsWith(".") ? text : `${text}.`;
}
