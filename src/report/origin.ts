// A saved model with one more key, which says how the training file was laid out.

import type { DecimalMark } from "../csv/cells.ts";
import type { Layout } from "../csv/layout.ts";
import type { Label } from "../data/labels.ts";
import type { Classifier } from "../model/classifier.ts";

export type Model = Classifier<Label>;

export type Origin =
  | { format: "csv"; columns: string[]; target: string; hasHeader: boolean; decimal?: DecimalMark }
  | { format: "libsvm"; firstIndex: number };

export function csvOrigin({ names, hasHeader, decimal }: Layout, target: string): Origin {
  return { format: "csv", columns: names, target, hasHeader, decimal };
}

export function modelFileText(model: Model, origin: Origin): string {
  return `${JSON.stringify({ ...model.toJSON(), trainingFile: origin })}\n`;
}
