/** Three significant digits, or the whole number where that is longer. */
export const figure = (value) =>
  Math.abs(value) >= 99.95 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3);

export const times = (ratio) => `${figure(ratio)}x`;
export const exponential = (value) => value.toExponential(1);
/** A dagger marks a time that --reuse-peers took from an earlier run. */
export const timeCell = ({ ms, reused }) => `${figure(ms)}${reused ? "†" : ""}`;
export const timeAndGap = (result) => `${timeCell(result)} (${exponential(result.gap)})`;

/** Prints a Markdown table's head and returns a row printer, so that results show as they arrive. */
export function startTable(title, columns) {
  const printLine = (cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  printLine(Object.keys(columns));
  printLine(Object.keys(columns).map(() => "---"));
  return (result) => {
    printLine(Object.values(columns).map((cell) => cell(result)));
    return result;
  };
}

/** A table of one row. */
export function printCells(title, cells) {
  startTable(title, Object.fromEntries(Object.keys(cells).map((name) => [name, (row) => row[name]])))(cells);
  return cells;
}

/** Each size is `{ rows, ours, peer }`, with milliseconds by the name of the function. */
export function printSizes(peerName, sizes) {
  const cell = (ours, peer) => figure(ours) + (peer ? ` (${times(peer / ours)})` : "");
  const printRow = startTable(
    `Our ms, and how many times as fast as ${peerName}${sizes[0].peer.reused ? " (reused)" : ""}`,
    {
      Function: (name) => name,
      ...Object.fromEntries(
        sizes.map(({ rows, peer, ours }) => [`${figure(rows)} rows`, (name) => cell(ours[name], peer[name])]),
      ),
    },
  );
  Object.keys(sizes[0].ours).forEach(printRow);
  return sizes;
}
