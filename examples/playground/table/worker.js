// Holds one file's rows, and does all the work on them, so that the page never waits.

import { analyse } from "./analyse.js";
import { readFile } from "./read.js";
import { inPageTerms } from "./wording.js";

/** A promise of the rows. */
let csv;
/** What `csv` was read from. */
let reading;
let running;

async function answer({ file, format, choices }) {
  if (file) {
    reading = { file, format, categorical: [] };
    csv = readFile(file, format);
    const { names, hasRowNames } = await csv;
    return { columns: { names, hasRowNames } };
  }
  running?.abort();
  running = new AbortController();
  const { signal } = running;
  // A code such as 007 has lost its spelling if it was read as a number.
  const { categorical } = choices;
  if (JSON.stringify(categorical) !== JSON.stringify(reading.categorical)) {
    reading.categorical = categorical;
    csv = readFile(reading.file, { ...reading.format, categorical });
  }
  return { result: await analyse(await csv, choices, signal) };
}

addEventListener("message", async ({ data }) => {
  const reply = await answer(data).catch((error) => ({ error: inPageTerms(error) }));
  postMessage({ id: data.id, ...reply });
});
