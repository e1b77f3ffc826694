import { checkChoice, checkInteger, checkKeys } from "../data/checks.ts";
import { termName } from "../features/terms.ts";
import { checkNumbers } from "../model/coefficients.ts";
import { type Exportable, readExported } from "../model/exported.ts";
import { encodeModel } from "./encode.ts";
import { buildGraph } from "./graph.ts";

export interface OnnxOptions {
  /** Of the input and the probabilities. Default `"float32"`, which every runtime has. */
  type?: "float32" | "float64";
  /** The rows of each input, for a runtime that needs fixed shapes. Default: any number. */
  rows?: number;
  /** The mean of each feature, for a model that has not recorded them. */
  means?: ArrayLike<number>;
}

/** A fitted model as an ONNX file, with the input `X`, and `offset` if it needs one, and the outputs `label` and `probabilities`. */
export function toONNX(model: Exportable, options: OnnxOptions = {}): Uint8Array {
  checkKeys("options", options, ["type", "rows", "means"]);
  const type = checkChoice("type", options.type ?? "float32", ["float32", "float64"] as const);
  const rows = options.rows === undefined ? "rows" : checkInteger("rows", options.rows, 1);
  const exported = readExported(model);
  const { classes, encoding, saved, columnCount } = exported;
  const given =
    options.means === undefined
      ? undefined
      : Float64Array.from(checkNumbers("means", options.means, columnCount));
  const means = given ? () => given : exported.means;
  const areFeatures = encoding?.terms.every((term) => term.kind === "number" && !term.filled);
  return encodeModel(buildGraph({ ...exported, means }, type, rows), {
    classes: JSON.stringify(classes),
    ...(areFeatures && { columnNames: JSON.stringify(encoding?.terms.map(termName)) }),
    ...(saved.encoding && { encoding: JSON.stringify(saved.encoding) }),
  });
}
