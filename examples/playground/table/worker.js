// Holds one file, and does all the work on it, so that the page never waits.

import { readTrainingSchema } from "../../../src/report/training-reader.ts";
import { openInput } from "../../../src/table/input.ts";
import { hold, sourceOf } from "../../../src/table/source.ts";
import { analyse } from "./analyse.js";
import { inPageTerms } from "./wording.js";

/** A larger file could exhaust the tab's memory, which no script can catch. */
const MOST_MEGABYTES = 100;

/** Opens the file afresh, and takes a listener for the notes. */
let open;
let running;

async function readColumns(file, format) {
  if (file.size > MOST_MEGABYTES * 1e6)
    throw new Error(
      `${file.name}: this page takes up to ${MOST_MEGABYTES} MB. The logit command takes any size`,
    );
  // A copy stays readable when the file is saved again.
  const source = await hold(sourceOf(file).bytes(), file.name).catch(() => {
    throw new Error(`${file.name}: the file has changed, or cannot be read. Choose it again`);
  });
  open = (note) => openInput(source, format, note);
  const input = await open(() => {});
  if (input.format === "libsvm") return { names: [] };
  const { names, rowNames } = await readTrainingSchema(input, {});
  return { names, rowNames };
}

async function answer({ file, format, choices }) {
  if (file) return { columns: await readColumns(file, format) };
  running?.abort();
  running = new AbortController();
  return { result: await analyse(open, choices, running.signal) };
}

addEventListener("message", async ({ data }) => {
  const reply = await answer(data).catch((error) => ({ error: inPageTerms(error) }));
  postMessage({ id: data.id, ...reply });
});
