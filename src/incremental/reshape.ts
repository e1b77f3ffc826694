// Carries weights and online state over to a model with other features, or with more classes.

import { sum } from "../data/numbers.ts";
import type { Curvature } from "../kernel/online.ts";
import { outputCount } from "../kernel/shape.ts";
import { type ClassSummary, productCount } from "./class-summary.ts";
import type { OnlineState } from "./state.ts";

export interface FeatureMap {
  /** The earlier columns, with the intercept. */
  width: number;
  /** Each feature's earlier place, or −1. */
  places: readonly number[];
  /** What a new feature was in every earlier row, where that is not 0. */
  constants: ReadonlyMap<number, number>;
}

/** For anything laid out like the weights. New features get 0. */
export function moveWeights(weights: Float64Array, { width, places }: FeatureMap): Float64Array {
  const moved = new Float64Array((weights.length / width) * (places.length + 1));
  for (let from = 0, to = 0; from < weights.length; from += width) {
    for (const place of places) moved[to++] = place < 0 ? 0 : weights[from + place];
    moved[to++] = weights[from + width - 1];
  }
  return moved;
}

export function moveFeatures(state: OnlineState, map: FeatureMap): OnlineState {
  const { curvature, summary, weights, descent } = state;
  return {
    ...state,
    curvature: curvature && moveCurvature(curvature, map),
    summary: summary && moveSummary(summary, map),
    weights: weights && moveWeights(weights, map),
    descent: descent && {
      ...descent,
      mean: moveWeights(descent.mean, map),
      square: moveWeights(descent.square, map),
    },
  };
}

function moveCurvature(curvature: Curvature, map: FeatureMap): Curvature {
  const wasCentred = new Uint8Array(map.width);
  for (const place of curvature.centred) wasCentred[place] = 1;
  const moved = { ...curvature, centred: [...map.constants.keys()] };
  for (let feature = 0; feature < map.places.length; feature++)
    if (map.places[feature] >= 0 && wasCentred[map.places[feature]]) moved.centred.push(feature);
  for (const name of ["sums", "sumsOfSquares", "stamps", "traces", "guessed", "slack"] as const) {
    const line = curvature[name];
    if (line) moved[name] = moveWeights(line, map);
  }
  const total = curvature.sums[map.width - 1];
  for (const [feature, cell] of map.constants) {
    moved.sums[feature] = total * cell;
    moved.sumsOfSquares[feature] = total * cell * cell;
    moved.stamps[feature] = curvature.rowCount;
  }
  return moved;
}

/** A new feature is a multiple of the last column, which is 1. */
function moveSummary(
  { rows, sums, products }: ClassSummary,
  { width, places, constants }: FeatureMap,
): ClassSummary {
  const sources = [...places, -1].map((place) => (place < 0 ? width - 1 : place));
  const factors = [...places.map((place, feature) => (place < 0 ? (constants.get(feature) ?? 0) : 1)), 1];
  const { length } = sources;
  const wasPaired = products.length > width;
  const meanOf = (column: number): number =>
    sum(rows.map((_, code) => sums[code * width + column])) / products[products.length - 1];
  // Where the pairs were not kept, columns are taken to be independent.
  const product = (a: number, b: number): number =>
    wasPaired ? products[a * width + b] : a === b ? products[a] : meanOf(a) * meanOf(b) * products[width - 1];
  const movedProducts = new Float64Array(productCount(length));
  return {
    rows,
    sums: new Float64Array(rows.length * length).map(
      (_, at) => factors[at % length] * sums[Math.floor(at / length) * width + sources[at % length]],
    ),
    products: movedProducts.map((_, at) => {
      const [a, b] = [at % length, movedProducts.length > length ? Math.floor(at / length) : at];
      return factors[a] * factors[b] * product(sources[a], sources[b]);
    }),
  };
}

/** The log odds of a new class against the mean of the others' scores, until it has rows. */
const NEW_CLASS_ODDS = -7;

/** `codes` holds each class's earlier code, or −1. The earlier classes keep their odds against each other. */
export function addClassWeights(weights: Float64Array, codes: readonly number[]): Float64Array {
  const known = codes.filter((code) => code >= 0).length;
  const width = weights.length / outputCount(known);
  const byClass = known === 2 ? pickClasses(weights, [-1, 0], width) : weights;
  const grown = pickClasses(byClass, codes, width);
  for (const [code, earlier] of codes.entries()) {
    if (earlier >= 0) continue;
    for (let at = 0; at < byClass.length; at++) grown[code * width + (at % width)] += byClass[at] / known;
    grown[(code + 1) * width - 1] += NEW_CLASS_ODDS;
  }
  return grown;
}

/** An optimizer's averages, and the slack of weights at kinks, start afresh. */
export function addClasses(state: OnlineState, codes: readonly number[]): OnlineState {
  const { curvature, order, summary, weights } = state;
  const byClass = (values: Float64Array): Float64Array => pickClasses(values, codes, 1);
  const outputs =
    curvature?.outputs.length === 1 ? new Float64Array(2).fill(curvature.outputs[0]) : curvature?.outputs;
  return {
    ...state,
    curvature: curvature && { ...curvature, outputs: byClass(outputs as Float64Array), slack: undefined },
    order: order && { ...order, rows: byClass(order.rows), recent: byClass(order.recent) },
    summary: summary && {
      ...summary,
      rows: byClass(summary.rows),
      sums: pickClasses(summary.sums, codes, summary.sums.length / summary.rows.length),
    },
    weights: weights && addClassWeights(weights, codes),
    descent: undefined,
  };
}

function pickClasses(values: Float64Array, codes: readonly number[], width: number): Float64Array {
  const picked = new Float64Array(codes.length * width);
  for (const [code, earlier] of codes.entries())
    if (earlier >= 0) picked.set(values.subarray(earlier * width, (earlier + 1) * width), code * width);
  return picked;
}
