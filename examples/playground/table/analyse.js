// From a table and the visitor's choices to everything that the page shows.

import { LogisticRegression } from "logit-wasm";
import { splitTarget } from "../../../src/csv/index.ts";
import { csvOrigin, modelFileText } from "../../../src/report/origin.ts";
import { findStrongest, measureDeviations } from "../../../src/report/strongest.ts";
import { count } from "../../../src/report/wording.ts";
import { scoreHeldOut } from "./held-out.js";
import { describeFit } from "./wording.js";

const MOST_CLASSES = 100;
const STRONGEST_SHOWN = 15;

/** @param {import("./controls.js").Choices} choices @param {AbortSignal} signal */
export async function analyse(csv, { target, ignored, categorical }, signal) {
  const { X, y } = splitTarget(
    { ...csv, names: csv.names.filter((name) => !ignored.includes(name)) },
    target,
  );
  checkTarget(target, y);
  if (Object.keys(X[0]).length === 0) throw new Error("No column is left to learn from");

  const fit = (sampleWeight) =>
    new LogisticRegression({ categorical }).fitAsync(X, y, { sampleWeight, signal });
  const lines = csv.lines.filter((_, row) => csv.records[row][target] !== null);
  const model = await fit().catch((error) => {
    throw withLine(error, csv.source, lines);
  });
  const heldOut = await scoreHeldOut(X, y, fit);
  const origin = csvOrigin(csv, target);
  const deviations = measureDeviations(model, { rowCount: y.length, chunks: () => [{ X }] });
  const lists = model.coef.map((_, output) =>
    findStrongest(model, origin, deviations, STRONGEST_SHOWN, output),
  );
  return {
    classes: model.classes,
    heldOut,
    // One list for each class. Of two classes, only the second has one.
    strongest: lists.length === 1 ? [undefined, ...lists] : lists,
    notes: describeFit(csv, { target, y, lines }, model),
    saved: new Blob([modelFileText(model, origin)], { type: "application/json" }),
  };
}

function checkTarget(target, y) {
  const { size } = new Set(y);
  if (size >= 2 && size <= Math.min(MOST_CLASSES, y.length / 2)) return;
  throw new Error(
    `"${target}" has ${count(size, "distinct value")} in ${count(y.length, "row")}. ` +
      `Choose a target with 2 to ${MOST_CLASSES} classes that repeat`,
  );
}

/** The library counts the rows that it was given, and the visitor sees the lines of the file. */
function withLine(error, source, lines) {
  return error.row === undefined ? error : Object.assign(error, { source, line: lines[error.row] });
}
