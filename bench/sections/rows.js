// What number[][] input adds to a fit, against what flattening it would cost the user.
import { loadCase } from "../cache.js";
import { forms } from "../generate.js";
import { importLibrary } from "../library.js";
import { inChild } from "../processes.js";
import { figure, startTable, times } from "../table.js";
import { timeInTurns } from "../timer.js";

function flatten(rows) {
  const cols = rows[0].length;
  const data = new Float64Array(rows.length * cols);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    for (let j = 0; j < cols; j++) data[i * cols + j] = row[j];
  }
  return data;
}

export async function measure({ name, seed }) {
  const { X, y } = loadCase(name, seed);
  const rows = forms["number[][]"](X);
  const { LogisticRegression } = await importLibrary();
  const fits = [X, rows].map((input) => () => new LogisticRegression().fit(input, y));
  const [flatMs, rowsMs, flattenMs] = await timeInTurns([...fits, () => flatten(rows)], { leastRounds: 9 });
  return { name, flatMs, extraMs: rowsMs - flatMs, flattenMs };
}

export async function run({ seed }) {
  const printRow = startTable("`number[][]` input", {
    Case: ({ name }) => name,
    "Flat fit ms": ({ flatMs }) => figure(flatMs),
    "Extra for rows ms": ({ extraMs }) => figure(extraMs),
    "Flatten loop ms": ({ flattenMs }) => figure(flattenMs),
    "Extra ÷ loop": ({ extraMs, flattenMs }) => times(extraMs / flattenMs),
  });
  // Both are float64, as number[][] is, so that the two fits do the same arithmetic.
  for (const name of ["narrow-raw", "heavy-tails"]) {
    printRow(await inChild(import.meta.url, "measure", { name, seed }));
  }
}
