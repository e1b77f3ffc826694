// The formats that a file shows in its first bytes.

import { inputError } from "../data/errors.ts";

/** Enough for every signature. */
export const HEAD_BYTES = 512;

const EXPORT = "Save it as CSV or Parquet";
const UNPACK = "Unpack it first; gzip is the one compression that is read";
const FOREIGN: [signature: RegExp, what: string, advice: string][] = [
  [
    /^PK\cC\cD.*(\[Content_Types\]\.xml|xl\/|docProps\/|_rels\/)/s,
    "an Excel workbook (xlsx)",
    "Save the sheet as CSV",
  ],
  [/^PK\cC\cD.*opendocument/s, "an OpenDocument file (ods)", "Save the sheet as CSV"],
  [/^PK\cC\cD/, "a zip archive", UNPACK],
  [/^\xd0\xcf\cQ\xe0/, "an Excel workbook (xls)", "Save the sheet as CSV"],
  [/^BZh[1-9]1AY&SY/, "compressed with bzip2 (bz2)", UNPACK],
  [/^\xfd7zXZ/, "compressed with xz", UNPACK],
  [/^\(\xb5\/\xfd/, "compressed with Zstandard (zst)", UNPACK],
  [/^7z\xbc\xaf/, "a 7z archive", UNPACK],
  [/^.{257}ustar[\0 ][0 ]/s, "a tar archive", UNPACK],
  [/^ARROW1\0/, "an Arrow or Feather file", EXPORT],
  [/^SQLite format 3\0/, "an SQLite database", EXPORT],
  [/^\x93NUMPY/, "a NumPy array (npy)", EXPORT],
  [/^\x89HDF/, "an HDF5 file", EXPORT],
  [/^%PDF-/, "a PDF document", EXPORT],
];

/** Refuses a format that is not read, by its name. */
export function signatureOf(head: Uint8Array, source: string): "gzip" | "parquet" | undefined {
  const start = String.fromCharCode(...head.subarray(0, HEAD_BYTES));
  if (head[0] === 0x1f && head[1] === 0x8b) return "gzip";
  // A column may be called PAR1 too, but text goes on with a printable character or a line end.
  if (/^PAR1[^\t\r\n -~]/.test(start) && start.includes("\0")) return "parquet";
  const [, what, advice] = FOREIGN.find(([signature]) => signature.test(start)) ?? [];
  if (what) throw inputError(TypeError, { source }, `it is ${what}`, { advice });
  return undefined;
}

/** The same for text. */
export function refuseForeignText(start: string, source: string): void {
  const first = /^[ \t]*[^%\s].*/m.exec(start)?.[0].trim() ?? "";
  const refusal = (what: string, advice: string): Error =>
    inputError(TypeError, { source }, `it is ${what}`, { advice });
  if (/^@relation\s/i.test(first)) throw refusal("an ARFF file", EXPORT);
  if (/^(\[\s*(\{\s*"|\[|\{?$)|\{$)/.test(first))
    throw refusal("one JSON value, not JSON Lines", "Write one object on each line");
  if (/^<(\?xml|!doctype|html)/i.test(first)) throw refusal("XML or HTML", EXPORT);
}
