// Cuts a file into parts that can be read at the same time. A cut in CSV is a guess, since a line may end inside
// quotes. But the part before a wrong cut ends in an open quote and fails: if all parts read, every cut was right.

import { skipLines, splitRows } from "./csv/rows.ts";
import type { Input } from "./input.ts";
import { cutParquet, parquetBytes } from "./parquet/read.ts";
import { isLayout } from "./read.ts";
import type { Schema } from "./schema.ts";
import { signatureOf } from "./signatures.ts";
import { CHUNK_BYTES } from "./source.ts";
import { unifyLineEnds } from "./text.ts";

/** Of bytes; or in Parquet, of rows. */
export type Span = [start: number, end: number];

const WINDOW_BYTES = 2 ** 18;
const MOST_TRIES = 100;

/** The size by which a file is cut. */
export async function dataBytes(input: Input): Promise<number> {
  return input.format === "parquet" ? parquetBytes(input) : (input.source.parts?.byteLength ?? 0);
}

/** Where the parts end, but the last. None for a file that can only be read from its start. */
export async function findCuts(
  input: Input,
  schema: Schema | undefined,
  partBytes: number,
): Promise<number[]> {
  const { parts, name } = input.source;
  if (!parts || (await dataBytes(input)) < 2 * partBytes) return [];
  if (input.format === "parquet") return cutParquet(input, partBytes);
  const isZipped = signatureOf(new Uint8Array(await parts.slice(0, WINDOW_BYTES)), name) === "gzip";
  if (isZipped || new TextDecoder(input.options.encoding).encoding !== "utf-8") return [];
  const layout = schema && isLayout(schema) ? schema : undefined;
  const isRow = (text: string): boolean => {
    if (!layout) return true;
    // A quotation mark that starts no field ends one that began above.
    const [, before = ""] = (layout.quotes && /^([^"\n]*)"/.exec(text)) || [];
    if (before.trim() && !before.trimEnd().endsWith(layout.delimiter.trim())) return false;
    const { rows, brokenLine, isOpen } = splitRows(unifyLineEnds(text), layout, 1, 4);
    return (
      (!brokenLine || !!isOpen) && rows.slice(0, 3).every(({ cells }) => cells.length >= layout.names.length)
    );
  };
  // The first part has all above the second row. A character takes at most three bytes, and so does a line end.
  const least = 3 * (1 + input.start.length - skipLines(input.start, layout?.firstLine ?? 0).length);
  // A row of totals is told by the sums above it, so the end of a CSV is read last, and is kept short.
  const end = parts.byteLength - (layout ? Math.min(CHUNK_BYTES, Math.ceil(partBytes / 2)) : 0);
  const count = Math.ceil(end / partBytes);
  const cuts: number[] = [];
  for (let part = 1; part < count + (layout ? 1 : 0); part++) {
    const from = Math.max(Math.floor((part * end) / count), cuts.at(-1) ?? least);
    if (from >= parts.byteLength) break;
    const bytes = new Uint8Array(await parts.slice(from, from + WINDOW_BYTES));
    for (
      let at = bytes.indexOf(10) + 1, tries = 0;
      at > 0 && at < bytes.length && tries < MOST_TRIES;
      tries++
    ) {
      if (isRow(new TextDecoder().decode(bytes.subarray(at)))) {
        cuts.push(from + at);
        break;
      }
      at = bytes.indexOf(10, at) + 1;
    }
  }
  return cuts;
}
