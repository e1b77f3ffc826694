// Takes a file from the visitor, and keeps the results in step with the controls.

import { element, onResize, say as sayIn } from "../page.js";
import { forgetChoices, listColumns, readChoices, readFormat, rememberChoices } from "./controls.js";
import { clearResult, showClass, showDecisions, showResult, updateDownload } from "./view.js";

let file;
let worker;
/** The first result of a file comes into view. Later ones leave the controls where they are. */
let isNew = false;
/** Counts the requests, so that the answer to an outdated one is dropped. */
let latest = 0;

const say = (text, isError) => sayIn("table-status", text, isError);

function ask(request, status) {
  clearResult();
  say(status);
  worker.postMessage({ id: ++latest, ...request });
}

const fit = () => ask({ choices: readChoices() }, "Fitting…");

function onAnswer({ data: { id, columns, result, error } }) {
  if (id !== latest) return;
  if (error) return say(error, true);
  if (columns) {
    listColumns(columns);
    return fit();
  }
  showResult(result);
  say(`Fitted ${file.name}.`);
  if (isNew) element("result").scrollIntoView();
  isNew = false;
}

function read() {
  // Parsing cannot be interrupted, so each reading gets a worker of its own.
  worker?.terminate();
  worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = onAnswer;
  worker.onerror = () => say("The page's worker failed. Reload the page.", true);
  listColumns({ names: [] });
  element("table-controls").hidden = false;
  ask({ file, format: readFormat() }, `Reading ${file.name}…`);
}

/** @param {{ onStart: () => void }} hooks */
export function prepareTable({ onStart }) {
  const on = (id, type, listener) => element(id).addEventListener(type, listener);
  function open(chosen) {
    if (!chosen) return;
    onStart();
    file = chosen;
    isNew = true;
    element("format").reset();
    forgetChoices();
    read();
  }

  on("choose", "click", () => element("file").click());
  on("file", "change", ({ target }) => {
    open(target.files[0]);
    // Otherwise a file could not be chosen again after it has been mended.
    target.value = "";
  });
  on("sample", "click", async () => {
    const { default: text } = await import("../../synthetic-customers.csv?raw");
    open(new File([text], "synthetic-customers.csv"));
  });
  // Anywhere on the page, because a near miss would make the browser open the file.
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const [dropped] = event.dataTransfer.files;
    if (dropped) element("table").scrollIntoView();
    open(dropped);
  });
  on("format", "change", read);
  on("choices", "change", () => {
    rememberChoices();
    fit();
  });
  on("shown-class", "change", showClass);
  on("cut", "input", showDecisions);
  on("cut", "change", updateDownload);
  on("row", "input", showDecisions);
  // Enter in a lone box would load the page again.
  on("row", "submit", (event) => event.preventDefault());
  onResize(showClass);
}
