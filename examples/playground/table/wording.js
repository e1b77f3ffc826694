// What the page says about a table and its fit.

/** @param {number} amount @param {string} unit */
export const count = (amount, unit) => `${amount.toLocaleString("en")} ${unit}${amount === 1 ? "" : "s"}`;

const REASONS = { identifier: "it identifies rows", empty: "it is empty" };

/** One sentence for each thing that was done to the table. */
export function describeFit(csv, target, rowCount, { classes, featureNames, report }) {
  const { names, records, titleLines, hasHeader, hasRowNames } = csv;
  const { filled = [], leftOut = [], status } = report;
  const unlabelled = records.length - rowCount;
  return [
    `${count(rowCount, "row")}, ${count(featureNames.length, "feature")} and ${classes.length} classes of "${target}".`,
    status !== "converged" && "The fit stopped short of convergence.",
    !hasHeader && `The file has no header: its columns are called ${names[0]} to ${names.at(-1)}.`,
    titleLines.length > 0 && `Skipped ${count(titleLines.length, "line")} above the table.`,
    unlabelled > 0 && `Left out ${count(unlabelled, "row")} with no label.`,
    hasRowNames && "Left out the first column: it has no name, and a different value in each row.",
    ...leftOut.map(({ column, reason }) => `Left out "${column}": ${REASONS[reason]}.`),
    ...filled.map(
      ({ column, count: gaps, value }) =>
        `Filled ${count(gaps, "gap")} in "${column}" with the median, ${Number(value.toPrecision(6))}.`,
    ),
  ].filter(Boolean);
}

/** The library's messages name its arguments, and the reader's name the command's flags. */
export function inPageTerms(message) {
  const reworded = message
    .replace(/Pass --header .*/, "Say which under First row")
    .replace(/Pass --decimal .*/, "Say which under Decimal mark")
    .replace(/^X, row \d+, column/, "Column")
    .replace(/^X(?=[:,])/, "The table")
    .replace(/^y(?=[:,])/, "The target")
    .replace("name it in categorical", "set it to Categories")
    .replace("If they are classes, pass them as strings", "Choose another target");
  return reworded.replace(/\.?$/, ".");
}
