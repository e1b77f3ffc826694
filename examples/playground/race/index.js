import { LogisticRegression } from "logit-wasm";
import { draw, element, onResize, say as sayIn, write } from "../page.js";
import { startHeartbeat } from "./heartbeat.js";
import { millions, speedPlot } from "./plot.js";
import { makeRows } from "./rows.js";
import { runLibrary, runPlain, runRivals } from "./runners.js";

const ROWS = 1_000_000;
const THREADS = crossOriginIsolated ? navigator.hardwareConcurrency : 1;
const ISOLATION_NOTE = crossOriginIsolated ? "" : " Threads are off: this page is not cross-origin isolated.";

let results = [];

const say = (text) => sayIn("race-status", text);
const drawResults = () => draw("speeds", (width) => (results.length > 0 ? speedPlot(results, width) : ""));

function addResult(name, speed, colour) {
  results.push({ name, speed, colour });
  drawResults();
}

/** @param {number} cols @param {AbortSignal} signal */
async function race(cols, signal) {
  results = [];
  drawResults();
  write({
    "race-size": `Results for ${ROWS.toLocaleString("en")} rows × ${cols} columns`,
    "fit-time": "–",
    "rows-per-second": "–",
  });
  say("Making the rows…");
  const rows = await makeRows(ROWS, cols, signal);

  say("Fitting…");
  const onProgress = ({ iteration }) => say(`Fitting: iteration ${iteration}…`);
  const began = performance.now();
  const { report } = await new LogisticRegression({ onProgress }).fitAsync(rows.X, rows.y, { signal });
  write({ "fit-time": `${Math.round(performance.now() - began)} ms` });

  say("Timing steps of gradient descent…");
  for (const threads of new Set([THREADS, 1])) {
    const name = `logit-wasm, ${threads === 1 ? "one thread" : `${threads} threads`}`;
    addResult(name, await runLibrary(rows, threads, signal), "var(--positive)");
    write({ "rows-per-second": millions(Math.max(...results.map(({ speed }) => speed))) });
  }
  addResult("A plain JavaScript loop", await runPlain(rows, signal), "var(--faint)");
  say("Timing other libraries…");
  await runRivals(cols, signal, ({ name, rows: fewer, speed }) =>
    addResult(`${name} (${fewer.toLocaleString("en")} rows)`, speed, "var(--faint)"),
  );
  say(`Done. The fit ${report.status} after ${report.passes} passes over the rows.${ISOLATION_NOTE}`);
}

/** @param {{ onStart: () => void }} hooks */
export function prepareRace({ onStart }) {
  const form = element("race-controls");
  let running;
  onResize(drawResults);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (running) return running.abort();
    onStart();
    running = new AbortController();
    write({ start: "Stop" });
    const stopHeartbeat = startHeartbeat();
    await race(Number(form.elements.cols.value), running.signal).catch((error) =>
      say(running.signal.aborted ? "Stopped." : error.message),
    );
    stopHeartbeat();
    write({ start: "Start" });
    running = undefined;
  });
}
