// A file to score, matched to the columns that a model was trained on.

import { describe } from "../data/checks.ts";
import { listLabels } from "../data/labels.ts";
import type { RowOptions } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { type ColumnTerm, readsText } from "../features/terms.ts";
import { partsOf } from "../model/classifier.ts";
import { noteNewLevels } from "../report/hints.ts";
import { ROLES, type Roles, type TableOrigin } from "../report/origin.ts";
import { checkRoles, findRoles, roleColumns, rowOptionsOf } from "../report/roles.ts";
import { asSparse, asTable, type Batch, type Cells, type Entries } from "../table/batch.ts";
import { Gaps, looksNumeric } from "../table/cells.ts";
import { findColumn, findColumnList } from "../table/columns.ts";
import { checkOptionsFit, type Input } from "../table/input.ts";
import { readLibsvmBatches } from "../table/libsvm.ts";
import type { DecimalMark } from "../table/options.ts";
import { checkHasRows, isLayout, readBatches, withoutSigns } from "../table/read.ts";
import type { Schema } from "../table/schema.ts";
import type { ModelFile } from "./model-file.ts";
import { note } from "./output.ts";
import { hasNoRows, noteOn, openData, type ReadingFlags } from "./reading.ts";
import { keysLeftOut, namesAsTrained, notationAsTrained, schemaAsTrained } from "./scoring-schema.ts";

export interface ScoringData {
  source: string;
  keptNames: string[];
  decimal?: DecimalMark;
  batches: AsyncIterable<Batch>;
  matrixOf(batch: Batch): Matrix;
  rowOptionsOf(batch: Batch): RowOptions;
  /** For a file to predict that has the target: 1 for each row with a label. */
  findLabelled(batch: Batch): Uint8Array;
}

/** One file after another. */
export async function* openScoringData(
  paths: string[],
  file: ModelFile,
  flags: ReadingFlags,
  needsLabels: boolean,
): AsyncGenerator<ScoringData> {
  for (const path of paths) {
    const input = await openData(path, flags, noteOn(path, paths));
    try {
      if (paths.length === 1 || input.format === "parquet" || /\S/.test(input.start))
        yield await openOne(input, file, flags, needsLabels);
    } catch (error) {
      if (paths.length === 1 || !hasNoRows(error)) throw error;
    } finally {
      await input.close();
    }
  }
}

async function openOne(
  found: Input,
  file: ModelFile,
  flags: ReadingFlags,
  needsLabels: boolean,
): Promise<ScoringData> {
  const { origin } = file;
  // Training may have been told a format that its file did not show.
  const isOpen = !flags.format && (found.format === "csv" || found.format === "libsvm");
  const trained = origin?.format === "libsvm" && /(^|\s)\d+:/.test(found.start) ? "libsvm" : "csv";
  const input: Input = origin && isOpen ? { ...found, format: trained } : found;
  checkOptionsFit(input);
  if (input.format === "libsvm") return openLibsvm(input, file, flags, needsLabels);
  try {
    return await openTable(input, file, flags, needsLabels);
  } catch (error) {
    throw found.format === "libsvm" && origin?.format !== "libsvm" ? notATable(input) : error;
  }
}

/** The roles that the flags give, and else those of training. Predictions need only offsets. */
function settleRoles(
  given: Roles,
  { model, origin }: ModelFile,
  names: string[],
  source: string,
  needsLabels: boolean,
): Roles {
  const roles: Roles = {};
  for (const role of needsLabels ? ROLES : (["offset"] as const)) {
    const wanted = given[role] ?? origin?.[role];
    if (typeof wanted !== "string" || names.includes(wanted)) {
      roles[role] = wanted;
      continue;
    }
    const lack = `${source} has no column ${describe(wanted)}`;
    if (role === "weight") note(`${lack}, which held the weights in training, so each row counts once.`);
    else
      throw new RangeError(
        `${lack}. Name its column in --${role}, or pass --${role} ${role === "trials" ? "1 for rows of one trial each" : "0 for rows that have none"}`,
      );
  }
  if (roles.trials !== undefined && !model.classes.every((label) => label === 0 || label === 1))
    throw new RangeError(
      `--trials: expected a model of the classes 0 and 1, got ${listLabels(model.classes)}`,
    );
  return roles;
}

function checkedOptions(roles: Roles, source: string, decimal?: DecimalMark): ScoringData["rowOptionsOf"] {
  return (batch) => {
    checkRoles(batch, roles, source, decimal);
    return rowOptionsOf(batch, roles);
  };
}

function notATable({ source }: Input): Error {
  return new Error(`${source.name} is LIBSVM, but the model was trained on a table`);
}

function openLibsvm(
  input: Input,
  { model, origin }: ModelFile,
  flags: ReadingFlags,
  needsLabels: boolean,
): ScoringData {
  if (model.columnNames) throw notATable(input);
  const columnCount = model.coef[0].length;
  const known = flags.firstIndex ?? (origin?.format === "libsvm" ? origin.firstIndex : undefined);
  const plan = { needsLabels, firstIndex: known ?? 0 };
  let isSettled = known !== undefined;
  return {
    source: input.source.name,
    keptNames: [],
    findLabelled: () => new Uint8Array(0),
    batches: readLibsvmBatches(input, plan),
    rowOptionsOf: checkedOptions(
      settleRoles(findRoles(flags, [], note), { model, origin }, [], input.source.name, needsLabels),
      input.source.name,
    ),
    matrixOf(batch) {
      const { indices } = batch.features as Entries;
      if (!isSettled && indices.length > 0) {
        plan.firstIndex = findFirstIndex(indices, columnCount, input.source.name);
        isSettled = true;
      }
      return asSparse(batch, plan.firstIndex, columnCount);
    },
  };
}

/** Only a file that uses the model's first or last column shows how it counts. */
function findFirstIndex(indices: Int32Array, columnCount: number, source: string): number {
  if (indices.includes(0)) return 0;
  if (indices.reduce((highest, index) => Math.max(highest, index)) === columnCount) return 1;
  throw new RangeError(
    `${source}: its indices may start at 0 or at 1, and the model does not say. Pass --first-index 0 or --first-index 1 to say which`,
  );
}

async function openTable(
  input: Input,
  { model, origin }: ModelFile,
  flags: ReadingFlags,
  needsLabels: boolean,
): Promise<ScoringData> {
  if (origin?.format === "libsvm")
    throw new Error(`the model was trained on LIBSVM, and ${input.source.name} is not`);
  const { encoding, columnCount } = partsOf(model, "scoring").fitted;
  const used = model.columnNames;
  const hadHeader = origin?.hasHeader ?? !!used;
  const uses = needsLabels ? (["target", ...ROLES] as const) : (["offset"] as const);
  const wanted = [
    ...uses.map((use) => flags[use] ?? origin?.[use]),
    ...(flags.keep ?? []).flatMap((list) => list.split(",")),
  ];
  const own = await schemaAsTrained(
    input,
    origin,
    used,
    wanted.filter((name): name is string => typeof name === "string" && !looksNumeric(name)),
  );
  const { source } = own;
  if (needsLabels) checkHasRows(own);
  const present = namesAsTrained(own.names, origin?.columns ?? used ?? []);
  const leftOut = input.format === "jsonl" ? keysLeftOut(present, { model, origin }) : [];
  const found = { ...own, names: [...own.names, ...leftOut] };
  const named = [...present, ...leftOut];
  const namedSet = new Set(named);
  const isByName = found.hasHeader && (hadHeader || used?.every((name) => namedSet.has(name)));
  const names = used && !isByName ? namesByPosition(found, used, origin, needsLabels) : named;
  const placeOf = new Map(names.map((name, column) => [name, column]));
  // Flags go by the names that the user can see in the file.
  const shown = found.hasHeader ? found.names : names;

  let target: number | undefined;
  if (flags.target !== undefined) target = findColumn("--target", flags.target, shown);
  else if (origin && names.includes(origin.target)) target = names.indexOf(origin.target);
  else if (needsLabels) {
    const cause = origin
      ? `has no column ${describe(origin.target)}`
      : "does not say which column holds the labels";
    throw new RangeError(`${origin ? source : "the model"} ${cause}. Name the target with --target`);
  }
  const given = findRoles(flags, shown, note);
  for (const role of ROLES)
    if (typeof given[role] === "string") given[role] = names[shown.indexOf(given[role])];
  const roles = settleRoles(given, { model, origin }, names, source, needsLabels);
  const columnsOf = (own: Roles): number[] =>
    roleColumns(own, names[target ?? -1]).map((name) => names.indexOf(name));
  const kept = findColumnList("--keep", flags.keep, shown);

  const features = used?.map((name) => placeOf.get(name) ?? -1) ?? [...names.keys()];
  const absent = used?.filter((_, index) => features[index] < 0) ?? [];
  if (absent.length > 0)
    throw new RangeError(
      `${source}: the model needs ${listLabels(absent)}, but the columns are ${listLabels(leftOut.length > 0 ? present : names)}${input.format === "jsonl" ? ". To predict without a key that training always had, give it as null" : ""}`,
    );
  const ignored = findColumnList("--ignore", flags.ignore, shown);
  const needed = used && ignored.find((column) => features.includes(column));
  if (needed !== undefined)
    throw new RangeError(`--ignore: the model needs ${describe(shown[needed])}. Train one without it`);
  // A model of a bare matrix takes whatever columns have no other use.
  const others = used ? [] : [target, ...ignored, ...columnsOf(given)];
  const taught = used && columnsOf(given).find((column) => features.includes(column));
  if (taught !== undefined)
    throw new RangeError(
      `${describe(shown[taught])} is one of the model's features, so it can have no other use`,
    );
  const taken = features.filter((column) => !others.includes(column));
  if (!used && taken.length !== columnCount) {
    throw new RangeError(
      `${source}: the model takes ${columnCount} columns, got ${taken.length}. Name any others in --target or --ignore`,
    );
  }
  const takenNames = taken.map((column) => names[column]);
  const columnsWith = (test: (term: ColumnTerm) => boolean): Set<number> =>
    new Set(encoding?.columnTerms.filter(test).map(({ column }) => placeOf.get(column) as number));
  const categories = columnsWith(readsText);
  // To predict, the labels are read only to see which rows have none.
  const peeks = !needsLabels && target !== undefined;
  const plan = {
    features: [...taken, ...columnsOf(roles)],
    categories,
    literal: columnsWith(({ kind }) => kind === "text" || kind === "hashed"),
    kept: peeks ? [...kept, target as number] : kept,
    target: needsLabels ? target : undefined,
    keepsBlanks: !needsLabels,
    keepsGapMarks: true,
  };
  // The other formats find a column by its name as it is written.
  const read = isLayout(found) ? { ...found, names } : found;
  const schema = origin ? notationAsTrained(input, read, origin) : withoutSigns(read, categories);
  const gaps = new Gaps(schema);
  return {
    source,
    keptNames: kept.map((column) => shown[column]),
    decimal: schema.decimal,
    batches: readBatches(input, schema, plan),
    rowOptionsOf: checkedOptions(roles, source, schema.decimal),
    matrixOf(batch) {
      if (encoding) noteNewLevels(batch.features as Cells[], encoding, note);
      return asTable(batch, takenNames, source);
    },
    findLabelled(batch) {
      if (!peeks) return new Uint8Array(0);
      const { words, codes } = batch.kept[kept.length];
      const areLabels = words.map((word) => Number(!gaps.has(word)));
      return new Uint8Array(codes.map((code) => areLabels[code]));
    },
  };
}

/** Without names to go by, the columns are those of the training file, with or without the target and the unused ones. */
function namesByPosition(
  schema: Schema,
  used: readonly string[],
  origin: TableOrigin | undefined,
  needsLabels: boolean,
): string[] {
  const { source, names, hasHeader } = schema;
  const { columns = [...used], target, weight, trials, offset } = origin ?? {};
  const usedSet = new Set(used);
  const forms = [
    columns,
    needsLabels ? [] : columns.filter((name) => name !== target),
    needsLabels ? [] : columns.filter((name) => ![target, weight, trials].includes(name)),
    columns.filter((name) => usedSet.has(name) || [target, weight, trials, offset].includes(name)),
    needsLabels ? [] : columns.filter((name) => usedSet.has(name) || name === offset),
    needsLabels ? [] : [...used],
  ];
  const widths = hasHeader || !isLayout(schema) ? [names.length] : [schema.fieldCount, names.length];
  const [form] = widths.flatMap((width) => forms.filter(({ length }) => length === width));
  if (!form) {
    throw new RangeError(
      `${source}: expected ${columns.length} columns, as in training${needsLabels || !origin ? "" : `, or ${columns.length - 1} without the target`}, got ${names.length}`,
    );
  }
  const present = new Set(form);
  const lacking = columns.filter((name) => !present.has(name));
  if (lacking.length > 0)
    note(`Read ${source} as the training file's columns without ${listLabels(lacking)}.`);
  return form;
}
