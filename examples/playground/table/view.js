// Shows a result. Whatever comes from the file is set as text, never as markup.

import { count, percent } from "../../../src/report/wording.ts";
import { create, draw, element, write } from "../page.js";
import { calibrationPlot, rocPlot } from "./plots.js";

const NO_CURVE = "Too few rows were held out to draw this.";
const TWO_PLACES = { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "negative" };

let result;

export function clearResult() {
  result = undefined;
  element("result").hidden = true;
  URL.revokeObjectURL(element("download").href);
}

/** @param {Awaited<ReturnType<import("./analyse.js").analyse>>} latest */
export function showResult(latest) {
  result = latest;
  const { classes, heldOut, notes, saved, target } = result;
  const isBinary = classes.length === 2;
  write({
    "held-out-rows": `${target ? `Predicting "${target}" on` : "On"} ${count(heldOut.rows, "held-out row")}, from a second fit without them`,
    "table-accuracy": percent(heldOut.accuracy),
    "auc-name": isBinary ? "AUC" : "Mean AUC",
    "table-auc": heldOut.auc?.toFixed(3) ?? "–",
    "table-loss": heldOut.logLoss.toFixed(3),
  });
  element("notes").replaceChildren(...notes.map((note) => create("li", note)));
  element("download").href = URL.createObjectURL(saved);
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
  });
  draw("roc", (width) => (curves ? rocPlot(curves.roc, width) : NO_CURVE));
  draw("calibration", (width) => (curves ? calibrationPlot(curves.calibration, width) : NO_CURVE));
  const strongest = result.strongest[code];
  element("coefficients").replaceChildren(...strongest.map((own) => coefficientRow(own, strongest[0])));
}

function coefficientRow({ name, coef, standardized }, first) {
  const bar = create("div");
  bar.className = standardized < 0 ? "bar against" : "bar";
  bar.style.width = `${50 * Math.abs(standardized / first.standardized)}%`;
  const cells = [name, coef.toPrecision(3), standardized.toLocaleString("en", TWO_PLACES), bar];
  return create("tr", ...cells.map((cell) => create("td", cell)));
}
