// probabilities = softmax(X·weights + intercepts), in float64 whatever the input, and the label that goes with them.
// With two classes, the first has the score 0, which makes the softmax a sigmoid.

import type { Label } from "../data/labels.ts";
import type { SavedModel } from "../model/format.ts";
import { type Constant, type Graph, type Operation, TYPE_CODES } from "./encode.ts";

export function buildGraph(
  model: Omit<SavedModel, "coef"> & { coef: readonly (readonly number[])[] },
  type: "float32" | "float64",
): Graph {
  const { classes } = model;
  const columnCount = model.coef[0].length;
  const isBinary = classes.length === 2;
  const coef = isBinary ? [model.coef[0].map(() => 0), model.coef[0]] : model.coef;
  const intercepts = isBinary ? [0, model.intercept[0]] : model.intercept;
  const weights = coef[0].flatMap((_, column) => coef.map((row) => row[column]));
  const labelType = typeOfLabels(classes);
  const choice = isBinary
    ? byThreshold((model.options.threshold as number | undefined) ?? 0.5)
    : byHighestScore();
  const offset = model.needsOffset ? addOffset(type) : { inputs: [], constants: [], operations: [] };
  return {
    inputs: [{ name: "X", type, shape: ["rows", columnCount] }, ...offset.inputs],
    outputs: [
      { name: "label", type: labelType, shape: ["rows"] },
      { name: "probabilities", type, shape: ["rows", classes.length] },
    ],
    constants: [
      { name: "weights", type: "float64", shape: [columnCount, classes.length], entries: weights },
      { name: "intercepts", type: "float64", shape: [classes.length], entries: intercepts },
      { name: "classes", type: labelType, shape: [classes.length], entries: classes },
      ...offset.constants,
      ...choice.constants,
    ],
    operations: [
      { operator: "Cast", inputs: ["X"], output: "X64", attributes: { to: TYPE_CODES.float64 } },
      { operator: "MatMul", inputs: ["X64", "weights"], output: "products" },
      ...offset.operations,
      {
        operator: "Add",
        inputs: ["products", model.needsOffset ? "biases" : "intercepts"],
        output: "scores",
      },
      { operator: "Softmax", inputs: ["scores"], output: "probabilities64", attributes: { axis: 1 } },
      {
        operator: "Cast",
        inputs: ["probabilities64"],
        output: "probabilities",
        attributes: { to: TYPE_CODES[type] },
      },
      ...choice.operations,
      { operator: "Gather", inputs: ["classes", "classIndex"], output: "label" },
    ],
  };
}

/** biases = intercepts + each row's offset, for the second class. */
function addOffset(type: "float32" | "float64"): Pick<Graph, "inputs" | "constants" | "operations"> {
  return {
    inputs: [{ name: "offset", type, shape: ["rows", 1] }],
    constants: [{ name: "secondClass", type: "float64", shape: [1, 2], entries: [0, 1] }],
    operations: [
      { operator: "Cast", inputs: ["offset"], output: "offset64", attributes: { to: TYPE_CODES.float64 } },
      { operator: "MatMul", inputs: ["offset64", "secondClass"], output: "offsets" },
      { operator: "Add", inputs: ["offsets", "intercepts"], output: "biases" },
    ],
  };
}

/** How `classIndex` is found. */
type Choice = { constants: Constant[]; operations: Operation[] };

function byThreshold(threshold: number): Choice {
  return {
    constants: [
      { name: "positiveIndex", type: "int64", shape: [], entries: [1] },
      { name: "threshold", type: "float64", shape: [], entries: [threshold] },
    ],
    operations: [
      {
        operator: "Gather",
        inputs: ["probabilities64", "positiveIndex"],
        output: "positive",
        attributes: { axis: 1 },
      },
      { operator: "Less", inputs: ["positive", "threshold"], output: "isNegative" },
      { operator: "Not", inputs: ["isNegative"], output: "isPositive" },
      {
        operator: "Cast",
        inputs: ["isPositive"],
        output: "classIndex",
        attributes: { to: TYPE_CODES.int64 },
      },
    ],
  };
}

function byHighestScore(): Choice {
  return {
    constants: [],
    operations: [
      { operator: "ArgMax", inputs: ["scores"], output: "classIndex", attributes: { axis: 1, keepdims: 0 } },
    ],
  };
}

function typeOfLabels(classes: Label[]): Constant["type"] {
  if (typeof classes[0] === "number") return classes.every(Number.isSafeInteger) ? "int64" : "float64";
  return typeof classes[0] === "string" ? "string" : "bool";
}
