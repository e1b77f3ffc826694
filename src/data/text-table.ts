// Results that print as tables.

export function align(rows: string[][], areText: (boolean | undefined)[]): string {
  const cells = rows.map((row) => row.map(plainText));
  const widths = areText.map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const pad = (cell: string, at: number): string =>
    areText[at] ? cell.padEnd(widths[at]) : cell.padStart(widths[at]);
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** Names come from data, and a control character in one would break the table or command the terminal. */
export function plainText(text: string): string {
  return text.replace(/\p{Cc}/gu, (mark) => `\\x${mark.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** Makes `String` and Node's console show `format(fields)`. The fields stay plain data. */
export function printingAs<Fields extends object>(
  fields: Fields,
  format: (fields: Fields) => string,
): Fields {
  const print = { value: () => format(fields) };
  return Object.defineProperties(fields, {
    toString: print,
    [Symbol.for("nodejs.util.inspect.custom")]: print,
  });
}
