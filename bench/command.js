// Whole processes of the command and of its peer, python/from_csv.py, with the file in the page cache.
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { importLibrary } from "./library.js";
import { inChild, requireModules, runPython } from "./processes.js";
import { peakResidentMB } from "./resident.js";
import { timeInTurns } from "./timer.js";

export async function runCommand(args) {
  process.argv.splice(2, Infinity, ...args);
  await importLibrary("cli");
  const { user, system } = process.cpuUsage();
  return { cpuSeconds: (user + system) / 1e6, peakMB: peakResidentMB() };
}

/** Calls `work` with `logit(...args)`, `python(task, data)`, and the path where our `model` belongs. */
export async function withPrograms(work) {
  requireModules("LOGIT_PYTHON", ["pandas", "sklearn", "statsmodels"]);
  const scratch = mkdtempSync(join(tmpdir(), "logit-commands-"));
  const [ours, theirs, output] = ["model.json", "model.pickle", "output"].map((name) => join(scratch, name));
  function start(args, options) {
    const file = openSync(output, "w");
    const stdio = ["ignore", file, "inherit", "ipc"];
    return inChild(import.meta.url, "runCommand", args, { stdio, ...options }).finally(() => closeSync(file));
  }
  const logit = (...args) => start(args);
  // With --threads 1, the engine would still compile and collect garbage on the other cores.
  logit.onOneCore = (...args) =>
    start(args, { execPath: "taskset", execArgv: ["-c", "0", process.execPath] });
  const python = (task, data, more) =>
    runPython("from_csv.py", { task, data, ours, theirs, output, ...more });
  try {
    return await work({ logit, python, model: ours });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Each program's median `seconds` of three, and what its last run used. */
export async function racePrograms(programs) {
  const usages = [];
  const runs = programs.map((program, index) => async () => {
    usages[index] = await program();
  });
  const medians = await timeInTurns(runs, { warmUpMs: 0, leastRounds: 3, mostRounds: 3 });
  return medians.map((ms, index) => ({ ...usages[index], seconds: ms / 1000 }));
}
