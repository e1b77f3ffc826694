// The saved form of what `partialFit` goes on from, and the reader of the form that version 1 had.

import { checkInteger, checkList, checkNumber, checkRecord, outOfRange } from "../data/checks.ts";
import { sum } from "../data/numbers.ts";
import { type ClassSummary, emptySummary, productCount } from "../incremental/class-summary.ts";
import type { LabelOrder } from "../incremental/label-order.ts";
import { emptyCurvature, type OnlineState } from "../incremental/state.ts";
import { CENTRED_SHARE, type Curvature, type Tuned } from "../kernel/online.ts";
import { outputCount } from "../kernel/shape.ts";
import { readVector, saveVector } from "./saved-vector.ts";

/** `width` counts the columns and the intercept. */
export interface Size {
  classCount: number;
  width: number;
}

/** `weights` are the model's. The result still holds typed arrays. */
export function saveOnline(state: OnlineState, weights: Float64Array): object {
  const { priorWeight, onlineWeight, curvature, order, summary, descent } = state;
  return {
    priorWeight,
    onlineWeight,
    curvature: curvature && saveCurvature(curvature),
    order,
    summary: summary && {
      ...summary,
      sums: saveVector(summary.sums),
      products: saveVector(summary.products),
    },
    weights: state.weights && state.weights !== weights ? saveVector(state.weights) : undefined,
    descent: descent && { ...descent, mean: saveVector(descent.mean), square: saveVector(descent.square) },
  };
}

function saveCurvature({ sums, sumsOfSquares, stamps, traces, guessed, slack, ...rest }: Curvature): object {
  const unlessZero = (values: Float64Array | undefined): unknown =>
    values?.some(Boolean) ? saveVector(values) : undefined;
  return {
    sums: saveVector(sums),
    sumsOfSquares: saveVector(sumsOfSquares),
    stamps: unlessZero(stamps),
    traces: unlessZero(traces),
    measured: guessed?.includes(1) ? saveVector(guessed.map((flag) => 1 - flag)) : undefined,
    slack: unlessZero(slack),
    ...rest,
  };
}

export function checkAmount(name: string, value: unknown): number {
  return checkNumber(
    name,
    value,
    "a finite number of at least 0",
    (number) => number >= 0 && number < Infinity,
  );
}

/** One object of the file, whose errors name the path to it. */
class Fields {
  readonly path: string;
  readonly saved: Record<string, unknown>;

  constructor(path: string, saved: unknown) {
    this.path = path;
    this.saved = checkRecord(path, saved);
  }

  amount(name: string): number {
    return checkAmount(`${this.path}.${name}`, this.saved[name]);
  }

  vector(name: string, length: number): Float64Array {
    return readVector(`${this.path}.${name}`, this.saved[name], length);
  }

  amounts(name: string, length: number, most = Infinity): Float64Array {
    const values = this.vector(name, length);
    const stray = values.find((value) => value < 0 || value > most);
    if (stray !== undefined) throw outOfRange(`${this.path}.${name}`, `numbers from 0 to ${most}`, stray);
    return values;
  }

  has(name: string): true | undefined {
    return this.saved[name] !== undefined || undefined;
  }

  part(name: string): Fields {
    return new Fields(`${this.path}.${name}`, this.saved[name]);
  }
}

export function readOnline(saved: unknown, size: Size): OnlineState {
  const fields = new Fields("online", saved);
  const length = outputCount(size.classCount) * size.width;
  return {
    priorWeight: fields.amount("priorWeight"),
    onlineWeight: fields.amount("onlineWeight"),
    curvature: fields.has("curvature") && readCurvature(fields.part("curvature"), size),
    order: fields.has("order") && readOrder(fields.part("order"), size),
    summary: fields.has("summary") && readSummary(fields.part("summary"), size),
    weights: fields.has("weights") && fields.vector("weights", length),
    descent: fields.has("descent") && readDescent(fields.part("descent"), length),
  };
}

function readCurvature(fields: Fields, { classCount, width }: Size): Curvature {
  const outputs = outputCount(classCount);
  const rowCount = checkNumber(
    `${fields.path}.rowCount`,
    fields.saved.rowCount,
    "a count of rows",
    (count) => Number.isInteger(count) && count >= 0 && count < 2 ** 52,
  );
  const sums = fields.vector("sums", width);
  checkAmount(`${fields.path}.sums, its last entry`, sums[width - 1]);
  const path = `${fields.path}.centred`;
  const centred = new Set<number>();
  for (const column of checkList(path, fields.saved.centred) as number[]) {
    if (checkInteger(path, column, 0) >= width - 1 || centred.has(column))
      throw outOfRange(path, `distinct columns below ${width - 1}`, column);
    centred.add(column);
  }
  const readTuned = (name: string): Tuned | undefined => {
    const part = fields.has(name) && fields.part(name);
    return part && { value: part.amount("value"), sumOfSquares: part.amount("sumOfSquares") };
  };
  return {
    sums,
    sumsOfSquares: fields.amounts("sumsOfSquares", width),
    stamps: fields.has("stamps") ? fields.amounts("stamps", width) : new Float64Array(width),
    traces: fields.has("traces") ? fields.vector("traces", width) : new Float64Array(width),
    guessed: fields.has("measured") && fields.amounts("measured", width, 1).map((flag) => Number(!flag)),
    outputs: fields.amounts("outputs", outputs),
    centred: [...centred],
    rowCount,
    slack: fields.has("slack") && fields.vector("slack", outputs * width),
    ridge: readTuned("ridge"),
    patience: readTuned("patience"),
  };
}

function readOrder(fields: Fields, { classCount }: Size): LabelOrder {
  return {
    rows: fields.amounts("rows", classCount, Number.MAX_SAFE_INTEGER),
    recent: fields.amounts("recent", classCount, 2),
    calmRows: fields.amount("calmRows"),
  };
}

function readSummary(fields: Fields, { classCount, width }: Size): ClassSummary {
  return {
    rows: fields.amounts("rows", classCount),
    sums: fields.vector("sums", classCount * width),
    products: fields.vector("products", productCount(width)),
  };
}

function readDescent(fields: Fields, length: number): OnlineState["descent"] {
  return {
    mean: fields.vector("mean", length),
    square: fields.amounts("square", length),
    decays: [...fields.amounts("decays", 2)],
  };
}

/** `experience` had means and sums of squares about them, and a full summary for each class. */
export function readExperience(saved: unknown, size: Size): OnlineState {
  const fields = new Fields("experience", saved);
  const weight = fields.amount("weight");
  const length = outputCount(size.classCount) * size.width;
  const descent = fields.has("descent") && readDescent(fields.part("descent"), length);
  if (!fields.has("moments")) return { priorWeight: weight, onlineWeight: 0, descent };
  const moments = fields.part("moments");
  const order = moments.has("order") && convertOrder(moments.part("order"), size);
  const rowCount = Math.min(2 ** 51, Math.round(order ? sum(order.rows) : weight));
  const summary = moments.has("summary") && moments.part("summary");
  return {
    priorWeight: 0,
    onlineWeight: weight,
    curvature: { ...convertMoments(moments, size), rowCount },
    order,
    summary: summary && convertSummary(summary, size, rowCount / (weight || 1)),
    weights: summary?.has("fallback") && summary.vector("fallback", length),
    descent,
  };
}

function checkFinite(fields: Fields, sums: Float64Array): Float64Array {
  if (sums.every(Number.isFinite)) return sums;
  throw outOfRange(fields.path, "moments whose products do not overflow", Infinity);
}

function convertMoments(fields: Fields, { classCount, width }: Size): Curvature {
  const total = fields.amount("total");
  const sumsOfSquares = fields.amounts("spreads", width - 1);
  const outputs = new Float64Array(outputCount(classCount)).fill((total / classCount) * 2);
  const curvature = emptyCurvature(width, outputs, false);
  for (const [column, mean] of fields.vector("means", width - 1).entries()) {
    const squares = sumsOfSquares[column] + total * mean * mean;
    curvature.sums[column] = total * mean;
    curvature.sumsOfSquares[column] = squares;
    if (total * mean * mean > CENTRED_SHARE * squares) curvature.centred.push(column);
  }
  curvature.sums[width - 1] = total;
  checkFinite(fields, curvature.sumsOfSquares);
  return curvature;
}

/** The recent rows are those of the open window, or else of the latest class. */
function convertOrder(fields: Fields, { classCount }: Size): LabelOrder {
  const [closed, open] = ["closed", "open"].map((name) => fields.amounts(name, classCount, 2 ** 52 - 1));
  const rows = closed.map((count, code) => count + open[code]);
  const isSorted = !fields.has("returns") || fields.amount("returns") === 0;
  const latest = fields.has("latest") ? fields.amount("latest") : 0;
  const window = sum(open) > 0 ? open : isSorted ? rows.map((_, code) => Number(code === latest)) : rows;
  const total = sum(window) || 1;
  return { rows, recent: window.map((count) => count / total), calmRows: 0 };
}

function convertSummary(fields: Fields, { classCount, width }: Size, rowsPerWeight: number): ClassSummary {
  const path = `${fields.path}.classes`;
  const classes = checkList(path, fields.saved.classes);
  if (classes.length !== classCount) throw outOfRange(path, `${classCount} entries`, classes.length);
  const summary = emptySummary(classCount, width);
  const { rows, sums, products } = summary;
  const isPaired = products.length > width;
  for (let code = 0; code < classCount; code++) {
    const own = new Fields(`${path}[${code}]`, classes[code]);
    const total = own.amount("total");
    const means = Float64Array.from([...own.vector("means", width - 1), 1]);
    const sumsOfSquares = own.amounts("spreads", width - 1);
    const pairs = own.has("products") && own.vector("products", ((width - 1) * (width - 2)) / 2);
    rows[code] = Math.round(total * rowsPerWeight) || 0;
    sums.set(
      means.map((mean) => total * mean),
      code * width,
    );
    for (let at = 0; at < products.length; at++) {
      const pair = [at % width, isPaired ? Math.floor(at / width) : at];
      const [low, high] = [Math.min(...pair), Math.max(...pair)];
      const about = low === high ? sumsOfSquares[low] : pairs?.[(high * (high - 1)) / 2 + low];
      products[at] += (about ?? 0) + total * means[low] * means[high];
    }
  }
  for (const part of [rows, sums, products]) checkFinite(fields, part);
  return summary;
}
