// logit-wasm/predict: a saved model that only predicts, in plain JavaScript.

import {
  checkChoice,
  checkInteger,
  checkList,
  checkPlain,
  isList,
  isRecord,
  type NumberArray,
  outOfRange,
  wrongKind,
} from "../data/checks.ts";
import { at } from "../data/errors.ts";
import { checkTwoClasses, highest, type Label, markColumnOrder, predictedCode } from "../data/labels.ts";
import {
  type FlatMatrix,
  isFlatOrSparse,
  isUsable,
  overflowError,
  type RowMatrix,
  refuseNumber,
} from "../data/matrix.ts";
import type { OffsetOptions } from "../data/outcomes.ts";
import type { Records } from "../data/rows.ts";
import type { SparseMatrix } from "../data/sparse.ts";
import { outputCount } from "../kernel/shape.ts";
import {
  attribute,
  codeToExplain,
  EXPLAIN_OPTIONS,
  type Explanation,
  trainingMean,
} from "../model/attribution.ts";
import { checkOffsetGiven, checkShare, type Linear, readSaved } from "../model/linear.ts";
import type { Choice, OnePrediction } from "../model/predict.ts";
import { rowMapper } from "./rows.ts";

export type { InputError } from "../data/errors.ts";
export type { Contribution } from "../model/attribution.ts";
export type { Choice, Explanation, Label, OnePrediction };

export type Matrix = RowMatrix | Records | FlatMatrix<NumberArray> | SparseMatrix;
/** One row: its numbers, a record, or a matrix of one row. */
export type Row = RowMatrix[number] | Records[number];
/** A result has rows where the input had rows or records, and is flat otherwise. */
export type MatrixLike<X> = X extends readonly unknown[] ? number[][] : FlatMatrix<Float64Array>;

export interface ExplainOptions<L extends Label = Label> extends OffsetOptions {
  /** The class to explain. By default the second of two, or the likeliest of more. */
  label?: L;
  /** Rows whose mean takes the place of the training mean. */
  baseline?: Matrix;
}

/** Each member means what it does on a `LogisticRegression`. */
export interface LoadedModel<L extends Label = Label> {
  readonly classes: readonly L[];
  predict(X: Matrix, options?: OffsetOptions): L[];
  predictOne(row: Row, options?: OffsetOptions): OnePrediction<L>;
  predictOne(row: Row): OnePrediction<L>;
  predictTop(X: Matrix, k: number, options?: OffsetOptions): Choice<L>[][];
  predictProba<X extends Matrix>(X: X, options?: OffsetOptions): MatrixLike<X>;
  predictLogProba<X extends Matrix>(X: X, options?: OffsetOptions): MatrixLike<X>;
  decisionFunction<X extends Matrix>(X: X, options?: OffsetOptions): MatrixLike<X>;
  withThreshold(threshold: number): LoadedModel<L>;
  explain(row: Row, options?: ExplainOptions<L>): Explanation<L>;
}

/** Opens `JSON.stringify(model)`, or that text parsed. */
export function loadModel<L extends Label = Label>(json: string | object): LoadedModel<L>;
export function loadModel(json: unknown, options?: unknown): LoadedModel {
  if (isRecord(options)) throw wrongKind("loadModel options", "none", options);
  return readSaved(json, (linear, { threshold = 0.5 }) => predictor(linear, threshold));
}

/** `model.explain`, as the main entry spells it. */
export function explain<L extends Label>(
  model: LoadedModel<L>,
  row: Row,
  options?: ExplainOptions<NoInfer<L>>,
): Explanation<L> {
  return model.explain(row, options);
}

function predictor(linear: Linear, givenThreshold: unknown): LoadedModel {
  const threshold = checkShare("threshold", givenThreshold);
  const { classes, columnCount, weights } = linear;
  const mapRows = rowMapper(linear);

  /** What `finish` makes of each row's scores, one for each output. */
  function mapScores<Result>(
    argument: string,
    X: unknown,
    options: OffsetOptions = 0 as never,
    finish: (scores: number[], offset: number) => Result,
    known = ["offset"],
  ): Result[] {
    // `map` passes an index where the options go, so a number stands for none.
    if (!Number.isInteger(options))
      for (const key in checkPlain("options", options)) checkChoice("options", key, known);
    checkOffsetGiven(linear.needsOffset, options);
    const { offset: offsets = 0 } = options;
    if (options.offset !== undefined) checkTwoClasses("offset", classes.length);
    if (isList(offsets)) checkList("offset", offsets, (X as FlatMatrix).rows ?? (X as []).length);
    return mapRows(argument, X, ({ count, indices, values }, row) => {
      const offset = isList(offsets) ? offsets[row] : offsets;
      if (!isUsable(offset)) refuseNumber(at("offset", { row }), offset);
      const scores: number[] = [];
      for (let first = 0; first < weights.length; first += columnCount + 1) {
        let score = 0;
        for (let entry = 0; entry < count; entry++) score += weights[first + indices[entry]] * values[entry];
        score += weights[first + columnCount] + offset;
        if (!Number.isFinite(score)) throw overflowError(argument);
        scores.push(score);
      }
      return finish(scores, offset);
    });
  }

  const matrixMethod =
    (finish: (scores: number[]) => number[], cols: number) =>
    <X>(X: X, options?: OffsetOptions): MatrixLike<X> => {
      const rows = mapScores("X", X, options, finish);
      const result = Array.isArray(X)
        ? rows
        : { data: new Float64Array(rows.flat()), rows: rows.length, cols };
      return markColumnOrder(result, classes) as MatrixLike<X>;
    };

  function choose(own: number[]): OnePrediction {
    const probabilities = softmax(own);
    const code = predictedCode(probabilities, threshold);
    return { label: classes[code], probability: probabilities[code], probabilities };
  }

  function meanRow(argument: string, X: unknown): Float64Array {
    const sums = new Float64Array(columnCount);
    const { length } = mapRows(argument, X, ({ count, indices, values }) => {
      for (let entry = 0; entry < count; entry++) sums[indices[entry]] += values[entry];
    });
    if (length === 0) throw outOfRange(argument, "at least one row", 0);
    return sums.map((sum) => sum / length);
  }

  return Object.freeze<LoadedModel>({
    classes: Object.freeze(classes),
    predict: (X, options) => mapScores("X", X, options, (own) => choose(own).label),
    predictOne: (row, options?: OffsetOptions) => mapScores("row", asMatrix(row), options, choose)[0],
    predictTop(X, k, options) {
      checkInteger("k", k, 1);
      return mapScores("X", X, options, (own) =>
        softmax(own)
          .map((probability, code) => ({ label: classes[code], probability }))
          .sort((left, right) => right.probability - left.probability)
          .slice(0, k),
      );
    },
    predictProba: matrixMethod((own) => softmax(own), classes.length),
    predictLogProba: matrixMethod((own) => softmax(own, true), classes.length),
    decisionFunction: matrixMethod((own) => own, outputCount(classes.length)),
    withThreshold(other) {
      checkTwoClasses("threshold", classes.length);
      return predictor(linear, other);
    },
    explain(row, options = {}) {
      const X = asMatrix(row);
      const finish = (own: number[], offset: number): Explanation =>
        attribute(
          linear,
          meanRow("row", X),
          options.baseline === undefined ? trainingMean(linear) : meanRow("baseline", options.baseline),
          codeToExplain(linear, own, options.label),
          offset,
        );
      return mapScores("row", X, options, finish, EXPLAIN_OPTIONS)[0];
    },
  });
}

function asMatrix(row: unknown): unknown {
  if (!isFlatOrSparse(row)) return [row];
  if (row.rows !== 1) throw outOfRange("row", "one row", row.rows);
  return row;
}

/** Two classes have the scores 0 and z. */
function softmax(outputScores: number[], asLogarithms?: boolean): number[] {
  const scores = outputScores.length > 1 ? outputScores : [0, outputScores[0]];
  const best = highest(scores);
  // Summed without the highest power, which is 1, so that it stays accurate when tiny.
  const rest = scores.reduce(
    (sum, score, code) => (code === best ? sum : sum + Math.exp(score - scores[best])),
    0,
  );
  return scores.map((score) =>
    asLogarithms ? score - scores[best] - Math.log1p(rest) : Math.exp(score - scores[best]) / (1 + rest),
  );
}
