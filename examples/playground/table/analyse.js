// From a file and the visitor's choices to everything that the page shows.

import { LogisticRegression } from "logit-wasm";
import { findStrongest, measureDeviations } from "../../../src/report/strongest.ts";
import { readTrainingData } from "../../../src/report/training-data.ts";
import { count } from "../../../src/report/wording.ts";
import { scoreHeldOut } from "./held-out.js";
import { describeFit, PAGE_TERMS } from "./wording.js";

const MOST_CLASSES = 100;
const STRONGEST_SHOWN = 15;

/** @param {import("../../../src/report/training-reader.ts").Choices} choices @param {AbortSignal} signal */
export async function analyse(open, choices, signal) {
  const notes = new Set();
  const input = await open((text) => notes.add(text));
  const data = await readTrainingData(input, choices, {
    terms: PAGE_TERMS,
    onRead: () => signal.throwIfAborted(),
  });
  const { origin, categorical, features } = data;
  const [{ X, y }] = data.chunks();
  const { size } = new Set(y);
  if (size > MOST_CLASSES)
    throw new Error(
      `The target has ${count(size, "class", "classes")}, and this page shows up to ${MOST_CLASSES}`,
    );

  const fit = (sampleWeight) =>
    new LogisticRegression({ categorical, features }).fitAsync(X, y, { sampleWeight, signal });
  const model = await fit();
  const heldOut = await scoreHeldOut(X, y, fit);
  const deviations = measureDeviations(model, data);
  const lists = model.coef.map((_, output) =>
    findStrongest(model, origin, deviations, STRONGEST_SHOWN, output),
  );
  return {
    target: origin.target,
    classes: model.classes,
    heldOut,
    // One list for each class. Of two classes, only the second has one.
    strongest: lists.length === 1 ? [undefined, ...lists] : lists,
    notes: describeFit(data, model, notes),
    saved: model.toJSON(),
    origin,
  };
}
