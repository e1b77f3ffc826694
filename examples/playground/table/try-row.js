// A box for each column, and the model's answer to what is typed there.

import { explain } from "logit-wasm";
import { percent } from "../../../src/report/wording.ts";
import { create, element, say } from "../page.js";
import { barRows } from "./bars.js";
import { inPageTerms } from "./wording.js";

const MOST_COLUMNS = 200;
const MOST_LEVELS_LISTED = 200;
const REASONS_SHOWN = 8;

/** @type {[column: string, read: () => unknown][]} */
let fields = [];

/** @param {import("logit-wasm").LogisticRegression} model */
export function listFields({ features }) {
  // LIBSVM rows have no names to ask by.
  const terms = features && features.terms.length <= MOST_COLUMNS ? features.terms : [];
  const boxes = terms.map(boxFor);
  fields = terms.map(({ column }, index) => [column, boxes[index].read]);
  element("row").replaceChildren(
    ...terms.map(({ column, kind }, index) => {
      const label = create("label", create("span", column), boxes[index].box);
      label.classList.toggle("whole", kind === "text");
      return label;
    }),
  );
  element("try").hidden = terms.length === 0;
}

function boxFor({ kind, levels, median }) {
  if (kind === "category" && levels.length <= MOST_LEVELS_LISTED) {
    const box = create("select", ...levels.map((level) => new Option(level || "(missing)")));
    return { box, read: () => levels[box.selectedIndex] };
  }
  const box = create(kind === "text" ? "textarea" : "input");
  box.placeholder = { text: "Type some text", vector: "Numbers, with commas between" }[kind] ?? "missing";
  box.value = median === undefined ? "" : Number(median.toPrecision(6));
  return {
    box,
    read: () => (kind === "vector" && box.value.trim() ? box.value.split(",").map(Number) : box.value),
  };
}

/** @param {import("logit-wasm").LogisticRegression} model @param {number} code of the class to explain */
export function showAnswer(model, code) {
  if (fields.length === 0) return;
  const row = Object.fromEntries(fields.map(([column, read]) => [column, read()]));
  const label = model.classes[code];
  try {
    const answer = model.predictOne(row);
    const reasons = explain(model, row, { label }).contributions.slice(0, REASONS_SHOWN);
    say(
      "answer",
      `Predicts "${answer.label}". The probability of "${label}" is ${percent(answer.probabilities[code])}.`,
    );
    element("reasons").replaceChildren(...barRows(reasons.map(({ name, value }) => [[name], value])));
  } catch (error) {
    say(
      "answer",
      error.column === undefined ? inPageTerms(error) : `"${error.column}": ${error.problem}.`,
      true,
    );
    element("reasons").replaceChildren();
  }
}
