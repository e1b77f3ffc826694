// A file to score, matched to the columns that a model was trained on.

import { type DecimalMark, looksNumeric } from "../csv/cells.ts";
import { findLayout, type Layout } from "../csv/layout.ts";
import { findColumn } from "../csv/target.ts";
import { describe } from "../data/checks.ts";
import { listLabels } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { partsOf } from "../model/classifier.ts";
import { asSparse, asTable, type Batch, type Cells } from "./batch.ts";
import { noteNewLevels } from "./hints.ts";
import { type Input, openInput } from "./input.ts";
import type { ModelFile } from "./model-file.ts";
import { note } from "./output.ts";
import { readCsvBatches } from "./read-csv.ts";
import { readLibsvmBatches } from "./read-libsvm.ts";
import { checkHasRows, csvOptions, findColumnList, isLibsvm, type ReadingFlags } from "./reading.ts";

export interface ScoringData {
  source: string;
  keptNames: string[];
  decimal?: DecimalMark;
  batches: AsyncIterable<Batch>;
  matrixOf(batch: Batch): Matrix;
}

export async function openScoringData(
  path: string,
  file: ModelFile,
  flags: ReadingFlags,
  needsLabels: boolean,
): Promise<ScoringData> {
  const input = await openInput(path);
  return isLibsvm(input, flags)
    ? openLibsvm(input, file, needsLabels)
    : openCsv(input, file, flags, needsLabels);
}

function openLibsvm(input: Input, { model, origin }: ModelFile, needsLabels: boolean): ScoringData {
  if (model.columnNames) throw new Error(`${input.name} is LIBSVM, but the model was trained on a table`);
  const firstIndex = origin?.format === "libsvm" ? origin.firstIndex : 1;
  return {
    source: input.name,
    keptNames: [],
    batches: readLibsvmBatches(input, { needsLabels, firstIndex }),
    matrixOf: (batch) => asSparse(batch, firstIndex, model.coef[0].length),
  };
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
  // A lone column of decimal commas has no delimiter to find, and would be cut at its commas.
  const isLoneColumn =
    origin?.decimal === "," &&
    used?.length === 1 &&
    input.start.includes(",") &&
    input.start.split("\n", 100).every((line) => !line.includes(",") || looksNumeric(line.trim()));
  const found = findLayout(input.start, {
    ...csvOptions(input, flags),
    delimiter: flags.delimiter ?? (isLoneColumn ? ";" : undefined),
    knownNames: origin?.columns ?? used,
    headerIfUnclear: hadHeader ? undefined : false,
  });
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
  const others = used ? [] : [target, ...ignored];
  const taken = features.filter((column) => !others.includes(column));
  if (!used && taken.length !== columnCount) {
    throw new RangeError(
      `${source}: the model takes ${columnCount} columns, got ${taken.length}. Name any others in --target or --ignore`,
    );
  }
  const takenNames = taken.map((column) => names[column]);
  const categories = new Set(taken.filter((_, index) => encoding?.columns[index].levels));
  const plan = {
    features: taken,
    categories,
    kept,
    target: needsLabels ? target : undefined,
    keepsBlanks: !needsLabels,
  };
  return {
    source,
    keptNames: kept.map((column) => shown[column]),
    decimal: found.decimal,
    batches: readCsvBatches(input, { ...found, names }, plan),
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
  origin: { columns: string[]; target: string } | undefined,
  needsLabels: boolean,
): string[] {
  const { columns = [...used], target } = origin ?? {};
  const usedSet = new Set(used);
  const forms = [
    columns,
    needsLabels ? [] : columns.filter((name) => name !== target),
    columns.filter((name) => usedSet.has(name) || name === target),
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
