// The columns of the user's table whose effect can be asked for, and how each one changes.

import type { Encoding } from "../features/encoding.ts";
import { type BinsTerm, type CategoryTerm, type ColumnTerm, namesOfFeatures } from "../features/terms.ts";

export type Variable = { name: string } & (
  | { kind: "feature"; feature: number }
  /** `scale` is the least distance over which its terms bend, if they do. */
  | { kind: "number"; scale: number | undefined }
  /** Each change is from the cell `from`. */
  | { kind: "levels"; from: unknown; changes: { name: string; to: unknown }[] }
);

/** Text, hashed and vector columns have no one change to speak of, and are left out. */
export function listVariables(encoding: Encoding): Variable[] {
  return encoding.columnNames.flatMap((name): Variable[] => {
    const terms = encoding.columnTerms.filter(({ column }) => column === name);
    const [first] = terms;
    const place = encoding.terms.indexOf(first);
    if (terms.length === 1 && first.kind === "number" && !first.filled && place >= 0)
      return [{ name, kind: "feature", feature: encoding.starts[place] }];
    const category = terms.find((term) => term.kind === "category");
    if (category)
      return [
        levelsOf(
          category,
          terms.every((term) => term.kind === "category" && term.hasOther),
        ),
      ];
    if (terms.every((term) => term.kind === "bins")) return [binsOf(first as BinsTerm)];
    if (!terms.every(({ kind }) => kind === "number" || kind === "spline")) return [];
    const scale = Math.min(...terms.map(closestKnots));
    return [{ name, kind: "number", scale: scale < Infinity ? scale : undefined }];
  });
}

function levelsOf(term: CategoryTerm, hasOther: boolean): Variable {
  const { levels, baseline } = term;
  const names = namesOfFeatures(term);
  // Any cell that is no level stands for the rare ones.
  const cells = hasOther ? [...levels, `${[baseline, ...levels]} other`] : levels;
  const changes = cells.map((to, code) => ({ name: names[code], to }));
  return {
    name: term.column,
    kind: "levels",
    from: baseline ?? levels[0],
    changes: changes.slice(Number(baseline === undefined)),
  };
}

/** A bin begins at its edge. */
function binsOf(term: BinsTerm): Variable {
  const { edges } = term;
  const names = namesOfFeatures({ ...term, hasBaseline: true });
  const from = edges[0] - Math.max(1, Math.abs(edges[0]) / 2);
  return {
    name: term.column,
    kind: "levels",
    from,
    changes: edges.map((to, bin) => ({ name: names[bin], to })),
  };
}

function closestKnots(term: ColumnTerm): number {
  return term.kind === "spline"
    ? Math.min(...term.knots.slice(1).map((knot, at) => knot - term.knots[at]))
    : Infinity;
}
