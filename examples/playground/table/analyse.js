// From a table and the visitor's choices to everything that the page shows.

import { LogisticRegression } from "logit-wasm";
import { findStrongest } from "../../../src/cli/strongest.ts";
import { splitTarget } from "../../../src/csv/index.ts";
import { scoreHeldOut } from "./held-out.js";
import { count, describeFit } from "./wording.js";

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
  const model = await fit();
  const heldOut = await scoreHeldOut(X, y, fit);
  // With this key, the command finds the target, and the columns of a file that has no header.
  const trainingFile = { format: "csv", columns: csv.names, target, hasHeader: csv.hasHeader };
  return {
    classes: model.classes,
    heldOut,
    strongest: strongestByClass(model, { origin: trainingFile, rowCount: y.length, chunks: () => [{ X }] }),
    notes: describeFit(csv, target, y.length, model),
    saved: new Blob([JSON.stringify({ ...model.toJSON(), trainingFile })], { type: "application/json" }),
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

/** One list for each class. Of two classes, only the second has one. */
function strongestByClass(model, data) {
  const deviations = new Map(
    findStrongest(model, data, Infinity).map(({ name, coef, standardized }) => [name, standardized / coef]),
  );
  const lists = model.coef.map((coefs) =>
    model.featureNames
      .map((name, feature) => ({ name, coef: coefs[feature], effect: coefs[feature] * deviations.get(name) }))
      .filter(({ name }) => deviations.has(name))
      .sort((left, right) => Math.abs(right.effect) - Math.abs(left.effect))
      .slice(0, STRONGEST_SHOWN),
  );
  return lists.length === 1 ? [undefined, ...lists] : lists;
}
