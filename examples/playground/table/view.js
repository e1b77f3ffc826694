// Shows a result. Whatever comes from the file is set as text, never as markup.

import { LogisticRegression } from "logit-wasm";
import { count, percent } from "../../../src/report/wording.ts";
import { create, draw, element, write } from "../page.js";
import { barRows } from "./bars.js";
import { calibrationPlot, rocPlot } from "./plots.js";
import { offerDownload, showThreshold, withThreshold } from "./threshold.js";
import { listFields, showAnswer } from "./try-row.js";

const NO_CURVE = "Too few rows were held out to draw this.";

let result;
let model;

export function clearResult() {
  result = undefined;
  element("result").hidden = true;
}

/** @param {Awaited<ReturnType<import("./analyse.js").analyse>>} latest */
export function showResult(latest) {
  result = latest;
  const { classes, heldOut, notes, saved, target } = result;
  model = LogisticRegression.fromJSON(saved);
  const isBinary = classes.length === 2;
  write({
    "held-out-rows": `${target ? `Predicting "${target}" on` : "On"} ${count(heldOut.rows, "held-out row")}, from a second fit without them`,
    "table-accuracy": percent(heldOut.accuracy),
    "auc-name": isBinary ? "AUC" : "Mean AUC",
    "table-auc": heldOut.auc?.toFixed(3) ?? "–",
    "table-loss": heldOut.logLoss.toFixed(3),
  });
  element("notes").replaceChildren(...notes.map((note) => create("li", note)));
  element("cut").value = 50;
  element("cut-note").hidden = !isBinary;
  updateDownload();
  listFields(model);
  element("shown-class").replaceChildren(...classes.map((label, code) => new Option(label, code)));
  element("shown-class").selectedIndex = isBinary ? 1 : 0;
  element("class-choice").hidden = isBinary;
  element("result").hidden = false;
  showClass();
}

/** Draws the chosen class against all the others. */
export function showClass() {
  if (!result) return;
  const code = element("shown-class").selectedIndex;
  const label = `"${result.classes[code]}"`;
  const curves = result.heldOut.curves[code];
  write({
    "roc-title": `ROC curve of ${label}${curves ? `, AUC ${curves.auc.toFixed(3)}` : ""}`,
    "calibration-title": `Calibration of ${label}`,
    "coefficients-title": `Strongest coefficients towards ${label}, fitted on all rows`,
    "reasons-title": `Log odds towards ${label}, against the average row`,
  });
  draw("roc", (width) => (curves ? rocPlot(curves.roc, width) : NO_CURVE));
  draw("calibration", (width) => (curves ? calibrationPlot(curves.calibration, width) : NO_CURVE));
  const strongest = result.strongest[code].map(({ name, coef, standardized }) => [
    [name, coef.toPrecision(3)],
    standardized,
  ]);
  element("coefficients").replaceChildren(...barRows(strongest));
  showDecisions();
}

/** All that follows the threshold and the row that is tried. */
export function showDecisions() {
  const code = element("shown-class").selectedIndex;
  showThreshold(result.heldOut.curves[code]?.byPercent, `"${result.classes[code]}"`);
  showAnswer(withThreshold(model), code);
}

export const updateDownload = () => offerDownload(model, result.origin);
