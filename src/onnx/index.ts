import { checkChoice, checkKeys, wrongKind } from "../data/checks.ts";
import { termName } from "../features/terms.ts";
import type { SavedModel } from "../model/format.ts";
import { encodeModel } from "./encode.ts";
import { buildGraph } from "./graph.ts";

export interface OnnxOptions {
  /** Of the input and of the probabilities. Default `"float32"`. The sums are in float64 either way. */
  type?: "float32" | "float64";
}

/** A fitted model as an ONNX file, with the input `X`, and `offset` if it needs one, and the outputs `label` and `probabilities`. */
export function toONNX(
  model: { coef: readonly (readonly number[])[]; toJSON(): SavedModel },
  options: OnnxOptions = {},
): Uint8Array {
  checkKeys("options", options, ["type"]);
  const type = checkChoice("type", options.type ?? "float32", ["float32", "float64"] as const);
  // Not instanceof: the model may come from `require` and this function from `import`.
  const saved = typeof model?.toJSON === "function" ? model.toJSON() : undefined;
  if (saved?.format !== "logit-wasm") throw wrongKind("model", "a LogisticRegression from logit-wasm", model);
  const { classes, encoding } = saved;
  const areFeatures = encoding?.terms.every((term) => term.kind === "number" && !term.filled);
  const columnNames = areFeatures ? encoding?.terms.map(termName) : saved.columnNames;
  return encodeModel(buildGraph({ ...saved, coef: model.coef }, type), {
    classes: JSON.stringify(classes),
    ...(columnNames && { columnNames: JSON.stringify(columnNames) }),
    ...(encoding && { encoding: JSON.stringify(encoding) }),
  });
}
