// Everything that the command prints goes through here.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { inFile } from "./errors.ts";

const notes: string[] = [];

/** Spells out control characters, which a terminal would obey. Tabs and line ends, LF or CRLF, stay. The result is valid in JSON. */
export function printable(text: string): string {
  return text.replace(
    /(?!\r\n)[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Waits while the reader is behind. */
export async function write(text: string): Promise<void> {
  if (!writeNow(text)) await once(process.stdout, "drain");
}

/** Returns whether the reader has kept up. */
export function writeNow(text: string): boolean {
  if (process.stdout instanceof Socket) return process.stdout.write(printable(text));
  // Node's stream for a file drops the rest of a short write, as a full disk gives. This call goes on, or throws.
  try {
    writeFileSync(1, printable(text));
  } catch (error) {
    throw inFile("standard output", error);
  }
  return true;
}

/** Prints a command's result, after the notes on how it came about. */
export function printResult(asJson: boolean | undefined, data: unknown, text: () => string): Promise<void> {
  printNotes();
  const keepInfinity = (_: string, value: unknown): unknown => (value === Infinity ? "Infinity" : value);
  return write(`${asJson ? JSON.stringify(data, keepInfinity, 2) : text()}\n`);
}

/** An address in the wrong place is repeated in the error. */
export function withoutPasswords(text: string): string {
  return text.replace(/\b(rediss?:\/\/)\S*@/g, "$1");
}

export function warn(text: string): void {
  process.stderr.write(`${printable(withoutPasswords(text))}\n`);
}

/** Notes wait for the result, so that an error stands alone. */
export function note(text: string): void {
  if (!notes.includes(text)) notes.push(text);
}

export function printNotes(): void {
  for (const text of notes.splice(0)) warn(text);
}

/** An indented table, with the first column to the left and the others to the right. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s/g, " ")));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const align = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  return cells.map((row) => `  ${row.map(align).join("  ")}`).join("\n");
}
