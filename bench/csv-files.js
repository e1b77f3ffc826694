// Generated data as CSV files, kept in the cache between runs.
import { appendFileSync, existsSync, renameSync, writeFileSync } from "node:fs";
import { cachePath } from "./cache.js";
import { uniformCase } from "./cases.js";
import { generate, UNIFORM_REACH } from "./generate.js";

const BLOCK_ROWS = 200;

/** Takes one of `csvCases`, and returns its path. A category is a number cut into 3, 7, 11… levels. */
export function prepareFile({ bytes, numbers, digits, categories = 0 }) {
  const path = `${cachePath("table", bytes, numbers, digits, categories)}.csv`;
  if (existsSync(path)) return path;

  const cols = numbers + categories;
  function cell(value, column) {
    if (column < numbers) return digits ? value.toFixed(digits) : value;
    return `some level ${Math.floor(((3 + 4 * (column - numbers)) * (value / UNIFORM_REACH + 1)) / 2)}`;
  }
  function block({ X, y }, first) {
    const line = (label, row) =>
      `${Array.from(X.data.subarray(row * cols, (row + 1) * cols), cell)},${label}\n`;
    return Array.from(y.subarray(first, first + BLOCK_ROWS), (label, at) => line(label, first + at)).join("");
  }
  const draw = (rows) => generate(uniformCase(rows, cols, "float64"));
  const table = draw(Math.round((bytes * BLOCK_ROWS) / block(draw(BLOCK_ROWS), 0).length));

  const draft = `${path}.part`;
  writeFileSync(draft, `${Array.from({ length: cols }, (_, column) => `x${column}`)},y\n`);
  for (let first = 0; first < table.X.rows; first += BLOCK_ROWS) appendFileSync(draft, block(table, first));
  renameSync(draft, path);
  return path;
}
