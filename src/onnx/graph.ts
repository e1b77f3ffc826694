// probabilities = softmax((X − centre)·weights + intercepts), and the label that goes with them.
// Some runtimes have no float64. About the training means, float32 sums keep their digits where a column lies far from 0.

import type { Label } from "../data/labels.ts";
import type { Exported } from "../model/exported.ts";
import { type Constant, type ElementType, type Graph, type Operation, TYPE_CODES } from "./encode.ts";

type FloatType = "float32" | "float64";

/** A larger intercept makes up for large products, whose rounding to float32 would show in the sixth digit. */
const MOST_INTERCEPT = 16;

class GraphBuilder implements Pick<Graph, "constants" | "operations"> {
  readonly constants: Constant[] = [];
  readonly operations: Operation[] = [];

  /** All return the name of what they add. */
  constant(name: string, type: ElementType, shape: number[], entries: Constant["entries"]): string {
    this.constants.push({ name, type, shape, entries });
    return name;
  }

  add(output: string, operator: string, inputs: string[], attributes?: Operation["attributes"]): string {
    this.operations.push({ operator, inputs, output, attributes });
    return output;
  }

  cast(output: string, input: string, type: ElementType): string {
    return this.add(output, "Cast", [input], { to: TYPE_CODES[type] });
  }
}

export function buildGraph(model: Exported, type: FloatType, rows: number | "rows"): Graph {
  const { classes, columnCount, needsOffset } = model;
  const graph = new GraphBuilder();
  const sums = type === "float32" && suitsFloat32(model) ? "float32" : "float64";
  const read = (input: string): string => (sums === type ? input : graph.cast(`${input}64`, input, sums));
  const scores = addScores(graph, model, sums, read);
  const shares = graph.add(sums === type ? "probabilities" : "probabilities64", "Softmax", [scores], {
    axis: 1,
  });
  if (sums !== type) graph.cast("probabilities", shares, type);
  const code =
    classes.length === 2
      ? byThreshold(graph, shares, model.threshold, sums)
      : byHighest(graph, scores, classes.length, sums);
  const labelType = typeOfLabels(classes);
  const classIndex = graph.cast("classIndex", code, "int64");
  graph.add("label", "Gather", [graph.constant("classes", labelType, [classes.length], classes), classIndex]);
  return {
    ...graph,
    inputs: [
      { name: "X", type, shape: [rows, columnCount] },
      ...(needsOffset ? [{ name: "offset", type, shape: [rows, 1] }] : []),
    ],
    outputs: [
      { name: "label", type: labelType, shape: [rows] },
      { name: "probabilities", type, shape: [rows, classes.length] },
    ],
  };
}

function suitsFloat32({ weights, intercept, means }: Exported): boolean {
  const fits = (number: number): boolean => Number.isFinite(Math.fround(number));
  return (
    weights.every(fits) &&
    (means?.().every(fits) ?? intercept.every((own) => Math.abs(own) <= MOST_INTERCEPT))
  );
}

function addScores(
  graph: GraphBuilder,
  { coef, intercept, means, columnCount, needsOffset }: Exported,
  type: FloatType,
  read: (input: string) => string,
): string {
  // Rounded first, so that the intercepts make up for exactly what is subtracted.
  const centre = type === "float32" && means ? Array.from(means(), Math.fround) : undefined;
  const rows = centre
    ? graph.add("centred", "Sub", ["X", graph.constant("means", type, [columnCount], centre)])
    : read("X");
  const byColumn = Array.from(coef[0], (_, column) => coef.map((row) => row[column])).flat();
  const weights = graph.constant("weights", type, [columnCount, coef.length], byColumn);
  const atCentre = intercept.map((own, code) =>
    (centre ?? []).reduce((score, mean, column) => score + mean * coef[code][column], own),
  );
  let biases = graph.constant("intercepts", type, [coef.length], atCentre);
  if (needsOffset) {
    const offsets = graph.add("offsets", "MatMul", [
      read("offset"),
      graph.constant("secondClass", type, [1, 2], [0, 1]),
    ]);
    biases = graph.add("biases", "Add", [offsets, biases]);
  }
  return graph.add("scores", "Add", [graph.add("products", "MatMul", [rows, weights]), biases]);
}

function byThreshold(graph: GraphBuilder, probabilities: string, threshold: number, type: FloatType): string {
  const index = graph.constant("positiveIndex", "int64", [], [1]);
  const positive = graph.add("positive", "Gather", [probabilities, index], { axis: 1 });
  const isNegative = graph.add("isNegative", "Less", [
    positive,
    graph.constant("threshold", type, [1], [threshold]),
  ]);
  return graph.add("isPositive", "Not", [isNegative]);
}

/** The least code among the highest scores. WebGL's runtime has no ArgMax. */
function byHighest(graph: GraphBuilder, scores: string, classCount: number, type: FloatType): string {
  const highest = graph.add("highest", "ReduceMax", [scores], { axes: [1] });
  const isLower = graph.add("isLower", "Less", [scores, highest]);
  const lower = graph.cast("lower", isLower, type);
  const handicaps = graph.add("handicaps", "Mul", [
    lower,
    graph.constant("classTotal", type, [1], [classCount]),
  ]);
  const codes = graph.constant(
    "codes",
    type,
    [classCount],
    Array.from({ length: classCount }, (_, code) => code),
  );
  return graph.add("best", "ReduceMin", [graph.add("ranks", "Add", [handicaps, codes])], {
    axes: [1],
    keepdims: 0,
  });
}

function typeOfLabels(classes: Label[]): ElementType {
  if (typeof classes[0] === "number") return classes.every(Number.isSafeInteger) ? "int64" : "float64";
  return typeof classes[0] === "string" ? "string" : "bool";
}
