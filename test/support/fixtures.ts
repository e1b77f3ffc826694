// Saved models as users hold them. Never regenerate them or their predictions: add more for a new version.

import { readdirSync, readFileSync } from "node:fs";

const folder = new URL("../fixtures/", import.meta.url);

export const readFixture = (file) => readFileSync(new URL(file, folder), "utf8");
export const savedModels = readdirSync(folder).filter((file) => /^v\d+-.*\.json$/.test(file));
/** For each saved model, some rows `X`, any `offset`, and their `probabilities`. */
export const predictions = JSON.parse(readFixture("predictions.json"));

/** The rows of `coef` in full, as docs/model-format.md describes them. */
export const coefOf = ({ coef }) =>
  coef.map((row) =>
    row.indices
      ? Array.from({ length: row.length }, (_, at) => row.values[row.indices.indexOf(at)] ?? 0)
      : row,
  );
