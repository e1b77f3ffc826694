// Opens a training file of either format: which columns are the target and the features.

import { type DecimalMark, looksNumeric } from "../csv/cells.ts";
import { findLayout } from "../csv/layout.ts";
import { findTarget, readLabels } from "../csv/target.ts";
import { describe } from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { csvOrigin, type Origin, type Roles } from "../report/origin.ts";
import { describeNoHeader, ROW_NAMES_LEFT_OUT } from "../report/wording.ts";
import { asSparse, asTable, type Batch, type Cells, type Entries } from "./batch.ts";
import { noteCounters } from "./hints.ts";
import type { Input } from "./input.ts";
import { note } from "./output.ts";
import { readCsvBatches } from "./read-csv.ts";
import { readLibsvmBatches } from "./read-libsvm.ts";
import { checkHasRows, findColumnList, isLibsvm, type ReadingFlags } from "./reading.ts";
import { findRoles, roleColumns } from "./roles.ts";

/** What differs between the formats. The functions are for use once `batches` have been read. */
export interface TrainingReader {
  batches: AsyncIterable<Batch>;
  categorical?: string[];
  roles: Roles;
  decimal?: DecimalMark;
  origin(): Origin;
  matrixOf(batch: Batch): Matrix;
  readLabels(texts: string[]): Label[];
}

export function trainingReader(input: Input, flags: ReadingFlags): TrainingReader {
  return isLibsvm(input, flags) ? libsvmReader(input, flags) : csvReader(input, flags);
}

function csvReader(input: Input, flags: ReadingFlags): TrainingReader {
  const knownNames = [flags.target, flags.weight, flags.trials, flags.offset].filter(
    (name): name is string => !!name && !looksNumeric(name),
  );
  const { delimiter, decimal, header } = flags;
  const layout = findLayout(input.start, { source: input.name, delimiter, decimal, header, knownNames });
  checkHasRows(layout);
  const { names, source, hasHeader } = layout;
  if (names.length < 2)
    throw new RangeError(
      `${source}: found one column, and training needs two. --delimiter sets the separator`,
    );
  const roles = findRoles(flags, names);
  const hasRole = (name: string): boolean => Object.values(roles).includes(name);
  const target =
    flags.target === undefined
      ? names.findLastIndex((name) => !hasRole(name))
      : findTarget(flags.target, names);
  const extras = roleColumns(roles, names[target]).map((name) => names.indexOf(name));
  const ignored = new Set(findColumnList("--ignore", flags.ignore, names));
  const declared = findColumnList("--categorical", flags.categorical, names);
  if (ignored.has(target)) throw new RangeError(`--ignore: ${describe(names[target])} is the target`);
  if (!hasHeader && flags.header === undefined) note(describeNoHeader(layout));
  if (flags.target === undefined)
    note(
      `The target is the last ${target < names.length - 1 ? "other " : ""}column, ${describe(names[target])}. --target chooses another.`,
    );
  if (layout.hasRowNames && target !== 0 && !extras.includes(0) && !ignored.has(0)) {
    note(ROW_NAMES_LEFT_OUT);
    ignored.add(0);
  }
  const features = [...names.keys()].filter(
    (column) => column !== target && !ignored.has(column) && !extras.includes(column),
  );
  if (features.length === 0) throw new RangeError(`${source}: no column is left to learn from`);
  const featureNames = features.map((column) => names[column]);
  const categories = new Set(declared.filter((column) => features.includes(column)));

  async function* batches(): AsyncGenerator<Batch> {
    let isFirst = true;
    for await (const batch of readCsvBatches(input, layout, {
      features: [...features, ...extras],
      categories,
      kept: [],
      target,
    })) {
      if (isFirst) noteCounters((batch.features as Cells[]).slice(0, features.length), featureNames);
      isFirst = false;
      yield batch;
    }
  }
  return {
    batches: batches(),
    categorical: categories.size > 0 ? [...categories].map((column) => names[column]) : undefined,
    origin: () => ({ ...csvOrigin(layout, names[target]), ...roles }),
    roles,
    decimal: layout.decimal,
    matrixOf: (batch) => asTable(batch, featureNames, source),
    readLabels: (texts) => readLabels(texts, layout.decimal),
  };
}

function libsvmReader(input: Input, flags: ReadingFlags): TrainingReader {
  // Indices start at 1, unless the file shows a 0.
  let [firstIndex, lastIndex] = [flags.firstIndex ?? 1, 1];
  const roles = findRoles(flags, []);
  async function* batches(): AsyncGenerator<Batch> {
    const plan = { needsLabels: true, firstIndex: flags.firstIndex ?? 0 };
    for await (const batch of readLibsvmBatches(input, plan)) {
      const { indices } = batch.features as Entries;
      for (let entry = 0; entry < indices.length; entry++) {
        if (indices[entry] === 0) firstIndex = 0;
        else if (indices[entry] > lastIndex) lastIndex = indices[entry];
      }
      yield batch;
    }
  }
  return {
    batches: batches(),
    origin: () => ({ format: "libsvm", firstIndex, ...roles }),
    roles,
    matrixOf: (batch) => asSparse(batch, firstIndex, lastIndex + 1 - firstIndex),
    readLabels,
  };
}
