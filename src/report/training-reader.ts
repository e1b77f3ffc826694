// Opens a training file of any format: which columns are the target and the features.

import { describe } from "../data/checks.ts";
import { inputError } from "../data/errors.ts";
import type { Label } from "../data/labels.ts";
import type { Matrix } from "../data/rows.ts";
import { isMissingMark } from "../features/cells.ts";
import type { Feature } from "../features/spec.ts";
import { asSparse, asTable, type Batch, type Cells, cellAt } from "../table/batch.ts";
import { looksNumeric } from "../table/cells.ts";
import { findColumn, findColumnList, readLabels } from "../table/columns.ts";
import { checkOptionsFit, type Input } from "../table/input.ts";
import { IndexRange, readLibsvmBatches } from "../table/libsvm.ts";
import { describeNoHeader, describeRowNames } from "../table/notes.ts";
import type { DecimalMark } from "../table/options.ts";
import { checkHasRows, isLayout, readBatches, readSchema, withoutSigns } from "../table/read.ts";
import type { Schema } from "../table/schema.ts";
import { chooseTerms, type TermChoices } from "./chosen-terms.ts";
import { inTerms, type Terms } from "./errors.ts";
import { findCounters } from "./hints.ts";
import { type Origin, type Role, type Roles, tableOrigin } from "./origin.ts";
import { findRoles, roleColumns } from "./roles.ts";

/** What the user says of the columns. Each entry of a list is a column, or several with commas between them. */
export interface Choices extends TermChoices, Partial<Record<Role, string>> {
  target?: string;
  ignore?: string[];
  categorical?: string[];
  positive?: string;
  cluster?: string;
  /** To a split what `cluster` is to a summary. */
  group?: string;
}

/** What differs between the formats. The functions are for use once `batches` have been read. */
export interface TrainingReader {
  batches: AsyncIterable<Batch>;
  categorical?: string[];
  features?: Feature[];
  /** The user has said that the target holds classes. */
  hasClasses: boolean;
  roles: Roles;
  decimal?: DecimalMark;
  /** For LIBSVM. */
  range?: IndexRange;
  origin(): Origin;
  matrixOf(batch: Batch): Matrix;
  clustersOf?(batch: Batch): Label[];
  readLabels(texts: string[]): Label[];
}

/** `schema` is for a part of a file, which cannot show it. */
export async function trainingReader(
  input: Input,
  choices: Choices,
  terms: Terms,
  schema?: Schema,
): Promise<TrainingReader> {
  checkOptionsFit(input);
  if (input.format === "libsvm") return libsvmReader(input, choices);
  return tableReader(input, schema ?? (await readTrainingSchema(input, choices)), choices, terms);
}

/** The names in the choices. One that holds a comma or an equals sign is cut there. */
export function namesIn(choices: Choices): string[] {
  const { ignore, categorical, text, hash, spline, reference, interaction } = choices;
  const lists = [ignore, categorical, text, hash, spline, reference, interaction].flatMap(
    (list) => list ?? [],
  );
  const listed = lists.flatMap((list) =>
    list
      .replace(/=[^,]*/g, "")
      .split(",")
      .map((name) => name.trim()),
  );
  return [...namesOfUses(choices), ...listed.filter((name) => !looksNumeric(name))];
}

function namesOfUses({ target, weight, trials, offset, cluster, group, text = [] }: Choices): string[] {
  return [target, weight, trials, offset, cluster, group, ...text].filter(
    (name): name is string => !!name && !looksNumeric(name),
  );
}

export async function readTrainingSchema(input: Input, choices: Choices): Promise<Schema> {
  // A key of JSON Lines may first show far down the file.
  const knownNames = input.format === "jsonl" ? namesIn(choices) : namesOfUses(choices);
  const schema = await readSchema(input, { knownNames });
  checkHasRows(schema);
  if (schema.names.length < 2)
    throw inputError(
      RangeError,
      { source: schema.source },
      "found one column, and training needs two",
      isLayout(schema) ? { code: "one-column" } : {},
    );
  return schema;
}

function tableReader(input: Input, found: Schema, choices: Choices, terms: Terms): TrainingReader {
  const { names, source, rowNames } = found;
  const roles = findRoles(choices, names, input.note);
  const ignored = new Set(findColumnList("ignore", choices.ignore, names));
  const use = choices.group === undefined ? "cluster" : "group";
  const clusters = choices[use] === undefined ? [] : [findColumn(use, choices[use], names)];
  // Keys that came late must not change the default.
  const isTarget = (name: string, column: number): boolean =>
    column !== rowNames &&
    !clusters.includes(column) &&
    !Object.values(roles).includes(name) &&
    !input.hindsight?.keys.has(name);
  const target =
    choices.target === undefined
      ? names.findLastIndex(isTarget)
      : findColumn("target", choices.target, names);
  if (ignored.has(target)) throw inputError(RangeError, "ignore", `${describe(names[target])} is the target`);
  const extras = roleColumns(roles, names[target]).map((name) => names.indexOf(name));
  if (clusters.some((column) => column === target || extras.includes(column)))
    throw inputError(RangeError, use, `${describe(names[clusters[0]])} has another use already`);
  const declared = new Set(findColumnList("categorical", choices.categorical, names));
  if (!found.hasHeader && input.options.header === undefined) input.note(describeNoHeader(found));
  if (choices.target === undefined)
    input.note(
      `The target is the last ${target < names.length - 1 ? "free " : ""}column, ${describe(names[target])}. ${terms.nameOf("target")} chooses another.`,
    );
  const others = new Set([target, ...clusters, ...extras, ...ignored]);
  if (rowNames !== undefined && !others.has(rowNames)) input.note(describeRowNames(found));
  const features = [...names.keys()].filter((column) => !others.has(column) && column !== rowNames);
  if (features.length === 0 || target < 0)
    throw inputError(RangeError, { source }, "no column is left to learn from");
  const featureNames = features.map((column) => names[column]);
  const chosen = chooseTerms(choices, names, features);
  const having = (...kinds: string[]): number[] =>
    features.filter((column) => kinds.includes(chosen.specs.get(column)?.kind ?? ""));
  const categorical = features.filter((column) => declared.has(column));
  const clash = having("text", "hashed", "spline").find((column) => declared.has(column));
  if (clash !== undefined)
    throw inputError(RangeError, "categorical", `${describe(names[clash])} has a term already`);
  const literal = new Set(having("text", "hashed"));
  const categories = new Set([...categorical, ...having("category"), ...literal, ...clusters]);
  const schema = withoutSigns(found, categories);

  async function* batches(): AsyncGenerator<Batch> {
    let isFirst = input.part?.isFirst ?? true;
    for await (const batch of readBatches(input, schema, {
      features: [...features, ...clusters, ...extras],
      categories,
      literal,
      kept: [],
      target,
    })) {
      for (const name of isFirst ? findCounters(batch.features as Cells[], featureNames) : [])
        input.note(
          `${inTerms({ problem: `${describe(name)} goes up with each row`, code: "row-counter" }, terms)}.`,
        );
      isFirst = false;
      yield batch;
    }
  }
  const clustersOf = ({ features: columns, lines }: Batch): Label[] =>
    Array.from(lines, (line, row) => {
      const cell = cellAt((columns as Cells[])[features.length], row);
      if (cell !== null && !isMissingMark(`${cell}`)) return `${cell}`;
      throw inputError(
        RangeError,
        { source, line, column: names[clusters[0]] },
        `expected the row's ${use}, got a gap`,
      );
    });
  return {
    batches: batches(),
    clustersOf: clusters.length > 0 ? clustersOf : undefined,
    categorical: categorical.length > 0 ? categorical.map((column) => names[column]) : undefined,
    features: chosen.features,
    hasClasses: declared.has(target),
    roles,
    decimal: schema.decimal,
    origin: () => ({ ...tableOrigin(schema, names[target]), ...roles }),
    matrixOf: (batch) => asTable(batch, featureNames, source),
    readLabels: (texts) => (declared.has(target) ? texts : readLabels(texts, schema.decimal)),
  };
}

function libsvmReader(input: Input, choices: Choices): TrainingReader {
  for (const use of ["cluster", "group"] as const)
    if (choices[use] !== undefined) throw inputError(RangeError, use, "LIBSVM has no named columns");
  const range = new IndexRange(input.options);
  const roles = findRoles(choices, [], input.note);
  return {
    batches: range.watch(
      readLibsvmBatches(input, { needsLabels: true, firstIndex: input.options.firstIndex ?? 0 }),
    ),
    // It has no other target to choose.
    hasClasses: true,
    range,
    roles,
    origin: () => ({ format: "libsvm", firstIndex: range.firstIndex, ...roles }),
    matrixOf: (batch) => asSparse(batch, range.firstIndex, range.columnCount),
    readLabels,
  };
}
