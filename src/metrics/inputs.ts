// What every metric takes: true labels, sample weights and perhaps a list of classes.

import { checkKeys, outOfRange, wrongKind } from "../data/checks.ts";
import { at } from "../data/errors.ts";
import type { Foreign } from "../data/foreign.ts";
import {
  checkLabel,
  columnOrderOf,
  type EncodedLabels,
  encodeAgainst,
  encodeLabels,
  type Label,
  type LabelSource,
  type Labels,
} from "../data/labels.ts";
import { readList } from "../data/lists.ts";
import { checkSampleWeight } from "../data/weights.ts";

export interface MetricOptions {
  /** One weight a row. Weight k counts as k copies of the row. */
  sampleWeight?: ArrayLike<number> | Foreign;
}

export interface ClassOptions<L extends Label = Label> extends MetricOptions {
  /** Every class, in column order, such as `model.classes`. By default, the labels found, sorted. */
  classes?: Labels<L>;
}

export interface Truth extends EncodedLabels {
  weights: Float64Array | undefined;
}

/** `optionNames` are the options that the metric takes besides `sampleWeight`. `scores` may know their classes. */
export function readTruth(
  given: LabelSource,
  options: ClassOptions,
  optionNames: readonly string[],
  scores?: unknown,
): Truth {
  checkKeys("options", options, ["sampleWeight", ...optionNames]);
  const yTrue = readList("yTrue", given) as Labels;
  const rowCount = yTrue.length;
  if (rowCount === 0) throw outOfRange("yTrue", "at least one row", 0);
  const weights = checkSampleWeight(options.sampleWeight, rowCount);
  const listed = options.classes === undefined ? columnOrderOf(scores) : options.classes;
  if (listed === undefined) return { ...encodeLabels("yTrue", yTrue), weights };
  const classes = checkClasses(listed);
  return { classes, codes: encodeAgainst("yTrue", yTrue, classes), weights };
}

/** Refuses, say, "1" beside true labels of 1, which would otherwise count as a miss in silence. */
export function checkSameKind(argument: string, value: unknown, classes: readonly Label[]): Label {
  const label = checkLabel(argument, value);
  const kind = typeof classes[0];
  if (typeof label !== kind) throw wrongKind(argument, `a ${kind}, like the labels of yTrue`, value);
  return label;
}

function checkClasses(value: Labels): Label[] {
  const { classes, codes } = encodeLabels("classes", value);
  if (codes.length === 0) throw outOfRange("classes", "at least one label", value);
  if (classes.length < codes.length) {
    const row = codes.findIndex((code, index) => codes.indexOf(code) < index);
    throw outOfRange(at("classes", { row }), "a label not yet listed", classes[codes[row]]);
  }
  return Array.from(codes, (code) => classes[code]);
}
