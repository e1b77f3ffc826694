// Gives an encoding the columns, levels, words and gaps that a later batch of online learning brings.

import { isComplete } from "../data/complete.ts";
import { findColumns } from "../data/foreign.ts";
import { asVector } from "../data/tensors.ts";
import { copiesOf } from "../data/weights.ts";
import { runToEnd } from "../kernel/steps.ts";
import { Cells, numberOf } from "./cells.ts";
import { tooManyLevels } from "./column-survey.ts";
import { Encoding } from "./encoding.ts";
import { reviewIdentifiers } from "./identifiers.ts";
import { inferTerms, sourceOf } from "./infer.ts";
import { type EncodingSettings, learnEncoding } from "./learn.ts";
import { levelsOf } from "./levels.ts";
import { isColumnSpec } from "./spec.ts";
import type { Batch } from "./survey.ts";
import {
  type CategoryTerm,
  type ColumnTerm,
  factorsOf,
  MAX_LEVELS,
  type Term,
  type TextTerm,
} from "./terms.ts";
import { TokenTally } from "./token-tally.ts";
import { vocabularyOf } from "./vocabulary.ts";

/** Medians, knots, baselines and the weights of words stay, since the coefficients so far rest on them. */
export function extendEncoding(batch: Batch, encoding: Encoding): Encoding {
  if (encoding.isFixed) return encoding;
  const extended = addColumns(batch, extendTerms(batch, encoding));
  return reviewIdentifiers(batch, extended, (column) => !encoding.columnNames.includes(column));
}

function extendTerms(batch: Batch, encoding: Encoding): Encoding {
  const { argument, table } = batch;
  const found = findColumns(argument, table.names, encoding.columnNames);
  const places = new Map(encoding.columnNames.map((name, index) => [name, found[index]]));
  const extend = (term: ColumnTerm): ColumnTerm => {
    const place = places.get(term.column) as number;
    const listedCount = table.listedCounts?.[place] ?? table.rowCount;
    const grown = grow(term, new Cells(argument, table, term.column, place), batch, encoding);
    // A key that no record has is likelier misspelt than left out.
    const isNowOptional = !term.optional && listedCount > 0 && listedCount < table.rowCount;
    return isNowOptional ? { ...grown, optional: true } : grown;
  };
  const terms = encoding.terms.map((term): Term => {
    const own = factorsOf(term);
    const factors = own.map(extend);
    if (factors.every((factor, index) => factor === own[index])) return term;
    return term.kind === "interaction" ? { ...term, factors } : factors[0];
  });
  return terms.every((term, index) => term === encoding.terms[index])
    ? encoding
    : new Encoding({ ...encoding, terms });
}

function grow(term: ColumnTerm, cells: Cells, batch: Batch, encoding: Encoding): ColumnTerm {
  const { table, weights } = batch;
  if (term.kind === "category")
    return addLevels(term, cells, batch, encoding.refusesUnseen || encoding.strict);
  if (term.kind === "text" || term.kind === "hashed") {
    let { hasGaps } = term;
    for (let row = 0; row < table.rowCount && !hasGaps; row++)
      hasGaps = cells.text(row, cells.at(row)) === "";
    const grown = term.kind === "text" ? addTokens(term, cells, batch) : term;
    return hasGaps && !term.hasGaps ? { ...grown, hasGaps } : grown;
  }
  if (isComplete(cells.column)) return term;
  let gaps = 0;
  for (let row = 0; row < table.rowCount; row++) {
    const cell = cells.at(row);
    if (Number.isNaN(numberOf(cell)) && !asVector(cell) && cells.isGap(row))
      gaps += weights ? copiesOf(weights[row]) : 1;
  }
  return gaps > 0 ? { ...term, filled: Math.min((term.filled ?? 0) + gaps, Number.MAX_SAFE_INTEGER) } : term;
}

function addLevels(
  term: CategoryTerm,
  cells: Cells,
  { table, weights }: Batch,
  refusesUnseen: boolean,
): CategoryTerm {
  const index = levelsOf(term);
  const counts = new Map<string, number>();
  for (let row = 0; row < table.rowCount; row++) {
    const cell = cells.at(row);
    const copies = weights ? copiesOf(weights[row]) : 1;
    // A row of weight 0 adds its level only where it would otherwise be refused.
    if (index.codes.has(cell) || (copies === 0 && !refusesUnseen && term.baseline === undefined)) continue;
    const level = index.trainingLevelOf(cells.text(row, cell));
    if (index.codes.has(level) || (term.isClosed && level !== "")) continue;
    if (counts.set(level, (counts.get(level) ?? 0) + copies).size + index.codes.size > MAX_LEVELS)
      throw tooManyLevels(cells.place(row));
  }
  const added = [...counts.keys()].filter(
    (level) => level === "" || (counts.get(level) as number) >= (term.minCount ?? 0),
  );
  const hasOther = term.hasOther || added.length < counts.size || undefined;
  if (added.length === 0 && !hasOther === !term.hasOther) return term;
  return { ...term, levels: [...term.levels, ...added], hasOther };
}

/** A token that comes late is at least as rare as the rarest so far. */
function addTokens(term: TextTerm, cells: Cells, batch: Batch): TextTerm {
  const [tally, known] = [new TokenTally(), vocabularyOf(term)];
  runToEnd(tally.add(cells, batch, term));
  const added = tally.vocabulary.tokens.filter(
    (token, code) => tally.frequencies[code] >= (term.minCount ?? 1) && !known.has(token),
  );
  if (added.length === 0) return term;
  const rarest = term.idf.reduce((most, idf) => Math.max(most, idf), 1);
  return { ...term, tokens: term.tokens.concat(added), idf: term.idf.concat(added.map(() => rarest)) };
}

/** Takes up the columns that have had no value so far. As in a stream, only records can bring a new name. */
function addColumns(batch: Batch, encoding: Encoding): Encoding {
  const { table } = batch;
  const { refusesUnseen } = encoding;
  const used = new Set(encoding.columnNames);
  const reasons = new Map(encoding.leftOut.map(({ column, reason }) => [column, reason]));
  const takesNew = !!table.listedCounts && !encoding.ignoresOthers;
  const isAwaited = (name: string): boolean =>
    reasons.has(name) ? reasons.get(name) === "empty" : takesNew && !used.has(name);
  if (!table.names.some(isAwaited)) return encoding;

  const found = runToEnd(
    inferTerms(
      sourceOf(batch),
      (name) => (isAwaited(name) ? "open" : undefined),
      refusesUnseen || encoding.strict,
    ),
  );
  if (found.terms.size === 0 && found.leftOut.every(({ column, reason }) => reasons.get(column) === reason))
    return encoding;
  // The earlier rows had a gap here and no indicator, so without a penalty the gap is the baseline.
  const added = [...found.terms.values()].map(
    (term): Term => ({
      ...term,
      ...(refusesUnseen && term.kind === "category" && { levels: term.levels.filter(Boolean), baseline: "" }),
      optional: true,
    }),
  );
  const isJudged = (column: string): boolean => found.names.has(column) && isAwaited(column);
  return new Encoding({
    ...encoding,
    terms: [...encoding.terms, ...added],
    leftOut: [...encoding.leftOut.filter(({ column }) => !isJudged(column)), ...found.leftOut],
  });
}

/** The encoding for a first batch. A model needs a feature, even where that batch gives no reason to keep one. */
export function startEncoding(batch: Batch, settings: EncodingSettings): Encoding {
  const { categorical = [], features = [] } = settings;
  const encoding = runToEnd(learnEncoding(sourceOf(batch), settings, true));
  if ("terms" in features) return encoding;
  const declared = [...categorical, ...features.filter(isColumnSpec).map(({ column }) => column)];
  return reviewIdentifiers(batch, encoding, (column) => !declared.includes(column));
}
