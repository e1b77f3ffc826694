// Online, one batch cannot tell names from ids that will recur. So the verdict stays open: a column that was left
// out is watched for values that come back, and a category that began on a few rows is on trial.

import { runToEnd } from "../kernel/steps.ts";
import { Cells, isMissingMark } from "./cells.ts";
import { LEAST_IDENTIFIERS } from "./column-survey.ts";
import { Encoding, type LeftOut } from "./encoding.ts";
import { hashText } from "./hash.ts";
import { inferTerms, sourceOf } from "./infer.ts";
import { warnOfLeftOut } from "./left-out.ts";
import { areDates } from "./notations.ts";
import { RowHashes } from "./row-hashes.ts";
import type { Batch } from "./survey.ts";
import { type CategoryTerm, factorsOf, type Term } from "./terms.ts";

/** The first this many values of a column are watched, by their hashes. */
const WATCHED_VALUES = 128;
/** A column is taken up once this share of them has come back in other rows. */
const RECURRING_SHARE = 0.2;
/** A trial fails if this share of its rows each brought a level. It ends after `TRIAL_ROWS`. */
const DISTINCT_SHARE = 0.9;
const TRIAL_ROWS = 20;

/** `encoding` already has what `batch` brings. `isNew` holds for the columns whose kind was inferred from it. */
export function reviewIdentifiers(
  batch: Batch,
  encoding: Encoding,
  isNew: (column: string) => boolean,
): Encoding {
  const dropped: LeftOut[] = [];
  let terms = encoding.terms.flatMap((term): Term[] => {
    if (term.kind !== "category") return [term];
    const verdict = judge(term, batch, isNew(term.column));
    if ("kind" in verdict) return [verdict];
    // A model needs a feature, and an interaction its factors.
    const others = encoding.terms.filter((other) => other !== term);
    const isNeeded =
      others.length === dropped.length ||
      others.some((other) => factorsOf(other).some(({ column }) => column === term.column));
    if (isNeeded) return [{ ...term, trialRows: undefined }];
    dropped.push(verdict);
    return [];
  });
  warnOfLeftOut(dropped);
  // Where unseen levels are refused, a column of ids would end every prediction.
  const canTakeUp = !encoding.refusesUnseen && !encoding.strict;
  const watched = [...encoding.leftOut, ...dropped].map((entry) => (canTakeUp ? watch(entry, batch) : entry));
  const recurring = watched.filter(isRecurring).map(({ column }) => column);
  if (recurring.length > 0) terms = [...terms, ...asCategories(batch, recurring)];
  const leftOut = watched.filter((entry) => !isRecurring(entry));
  const isSame = <Item>(now: Item[], before: Item[]): boolean =>
    now.length === before.length && now.every((item, index) => item === before[index]);
  return isSame(terms, encoding.terms) && isSame(leftOut, encoding.leftOut)
    ? encoding
    : new Encoding({ ...encoding, terms, leftOut });
}

/** The text of each row that has a value and any weight. */
function valuesOf({ argument, table, weights }: Batch, column: string): Map<number, string> {
  const values = new Map<number, string>();
  const place = table.names.indexOf(column);
  const cells = place < 0 ? undefined : new Cells(argument, table, column, place);
  for (let row = 0; cells && row < table.rowCount; row++) {
    const cell = cells.at(row);
    const text = typeof cell === "string" || typeof cell === "number" ? cells.text(row, cell) : "";
    if (!isMissingMark(text) && weights?.[row] !== 0) values.set(row, text);
  }
  return values;
}

function judge(term: CategoryTerm, batch: Batch, isNew: boolean): CategoryTerm | LeftOut {
  if (!isNew && term.trialRows === undefined) return term;
  const rows = (term.trialRows ?? 0) + valuesOf(batch, term.column).size;
  // The survey has judged a larger first batch, and a weight stands for copies that it has counted.
  if (isNew && (rows >= LEAST_IDENTIFIERS || batch.weights?.some((weight) => weight > 1))) return term;
  const levels = term.levels.filter(Boolean);
  const levelCount = levels.length + Number(!!term.baseline);
  if (levelCount >= LEAST_IDENTIFIERS && levelCount > DISTINCT_SHARE * rows)
    return { column: term.column, reason: areDates(levels) ? "date" : "identifier" };
  return { ...term, trialRows: rows < TRIAL_ROWS ? rows : undefined };
}

/** A copy of a row is no sign that its id recurs, or a second epoch would turn names into levels. */
function watch(entry: LeftOut, batch: Batch): LeftOut {
  if (entry.reason !== "identifier") return entry;
  const { values: known = [], rows: firstRows = [] } = entry.watched ?? {};
  const [values, rows] = [[...known], [...firstRows]];
  const hashes = new RowHashes(batch.table);
  let hasChanged = false;
  for (const [row, text] of valuesOf(batch, entry.column)) {
    const value = hashText(text) | 0;
    const place = values.indexOf(value);
    if (place < 0 && values.length < WATCHED_VALUES) {
      values.push(value);
      rows.push(hashes.of(row));
    } else if (place >= 0 && rows[place] !== 0 && rows[place] !== hashes.of(row)) rows[place] = 0;
    else continue;
    hasChanged = true;
  }
  return hasChanged ? { ...entry, watched: { values, rows } } : entry;
}

function isRecurring({ watched: { rows } = { values: [], rows: [] } }: LeftOut): boolean {
  return rows.filter((row) => row === 0).length >= Math.max(LEAST_IDENTIFIERS, RECURRING_SHARE * rows.length);
}

/** With the levels that this batch has. Rows without the column were taken so far, so they still are. */
function asCategories(batch: Batch, columns: string[]): Term[] {
  const found = runToEnd(
    inferTerms(sourceOf(batch), (name) => (columns.includes(name) ? "declared" : undefined), false),
  );
  return [...found.terms.values()].map((term) => ({ ...term, optional: true }));
}
