// Average effects on the probability, with errors by the delta method. A column is changed in the user's table and
// encoded afresh, so that every term that reads it follows.

import { checkKeys, outOfRange, wrongKind } from "../data/checks.ts";
import { type Column, type NamedTable, OwnTable } from "../data/foreign.ts";
import type { Label } from "../data/labels.ts";
import { sum } from "../data/numbers.ts";
import { ROW_OPTIONS, readOffsets, readRowWeights } from "../data/outcomes.ts";
import type { Matrix, Rows } from "../data/rows.ts";
import { numberOf } from "../features/cells.ts";
import { type Classifier, type FitOptions, partsOf } from "../model/classifier.ts";
import type { Fitted } from "../model/fitted.ts";
import { readRows, readTable } from "../model/inputs.ts";
import { dot, multiply } from "../solver/scoring.ts";
import { type Average, Averager, type Population } from "./averages.ts";
import { criticalValue } from "./distributions.ts";
import { covarianceFor } from "./evidence.ts";
import { logProbabilitiesOf } from "./probabilities.ts";
import { RowReader } from "./row-reader.ts";
import type { MarginalEffect, Summary } from "./summary.ts";
import { waldTest } from "./terms.ts";
import { listVariables, type Variable } from "./variables.ts";

interface Effect {
  name: string;
  kind: MarginalEffect["kind"];
  average: Average;
}

/** A step, as a share of the distance over which a term bends. A straight term can take a longer one. */
const STEP_SHARE = 2 ** -14;

/** For each column, or each of its levels, the effect on the probability, averaged over the rows of `X`. */
export function marginalEffects<L extends Label>(
  summary: Summary<L>,
  model: Classifier<L>,
  X: Matrix,
  options: FitOptions = {},
): MarginalEffect<L>[] {
  const { fitted, settings } = partsOf(model, "marginalEffects");
  checkKeys("marginalEffects options", options, ROW_OPTIONS);
  const { centre, covariance, reason } = covarianceFor(summary, fitted);
  const { encoding, classes } = fitted;
  const table = encoding && readTable("X", X, encoding.columnNames, false);
  const rows = readRows("X", table ? new OwnTable(table) : X, fitted);
  if (rows.rowCount === 0) throw outOfRange("X", "at least one row", 0);
  // Predicting checks the cells and the offsets.
  logProbabilitiesOf(fitted, settings, rows, options);
  const weights = readRowWeights(options, rows.rowCount) ?? new Float64Array(rows.rowCount).fill(1);
  const total = sum(weights);
  if (!(total > 0 && total < Infinity)) throw outOfRange("sampleWeight", "a finite total above 0", total);
  const population = {
    shares: weights.map((weight) => weight / total),
    offsets: readOffsets(options, rows.rowCount),
  };

  const variables = encoding
    ? listVariables(encoding)
    : fitted.featureNames.map((name, feature): Variable => ({ name, kind: "feature", feature }));
  if (!table && variables.some(({ kind }) => kind !== "feature"))
    throw wrongKind("X", "records or a table with named columns, whose cells can be changed", X);
  const effects = new Effects(fitted, rows, table, population);
  const isDetermined = summary.terms.every(({ coef }) => coef !== null);
  const reach = criticalValue(summary.level);
  return variables
    .flatMap((variable) => effects.of(variable))
    .flatMap(({ name, kind, average }) =>
      average.map((sums, code) => {
        const effect = isDetermined ? sums[0] : null;
        const gradient = onCentredColumns(sums.subarray(1), centre);
        const stdError = covariance && Math.sqrt(dot(gradient, multiply(covariance, gradient)));
        return {
          name,
          ...(classes.length > 2 && { class: classes[code] as L }),
          kind,
          effect,
          ...waldTest(effect, stdError, reach),
          ...(reason && { reason }),
        };
      }),
    );
}

class Effects {
  readonly #fitted: Fitted;
  readonly #averager: Averager;
  readonly #rows: Rows;
  readonly #table: NamedTable | undefined;
  readonly #population: Population;
  readonly #isIndicator: boolean[];
  #alongScores: Average[] | undefined;

  constructor(fitted: Fitted, rows: Rows, table: NamedTable | undefined, population: Population) {
    this.#fitted = fitted;
    this.#averager = new Averager(fitted);
    this.#rows = rows;
    this.#table = table;
    this.#population = population;
    this.#isIndicator = findIndicators(rows);
  }

  of(variable: Variable): Effect[] {
    const { name } = variable;
    if (variable.kind === "feature") return [this.#ofFeature(name, variable.feature)];
    if (variable.kind === "number") return this.#ofNumber(name, variable.scale);
    const from = this.#withCell(name, variable.from);
    return variable.changes.map((change) => ({
      name: change.name,
      kind: "change",
      average: subtract(this.#withCell(name, change.to), from),
    }));
  }

  #ofFeature(name: string, column: number): Effect {
    const [averager, rows, population] = [this.#averager, this.#rows, this.#population];
    if (this.#isIndicator[column]) {
      const [from, to] = [0, 1].map((value) => averager.probabilities(rows, population, { column, value }));
      return { name, kind: "change", average: subtract(to, from) };
    }
    this.#alongScores ??= this.#fitted.classes
      .slice(1)
      .map((_, block) => averager.slopes(rows, population, block + 1));
    return { name, kind: "slope", average: averager.slopesOfColumn(this.#alongScores, column) };
  }

  /** A slope is averaged over the rows that have the number. */
  #ofNumber(name: string, scale: number | undefined): Effect[] {
    const table = this.#table as NamedTable;
    const cells = table.column(table.names.indexOf(name));
    const numbers = new Float64Array(table.rowCount).map((_, row) => numberOf(cells.at(row)));
    const isIndicator =
      numbers.includes(0) && numbers.includes(1) && numbers.every((number) => !number || number === 1);
    if (isIndicator)
      return [{ name, kind: "change", average: subtract(this.#withCell(name, 1), this.#withCell(name, 0)) }];

    const { shares, offsets } = this.#population;
    const present = shares.map((share, row) => (Number.isNaN(numbers[row]) ? 0 : share));
    const total = sum(present);
    if (total === 0) return [];
    const size = numbers.reduce((most, number) => Math.max(most, Math.abs(number) || 0), 0) || 1;
    // A power of two that the largest number can hold, so that adding it is nearly always exact.
    const step = 2 ** Math.ceil(Math.log2(Math.max((scale ?? size) * STEP_SHARE, size * Number.EPSILON)));
    const [below, above] = [-step, step].map((shift) => {
      const moved = numbers.map((number) => number + shift);
      return this.#encodeWith(name, { at: (row) => (Number.isNaN(moved[row]) ? cells.at(row) : moved[row]) });
    });
    const population = { shares: present.map((share) => share / total), offsets };
    return [
      { name, kind: "slope", average: this.#averager.slopes(this.#rows, population, { below, above, step }) },
    ];
  }

  #withCell(name: string, cell: unknown): Average {
    return this.#averager.probabilities(this.#encodeWith(name, { at: () => cell }), this.#population);
  }

  #encodeWith(name: string, changed: Column): Rows {
    const table = this.#table as NamedTable;
    const { rowCount, names } = table;
    const column = (index: number): Column => (names[index] === name ? changed : table.column(index));
    return readRows("X", new OwnTable({ rowCount, names, column }), this.#fitted);
  }
}

/** Whether each column has both 0 and 1, and nothing else. */
function findIndicators(rows: Rows): boolean[] {
  const reader = new RowReader(rows);
  const [ones, others] = [new Uint32Array(rows.columnCount), new Uint8Array(rows.columnCount)];
  let undecided = rows.columnCount;
  for (let row = 0; row < rows.rowCount && undecided > 0; row++) {
    reader.read(row);
    for (let entry = 0; entry < reader.count; entry++) {
      const column = reader.columns[entry];
      if (others[column]) continue;
      const value = reader.values[reader.start + entry];
      if (value === 1) ones[column]++;
      else if (value !== 0) [others[column], undecided] = [1, undecided - 1];
    }
  }
  return Array.from(ones, (count, column) => !others[column] && count > 0 && count < rows.rowCount);
}

function subtract(to: Average, from: Average): Average {
  return to.map((sums, code) => sums.map((sum, at) => sum - from[code][at]));
}

/** There, an intercept is its bias − centre·weights. */
function onCentredColumns(gradient: Float64Array, centre: Float64Array | undefined): Float64Array {
  if (!centre) return gradient;
  const width = centre.length + 1;
  return gradient.map(
    (part, at) => part - (centre[at % width] ?? 0) * gradient[at - (at % width) + width - 1],
  );
}
