/** Three significant digits, or the whole number where that is longer. */
export const figure = (value) =>
  Math.abs(value) >= 99.95 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3);

export const times = (ratio) => `${figure(ratio)}x`;
export const exponential = (value) => value.toExponential(1);

/** Prints a Markdown table's head and returns a row printer, so that results show as they arrive. */
export function startTable(title, columns) {
  const printCells = (cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  printCells(Object.keys(columns));
  printCells(Object.keys(columns).map(() => "---"));
  return (result) => {
    printCells(Object.values(columns).map((cell) => cell(result)));
    return result;
  };
}
