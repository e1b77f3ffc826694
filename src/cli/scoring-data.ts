// A file to score, matched to the columns that a model was trained on.

import type { DecimalMark } from "../csv/cells.ts";
import type { Layout } from "../csv/layout.ts";
import { findColumn } from "../csv/target.ts";
import { describe } from "../data/checks.ts";
import { listLabels } from "../data/labels.ts";
import type { RowOptions } from "../data/outcomes.ts";
import type { Matrix } from "../data/rows.ts";
import { readsText } from "../features/terms.ts";
import { partsOf } from "../model/classifier.ts";
import { type CsvOrigin, ROLES, type Roles } from "../report/origin.ts";
import { asSparse, asTable, type Batch, type Cells, type Entries } from "./batch.ts";
import { noteNewLevels } from "./hints.ts";
import { type Input, openInput } from "./input.ts";
import type { ModelFile } from "./model-file.ts";
import { note } from "./output.ts";
import { readCsvBatches } from "./read-csv.ts";
import { looksLikeLibsvm, readLibsvmBatches } from "./read-libsvm.ts";
import { checkHasRows, findColumnList, isLibsvm, type ReadingFlags } from "./reading.ts";
import { checkRoles, findRoles, roleColumns, rowOptionsOf } from "./roles.ts";
import { decimalAsTrained, layoutAsTrained } from "./scoring-layout.ts";

export interface ScoringData {
  source: string;
  keptNames: string[];
  decimal?: DecimalMark;
  batches: AsyncIterable<Batch>;
  matrixOf(batch: Batch): Matrix;
  rowOptionsOf(batch: Batch): RowOptions;
}

export async function openScoringData(
  path: string,
  file: ModelFile,
  flags: ReadingFlags,
  needsLabels: boolean,
): Promise<ScoringData> {
  const input = await openInput(path);
  const { origin } = file;
  // Training may have been told a format that its file did not show.
  const seemsLibsvm = origin && origin.format === "libsvm" && /(^|\s)\d+:/.test(input.start);
  if (isLibsvm(input, flags, seemsLibsvm)) return openLibsvm(input, file, flags, needsLabels);
  try {
    return openCsv(input, file, flags, needsLabels);
  } catch (error) {
    throw origin?.format === "csv" && !flags.format && looksLikeLibsvm(input.start)
      ? notATable(input)
      : error;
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

function notATable({ name }: Input): Error {
  return new Error(`${name} is LIBSVM, but the model was trained on a table`);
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
    source: input.name,
    keptNames: [],
    batches: readLibsvmBatches(input, plan),
    rowOptionsOf: checkedOptions(
      settleRoles(findRoles(flags, []), { model, origin }, [], input.name, needsLabels),
      input.name,
    ),
    matrixOf(batch) {
      const { indices } = batch.features as Entries;
      if (!isSettled && indices.length > 0) {
        plan.firstIndex = findFirstIndex(indices, columnCount, input.name);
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

function openCsv(
  input: Input,
  { model, origin }: ModelFile,
  flags: ReadingFlags,
  needsLabels: boolean,
): ScoringData {
  if (origin?.format === "libsvm")
    throw new Error(`the model was trained on LIBSVM, and ${input.name} is not`);
  const { encoding, columnCount } = partsOf(model, "scoring").fitted;
  const used = model.columnNames;
  const hadHeader = origin?.hasHeader ?? !!used;
  const found = layoutAsTrained(input, flags, origin, used);
  const { source } = found;
  if (needsLabels) checkHasRows(found);
  const isByName = found.hasHeader && (hadHeader || used?.every((name) => found.names.includes(name)));
  const names = used && !isByName ? namesByPosition(found, used, origin, needsLabels) : found.names;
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
  const given = findRoles(flags, shown);
  for (const role of ROLES)
    if (typeof given[role] === "string") given[role] = names[shown.indexOf(given[role])];
  const roles = settleRoles(given, { model, origin }, names, source, needsLabels);
  const columnsOf = (own: Roles): number[] =>
    roleColumns(own, names[target ?? -1]).map((name) => names.indexOf(name));
  const kept = findColumnList("--keep", flags.keep, shown);

  const features = used?.map((name) => names.indexOf(name)) ?? [...names.keys()];
  const absent = used?.filter((_, index) => features[index] < 0) ?? [];
  if (absent.length > 0)
    throw new RangeError(
      `${source}: the model needs ${listLabels(absent)}, but the columns are ${listLabels(names)}`,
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
  const textual = new Set(encoding?.columnTerms.filter(readsText).map(({ column }) => column));
  const categories = new Set(taken.filter((_, index) => used && textual.has(used[index])));
  const plan = {
    features: [...taken, ...columnsOf(roles)],
    categories,
    kept,
    target: needsLabels ? target : undefined,
    keepsBlanks: !needsLabels,
    keepsGapMarks: true,
  };
  const decimal = flags.decimal ?? decimalAsTrained({ ...found, names }, origin);
  return {
    source,
    keptNames: kept.map((column) => shown[column]),
    decimal,
    batches: readCsvBatches(input, { ...found, names, decimal }, plan),
    rowOptionsOf: checkedOptions(roles, source, decimal),
    matrixOf(batch) {
      if (encoding) noteNewLevels(batch.features as Cells[], encoding);
      return asTable(batch, takenNames, source);
    },
  };
}

/** Without names to go by, the columns are those of the training file, with or without the target and the unused ones. */
function namesByPosition(
  { source, fieldCount, names, hasHeader }: Layout,
  used: readonly string[],
  origin: CsvOrigin | undefined,
  needsLabels: boolean,
): string[] {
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
  const widths = hasHeader ? [names.length] : [fieldCount, names.length];
  const [form] = widths.flatMap((width) => forms.filter(({ length }) => length === width));
  if (!form) {
    throw new RangeError(
      `${source}: expected ${columns.length} columns, as in training${needsLabels || !origin ? "" : `, or ${columns.length - 1} without the target`}, got ${names.length}`,
    );
  }
  const lacking = columns.filter((name) => !form.includes(name));
  if (lacking.length > 0)
    note(`Read ${source} as the training file's columns without ${listLabels(lacking)}.`);
  return form;
}
