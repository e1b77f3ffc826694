// What several training files have in common. Each has its own titles, separator and quotes, but what its cells
// mean is learned from all, so that it does not matter which comes first.

import { describe } from "../../data/checks.ts";
import { inputError } from "../../data/errors.ts";
import { listLabels } from "../../data/labels.ts";
import type { Layout } from "../../table/csv/layout.ts";
import { isLayout } from "../../table/read.ts";
import type { Schema } from "../../table/schema.ts";

export function unlike(source: string, wanted: string, other: string, got: string): Error {
  return inputError(RangeError, { source }, `expected ${wanted}, as in ${other}, got ${got}`);
}

/** `all` include the `first`. Of JSON Lines, it has every key. */
export function commonSchema(first: Schema, all: Schema[]): Schema {
  if (first.format === "jsonl")
    return { ...first, names: [...new Set([first, ...all].flatMap(({ names }) => names))] };
  for (const { names, source } of all) {
    const at = [...first.names, undefined].findIndex((name, column) => name !== names[column]);
    const from = (list: string[]): string => listLabels(list.slice(at)) || "none";
    if (at >= 0)
      throw unlike(source, `from column ${at + 1} on ${from(first.names)}`, first.source, from(names));
  }
  return isLayout(first) ? commonLayout(first, all as Layout[]) : first;
}

function commonLayout(first: Layout, all: Layout[]): Layout {
  const [marked, ...others] = all.filter(({ decimal }) => decimal);
  const odd = others.find(({ decimal }) => decimal !== marked.decimal);
  if (odd)
    throw unlike(
      odd.source,
      `the decimal mark ${describe(marked.decimal)}`,
      marked.source,
      describe(odd.decimal),
    );
  const showing = (mark: "." | ","): number[] =>
    [...new Set(all.flatMap(({ marksShown }) => marksShown[mark]))].sort((left, right) => left - right);
  return {
    ...first,
    decimal: marked?.decimal,
    marksShown: { ".": showing("."), ",": showing(",") },
    // Two signs may be two units, as they may within one file.
    signs: first.names.map((_, column) => {
      const signs = new Set(all.flatMap(({ signs }) => signs?.[column] ?? []));
      return signs.size === 1 ? [...signs][0] : undefined;
    }),
    rowNames: all.every(({ rowNames }) => rowNames === first.rowNames) ? first.rowNames : undefined,
    // The model saves these, for the files that it is to score.
    quotes: all.some(({ quotes }) => quotes),
    overruled: {
      delimiter: all.some(({ overruled }) => overruled.delimiter),
      header: all.some(({ overruled }) => overruled.header),
    },
  };
}

/** How one of the files is to be read. */
export function withCommon(own: Schema, { names, decimal, signs, rowNames }: Schema): Schema {
  return { ...own, names, decimal, signs, rowNames };
}
