// What number[][] input adds to a fit, against what flattening it would cost the user.
import { loadCase } from "../cache.js";
import { importLibrary } from "../library.js";
import { median, timeMs } from "../measure.js";
import { runNode, serve } from "../processes.js";
import { figure, startTable, times } from "../table.js";

function flatten(rows) {
  const cols = rows[0].length;
  const data = new Float64Array(rows.length * cols);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    for (let j = 0; j < cols; j++) data[i * cols + j] = row[j];
  }
  return data;
}

await serve(import.meta.url, async ({ name, seed }) => {
  const { X, y } = loadCase(name, seed);
  const rows = Array.from(y, (_, row) => Array.from(X.data.subarray(row * X.cols, (row + 1) * X.cols)));
  const { LogisticRegression } = await importLibrary();
  const fitMs = (input) => timeMs(() => new LogisticRegression().fit(input, y));
  // Interleaved, so that drift in the machine's speed cancels in the difference. Two rounds warm up.
  const round = () => ({ flat: fitMs(X), rows: fitMs(rows), flatten: timeMs(() => flatten(rows)) });
  const rounds = Array.from({ length: 11 }, round).slice(2);
  return {
    flatMs: median(rounds.map(({ flat }) => flat)),
    extraMs: median(rounds.map(({ flat, rows }) => rows - flat)),
    flattenMs: median(rounds.map(({ flatten }) => flatten)),
  };
});

export function raceRows({ seed }) {
  const printRow = startTable("`number[][]` input", {
    Case: ({ name }) => name,
    "Flat fit ms": ({ flatMs }) => figure(flatMs),
    "Extra for rows ms": ({ extraMs }) => figure(extraMs),
    "Flatten loop ms": ({ flattenMs }) => figure(flattenMs),
    "Extra ÷ loop": ({ extraMs, flattenMs }) => times(extraMs / flattenMs),
  });
  // Both are float64, as number[][] is, so that the two fits do the same arithmetic.
  return ["narrow-raw", "heavy-tails"].map((name) =>
    printRow({ name, ...runNode("sections/rows.js", { name, seed }) }),
  );
}
