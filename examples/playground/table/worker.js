// Holds one file's rows, and does all the work on them, so that the page never waits.

import { analyse } from "./analyse.js";
import { readFile } from "./read.js";
import { inPageTerms } from "./wording.js";

let csv;
let running;

async function answer({ file, format, choices }) {
  if (file) {
    csv = await readFile(file, format);
    return { columns: { names: csv.names, hasRowNames: csv.hasRowNames } };
  }
  running?.abort();
  running = new AbortController();
  return { result: await analyse(csv, choices, running.signal) };
}

addEventListener("message", async ({ data }) => {
  const reply = await answer(data).catch((error) => ({ error: inPageTerms(error.message) }));
  postMessage({ id: data.id, ...reply });
});
