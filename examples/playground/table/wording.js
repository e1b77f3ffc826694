// What the page says about a table and its fit.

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

/** The library's messages name its arguments, and the reader's name the command's flags. */
export function inPageTerms(message) {
  const reworded = message
    .replace(/Pass --header .*/, "Say which under First row")
    .replace(/Pass --decimal .*/, "Say which under Decimal mark")
    .replace(/^X(?=[:,])/, "The table")
    .replace(/^y(?=[:,])/, "The target")
    .replace("name it in categorical", "set it to Categories")
    .replace("to do without it, remove it", "to do without it, set it to Ignore")
    .replace("If they are classes, pass them as strings", "Choose another target");
  return reworded.replace(/\.?$/, ".");
}
