// What a threshold does to the held-out rows, and to the model that is downloaded.

import { modelFileText } from "../../../src/report/origin.ts";
import { percent } from "../../../src/report/wording.ts";
import { element, write } from "../page.js";

export const readThreshold = () => Number(element("cut").value) / 100;

/** @param {{ precision?: number, recall: number }[] | undefined} byPercent @param {string} label */
export function showThreshold(byPercent, label) {
  const { precision, recall } = byPercent?.[element("cut").value] ?? {};
  element("cut").ariaValueText = String(readThreshold());
  write({
    "cut-title": `Held-out rows that count as ${label} from a probability of`,
    "cut-value": readThreshold().toFixed(2),
    precision: precision === undefined ? "–" : percent(precision),
    recall: recall === undefined ? "–" : percent(recall),
  });
}

/** A threshold decides only between two classes. @param {import("logit-wasm").LogisticRegression} model */
export function withThreshold(model) {
  return model.classes.length === 2 && readThreshold() !== 0.5 ? model.withThreshold(readThreshold()) : model;
}

export function offerDownload(model, origin) {
  URL.revokeObjectURL(element("download").href);
  const saved = new Blob([modelFileText(withThreshold(model), origin)], { type: "application/json" });
  element("download").href = URL.createObjectURL(saved);
}
